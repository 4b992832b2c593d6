"""`quatsal tune`: fits settings to a user's eye-tracking data."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quatsal.files.outputs import OutputError, check_outputs
from quatsal.settings import Settings, as_text
from quatsal_app.cli import gaze_data
from quatsal_app.cli.options import with_settings
from quatsal_app.cli.progress import progress_bar
from quatsal_app.cli.source_flags import Overwrite

if TYPE_CHECKING:
    from quatsal.evaluation.data.samples import Dataset
    from quatsal.evaluation.tuning import Tuning


@with_settings
def command(
    folder: gaze_data.Folder,
    settings: Settings,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.toml", help="The preset to write.")
    ],
    overwrite: Overwrite = False,
    metric: Annotated[
        str,
        typer.Option(metavar="NAME", help=f"One of {gaze_data.METRIC_NAMES}."),
    ] = "shuffled_auc",
    folds: Annotated[int, typer.Option(metavar="N", help="Folds of the cross-validation.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    fixations: gaze_data.Fixations = None,
    pixels_per_degree: gaze_data.PixelsPerDegree = None,
    drop_first: gaze_data.DropFirst = None,
    screen: gaze_data.Screen = None,
    scaling: gaze_data.Scaling = "fit",
    y_up: gaze_data.YUp = None,
) -> None:
    """Fit settings to eye tracking, as a preset.

    It varies weights, sigma, scales and, on videos, motion, from where the detector's flags say.
    The gain is measured on images or clips that the fit did not see.
    """
    if output.suffix.lower() != ".toml" or output.is_dir() or not output.parent.is_dir():
        raise OutputError(f"{output}: the preset must be a .toml file in a folder that exists")
    check_outputs([output], overwrite=overwrite)

    from quatsal.evaluation.tuning import tune
    from quatsal.presets import save_preset

    dataset = gaze_data.read(
        folder, fixations, pixels_per_degree, drop_first, screen, scaling, y_up
    )
    print(*dataset.describe(), "", sep="\n", file=sys.stderr if as_json else None)
    with gaze_data.telling_doubts(), progress_bar("Tuning", f"{dataset.noun}s") as progress:
        tuning = tune(dataset, settings, metric=metric, folds=folds, progress=progress)
    print(json.dumps(tuning.as_dict(), indent=2) if as_json else _summary(tuning, dataset))
    save_preset(tuning.settings, output)
    use = shlex.join(["quatsal", "--preset", str(output)])
    print(f"\nWrote {output}. To use it: {use}", file=sys.stderr)


def _summary(tuning: "Tuning", dataset: "Dataset") -> str:
    from quatsal.evaluation.metrics import METRICS
    from quatsal.reporting.columns import aligned

    both = (tuning.start, tuning.settings)
    rows = [["", "Start", "Tuned"]]
    if "weights" in tuning.start.entry.uses:
        rows.append(["weights", *(as_text(each.channel_weights) for each in both)])
    names = ["sigma", "scales"] + ["motion"] * dataset.moving
    rows += [[name, *(as_text(getattr(s, name)) for s in both)] for name in names]
    label = METRICS[tuning.metric].label
    rows.append([label, f"{tuning.before.mean:.4f}", f"{tuning.after.mean:.4f}"])
    gain = tuning.gain
    return (
        f"{aligned(rows)}\n\nCross-validated gain ({tuning.folds} folds): {gain.mean:+z.4f}, "
        f"95% interval {gain.interval('+')}."
    ) + f"\nThese {dataset.noun}s do not show that tuning helps." * (gain.low <= 0)
