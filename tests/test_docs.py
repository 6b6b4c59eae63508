"""The manual's Python examples run, each page from top to bottom in one namespace."""

import re
from pathlib import Path

import pytest

from keepsay import Memory

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    try:
        for example in EXAMPLE.findall(page.read_text()):
            exec(compile(example, page.name, "exec"), namespace)
    finally:
        for value in namespace.values():
            if isinstance(value, Memory):
                value.close()


def without_blocks(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_lead_to_a_file_and_to_one_heading():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "training/README.md"):
        for name, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", without_blocks(page))):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchors(target).count(anchor) != 1):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
