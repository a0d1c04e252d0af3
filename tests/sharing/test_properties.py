"""Seeded properties of merging, and of the ways from one workspace to another."""

import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evo_jupyter import Evo
from evo_jupyter.evolution.key.entries import Entry
from evo_jupyter.sharing.cell import cell_of, read_text
from evo_jupyter.sharing.contents import Contents, Definition, identity, merged, nothing
from kernel_tools.sql.names import literal

seeded = settings(derandomize=True, database=None, deadline=None)
WORDS = ["takings", "Takings", "net gain", "net_gain", "收入", "Rosé's %", "no", "007", "a: b"]
words, texts = st.sampled_from(WORDS), st.text(max_size=8)
definitions = st.builds(
    Definition, name=words, kind=st.just("metric"), table=st.sampled_from("ab"), sql=texts
)
entries = st.builds(Entry, question=words, unknown=st.just(True), tables=st.just({"a": ["x"]}))
contents = st.builds(
    Contents,
    format=st.just(1),
    definitions=st.lists(definitions, max_size=4),
    key=st.lists(entries, max_size=3),
)


@settings(seeded, max_examples=60)
@given(contents, contents, contents)
def test_merging_loses_nothing_and_the_later_stands(a, b, c):
    both = merged(a, b)
    assert {identity(i): i for i in both.items()} == {
        identity(i): i for i in (*a.items(), *b.items())
    }
    assert merged(both, c) == merged(a, merged(b, c))
    assert merged(both, b) == merged(both, both) == merged(nothing(), both) == both


@settings(seeded, max_examples=60)
@given(contents)
def test_a_cell_reads_back_whole_and_hides_no_character(contents):
    cell = cell_of(contents)
    assert read_text(cell) == contents
    assert cell.replace("\n", "").isprintable()


ORDERS = pd.DataFrame({"note": ["it's", "{{ x }}", "a\\b", "1"], "net €": [3, 4, 5, None]})
values = st.sampled_from(['"net €"', '"net €" // 2', '-"net €" * 1.5', "LENGTH(note)"])
tests = st.sampled_from([*ORDERS.note, "%", "\n"]).map(lambda text: f"note <> {literal(text)}")
sql = st.one_of(
    values,
    tests,
    st.builds("SUM({}) FILTER (WHERE {})".format, values, tests),
    st.builds("MAX({}) / COUNT(DISTINCT {})".format, values, values),
)


@settings(seeded, max_examples=6, phases=[Phase.generate])
@given(
    st.lists(
        st.tuples(words, sql, st.lists(st.just("other name"), max_size=1)), min_size=2, max_size=4
    )
)
def test_every_way_to_a_colleague_gives_the_same_definitions(defined):
    with tempfile.TemporaryDirectory() as folder:

        def person(name):
            evo = Evo(Path(folder, name))
            evo.connect(ORDERS, "orders")
            return closing(evo)

        with person("author") as author:
            for name, expression, aliases in defined:
                author.define(name, expression, aliases=aliases)
            made = author.attachment()
            author.export(Path(folder, "shop.yaml"))
        with person("by cell") as reader:
            reader.use_attachment(made.cell)
            assert reader.attachment().cell == made.cell
            reader.adopt()
            assert reader.attachment().contents.definitions == made.contents.definitions
            assert reader.status().definitions == sorted(d.name for d in made.contents.definitions)
        with person("by ossie") as reader:
            assert reader.load(Path(folder, "shop.yaml")).left_out == []
            assert reader.attachment().contents.definitions == made.contents.definitions
