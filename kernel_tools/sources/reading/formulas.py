"""Formulas without results, which calamine would give as blanks or zeros without a word.

Libraries that write workbooks compute nothing: openpyxl leaves the result out, and XlsxWriter
writes 0 and asks for everything to be computed on opening.
"""

import re
from functools import reduce
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import ZipFile

from kernel_tools.errors import SourceError

_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)'
    rb"(?:<v ?/>|<v>(0?)</v>)?</c>"
)


def uncomputed_formulas(archive: ZipFile) -> dict[str, dict[tuple[int, int], str]]:
    """For each sheet, their addresses by row and column."""
    # Reading every part also proves its stated size, which calamine would not keep to.
    parts = {name: archive.read(name) for name in archive.namelist()}
    book, links = parts.get("xl/workbook.xml"), parts.get("xl/_rels/workbook.xml.rels")
    if not book or not links:
        return {}
    try:
        targets = {link.get("Id"): link.get("Target", "") for link in fromstring(links)}
        sheets = fromstring(book).findall("{*}sheets/{*}sheet")
    except ParseError as error:
        raise SourceError(f"it is damaged ({error})") from error
    zero_is_unknown = b'fullCalcOnLoad="1"' in book
    found = {}
    for sheet in sheets:
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        target = targets.get(link, "")
        xml = parts.get(target[1:] if target.startswith("/") else f"xl/{target}", b"")
        found[sheet.get("name", "")] = _in_sheet(xml, zero_is_unknown) if b"<f" in xml else {}
    return found


def _in_sheet(xml: bytes, zero_is_unknown: bool) -> dict[tuple[int, int], str]:
    matches = _FORMULA.findall(xml)
    # One result that is not zero shows that something did compute them.
    zero_is_unknown &= len(matches) == len(re.findall(rb"<f[ >/]", xml))
    return {
        (int(row) - 1, _column_number(letters)): (letters + row).decode()
        for letters, row, attributes, zero in matches
        if (zero_is_unknown if zero else b't="str"' not in attributes)
    }


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - 64, letters, 0) - 1
