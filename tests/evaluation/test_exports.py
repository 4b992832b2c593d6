"""Trackers' exports, other models' maps and odd studies, which must score as the plain one does."""

import base64
import csv
import json
import re
import time

import numpy as np
import pytest

from quatsal import Detector, Settings
from quatsal.evaluation import evaluate, load_dataset, tune, tuning
from quatsal.evaluation.data.samples import DatasetError, DatasetWarning
from quatsal.evaluation.report import probes_for, render
from tests.evaluation.studies import make_study, picture

FIT = {"screen": (600, 300)}

# Each is pixel (3, 4) of a 40x30 picture. Scaled to fit 600x300, it is at (134.5, 44.5).
EXPORTS = [
    ("StimuliName,GazePointX,GazePointY,MappedFixationPointX,MappedFixationPointY", "9,9,3,4", {}),
    (
        "MediaName,GazePointX (ADCSpx),GazePointY (ADCSpx),FixationPointX (MCSpx),"
        "FixationPointY (MCSpx)",
        "9,9,3,4",
        FIT,
    ),
    (
        "Presented Media name,Fixation point X,Fixation point Y,Fixation point X (MCSnorm),"
        "Fixation point Y (MCSnorm)",
        "9,9,0.0875,0.15",
        FIT,
    ),
    (
        "Presented Media name,Gaze point X [DACS px],Gaze point Y [DACS px],Gaze point X [DACS mm],"
        "Gaze point Y [DACS mm],Presented Media position X [DACS px],"
        "Presented Media position Y [DACS px],Presented Media width,Presented Media height",
        "134.5,44.5,9,9,100,0,400,300",
        {},
    ),
    ("MEDIA_NAME,FPOGX,FPOGY,FPOGV,BPOGX,BPOGY", "0.225,0.15,1,0,0\na,0.5,0.5,0,0,0", FIT),
    ("image,norm_pos_x,norm_pos_y,x_scaled,y_scaled,on_surf", "0.0875,0.85,3.5,25.5,True", {}),
    ("image,x_norm,y_norm,on_surf", "0.0875,0.85,True", {}),
    ("image,x_norm,y_norm", "0.0875,0.15", {}),
    ("image,x,y", "3,25", {"y_up": True}),
    ("image,x,y", "283,139", FIT | {"scaling": "none"}),
    ("image,x,y", "52,44.5", FIT | {"scaling": "stretch"}),
    ("image,x,y", "52,67", {"screen": (600, 450), "scaling": "fill"}),
    ("image,x,y", "14.5,44.5", {"screen": (360, 300), "scaling": "fill"}),
]


@pytest.mark.parametrize(("header", "row", "options"), EXPORTS)
def test_positions_land_on_the_picture(tmp_path, header, row, options):
    picture(tmp_path / "a.png")
    (tmp_path / "export.csv").write_text(f"{header}\na.png,{row}\n")
    (sample,) = load_dataset(tmp_path, **options).samples
    assert sample.points == pytest.approx(np.array([[3, 4]]))


def test_shares_of_a_screen_are_never_taken_for_shares_of_the_picture(tmp_path):
    picture(tmp_path / "a.png")
    (tmp_path / "one.csv").write_text("MEDIA_NAME,FPOGX,FPOGY\na.png,0.2,0.2")
    with pytest.raises(DatasetError, match=r"shares of the screen.*--screen"):
        load_dataset(tmp_path)
    (tmp_path / "two.csv").write_text("image,x,y\na.png,3,4")
    with pytest.raises(DatasetError, match="in different ways"):
        load_dataset(tmp_path, fixations=tmp_path, **FIT)


def test_siena12_counts_from_the_bottom_under_any_name(tmp_path):
    picture(tmp_path / "STIMULI" / "missing_circle.jpg")
    (paths := tmp_path / "SCANPATHS" / "missing_circle").mkdir(parents=True)
    (paths / "one").write_text("4 26 0 1")
    assert load_dataset(tmp_path).samples[0].points.tolist() == [[3, 4]]
    assert load_dataset(tmp_path, y_up=False).samples[0].points.tolist() == [[3, 25]]


@pytest.fixture
def study(tmp_path):
    make_study(tmp_path / "study")
    return tmp_path / "study"


def test_a_study_that_is_upside_down_is_pointed_out(run, study, monkeypatch):
    status, _, errors = run("evaluate", study, "--y-up", "--json")
    assert status == 0
    assert "far better upside down" in errors
    monkeypatch.setattr(tuning, "_steps", lambda *_: [lambda now: []])
    with pytest.warns(DatasetWarning, match="upside down"):
        tune(load_dataset(study, y_up=True))


def test_one_image_has_every_score_but_shuffled_auc(run, tmp_path):
    make_study(tmp_path, images=1)
    flags = ("--json", "--report", tmp_path / "report", "--per-image", tmp_path / "rows.csv")
    (row,) = json.loads(run("evaluate", tmp_path, *flags)[1], parse_constant=pytest.fail)
    assert "shuffled_auc" not in row
    assert row["nss"] > 3
    assert row["intervals"]["nss"] == [None, None]
    (line,) = csv.DictReader((tmp_path / "rows.csv").read_text().splitlines())
    assert (line["image"], line["model"], float(line["nss"])) == ("0.png", "qdct", row["nss"])


def test_a_log_density_scores_as_its_density(study, tmp_path):
    changes = {"density": np.asarray, "log": np.log, "other": lambda p: np.log(p) - 1}
    for name, change in changes.items():
        (tmp_path / name).mkdir()
        for file in study.glob("*.png"):
            grid = Detector()(file).grid
            with np.errstate(divide="ignore"):
                np.save(tmp_path / name / file.stem, change(grid / grid.sum()).clip(-1e3))
    plain, logged = evaluate(study, [tmp_path / "density", tmp_path / "log"], metrics="nss").results
    assert logged.per_image["nss"] == pytest.approx(plain.per_image["nss"], rel=1e-4)
    with pytest.raises(DatasetError, match="log density"):
        evaluate(study, tmp_path / "other")


def test_a_name_or_a_detector_is_its_settings(study):
    forms = [Settings(algorithm="itti"), "itti", Detector(algorithm="itti")]
    found = [evaluate(study, [form], metrics="nss", references=False).best for form in forms]
    assert {(row.settings, row.scores["nss"]) for row in found} == {
        (forms[0], found[0].scores["nss"])
    }
    with pytest.raises(DatasetError, match=r"ity: no such folder of maps, nor an algorithm \(qdct"):
        evaluate(study, "ity")


def test_functions_are_never_called_at_once(study):
    inside, most = [], []

    def shared(image):
        inside.append(image)
        time.sleep(0.002)
        most.append(len(inside))
        return inside.pop()[..., 2]

    evaluate(study, [shared, lambda image: shared(image)], metrics="nss", references=False)
    assert most == [1] * 16


def test_a_model_has_one_colour_in_every_chart(tmp_path):
    make_study(tmp_path, images=2)
    sweep = [Settings(algorithm="sr", sigma=0.2), Settings(algorithm="pqft"), Settings()]
    page, colors = render(evaluate(tmp_path, sweep, curves=True, probes=probes_for(sweep))), {}
    for chart in re.findall(r"svg\+xml;base64,([^\"]+)", page):
        legend = base64.b64decode(chart).decode().partition('id="legend_1"')[2]
        for color, name in re.findall(r"stroke: (#\w+).*?<text[^>]*>(\w+)", legend, re.S):
            colors.setdefault(name, []).append(color)
    assert len(colors["qdct"]) == 4
    models = [set(colors[name]) for name in ("qdct", "pqft", "eigensr")]
    assert [len(each) for each in models] == [1, 1, 1]
    assert len(set.union(*models)) == 3


def test_an_evaluation_shows_itself_briefly_and_in_a_notebook(study):
    def model(image):
        return image[..., 2]

    model.__name__ = "<b>"
    found = evaluate(study, model, metrics="nss")
    score = f"{found.best.scores['nss'].mean:.4f}"
    assert repr(found) == f"<Evaluation of 1 model on study; best: <b>, nss {score}>"
    assert len(repr([found.dataset, *found.results])) < 80
    assert f"&lt;b&gt;</th><td>{score}" in found._repr_html_()
