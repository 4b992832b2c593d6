import csv
import io
import json
from html.parser import HTMLParser

import pytest
from PIL import Image

from quatsal import Settings
from quatsal.evaluation import evaluate
from quatsal.evaluation.metrics import METRICS
from quatsal.registry import ALGORITHMS
from tests.evaluation.studies import make_study, picture


@pytest.fixture
def study(tmp_path):
    make_study(tmp_path / "study", images=4)
    picture(tmp_path / "study" / "unseen.png")
    return tmp_path / "study"


def make_maps(folder):
    folder.mkdir()
    for number in range(4):
        Image.linear_gradient("L").save(folder / f"{number}.jpg")
    return folder


def test_the_table(run, study):
    status, output, errors = run("evaluate", study, "--pixels-per-degree", 5)
    assert (status, errors) == (0, "")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert lines[:4] == [
        "study: 4 images, 36 fixations, 5 pixels per degree.",
        "Left out: 1 image without data (unseen.png).",
        "",
        "Shuffled AUC AUC AUC-Judd NSS CC SIM KL Info gain",
    ]
    assert lines[5].startswith("chance 0.5000 0.5000 0.5000 0.0000 0.0000")
    assert lines[7].startswith("other observers")


def test_json_and_csv_agree_with_python(run, study):
    flags = ("evaluate", study, "--color-space", "lab,rgb", "--scales", "1", "--scales", "1,2")
    _, output, errors = run(*flags, "--json")
    rows, table = json.loads(output), list(csv.DictReader(io.StringIO(run(*flags, "--csv")[1])))
    assert "without data" in errors
    assert len(rows) == 4
    assert [line["reference"] for line in table] == ["False"] * 4 + ["True"] * 3
    assert rows[0]["references"]["chance"]["auc"] == 0.5
    for row, line in zip(rows, table, strict=False):
        settings = Settings(**row["settings"])
        assert Settings(**{name: line[name] for name in row["settings"]}) == settings
        scores = evaluate(study, settings, references=False).best.scores
        for name in METRICS:
            assert (row[name], *row["intervals"][name]) == pytest.approx(scores[name])
            assert float(line[f"{name}_high"]) == pytest.approx(scores[name].high)


def test_maps_alone_or_beside_the_detector(run, study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ("evaluate", study, "--no-references", "--maps", make_maps(tmp_path / "=1+1").name)
    assert [row["name"] for row in json.loads(run(*flags, "--json")[1])] == ["=1+1"]
    lines = run(*flags, "--algorithm", "qdct", "--csv")[1].splitlines()
    assert [line.split(",")[0] for line in lines] == ["name", "'=1+1", "qdct"]


def test_the_paper_table(run, tmp_path):
    for name in ("a", "b"):
        picture(tmp_path / "Toronto" / "STIMULI" / f"{name}.png")
        (folder := tmp_path / "Toronto" / "SCANPATHS" / name).mkdir(parents=True)
        (folder / "subject").write_text("5 5 0 1")
    rows = json.loads(run("evaluate", tmp_path, "--paper-table", "--json")[1])
    assert {row["settings"]["algorithm"] for row in rows} == set(ALGORITHMS)
    published = {Settings(**row["settings"]): row["published"] for row in rows}
    assert published[Settings(algorithm="eigenpqft", color_space="lab", weights="equal")] == 0.7141
    assert published[Settings()] is None
    output = run("evaluate", tmp_path, "--paper-table")[1]
    assert "0.5000 (0.7180)  0.5000 (0.7079)  0.5000 (0.7039)  0.5000 (0.7056)" in output
    assert "The paper scored all 120 images." in output


def test_the_report_is_self_contained_and_keeps_names_as_text(run, study, tmp_path):
    maps = make_maps(tmp_path / "<script>$\\x$ 漢")
    flags = ("evaluate", study, "--maps", maps, "--sigma", 0.05, "--report", tmp_path / "out")
    assert json.loads(run(*flags, "--json")[1])
    page, tags = (tmp_path / "out" / "index.html").read_text("utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert "&lt;script&gt;" in page
    kinds = [attributes["src"].split(";")[0] for tag, attributes in tags if tag == "img"]
    assert kinds == ["data:image/svg+xml"] * 4 + ["data:image/jpeg"] * 8

    status, output, errors = run(*flags)
    assert (status, output) == (1, "")
    assert "--overwrite" in errors


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--json", "--csv"], 2, "one of --json and --csv"),
        (["--paper-table", "--sigma", "0.1"], 2, "its own settings"),
        (["--metric", "emd"], 2, "unknown metric 'emd'"),
        (["--pixels-per-degree", "0"], 2, "above 0"),
        (["--screen", "wide"], 2, "such as 1920x1080"),
        (["--maps", "nowhere"], 1, "nowhere: no such folder"),
        (["--fixations", "nowhere.csv"], 1, "nowhere.csv: No such file"),
    ],
)
def test_failures_are_one_line(run, study, flags, status, message):
    found, _, errors = run("evaluate", study, *flags)
    assert found == status
    assert message in errors
    assert errors.count("\n") == 1


def test_maps_inside_the_study_are_not_its_pictures_nor_pictures_maps(run, study):
    assert "no map for 4 images" in run("evaluate", study, "--maps", study)[2]
    (row,) = json.loads(run("evaluate", study, "--maps", make_maps(study / "maps"), "--json")[1])
    assert row["dataset"]["images_without_data"] == 1
