"""Small fitted models, shipped as plain data. benchmarks/fitting.py writes their files."""

import math
from collections.abc import Iterable, Mapping, Sequence

from tieout.contracts.base import Record


class Classifier(Record):
    """A multinomial logistic regression over named features."""

    labels: list[str]
    bias: list[float]
    weights: dict[str, tuple[float, ...]]
    """For each feature, its log-odds for each label."""

    def probabilities(self, features: Iterable[str] | Mapping[str, float]) -> dict[str, float]:
        """Features are names that hold, or names with values."""
        known = self.weights
        rows: list[Sequence[float]]
        if isinstance(features, Mapping):
            rows = [[value * weight for weight in known[name]] for name, value in features.items() if name in known]
        else:
            rows = [known[name] for name in known.keys() & features]
        scores = list(map(math.fsum, zip(self.bias, *rows, strict=True)))
        return dict(zip(self.labels, softmax(scores), strict=True))

    def best(self, features: Iterable[str] | Mapping[str, float]) -> tuple[str, float]:
        return max(self.probabilities(features).items(), key=lambda pair: pair[1])


class Ranker(Record):
    """Says which of several choices is the right one. Their probabilities are the softmax of their scores."""

    weights: dict[str, float]

    def score(self, features: Mapping[str, float]) -> float:
        known = self.weights
        return math.fsum(value * known[name] for name, value in features.items() if name in known)


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [odd / total for odd in odds]
