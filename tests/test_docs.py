"""Every link in the manual, and every mention of one of its pages in the source, leads somewhere."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
SOURCE_FOLDERS = (".ci", "app", "deploy", "domain", "migrations", "projections", "scripts", "tests")
NOT_SOURCE = {"node_modules", "__pycache__", "dist"}


def rendered(page):
    return MarkdownIt("commonmark").enable("table").render(page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"<h\d>(.*)</h\d>", rendered(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def files_in(folder):
    for path in folder.iterdir():
        if path.is_file():
            yield path
        elif path.name not in NOT_SOURCE:
            yield from files_in(path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_to_files_and_headings(page):
    links = re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', rendered(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_pages_that_the_source_names_exist():
    files = [file for folder in SOURCE_FOLDERS for file in files_in(ROOT / folder)]
    named = {name.decode() for file in files for name in re.findall(rb"\bdocs/[\w-]+\.md[#\w-]*", file.read_bytes())}
    assert named
    assert [name for name in named if not leads_somewhere(name, ROOT / "README.md")] == []
