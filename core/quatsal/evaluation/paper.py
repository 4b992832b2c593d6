"""Table 1 of Schauerte and Stiefelhagen (ECCV 2012), measured beside the published figures."""

import itertools
from dataclasses import dataclass
from typing import Any

from quatsal.evaluation.bootstrap import Estimate
from quatsal.evaluation.contenders import in_effect
from quatsal.evaluation.outcome import Evaluation
from quatsal.registry import ALGORITHMS
from quatsal.reporting.columns import Rows
from quatsal.settings import COLOR_SPACES, Settings

SPACES = ("lab", "yuv", "icopp", "rgb")
QUATERNION = ("qdct", "eigenpqft", "eigensr", "pqft")
CHANNELWISE = ("dct", "pft", "sr")
MULTI, SINGLE = (1.0, 2.0), (1.0,)

# Shuffled AUC x 10,000 in the order of SPACES, by data set, weights, algorithm and scales.
_PUBLISHED: dict[str, dict[tuple[str, str, tuple[float, ...]], tuple[int, ...]]] = {
    "Toronto": {
        ("recommended", "pqft", SINGLE): (7042, 6881, 6826, 6891),
        ("equal", "qdct", MULTI): (7191, 7107, 7070, 7088),
        ("equal", "qdct", SINGLE): (7180, 7079, 7039, 7056),
        ("equal", "eigenpqft", SINGLE): (7141, 7006, 6982, 7006),
        ("equal", "eigensr", MULTI): (7142, 7135, 7006, 7013),
        ("", "itti", SINGLE): (6492,),
    },
    "Kootstra": {
        ("recommended", "qdct", MULTI): (6104, 6125, 6110, 6007),
        ("recommended", "qdct", SINGLE): (6085, 6119, 6106, 5994),
        ("recommended", "eigenpqft", SINGLE): (6058, 6073, 6063, 5934),
        ("recommended", "eigensr", MULTI): (6050, 6077, 6056, 5941),
        ("recommended", "eigensr", SINGLE): (6038, 6068, 6044, 5912),
        ("recommended", "pqft", MULTI): (5943, 5994, 5922, 5868),
        ("recommended", "pqft", SINGLE): (5930, 5970, 5913, 5861),
        ("equal", "qdct", MULTI): (6050, 6036, 6078, 6002),
        ("equal", "qdct", SINGLE): (6036, 6005, 6079, 5987),
        ("equal", "eigenpqft", MULTI): (6005, 5963, 6045, 5959),
        ("equal", "eigenpqft", SINGLE): (5984, 5939, 6023, 5934),
        ("equal", "eigensr", MULTI): (6003, 5951, 6028, 5937),
        ("equal", "eigensr", SINGLE): (5975, 5930, 6007, 5909),
        ("equal", "pqft", MULTI): (5803, 5826, 5877, 5850),
        ("equal", "pqft", SINGLE): (5788, 5808, 5860, 5846),
        ("equal", "dct", SINGLE): (6052, 6089, 6049, 5907),
        ("equal", "pft", MULTI): (6072, 6107, 6084, 5945),
        ("equal", "pft", SINGLE): (6057, 6079, 6058, 5908),
        ("equal", "sr", SINGLE): (6059, 6090, 6061, 5916),
        ("", "itti", SINGLE): (5672,),
    },
    "MIT1003": {
        ("recommended", "pqft", SINGLE): (6404, 6416, 6379, 6398),
        ("equal", "qdct", MULTI): (6539, 6648, 6618, 6620),
        ("equal", "qdct", SINGLE): (6517, 6572, 6552, 6551),
        ("equal", "eigenpqft", SINGLE): (6461, 6496, 6518, 6491),
        ("equal", "eigensr", MULTI): (6477, 6504, 6534, 6531),
        ("", "itti", SINGLE): (6433,),
    },
}
_BASELINES = {
    "Toronto": "CAS 0.6921, AIM 0.6986, Judd 0.6847, GBVS 0.6703",
    "Kootstra": "CAS 0.6034, AIM 0.5749, Judd 0.5793, GBVS 0.5791",
    "MIT1003": "CAS 0.6622, AIM 0.6662, Judd 0.7696, GBVS 0.6539",
}
_IMAGES = {"Toronto": 120, "Kootstra": 100, "MIT1003": 1003}


@dataclass(frozen=True)
class Line:
    """One line of the table. Without `weights`, it is one cell with the algorithm's defaults."""

    section: str
    weights: str
    algorithm: str
    scales: tuple[float, ...]

    @property
    def label(self) -> str:
        return ALGORITHMS[self.algorithm].label + " multiscale" * (self.scales == MULTI)

    @property
    def cells(self) -> list[Settings]:
        base = Settings(algorithm=self.algorithm, scales=self.scales)
        spaces = [base.replace(color_space=s, weights=self.weights or None) for s in SPACES]
        return spaces if self.weights else [base]


LINES = [
    Line(section, weights, algorithm, scales)
    for section, weights, algorithms in (
        ("Recommended weights", "recommended", QUATERNION),
        ("Equal weights", "equal", QUATERNION),
        ("Each channel alone", "equal", CHANNELWISE),
    )
    for algorithm in algorithms
    for scales in (MULTI, SINGLE)
] + [
    Line("Other algorithms", "", algorithm, SINGLE)
    for algorithm in ALGORITHMS
    if algorithm not in QUATERNION + CHANNELWISE
]
CONFIGURATIONS = [settings for line in LINES for settings in line.cells]
"""What to evaluate, with shuffled AUC among the metrics, to fill the table."""


class PaperTable:
    """An evaluation of `CONFIGURATIONS`, arranged as in the paper."""

    def __init__(self, found: Evaluation) -> None:
        self._dataset = dataset = found.dataset
        self._results = {in_effect(row.settings): row for row in found.results if row.settings}
        self._is_whole = len(dataset.samples) == _IMAGES.get(dataset.name)

    def published(self, line: Line) -> list[float | None]:
        """The paper's figure for each of the line's cells, where there is one."""
        table = _PUBLISHED.get(self._dataset.name, {})
        figures = table.get((line.weights, line.algorithm, line.scales))
        return [figures[at] / 10_000 if figures else None for at in range(len(line.cells))]

    def records(self) -> list[dict[str, Any]]:
        """One record for each cell, with the measured and the published figure."""
        return [
            {"name": line.label, "section": line.section, "settings": settings.as_dict()}
            | dict(
                zip(
                    ("shuffled_auc", "shuffled_auc_low", "shuffled_auc_high"),
                    self._score(settings),
                    strict=True,
                )
            )
            | {"published": published}
            for line in LINES
            for settings, published in zip(line.cells, self.published(line), strict=True)
        ]

    def rows(self) -> Rows:
        """The table as text, with a heading row for each section."""
        rows: Rows = []
        for section, group in itertools.groupby(LINES, lambda line: line.section):
            lines = list(group)
            labels = [COLOR_SPACES[space].label for space in SPACES]
            rows += [[""], [section, *(labels if lines[0].weights else [])]]
            for line in lines:
                rows.append([f"  {line.label}"])
                for settings, paper in zip(line.cells, self.published(line), strict=True):
                    beside = f" ({paper:.4f})" if paper else ""
                    rows[-1].append(f"{self._score(settings).mean:.4f}{beside}")
        return [row + [""] * (1 + len(SPACES) - len(row)) for row in rows[1:]]

    def notes(self) -> list[str]:
        """What a reader needs to know to compare the figures."""
        name = self._dataset.name
        if name not in _PUBLISHED:
            return [f"Shuffled AUC. The paper has figures only for {', '.join(_PUBLISHED)}."]
        return [
            "Shuffled AUC, with the paper's figure in brackets where it is available.",
            "With recommended weights the paper also optimised the axis; here it is the grey line.",
            f"The paper's other baselines: {_BASELINES[name]}.",
            *[f"The paper scored all {_IMAGES[name]:,} images."] * (not self._is_whole),
        ]

    def _score(self, settings: Settings) -> Estimate:
        return self._results[in_effect(settings)].scores["shuffled_auc"]
