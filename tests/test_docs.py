import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from docs import reference

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    path
    for pattern in ("*.md", "docs/**/*.md", "skill/**/*.md", "tests/*.md")
    for path in ROOT.glob(pattern)
)


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    tokens = parse(page)
    titles = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for token in (child for block in parse(page) for child in block.children or ()):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and "://" not in link:
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `top`\n[a](#the-top) [b](page.md#low) ![c](gone.png) `[d](code)`")

    assert list(broken_links(page)) == ["page.md#low", "gone.png"]


def test_the_source_files_and_tests_that_pages_name_exist():
    listed = [path for top in ROOT.glob("[!.]*/") for path in top.rglob("*.py")]
    for page in (page for page in PAGES if "skill" not in page.parts):
        prose = re.sub(r"(?s)```.*?```", "", page.read_text())
        for name, test in re.findall(r"`((?:[\w/]+/\w+|test_\w+)\.py)(?:::(\w+))?`", prose):
            found = [path for path in listed if path.as_posix().endswith(f"/{name}")]
            assert any(test in path.read_text() for path in found), (page.name, name, test)


def test_the_reference_pages_are_those_of_the_code():
    for path, text in reference.pages():
        assert path.read_text() == text, "run `scripts/test -s docs`"


def test_the_python_examples_give_what_they_show(memorax):
    command = [sys.executable, "-m", "doctest", "-v", "-o", "ELLIPSIS", ROOT / "docs/python.md"]

    done = subprocess.run(command, cwd=memorax.cwd, env=memorax.env, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
    assert int(re.findall(r"(\d+) passed", done.stdout)[-1]) > 10
