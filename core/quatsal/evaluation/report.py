"""An evaluation as one self-contained web page.

>>> found = evaluate(folder, sweep, curves=True, probes=probes_for(sweep))  # doctest: +SKIP
>>> Path("index.html").write_text(render(found), encoding="utf-8")  # doctest: +SKIP
"""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from quatsal.evaluation import figures, tables
from quatsal.evaluation.comparison import Evaluation
from quatsal.evaluation.contenders import in_effect, name_of
from quatsal.evaluation.metrics import METRICS
from quatsal.evaluation.paper import QUATERNION, PaperTable
from quatsal.evaluation.scoring import Scorer
from quatsal.evaluation.tuning import SIGMAS
from quatsal.registry import ALGORITHMS
from quatsal.settings import COLOR_SPACES, Settings

_WEIGHTS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1.5, 3)
_MAX_LINES = 6
_EXAMPLES = 4

Series = Mapping[str, Sequence[Settings]]


def probes_for(sweep: Sequence[Settings]) -> list[Settings]:
    """The settings that `evaluate` must also score for the charts against weight and sigma."""
    charts = [*_weight_series(sweep).values(), _sigma_series(sweep)]
    return [settings for chart in charts for line in chart.values() for settings in line]


def _weight_series(sweep: Sequence[Settings]) -> dict[str, Series]:
    """By colour space, as in the paper's Fig. 3: the quaternion algorithms and the sweep's own."""
    charts: dict[str, Series] = {}
    for base in sweep or [Settings()]:
        if base.color_space not in charts:
            own = [base.algorithm] * ("weights" in base.entry.uses)
            charts[base.color_space] = {
                ALGORITHMS[name].label: [
                    base.replace(algorithm=name, weights=(weight, 1, 1)) for weight in _WEIGHTS
                ]
                for name in (*QUATERNION, *own)
            }
    return charts


def _sigma_series(sweep: Sequence[Settings]) -> Series:
    """The first configuration of each algorithm, then further ones as far as there is room."""
    bases: dict[object, Settings] = {}
    for settings in sweep or [Settings()]:
        base = settings.replace(sigma=Settings().sigma)
        bases.setdefault(in_effect(base), base)
    firsts = {base.algorithm: base for base in reversed(bases.values())}.values()
    chosen = sorted(bases.values(), key=lambda base: base not in firsts)[:_MAX_LINES]
    return {name_of(base): [base.replace(sigma=sigma) for sigma in SIGMAS] for base in chosen}


def render(found: Evaluation, *, paper_table: bool = False) -> str:
    """The page's HTML. Charts whose curves or probes were not computed are left out."""
    template = files("quatsal.evaluation").joinpath("report.html").read_text(encoding="utf-8")
    examples = list(_examples(found))
    return jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        found=found,
        metric=METRICS[found.metrics[0]].label,
        paper=PaperTable(found) if paper_table else None,
        means=tables.means(found),
        comparison=tables.comparison(found),
        rocs=list(_roc_charts(found)),
        sweeps=list(_sweep_charts(found)),
        examples={"Best": examples[: len(examples) // 2], "Worst": examples[len(examples) // 2 :]},
    )


def _roc_charts(found: Evaluation) -> Iterator[tuple[str, str]]:
    for curve, caption in (
        ("shuffled_roc", "Shuffled: the negatives are fixations on the other images."),
        ("roc", "Plain: the negatives are all pixels, so a bias to the centre pays."),
    ):
        if curve in found.best.curves:
            yield figures.roc_chart(found.ranked[:_MAX_LINES], found.references, curve), caption


def _sweep_charts(found: Evaluation) -> Iterator[tuple[str, str]]:
    if not found.probes:
        return
    sweep = [result.settings for result in found.results if result.settings]

    def chart(series: Series, x: Sequence[float], x_label: str) -> str:
        curves = {name: (x, [found.probes[s] for s in line]) for name, line in series.items()}
        return figures.line_chart(curves, x_label, METRICS[found.metrics[0]].label)

    for name, series in _weight_series(sweep).items():
        space = COLOR_SPACES[name]
        first, second, third = space.channels
        yield (
            chart(series, _WEIGHTS, f"Weight of {first}"),
            f"{space.label}, with {second} and {third} at 1. "
            f"The paper recommends {space.weights[0]:g}.",
        )
    yield (
        chart(_sigma_series(sweep), SIGMAS, "Sigma"),
        "Smoothing, as a share of the longer side. The paper recommends 0.039.",
    )


def _examples(found: Evaluation) -> Iterator[dict[str, Any]]:
    """The best model's best images, then as many of its worst, each from the extreme inwards."""
    scores = found.best.per_image[found.metrics[0]]
    order = np.argsort(-METRICS[found.metrics[0]].sign * scores).tolist()
    number, scorer = min(_EXAMPLES, len(order) // 2), Scorer(found.dataset)
    for index in order[:number] + order[::-1][:number]:
        trial = scorer.trial(index)
        saliency = found.best.model.map(trial)
        pictures = figures.example(trial.image(), saliency, trial.sample.relative)
        yield {"name": trial.sample.name, "score": scores[index], "pictures": pictures}
