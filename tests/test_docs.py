import re

import pytest

from docs import tables

ROOT = tables.PAGES[0].parent.parent
PAGES = [*tables.PAGES, *ROOT.glob("*.md")]


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    titles = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(page):
    assert tables.filled(read(page)) == read(page), "run: python -m docs.tables"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_library_page_runs(capsys):
    examples = re.findall(r"```python\n(.*?)```", read(ROOT / "docs" / "python.md"), re.DOTALL)
    exec("\n".join(examples), {})
    assert capsys.readouterr().out.count("Peak(") == 3
