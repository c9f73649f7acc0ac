"""A small fitted classifier, shipped as plain data. benchmarks/fitting.py writes its file."""

import math
from collections.abc import Iterable, Mapping

from tieout.contracts.base import Record


class Classifier(Record):
    """A multinomial logistic regression over named features."""

    labels: list[str]
    bias: list[float]
    weights: dict[str, list[float]]
    """For each feature, its log-odds for each label."""

    def probabilities(self, features: Iterable[str] | Mapping[str, float]) -> dict[str, float]:
        """Features are names that hold, or names with values."""
        known = self.weights
        if isinstance(features, Mapping):
            rows = [[value * weight for weight in known[name]] for name, value in features.items() if name in known]
        else:
            rows = [known[name] for name in known.keys() & features]
        scores = list(map(math.fsum, zip(self.bias, *rows, strict=True)))
        top = max(scores)
        odds = [math.exp(score - top) for score in scores]
        total = sum(odds)
        return {label: odd / total for label, odd in zip(self.labels, odds, strict=True)}

    def best(self, features: Iterable[str] | Mapping[str, float]) -> tuple[str, float]:
        return max(self.probabilities(features).items(), key=lambda pair: pair[1])
