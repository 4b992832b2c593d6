import numpy as np
import pytest
from PIL import Image

from quatsal.evaluation import load_dataset
from quatsal.evaluation.data.samples import DatasetError
from tests.evaluation.studies import picture

CLEAN = "image,x,y\ncafé.png,1024,20.5\n007.png,3,4\n"


@pytest.fixture
def load(tmp_path):
    picture(tmp_path / "pictures" / "café.png", (2000, 100))
    picture(tmp_path / "pictures" / "007.png")

    def load(text, encoding="utf-8", **options):
        (tmp_path / "gaze.csv").write_bytes(text.encode(encoding))
        return load_dataset(tmp_path, **options)

    return load


def points(dataset):
    return [sample.points.tolist() for sample in dataset.samples]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(load, encoding):
    assert points(load(CLEAN, encoding)) == [[[3, 4]], [[1024, 20.5]]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,\n\n"),
        "Study of 3 May, by lab\n\n" + CLEAN,
        CLEAN + "image,x,y\n# the end, at last\nTotal,1027,24.5\n",
        CLEAN.replace("y\n", "y\n,[px],[px]\n"),
        "sep=;\nimage;x;y\ncafé.png;1.024;20,5\n007.png;3;4",
        'image,x,y\n"café.png","1,024",20.5\n007.png,3e0,+4',
        'image,x,y\ncafé.png,"1\u00a0024,0","20,5"\n007.png,3 px,4 px',
        "n,Y [px],X [px],Image name\n1,20.5,1024,CAFE\u0301.PNG\n2,4,3,7",
        "Stimulus\tGaze point X\tGaze point Y\tFixation point X\tFixation point Y\n"
        "C:\\Study\\café.bmp\t0\t0\t1024\t20.5\npictures/007\t0\t0\t3\t4",
    ],
)
def test_tables_as_people_save_them(load, text):
    dataset = load(text)
    assert points(dataset) == [[[3, 4]], [[1024, 20.5]]]
    assert len(dataset.describe()) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('image,x,y\n7,1,2\ncafé,"1,024",20', "line 3: is 1,024 about 1, or 1024"),
        ("Title\nimage,x,y\n7,left,2", "line 3: 'left' is not a number"),
        ("image,x,y\n7,1,5,2,5", "line 2: 5 cells, but the header has 3"),
        ("image,x,y,X\n7,1,2,3", "'x' and 'X' could each be x"),
        ("image,across,down\n7,1,2", "gaze.csv is not a CSV file with the columns image, x and y"),
        ("image,x,y\n", "has no fixations"),
        ("image,x,y\nother.png,1,2", r"none of the images in the data is here \(other.png\)"),
        ("image,x,y\n7,900,500", "no fixation lies inside its picture"),
        ("image,x,y\n7,3,4" + "\n7,-3,4" * 11, "11 of 12 fixations lie outside their picture"),
        ('image,x,y,note\n7,1,2,\n7,1,2,"big\n7,3,4,\n', "line 3: a quotation mark is not closed"),
    ],
)
def test_what_is_unclear_is_named(load, text, message):
    with pytest.raises(DatasetError, match=message):
        load(text)


def test_what_is_left_out_is_counted(load):
    rows = "image,x,y\n7,3,4\n7,40,4\n7,-1,4\n7,inf,4\n7,NA,4\n7,,\n,5,5\ngone.png,1,1"
    assert load(rows).describe()[1:] == [
        "Left out: 1 fixation without an image name.",
        "Left out: 2 fixations without a position.",
        "Left out: 3 fixations outside the picture.",
        "Left out: 1 image without data (pictures/café.png).",
        "Left out: 1 image named in the data but not found (gone.png).",
    ]


def test_shares_of_the_picture_are_not_taken_for_pixels(load):
    assert points(load("image,x,y\n7,0.25,0.5\n7,1,0.1")) == [[[9.5, 14.5], [39.5, 2.5]]]


def test_screen_positions(load):
    # 40x30 is shown at 400x300, with a margin of 100 on either side.
    dataset = load("image,x,y\n7,134.5,44.5\n7,50,50", screen=(600, 300))
    assert points(dataset) == [[[3, 4]]]


def test_positions_are_on_the_upright_picture(load, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 30)).save(tmp_path / "phone.jpg", exif=exif)
    assert points(load("image,x,y\nphone.jpg,2,38")) == [[[2, 38]]]


def test_a_name_that_fits_two_pictures_needs_its_folder(load, tmp_path):
    picture(tmp_path / "more" / "007.png")
    with pytest.raises(DatasetError, match=r"could be any of more/007\.png, pictures/007\.png"):
        load(CLEAN)
    assert load("image,x,y\nmore/007.png,3,4").samples[0].name == "more/007.png"


def test_several_tables_are_joined_only_when_asked(load, tmp_path):
    (tmp_path / "second.csv").write_text("image,x,y\n007.png,5,6")
    (tmp_path / "scores.csv").write_text("name,shuffled_auc\nqdct,0.7")
    with pytest.raises(DatasetError, match=r"several tables of fixations \(gaze.csv, second.csv\)"):
        load(CLEAN)
    assert points(load_dataset(tmp_path / "second.csv")) == [[[5, 6]]]
    assert load(CLEAN, fixations=tmp_path).samples[0].subjects.tolist() == [0, 1]


def test_a_missing_picture_does_not_lend_its_fixations_to_a_namesake(load):
    dataset = load("image,x,y\npictures/007.png,3,4\nblurred/007.png,5,5\n007.jpg,6,6\n7,7,7")
    assert sorted(*points(dataset)) == [[3, 4], [7, 7]]
    assert dataset.missing_images == ["007.jpg", "blurred/007.png"]


def test_a_note_may_have_several_lines(load):
    assert points(load('image,x,y,note\n7,1,2,"one,\ntwo"\n7,3,4,')) == [[[1, 2], [3, 4]]]


def test_an_eyelink_report_is_text_under_excels_suffix(tmp_path):
    picture(tmp_path / "a.png")
    (tmp_path / "report.xls").write_text("CURRENT_FIX_X\tCURRENT_FIX_Y\timage\n3\t4\ta", "utf-16")
    assert points(load_dataset(tmp_path)) == [[[3, 4]]]


def test_positions_in_per_cent_are_not_taken_for_pixels(tmp_path):
    picture(tmp_path / "a.png", (800, 600))
    rows = [f"a.png,{x:.1f},{y:.1f}" for x, y in np.random.default_rng(0).uniform(0, 100, (200, 2))]
    (tmp_path / "gaze.csv").write_text("\n".join(["image,x,y", *rows]))
    with pytest.raises(DatasetError, match="per cent"):
        load_dataset(tmp_path)
