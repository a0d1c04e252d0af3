import pytest

from kernel_tools.errors import SourceError
from kernel_tools.sources.documents.reader import MAX_DOCUMENT_BYTES, read_document

TEXT = """\
---
owner: Zoë Müller
status: accepted
date: 2024-03-01
---
# Café rules

Grind the beans fresh, naïve as that may sound to a café owner.

## Milk

Choose one of:

- oat
- dairy
"""


def read(write, content, name="rules.md"):
    return read_document(write({name: content}) / name, name)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
    ],
    ids=["utf-8", "bom", "utf-16", "cp1252", "crlf", "cr"],
)
def test_a_document_reads_the_same_however_it_was_saved(write, saved):
    document = read(write, saved)
    assert document.title == "Café rules"
    assert document.fields == {"owner": "Zoë Müller", "status": "Accepted", "date": "2024-03-01"}
    places = [(p.headings, p.place) for p in document.passages]
    assert places == [((), "8"), (("Milk",), "12-15")]


@pytest.mark.parametrize(
    "top", ["---\ntitle: Rules: all\nowner: Ann\n---\n", "---\ntitle: Rules: all\nowner: Ann\n\n"]
)
def test_broken_front_matter_is_read_by_line_and_reported(write, top):
    document = read(write, f"{top}Be kind.\n")
    assert (document.title, document.fields) == ("Rules: all", {"owner": "Ann"})
    assert [(p.quote, p.place) for p in document.passages] == [("Be kind.", "5")]
    assert "not valid YAML" in document.notes[0]


def test_a_comment_in_code_is_no_heading(write):
    document = read(write, "# Deploy\n\n```\n# build it\nmake\n```\n\nThen wait.\n")
    assert [passage.headings for passage in document.passages] == [(), ()]


def test_unreadable_files_are_named_and_the_rest_is_read(write, make_evo):
    huge = "word " * (MAX_DOCUMENT_BYTES // 4)
    folder = write({"a.md": TEXT, "b.txt": bytes(range(256)) * 9, "c.md": huge, "empty.md": ""})
    evo = make_evo()
    binary, too_large = evo.connect(folder).notes
    assert "b.txt" in binary and "binary" in binary
    assert "c.md" in too_large and "2 MB" in too_large
    assert evo.ask("How many documents are there?").df.iloc[0, 0] == 2
    with pytest.raises(SourceError, match="binary"):
        evo.connect(folder / "b.txt")
