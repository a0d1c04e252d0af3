"""Attaching to a closed notebook."""

import json
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from evo_jupyter import EvoError
from evo_jupyter.cli import main

QUESTION = "What are the takings?"


def save(*cells, path="report.ipynb", **fields):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    Path(path).write_text(nbformat.v4.writes(new_notebook(cells=cells, **fields)) + "\n")
    return Path(path)


def answered(evo, question):
    output = new_output("execute_result", evo.ask(question)._repr_mimebundle_(), execution_count=1)
    return new_code_cell(f"%%evo\n{question}", outputs=[output])


def first_lines(path):
    return [cell.source.partition("\n")[0] for cell in nbformat.read(path, 4).cells]


def test_one_collapsed_cell_is_replaced_in_place_and_the_rest_is_untouched(author):
    cells = [new_markdown_cell("# 收入"), "%load_ext evo_jupyter", answered(author, QUESTION)]
    path = save(*cells, metadata={"mine": [1]})
    path.chmod(0o640)
    before = json.loads(path.read_text())
    author.attach(path)
    first = json.loads(path.read_text())["cells"][2]
    author.define("peak", "MAX(amount)")
    made = author.attach(path)

    after = json.loads(path.read_text())
    cell = after["cells"].pop(2)
    assert after == before
    assert (cell["id"], cell["metadata"]) == (first["id"], {"jupyter": {"source_hidden": True}})
    assert "".join(cell["source"]) == made.cell == author.attachment().cell
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "cells", [["%load_ext evo_jupyter\n%evo What are the takings?"], ["%%evo\nHow many?"], []]
)
def test_the_extension_is_loaded_before_it_and_no_question_is(author, cells):
    path = save(*cells)
    assert "was added" in author.attach(path).summary
    assert first_lines(path)[:2] == ["%load_ext evo_jupyter", "%%evo_ontology"]


def test_an_older_notebook_stays_valid(author):
    path = Path("old.ipynb")
    path.write_text('{"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": []}')
    author.attach(path)
    assert [cell.get("id") for cell in json.loads(path.read_text())["cells"]] == [None, None]


@pytest.mark.parametrize("with_outputs", [True, False])
def test_with_no_live_frames_it_picks_this_notebooks_table_only(author, person, with_outputs):
    other = person("author", orders=pd.DataFrame({"salary": [5]}), staff=pd.DataFrame({"pay": [1]}))
    other.define("takings", "SUM(salary)")
    other.define("wages", "SUM(pay)")
    other.ask(QUESTION)
    question = answered(author, QUESTION)
    question.outputs = question.outputs if with_outputs else []
    data = "orders = pd.read_csv('o.csv', usecols=['order_id', 'region', 'status', 'amount'])"
    path = save("%load_ext evo_jupyter", data, question, path="author/report.ipynb")

    result = CliRunner().invoke(main, ["attach", str(path)])
    assert result.exit_code == 0, result.output
    assert "Literal values that go in: 'paid'." in result.output
    assert nbformat.read(path, 4).cells[1].source == author.attachment().cell


def test_a_connected_source_that_the_notebook_does_not_use_stays_behind(author):
    author.connect(pd.DataFrame({"pay": [1]}), "staff")
    author.define("wages", "SUM(pay)")
    path = save("%load_ext evo_jupyter", answered(author, QUESTION))
    assert "wages" not in author.attach(path).cell
    assert "wages" in author.attach(path, all_sources=True).cell
    assert "wages" not in author.attach(path).cell


def test_a_superseded_table_comes_along_though_no_answer_reads_it(person, orders):
    author = person("author", sales_old=orders.head(1), sales=orders)
    author.supersede("sales_old", "sales")
    path = save("%load_ext evo_jupyter", answered(author, "What is the total amount?"))
    assert "1 supersession" in person("author").attach(path).summary


def test_a_notebook_that_names_no_known_source_is_left_alone(author, person):
    path = save("%load_ext evo_jupyter", "%evo How many ships?")
    with pytest.raises(EvoError, match="names no source"):
        person("author").attach(path)
    assert len(first_lines(path)) == 2


@pytest.mark.parametrize("text", ["", "[]", '{"nbformat": 3}', '{"nbformat": 4, "cells": [1]}'])
def test_what_is_no_notebook_is_left_alone(author, text):
    Path("bad.ipynb").write_text(text)
    with pytest.raises(EvoError, match="not a notebook"):
        author.attach("bad.ipynb")
    assert Path("bad.ipynb").read_text() == text


def test_a_newer_attachment_is_not_overwritten(author):
    with pytest.raises(EvoError, match="newer"):
        author.attach(save('%%evo_ontology\n{"format": 2}'))


def test_a_full_disk_leaves_the_notebook_as_it_was(author, monkeypatch):
    path = save("%load_ext evo_jupyter")
    before = path.read_bytes()

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(EvoError, match="No space left"):
        author.attach(path)
    assert path.read_bytes() == before
    assert not list(Path().glob(".report*"))


def test_the_kernels_own_notebook_is_not_written(author, monkeypatch):
    path = save("%load_ext evo_jupyter")
    monkeypatch.setenv("JPY_SESSION_NAME", str(path.resolve()))
    with pytest.raises(EvoError, match="is open"):
        author.attach(path)


def test_a_cell_that_stands_too_late_is_pointed_out(author):
    path = save("%load_ext evo_jupyter", f"%evo {QUESTION}", author.attachment().cell)
    assert "Move it up" in author.attach(path).summary


@pytest.mark.parametrize("rest", ['"cells": {}', '"cells": [], "nbformat_minor": null'])
def test_json_of_another_shape_is_no_notebook(make_evo, tmp_path, rest):
    (path := tmp_path / "odd.ipynb").write_text(text := f'{{"nbformat": 4, {rest}}}')

    with pytest.raises(EvoError, match="is not a notebook"):
        make_evo().attach(path)
    assert path.read_text() == text
