import math
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, stats

from quatsal.evaluation import metrics
from quatsal.evaluation.bootstrap import estimate
from quatsal.evaluation.data.samples import Dataset, Sample
from quatsal.evaluation.truth import MAX_NEGATIVES, GroundTruth
from tests.reference import metrics as reference


def floats(*values):
    return np.array(values, np.float32)


def dataset(sizes, counts, degree=8):
    """Fixations that lean to the centre, each picture's around a place of its own."""
    random, samples = np.random.default_rng(0), []
    for size, count in zip(sizes, counts, strict=True):
        shares = random.normal(random.normal(0.5, 0.1, 2), 0.12, (count, 2)).clip(0.01, 0.99)
        samples.append(Sample("", Path(), size, shares * size - 0.5, np.arange(count) % 4))
    return Dataset("made up", samples, degree)


def others(data, index):
    return np.concatenate([s.relative for s in data.samples if s is not data.samples[index]])


def blobs(seed=0):
    return ndimage.gaussian_filter(np.random.default_rng(seed).random((48, 64)) ** 8, 2.5)


@pytest.mark.parametrize(
    ("positives", "negatives", "expected"),
    [([2, 3], [0, 1], 1), ([0], [1, 2], 0), ([1, 1], [1], 0.5), ([1, 3], [0, 1, 2, 4], 0.5625)],
)
def test_auc_known_answers(positives, negatives, expected):
    assert metrics.auc(positives, negatives) == expected


@pytest.mark.parametrize("levels", [2, 10, 10**6])
def test_aucs_match_scikit_learn_with_and_without_ties(levels):
    random = np.random.default_rng(levels)
    positives, negatives = random.integers(1, levels + 1, 50), random.integers(0, levels, 400)
    ranking = metrics.Ranking(positives, negatives)
    assert ranking.auc() == pytest.approx(reference.auc(positives, negatives))
    assert ranking.auc_judd() == pytest.approx(reference.auc_judd(positives, negatives))
    assert np.trapezoid(ranking.roc(), metrics.ROC_STEPS) == pytest.approx(ranking.auc(), abs=0.005)


def test_known_answers():
    # The curve runs through (0, 0), (1/4, 1/2), (3/4, 1) and (1, 1).
    assert metrics.Ranking([3, 1], [0, 1, 2, 3]).auc_judd() == 1 / 16 + 3 / 8 + 1 / 4
    assert metrics.nss(floats(1), floats(1, 0, 0, 0)) == pytest.approx(math.sqrt(3))
    assert metrics.cc(floats(1, 2, 3), floats(7, 5, 3)) == pytest.approx(-1)
    assert metrics.cc(floats(1, 2, 3), floats(1, 3, 2)) == pytest.approx(0.5)
    assert metrics.sim(floats(3, 1), floats(5, 5)) == pytest.approx(0.75)
    assert metrics.sim(floats(-1, 1), floats(1, 0)) == 0
    assert metrics.kl(floats(1, 1), floats(1, 0)) == pytest.approx(math.log(2))
    assert metrics.kl(floats(1, 3), floats(2, 6)) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(("size", "tolerance"), [((96, 120), 2e-4), ((480, 270), 2e-3)])
def test_all_metrics_match_the_reference_at_full_size(size, tolerance):
    data = dataset([size, (200, 100), (50, 300)], [30, 40, 50], degree=size[0] / 25)
    points = data.samples[0].points
    expected = reference.scores(blobs(), points, size, others(data, 0), size[0] / 25)
    assert GroundTruth(data)[0].score(blobs()) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("level", [0, 0.1, 255])
def test_a_constant_map_is_chance(level):
    truth = GroundTruth(dataset([(64, 48)] * 2, [9, 9]))[0]
    scores = truth.score(np.full((7, 5), level), ["shuffled_auc", "auc", "auc_judd", "nss", "cc"])
    assert scores == {"shuffled_auc": 0.5, "auc": 0.5, "auc_judd": 0.5, "nss": 0, "cc": 0}
    assert truth.score(np.full((7, 5), level), ["roc"])["roc"] == pytest.approx(metrics.ROC_STEPS)


def test_the_density_itself_is_perfect():
    truth = GroundTruth(dataset([(640, 480)] * 2, [30, 30], degree=20))[0]
    scores = truth.score(truth.density, ["cc", "sim", "kl"])
    assert scores == pytest.approx({"cc": 1, "sim": 1, "kl": 0}, abs=1e-5)


@pytest.mark.parametrize("counts", [[100] * 500, [60_000, 30, 30]])
def test_a_large_set_bounds_the_negatives_and_keeps_the_score(counts):
    data = dataset([(64, 48)] * len(counts), counts)
    assert data.fixations > 3 * MAX_NEGATIVES
    truths = GroundTruth(data)
    for index in range(3):
        saliency = blobs(index)
        positives = reference.read(saliency, data.samples[index].relative)
        exact = reference.auc(positives, reference.read(saliency, others(data, index)))
        score = truths[index].score(saliency, ["shuffled_auc"])["shuffled_auc"]
        assert score == pytest.approx(exact, abs=1e-3)


def test_observers_are_predicted_by_the_others_only():
    data = dataset([(96, 72)] * 2, [22, 40])
    sample, expected = data.samples[0], {"nss": 0, "shuffled_auc": 0, "cc": 0}
    for groups, names in (
        (sample.subjects, ["nss", "shuffled_auc"]),
        (sample.subjects % 2, ["cc"]),
    ):
        for held in (groups == group for group in set(groups)):
            rest = reference.density(sample.points[~held], sample.size, 8)
            scores = reference.scores(rest, sample.points[held], sample.size, others(data, 0), 8)
            for name in names:
                expected[name] += scores[name] * held.mean()
    found = GroundTruth(data)[0].score_observers(sample.subjects, list(expected))
    assert found == pytest.approx(expected, abs=1e-3)


def test_intervals_match_scipy_and_skip_missing_values():
    values = np.random.default_rng(0).exponential(size=80)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    (whole,) = estimate([values])
    (holed,) = estimate([np.append(values, [np.nan] * 20)])
    assert whole.mean == pytest.approx(values.mean()) == holed.mean
    assert whole[1:] == pytest.approx(expected, abs=0.03)
    assert holed[1:] == pytest.approx(expected, abs=0.03)
