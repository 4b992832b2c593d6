"""The flags that say which eye-tracking data to read, shared by `evaluate` and `tune`."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quatsal.errors import SettingsError
from quatsal_app.cli.source_flags import tell

if TYPE_CHECKING:
    from quatsal.evaluation.data.samples import Dataset

Folder = Annotated[
    Path,
    typer.Argument(
        metavar="FOLDER",
        help="Toronto, MIT1003, Kootstra or OSIE as distributed, images with a CSV file of "
        "image, x, y, or videos with one of video, subject, start, duration, x, y.",
    ),
]
Fixations = Annotated[
    Path | None,
    typer.Option(metavar="FILE.csv", help="The table of fixations to use, or a folder of them."),
]
PixelsPerDegree = Annotated[
    float | None,
    typer.Option(
        metavar="N",
        help="One degree of visual angle: the blur of the density for CC, SIM and KL.  "
        "[default: the set's own, or 1/30 of the longer side]",
    ),
]
DropFirst = Annotated[
    bool | None,
    typer.Option(
        "--drop-first/--keep-first",
        help="Leave out the first fixation of each viewing.  [default: only for MIT1003]",
    ),
]
Screen = Annotated[
    str | None,
    typer.Option(
        metavar="WxH",
        help="Positions are on a screen of this size, with each picture centred.",
    ),
]
Scaling = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="How that screen showed the pictures: fit, fill, stretch, or none for their own size.",
    ),
]
YUp = Annotated[
    bool | None,
    typer.Option(
        "--y-up/--y-down",
        help="Whether y counts up from the bottom.  [default: only for Pupil Core and SIENA12]",
    ),
]
METRIC_NAMES = "shuffled_auc, auc, auc_judd, nss, cc, sim, kl, information_gain"


@contextmanager
def telling_doubts() -> Iterator[None]:
    """Show each warning about the data as one line, at the end."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", message=".* upside down")
        yield
    for warning in caught:
        tell(str(warning.message))


def read(
    folder: Path,
    fixations: Path | None,
    pixels_per_degree: float | None,
    drop_first: bool | None,
    screen: str | None,
    scaling: str,
    y_up: bool | None,
    ignore: Iterable[Path] = (),
) -> "Dataset":
    size = re.fullmatch(r"([1-9]\d{0,5}) ?[xX,] ?([1-9]\d{0,5})", screen or "")
    if screen is not None and not size:
        raise SettingsError(f"--screen takes a width and height such as 1920x1080, not {screen!r}")

    from quatsal.evaluation.data.datasets import load_dataset

    return load_dataset(
        folder,
        fixations=fixations,
        pixels_per_degree=pixels_per_degree,
        drop_first=drop_first,
        screen=(int(size[1]), int(size[2])) if size else None,
        scaling=scaling,
        y_up=y_up,
        ignore=ignore,
    )
