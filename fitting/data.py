"""The photographs that `gaze` is fitted and chosen on. Toronto is never among them."""

from dataclasses import replace

from quatsal.evaluation.data.datasets import load_dataset
from quatsal.evaluation.data.samples import Dataset
from rigs.folders import DATA

SOURCES = ("osie", "crowd")
HELD_OUT_EVERY = 8


def split(source: str, *, held_out: bool) -> Dataset:
    """Every eighth photograph of a set, for validation, or all the others, for fitting."""
    dataset = load_dataset(DATA / "gaze" / source)
    numbered = enumerate(dataset.samples)
    chosen = [sample for i, sample in numbered if (i % HELD_OUT_EVERY == 0) == held_out]
    return replace(dataset, samples=chosen)
