"""Fitted decision trees, shipped as plain data. The benchmarks named fit_ write them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError

Column = NDArray[np.float64]
Columns = Mapping[str, Column]
"""Each feature's value for every row."""


class Tree(Record):
    """Complete, so that the children of node n are 2n + 1 and 2n + 2."""

    features: list[int]
    thresholds: list[float]
    """A greater value goes to the second child."""
    leaves: list[float]


class Trees(Record):
    """Boosted trees of one depth, whose leaves add up to log-odds."""

    features: list[str]
    trees: list[Tree]

    def probabilities(self, columns: Columns) -> Column:
        return self._of_values(values_of(columns, self.features))

    def of_rows(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        """A feature that a row lacks is 0."""
        values, columns = np.zeros((len(rows), len(self.features))), self._columns
        for values_of_row, row in zip(values, rows, strict=True):
            used = columns.keys() & row.keys()
            values_of_row[[columns[name] for name in used]] = [row[name] for name in used]
        return list(map(float, self._of_values(values)))

    def _of_values(self, values: Column) -> Column:
        features, thresholds, leaves = self._arrays
        rows, trees = np.arange(len(values))[:, None], np.arange(len(leaves))
        nodes = np.zeros((len(values), len(leaves)), dtype=np.int64)
        for _ in range(features.shape[1].bit_length()):
            nodes = 2 * nodes + 1 + (values[rows, features[trees, nodes]] > thresholds[trees, nodes])
        return logistic(leaves[trees, nodes - features.shape[1]].sum(axis=1))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.features)}

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.int64], Column, Column]:
        return (
            np.array([tree.features for tree in self.trees]),
            np.array([tree.thresholds for tree in self.trees]),
            np.array([tree.leaves for tree in self.trees]),
        )


def values_of(columns: Columns, features: Sequence[str]) -> Column:
    if unknown := [name for name in features if name not in columns]:
        raise UsageError(f"The domain's weights use the feature “{unknown[0]}”, which this version lacks: refit them.")
    return np.stack([columns[name] for name in features], axis=1)


def logistic(log_odds: Column) -> Column:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
