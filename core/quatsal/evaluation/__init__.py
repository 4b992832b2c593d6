"""Scores saliency against human eye tracking.

>>> from quatsal import Settings
>>> from quatsal.evaluation import evaluate
>>> found = evaluate("toronto", [Settings(), Settings(algorithm="itti")])  # doctest: +SKIP
>>> found.best.scores["shuffled_auc"].mean  # doctest: +SKIP
"""

from quatsal.evaluation.comparison import evaluate
from quatsal.evaluation.data.datasets import load_dataset
from quatsal.evaluation.outcome import Evaluation
from quatsal.evaluation.tuning import Tuning, tune

__all__ = ["Evaluation", "Tuning", "evaluate", "load_dataset", "tune"]
