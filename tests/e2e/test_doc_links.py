"""Every link in the manual, and every mention of a page elsewhere, leads somewhere."""

import re

import pytest

from harness import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
SOURCE_FOLDERS = (".ci", "cmake", "include", "jobs", "scenarios", "slurm", "src", "tests/e2e",
                  "tools")


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose, re.M)}


def links(page):
    """The file and the anchor of each link or picture, but for those to other sites."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    return [((page.parent / path).resolve() if path else page, anchor)
            for path, anchor in re.findall(r'(?:\]\(|src=")([^)"#:]*)(?:#([^)"]+))?[)"]', prose)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert [f"{target}#{anchor}" for target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)] == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {target for target, _ in links(index)} == {index}


def test_the_pages_that_code_names_exist():
    mentions = [(path, page.decode()) for folder in SOURCE_FOLDERS
                for path in (ROOT / folder).rglob("*") if path.is_file() and path.suffix != ".pyc"
                for page in re.findall(rb"\bdocs/[\w/-]+\.md", path.read_bytes())]
    assert mentions
    assert [(path, page) for path, page in mentions if not (ROOT / page).exists()] == []
