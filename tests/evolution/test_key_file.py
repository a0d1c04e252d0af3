"""The key file, as people type it and as teaching changes it."""

import sys
from pathlib import Path
from subprocess import Popen

import pytest

from evo_jupyter.evolution.key.entries import AnswerKeyError, Entry
from evo_jupyter.evolution.key.file import KeyFile, read_key

DEMO_KEY = Path(__file__).parents[2] / "notebooks" / "larkspur" / "key.yaml"
TYPED = """\
# Ours
format: 1
questions:
    # Sales
    - question: 'A?'  # asked weekly
      sql: SELECT 1   # from finance
      quiet: [no, 007]

    # Codes
    - question: B
      rows: [[no, 007, ~, 1e3]]
    # The end
today: 2025-06-30
"""


@pytest.fixture
def file(key_path):
    return KeyFile(key_path, key_path.with_name("lock"))


def put(file, question, **fields):
    entry = Entry(question=question, **fields) if fields else None
    return file.replace(lambda each: each.asks(question), entry)


def test_the_demo_key():
    key = read_key(DEMO_KEY)
    assert str(key.today) == "2025-06-30"
    assert key.questions[0].rows == [["120"]]
    assert key.questions[-1].unknown


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("[[no, 007, 12:30, 2025-02-30, 1.10]]", [["no", "007", "12:30", "2025-02-30", "1.10"]]),
        ("[[null, 'null', ~, '']]", [[None, "null", None, ""]]),
        ("120", [["120"]]),
        ("[120]", [["120"]]),
        ("[]", []),
    ],
)
def test_values_stay_as_typed(file, typed, rows):
    file.path.write_text(f"questions:\n- question: 2024\n  rows: {typed}")
    assert file.read().questions == [Entry(question="2024", rows=rows)]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("- question: A\n  unknwon: true", "line 3: .*`unknwon`. The nearest is `unknown`"),
        ("- qestion: A\n  unknown: yes", "line 2: .*nearest is `question`"),
        ("- question: A\n  unknown: no", "line 2: .*exactly one"),
        ("- question: A\n  unknown: yes\n  rows: 1", "line 2: .*exactly one"),
        ("- question: A\n  unknown: maybe", "line 3: .*true or false"),
        ("- question:\n  rows: 1", "line 2: `question` is empty"),
        ("- rows: 1", "line 2: `question` is missing"),
        ("- question: A\n  rows: 1\n  rows: 2", "line 4: .*twice"),
        ("- question: A?\n  rows: 1\n- question: a\n  rows: 2", "line 4: .*already on line 2"),
        ("- question: A\n  rows: [a, b]", "line 3: .*own brackets"),
        ("- question: A\n  rows: [[Berg, Tomas], [Ann]]", "line 2: .*differ in length"),
        ("- question: A\n  rows: [[1,200]]", "line 3: 1,200 may be one number or two"),
        ("- question: Who placed order #5?\n  rows: 1", "line 2: .*comment"),
        ("- question: Sales: by region\n  rows: 1", "line 2: .*not valid YAML"),
        ("- question: A\n\trows: 1", "line 3: .*not valid YAML"),
        ("- question: A\n  rows: \x07", "line 3"),
        ("- question: A\n  rows: &a [*a]", "line 3: .*too deeply"),
        ("- question: Caf\udce9\n  rows: 1", "line 2: save the file as UTF-8"),
        ("<<<<<<< HEAD\n- question: A\n=======", r"line \d"),
        ("today: 01/02/2025", "line 2: `today` must be a date"),
        ("today: 20250102", "line 2: `today` must be a date"),
        ("format: 2\nnovelty: 1", "line 2: .*newer evo-jupyter"),
    ],
)
def test_a_faulty_file_names_its_line_and_is_never_overwritten(file, typed, message):
    data = f"questions:\n{typed}\n".encode(errors="surrogateescape")
    file.path.write_bytes(data)
    with pytest.raises(AnswerKeyError, match=message):
        put(file, "New", unknown=True)
    assert file.path.read_bytes() == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_adding_and_removing_leaves_every_other_byte(file, encoding, newline):
    file.path.write_text(TYPED, encoding, newline=newline)
    before = file.path.read_bytes()
    put(file, "Café: #1?", sql="SELECT 1\n  -- note\nFROM t", tables={"no": ["null", "a, b"]})
    assert [entry.question for entry in file.read().questions] == ["A?", "B", "Café: #1?"]
    put(file, "café: #1")
    assert file.path.read_bytes() == before


def test_replacing_keeps_the_place_the_comments_and_the_signals(file):
    file.path.write_text(TYPED)
    put(file, "A?", sql="SELECT 2")
    assert file.path.read_text() == TYPED.replace("SELECT 1", "SELECT 2")


def test_removing_keeps_the_comments_that_follow(file):
    file.path.write_text(TYPED)
    put(file, "A")
    assert "# Codes\n    - question: B" in file.path.read_text()
    put(file, "B")
    assert "# The end" in file.path.read_text()
    assert file.read().questions == []


@pytest.mark.parametrize(
    "typed", ["", "# Ours", "---\n", "format: 1", "questions:", "questions: []  # none\nformat: 1"]
)
def test_the_first_entry(file, typed):
    file.path.write_text(typed)
    put(file, "A", unknown=True)
    assert file.read().questions == [Entry(question="A", unknown=True)]


def test_a_change_that_would_harm_another_entry_is_refused(file):
    typed = "questions:\n- question: A\n  sql: &q SELECT 1\n- question: B\n  sql: *q\n"
    file.path.write_text(typed)
    with pytest.raises(AnswerKeyError, match="left as it is"):
        put(file, "A")
    assert file.path.read_text() == typed


WRITER = """
import sys
from pathlib import Path
from evo_jupyter.evolution.key.entries import Entry
from evo_jupyter.evolution.key.file import KeyFile
file = KeyFile(Path(".evo/key.yaml"), Path(".evo/lock"))
for number in range(30):
    file.replace(lambda _: False, Entry(question=f"{sys.argv[1]} {number}", unknown=True))
"""


def test_two_kernels_lose_nothing(file):
    writers = [Popen([sys.executable, "-c", WRITER, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(file.read().questions) == 60
