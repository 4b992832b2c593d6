import re
from pathlib import Path

import cv2
import pytest

from rigs import doc_tables as tables
from rigs.clips import spot, write_video
from rigs.folders import ROOT

PAGES = [*tables.PAGES, *ROOT.glob("*.md")]


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    titles = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(page):
    assert tables.filled(read(page)) == read(page), "run: python -m rigs.doc_tables"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def examples(page):
    return re.findall(r"```python\n(.*?)```", read(page), re.DOTALL)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A folder with the files that the pages speak of."""
    monkeypatch.chdir(tmp_path)
    pictures = [spot(100 + 8 * step, 200, (480, 360)) for step in range(12)]
    for name in "clip.mp4", "ad.mp4", "match.mp4":
        write_video(tmp_path / name, pictures)
    cv2.imwrite("photo.jpg", pictures[0])
    for folder in "holiday", "photos", "toronto", "my_study":
        Path(folder).mkdir()
        rows = ["image,subject,x,y"]
        for number, picture in enumerate(pictures[:10]):
            cv2.imwrite(f"{folder}/{number}.png", picture)
            rows += [f"{number}.png,{who},{100 + 8 * number + who},200" for who in range(6)]
        Path(folder, "fixations.csv").write_text("\n".join(rows))
    Path("other_model").mkdir()
    for number, picture in enumerate(pictures[:10]):
        cv2.imwrite(f"other_model/{number}.png", picture[..., 2])


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_python_on_a_page_runs(page, desk):
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(example, names)
