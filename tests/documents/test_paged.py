"""PDF and Word documents."""

import docx
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from kernel_tools.errors import SourceError
from kernel_tools.sources.documents.reader import read_document

PAGES = [
    [
        (20, "Staff handbook"),
        (11, "Status: Accepted"),
        (14, "Refunds"),
        (11, "We issue refunds within thirty days, once the customer has given us infor-"),
        (11, "mation about the purchase."),
        (11, "Gift cards are never refunded, whatever the reason that is given for it, and"),
    ],
    [(11, "staff cannot make exceptions."), (14, "Backups"), (11, "We take backups nightly.")],
    [(14, "Keys"), (11, "We rotate keys every quarter.")],
]


def save_pdf(path, pages, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = pypdf.PdfWriter()
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for number, lines in enumerate(pages, 1):
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        lines = [*lines, (9, f"Page {number}")] if lines else []
        shown = (
            f"BT /F {size} Tf 50 {750 - 25 * at} Td ({text}) Tj ET"
            for at, (size, text) in enumerate(lines)
        )
        stream.set_data("\n".join(shown).encode())
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(path)
    return path


def test_a_pdf_is_read_as_paragraphs_under_headings(tmp_path):
    document = read_document(save_pdf(tmp_path / "a.pdf", PAGES, password=""), "a.pdf")
    assert (document.title, document.fields) == ("Staff handbook", {"status": "Accepted"})
    assert [(p.headings, p.quote[-45:], p.place) for p in document.passages] == [
        (("Refunds",), " has given us information about the purchase.", "page 1, paragraph 2"),
        (("Refunds",), "ven for it, and staff cannot make exceptions.", "page 1, paragraph 3"),
        (("Backups",), "We take backups nightly.", "page 2, paragraph 1"),
        (("Keys",), "We rotate keys every quarter.", "page 3, paragraph 1"),
    ]


def test_a_word_document_is_read_with_its_tracked_changes_accepted(tmp_path):
    made = docx.Document()
    made.add_heading("Staff handbook", 0)
    made.add_heading("Leave", 1)
    paragraph = made.add_paragraph("Staff get ")
    for xml in [
        "<w:del {}><w:r><w:delText>20</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>25 days:</w:t></w:r></w:ins>",
    ]:
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    for item in ["# in summer", "in winter"]:
        made.add_paragraph(item, style="List Bullet")
    for cell, text in zip(made.add_table(1, 2).rows[0].cells, ["Sick", "10"], strict=True):
        cell.text = text
    made.save(tmp_path / "a.docx")

    document = read_document(tmp_path / "a.docx", "a.docx")

    assert document.title == "Staff handbook"
    assert [(p.headings, p.quote, p.place) for p in document.passages] == [
        (("Leave",), "Staff get 25 days:\n# in summer\nin winter", "paragraph 1"),
        (("Leave",), "Sick | 10", "table 1"),
    ]


def test_a_question_quotes_a_pdf_and_unreadable_ones_are_named(write, make_evo):
    folder = write({"broken.pdf": "%PDF-1.4 and no more", "old.doc": b"\xd0\xcf", "cut.docx": "PK"})
    save_pdf(folder / "handbook.pdf", PAGES)
    save_pdf(folder / "locked.pdf", PAGES, password="secret")
    save_pdf(folder / "scan.pdf", [[]])
    evo = make_evo()

    notes = evo.connect(folder).notes

    causes = ["damaged", "zip", "password", ".doc format", "scanned"]
    assert [cause in note for cause, note in zip(causes, notes, strict=True)] == [True] * 5
    answer = evo.ask("How do we rotate keys?")
    assert answer.df["location"].tolist() == ["handbook.pdf:page 3, paragraph 1"]
    with pytest.raises(SourceError, match="Run OCR"):
        evo.connect(folder / "scan.pdf")
