"""`quatsal evaluate`: scores against human fixations."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quatsal.errors import SettingsError
from quatsal.files.outputs import OutputError, check_outputs, write_file
from quatsal.reporting import columns
from quatsal.settings import DESCRIPTIONS, Settings
from quatsal_app.cli import gaze_data
from quatsal_app.cli.options import with_sweep
from quatsal_app.cli.progress import progress_bar
from quatsal_app.cli.source_flags import Overwrite

if TYPE_CHECKING:
    from quatsal.evaluation.outcome import Evaluation


@with_sweep
def command(
    context: typer.Context,
    folder: gaze_data.Folder,
    sweep: list[Settings],
    maps: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOLDER",
            help="Score another model's maps: grey images or NPY files named like the images. "
            "Any detector flag scores the detector beside them.",
        ),
    ] = None,
    paper_table: Annotated[
        bool, typer.Option("--paper-table", help="Measure Table 1 of the spectral paper.")
    ] = False,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help=f"Any of {gaze_data.METRIC_NAMES}; the first ranks the models.  [default: all]",
        ),
    ] = None,
    references: Annotated[
        bool, typer.Option(help="Also score chance, a centre blob and the other observers.")
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    per_image: Annotated[
        Path | None,
        typer.Option(
            "--per-image",
            "--per-clip",
            metavar="FILE.csv",
            help="Write a row of scores for each image or clip, and each model.",
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page of figures, DIR/index.html.")
    ] = None,
    overwrite: Overwrite = False,
    fixations: gaze_data.Fixations = None,
    pixels_per_degree: gaze_data.PixelsPerDegree = None,
    drop_first: gaze_data.DropFirst = None,
    screen: gaze_data.Screen = None,
    scaling: gaze_data.Scaling = "fit",
    y_up: gaze_data.YUp = None,
) -> None:
    """Score saliency against human eye tracking.

    Repeat a flag, or list words and single numbers with commas, to score every combination:

    \b
      quatsal evaluate toronto --algorithm qdct,itti --scales 1 --scales 1,2
    """
    flagged = any(context.params[name] not in (None, (), []) for name in (*DESCRIPTIONS, "preset"))
    if as_json and as_csv:
        raise SettingsError("choose one of --json and --csv")
    if paper_table and (flagged or maps or metric):
        raise SettingsError("--paper-table has its own settings and metric, and takes no others")
    page = report and report / "index.html"
    check_outputs([path for path in (page, per_image) if path], overwrite=overwrite)
    if per_image and not per_image.parent.is_dir():
        raise OutputError(f"{per_image}: there is no folder {per_image.parent}")

    from quatsal.evaluation import paper
    from quatsal.evaluation.comparison import evaluate

    dataset = gaze_data.read(
        folder, fixations, pixels_per_degree, drop_first, screen, scaling, y_up, maps or ()
    )
    print(*dataset.describe(), "", sep="\n", file=sys.stderr if as_json or as_csv else None)
    check_outputs([per_image] if per_image else [], overwrite=overwrite, inputs=dataset.tables)
    metrics = ",".join(metric).split(",") if metric else None
    if paper_table:
        sweep, metrics, references = paper.CONFIGURATIONS, ["shuffled_auc"], False
    elif maps and not flagged:
        sweep = []
    probes = []
    if report:
        from quatsal.evaluation.report import probes_for, render

        report.mkdir(parents=True, exist_ok=True)
        probes = probes_for(sweep)
    with gaze_data.telling_doubts(), progress_bar("Scoring", f"{dataset.noun}s") as progress:
        found = evaluate(
            dataset,
            [*(maps or []), *sweep],
            metrics=metrics,
            references=references,
            curves=bool(report),
            probes=probes,
            progress=progress,
        )
    _print(found, paper_table, as_json, as_csv)
    if per_image:
        _save(per_image, columns.as_csv(found.image_records()), overwrite)
    if page:
        _save(page, render(found, paper_table=paper_table), overwrite)


def _save(path: Path, text: str, overwrite: bool) -> None:
    write_file(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
    print(f"Wrote {path}", file=sys.stderr)


def _print(found: "Evaluation", as_paper: bool, as_json: bool, as_csv: bool) -> None:
    from quatsal.evaluation.outcome import flat
    from quatsal.evaluation.paper import PaperTable

    table = PaperTable(found) if as_paper else None
    if as_json:
        print(json.dumps(table.records() if table else found.as_json(), indent=2))
    elif as_csv:
        records = table.records() if table else found.records()
        print(columns.as_csv(list(map(flat, records))), end="")
    elif table:
        print(columns.aligned(table.rows(), str.ljust), "", *table.notes(), sep="\n")
    else:
        if len(found.metrics) > 1:
            print(columns.aligned(found.means()), end="\n\n")
        print(columns.aligned(found.ranking()))
