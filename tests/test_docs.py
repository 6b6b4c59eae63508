"""The manual's Python examples run, each page from top to bottom in one namespace."""

import re
from pathlib import Path

import pytest

from keepsay import Memory

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]+)")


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


def test_links_lead_somewhere():
    prose = {page: re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL) for page in PAGES}
    links = [page.parent / target for page, text in prose.items() for target in LINK.findall(text)]
    assert [link for link in links if not link.exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
