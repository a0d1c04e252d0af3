"""Links in the manual and the notebooks lead somewhere, and so do the paths that they name."""

import re
from pathlib import Path

import nbformat
import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page for pattern in ("*.md", "docs/*.md", "notebooks/*.ipynb") for page in ROOT.glob(pattern)
)
OWN_PATH = re.compile(r"\b(?:benchmarks|docs|evo_jupyter|kernel_tools|notebooks|tests)/[\w./-]*\w")


def markdown(page):
    if page.suffix == ".md":
        return page.read_text(encoding="utf-8")
    cells = nbformat.read(page, as_version=4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def html(page):
    return MarkdownIt().render(markdown(page))


def anchors(page):
    headings = re.findall(r"<h\d>(.*)</h\d>", html(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths(page):
    links = re.findall(r'(?:href|src)="(?!https?:)(.*?)"', html(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []
    paths = OWN_PATH.findall(re.sub(r"/path/to/\S+|https?:\S+", "", markdown(page)))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    readme = markdown(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
