"""A file is data: nothing in it runs, and it cannot use up the machine."""

import copy
import random
from pathlib import Path

import pytest
import yaml

from evo_jupyter import EvoError
from kernel_tools.ontology.exchange.files import MAX_FILE_BYTES
from kernel_tools.ontology.exchange.reading import read_definitions
from tests.altering import places

LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{LAUGHS}models: *a11", "too large once its aliases"),
        ("models: &a [*a]", "too large once its aliases"),
        ("models: " + "[" * 100_000, "60 levels|nesting depth"),
        ("models: []\n#" + "x" * MAX_FILE_BYTES, "limit is 10 MB"),
        ("models: !!python/object/apply:os.mkdir [made]", "line 1 is not valid YAML"),
        ("models:\n  - name: a\n   password: hunter22", "line 3 is not valid YAML"),
        ("models: [!!int x]", "not valid YAML"),
        ("models:\n  - name: a\nmodels:\n  - name: b", "line 3 .* models stands twice"),
        ("models:\n\t- name: a", "line 2 .* indented with a tab"),
        ("", "holds no definitions"),
        ("just: settings", "holds no definitions"),
    ],
    ids=range(11),
)
def test_a_refusal_is_clear_and_changes_nothing(evo, text, message):
    Path("theirs.yml").write_text(text)
    with pytest.raises(EvoError, match=message) as refusal:
        evo.load("theirs.yml")
    assert "hunter22" not in str(refusal.value)
    assert evo.history() == [] and not Path("made").exists()


def test_jinja_writes_loops_and_secrets_are_left_out(evo, project, reasons):
    def derived(name, expr):
        return {"name": name, "type": "derived", "type_params": {"expr": expr}}

    measures = {
        "jinja": "{{ var('x') }}",
        "files": "(SELECT 1 FROM read_csv('notes.csv'))",
        "outside": "(SELECT 1 FROM sqlite_master)",
        "two": "price); DROP TABLE sales; SELECT (1",
        "keyed": "state = 'postgres://me:hunter22@host/db'",
    }
    listed = [{"name": name, "agg": "max", "expr": expr} for name, expr in measures.items()]
    doubling = [derived(f"d{n}", f"d{n - 1} + d{n - 1}" if n else "gross") for n in range(14)]
    document = {
        "models": [{"name": "sales", "description": "{{ env_var('HOME') }}"}],
        "semantic_models": [{"name": "more", "model": "ref('sales')", "measures": listed}],
        "metrics": [derived("egg", "hen"), derived("hen", "egg"), *doubling],
    }
    (project / "theirs.yml").write_text(yaml.safe_dump(document))
    left_out = reasons(evo.load(project))
    assert {what.split()[-1] for what in left_out} >= {*measures, "egg", "hen", "d13", "sales"}
    assert "by way of itself" in left_out["the metric egg"]
    assert "too large" in left_out["the metric d13"]
    assert "hunter22" not in str(evo.diff(evo.history()[0]))


def test_only_the_projects_own_files_are_read(evo, project, tmp_path):
    (tmp_path / "elsewhere.yml").write_text("models: [")
    (project / "linked.yml").symlink_to(tmp_path / "elsewhere.yml")
    for place in ("target/a.yml", "dbt_packages/b/c.yml", ".venv/d.yml", "profiles.yml"):
        (project / place).parent.mkdir(parents=True, exist_ok=True)
        (project / place).write_text("models: [")
    assert evo.load(project).version


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_project_saved_on_windows_reads_the_same(project, encoding):
    clean = read_definitions(project)
    for file in (project / "models").iterdir():
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert read_definitions(project) == clean


def test_anchors_work_and_names_stay_text():
    Path("a.yml").write_text("models: [{name: t, columns: [&c {name: no}, {<<: *c, name: 007}]}]")
    assert [*read_definitions(Path("a.yml")).tables["t"].columns] == ["no", "007"]


def test_an_altered_file_is_read_or_refused(evo, project):
    evo.load(project)
    evo.export("ossie.yml")
    files = [Path("ossie.yml"), *sorted((project / "models").glob("*.yml"))]
    documents, chance = [yaml.safe_load(file.read_text()) for file in files], random.Random(1)
    odd = [None, "", " ", ".", "*", "'", "ref(", "{{", "1", "a.b.c.d", -1, [], {}, [[]], [{}]]
    for _ in range(150):
        document = copy.deepcopy(chance.choice(documents))
        holder, key = chance.choice(list(places(document)))
        holder[key] = chance.choice(odd)
        Path("altered.yml").write_text(yaml.dump(document, Dumper=yaml.CSafeDumper))
        try:
            model = read_definitions(Path("altered.yml"))
        except EvoError:
            continue
        assert model.tables or model.left_out or not holder[key], document
