"""A small fitted neural network, shipped as plain data. benchmarks/fitting.py writes its file."""

import numpy as np

from tieout.contracts.base import Record
from tieout.domain.trees import Column, Columns, logistic, values_of

_FARTHEST = 5
"""Standard deviations. A value beyond any that was fitted on counts as no more than this."""


class Network(Record):
    """One hidden layer of rectified units, whose weighted sum is the log-odds."""

    features: list[str]
    means: list[float]
    spreads: list[float]
    hidden: list[list[float]]
    """For each unit: its weight for each feature, and last its bias."""
    output: list[float]
    """A weight for each unit, and last the bias."""

    def probabilities(self, columns: Columns) -> Column:
        values = standardized(damped(values_of(columns, self.features)), np.array(self.means), np.array(self.spreads))
        hidden, output = np.array(self.hidden), np.array(self.output)
        return logistic(np.maximum(values @ hidden[:, :-1].T + hidden[:, -1], 0) @ output[:-1] + output[-1])


def damped(values: Column) -> Column:
    """Counts and lengths have long tails."""
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))


def standardized(values: Column, means: Column, spreads: Column) -> Column:
    return np.clip((values - means) / spreads, -_FARTHEST, _FARTHEST)
