"""The published figures, through the loader, the detector and the metrics that users get."""

import re

import pytest

from quatsal import Settings
from quatsal.evaluation import evaluate
from rigs.folders import ROOT

PAPER = {
    ("qdct", "1"): {"lab": 0.7180, "yuv": 0.7079, "icopp": 0.7039, "rgb": 0.7056},
    ("qdct", "1,2"): {"lab": 0.7191, "yuv": 0.7107, "icopp": 0.7070, "rgb": 0.7088},
    ("eigenpqft", "1"): {"lab": 0.7141, "yuv": 0.7006, "icopp": 0.6982, "rgb": 0.7006},
}
FLOORS = {
    Settings(algorithm=algorithm, scales=scales, color_space=space, weights="equal"): figure - 0.005
    for (algorithm, scales), figures in PAPER.items()
    for space, figure in figures.items()
} | {Settings(algorithm="itti"): 0.6492}


@pytest.fixture(scope="module")
def found(data):
    return evaluate(data / "gaze" / "toronto", FLOORS, metrics=["shuffled_auc"])


def test_the_papers_figures_are_reached(found):
    scores = {result.settings: result.scores["shuffled_auc"].mean for result in found.results}
    assert {key: scores[key] for key, floor in FLOORS.items() if scores[key] < floor} == {}
    assert max(scores.values()) < 0.73


def test_the_protocol(found):
    assert (len(found.dataset.samples), found.dataset.fixations) == (120, 11_199)
    assert [row.name for row in found.references] == ["chance", "centre blob"]
    assert found.references[1].scores["shuffled_auc"].mean == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("algorithm", ["qdct", "gaze"])
def test_the_readmes_figures(found, algorithm):
    """Any table of the README with Toronto in a heading gives them, in rows named in backticks."""
    stated, column = [], None
    for line in (ROOT / "README.md").read_text(encoding="utf-8").splitlines():
        cells = line.split("|")
        if len(cells) < 3:
            column = None
        elif column is None:
            column = next((at for at, cell in enumerate(cells) if "Toronto" in cell), 0)
        elif column and re.search(r"`(\w+)`|$", cells[1])[1] == algorithm:
            stated.append(float(re.search(r"\d?\.\d+", cells[column])[0]))
    measured = evaluate(found.dataset, algorithm, metrics="shuffled_auc", references=False).best
    assert stated[:1] == [pytest.approx(measured.scores["shuffled_auc"].mean, abs=0.001)]
