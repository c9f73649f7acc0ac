"""Fits a `Classifier`, `Ranker`, `Trees` or `Network` and writes it as plain data. Needs scikit-learn and LightGBM."""

import json
from array import array
from collections import Counter
from collections.abc import Mapping

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from tieout.domain.network import Network, damped, standardized
from tieout.domain.trees import Tree, Trees
from tieout.domain.weights import Classifier, Ranker

LIGHTEST = 0.03
BOOSTING = {
    "objective": "binary",
    "max_depth": 5,
    "num_leaves": 20,
    "learning_rate": 0.1,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "min_data_in_leaf": 15,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}


def fit(features, labels, groups, *, fewest_groups=3, strength=0.5, row_weights=None):
    """`groups` names each row's report or topic. A feature that few groups have is one audit's wording, and goes."""
    rows = [dict(row) if isinstance(row, Mapping) else dict.fromkeys(row, 1) for row in features]
    pairs = {(name, group) for row, group in zip(rows, groups, strict=True) for name in row}
    spread = Counter(name for name, _ in pairs)
    columns = DictVectorizer()
    matrix = columns.fit_transform([{k: v for k, v in row.items() if spread[k] >= fewest_groups} for row in rows])
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(C=strength, max_iter=1000).fit(matrix, labels, sample_weight=row_weights)
    first = [0.0] if len(model.classes_) == 2 else []  # with two labels there are weights only for the second
    return Classifier(
        labels=model.classes_.tolist(),
        bias=first + model.intercept_.round(2).tolist(),
        weights={
            name: (*first, *weights.round(2).tolist())
            for name, weights in zip(columns.feature_names_, model.coef_.T, strict=True)
            if abs(weights).max() >= LIGHTEST
        },
    )


class Choices:
    """Cases for a `Ranker`. Each has a group, a weight, the features of each choice, and whether each is right."""

    def __init__(self):
        self.groups, self.weights, self.right, self.starts = [], [], [], [0]
        self._columns, self._indices, self._values, self._ends = {}, array("i"), array("f"), [0]

    def add(self, group, weight, choices, right):
        """Returns its rows among the scores. A case with no right choice is scored, and teaches nothing."""
        for features in choices:
            self._indices.extend([self._columns.setdefault(name, len(self._columns)) for name in features])
            self._values.extend(features.values())
            self._ends.append(len(self._indices))
        self.groups.append(group)
        self.weights.append(weight * any(right))
        self.right += right
        self.starts.append(len(self.right))
        return slice(*self.starts[-2:])

    def matrix(self, fewest_groups):
        """With the names of its columns. A feature that few groups have is one audit's wording, and goes."""
        matrix = csr_matrix((self._values, self._indices, self._ends), dtype=np.float32, copy=True)
        matrix.eliminate_zeros()
        group_of = np.repeat(np.unique(self.groups, return_inverse=True)[1], np.diff(self.starts))
        by_group = csr_matrix((np.ones(len(group_of)), (group_of, range(len(group_of))))) @ abs(matrix)
        kept, names = np.flatnonzero(by_group.getnnz(0) >= fewest_groups), list(self._columns)
        return matrix[:, kept], [names[column] for column in kept]

    def fit(self, penalty, *, fewest_groups=4, folds=4):
        """The ranker, and each choice's score by one that has not seen its group.

        `penalty` says how hard each feature is held to zero.
        """
        matrix, names = self.matrix(fewest_groups)
        penalties, unseen = np.array([penalty(name) for name in names]), np.zeros(len(self.right))
        fold_of = np.unique(self.groups, return_inverse=True)[1] % folds
        for fold in range(folds):
            held = np.repeat(fold_of == fold, np.diff(self.starts))
            unseen[held] = matrix[held] @ self._solve(matrix, penalties, fold_of != fold)
        pairs = zip(names, self._solve(matrix, penalties, fold_of >= 0).round(2).tolist(), strict=True)
        return Ranker(weights={name: weight for name, weight in sorted(pairs) if abs(weight) >= LIGHTEST}), unseen

    def _solve(self, matrix, penalties, is_used):
        """It makes the right choices likely taken together, so a label that marks too many does little harm."""
        is_used = is_used & (np.array(self.weights) > 0)
        rows, sizes = np.repeat(is_used, np.diff(self.starts)), np.diff(self.starts)[is_used]
        matrix, right, weights = matrix[rows], np.array(self.right)[rows], np.array(self.weights)[is_used]
        starts, case_of = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(sizes)), sizes)
        # Features that most choices have are taken in smaller steps, and the search ends far sooner.
        step = (penalties + np.asarray(matrix.power(2).T @ (weights / sizes)[case_of]) / 8) ** -0.5

        def loss(steps):
            values = steps * step
            scores = (matrix @ values.astype(np.float32)).astype(float)
            odds = np.exp(scores - np.maximum.reduceat(scores, starts)[case_of]) + 1e-30
            every, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
            slopes = weights[case_of] * odds * (1 / every[case_of] - right / good[case_of])
            slope = matrix.T @ slopes.astype(np.float32) + penalties * values
            return weights @ np.log(every / good) + penalties @ values**2 / 2, slope * step

        return step * minimize(loss, np.zeros(len(step)), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x


def write_ranker(ranker, path):
    path.write_text(json.dumps({"weights": ranker.weights}, indent=0) + "\n", encoding="utf-8")


def write(classifier, path):
    """A feature to a line, so that a refit can be read as a diff."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in classifier.weights.items())
    head = f'"labels": {json.dumps(classifier.labels)}, "bias": {json.dumps(classifier.bias)}'
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'{{{head}, "weights": {{\n{lines}\n}}}}\n', encoding="utf-8")


def fit_trees(rows, labels, *, rounds, fewest_rows=20):
    """Each row maps names to values. The trees name only the features that they use."""
    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name in counts if counts[name] >= fewest_rows)
    values = np.array([[row.get(name, 0) for name in names] for row in rows], dtype=np.float64)
    booster = lightgbm.train(BOOSTING, lightgbm.Dataset(values, np.array(labels, dtype=float)), rounds)
    trees = [complete(tree["tree_structure"], BOOSTING["max_depth"]) for tree in booster.dump_model()["tree_info"]]
    used = sorted({number for tree in trees for number in tree.features})
    return Trees(
        features=[names[number] for number in used],
        trees=[tree.model_copy(update={"features": list(map(used.index, tree.features))}) for tree in trees],
    )


def fit_network(names, values, labels, weights, *, networks=3, units=32, passes=4):
    """Several small networks side by side, whose mean varies less from fit to fit than one does."""
    values = damped(values)
    means, spreads = values.mean(axis=0).round(3), (values.std(axis=0) + 0.001).round(3)
    values, hidden, output = standardized(values, means, spreads), [], []
    for seed in range(networks):
        model = MLPClassifier((units,), alpha=0.5, batch_size=512, learning_rate_init=0.002, random_state=seed)
        for _ in range(passes):
            model.partial_fit(values, labels, classes=[0, 1], sample_weight=weights / weights.mean())
        hidden.append(np.vstack([model.coefs_[0], model.intercepts_[0]]).T)
        output.append(np.append(model.coefs_[1], model.intercepts_[1]) / networks)
    hidden, weighing = np.vstack(hidden).round(3), np.array(output)[:, :-1].ravel().round(4)
    used = np.abs(weighing) * np.abs(hidden).max(axis=1) > 1e-4
    return Network(
        features=names,
        means=means.tolist(),
        spreads=spreads.tolist(),
        hidden=hidden[used].tolist(),
        output=[*weighing[used], round(sum(one[-1] for one in output), 4)],
    )


def write_network(network, path):
    """A unit to a line."""
    path.write_text(network.model_dump_json().replace("],", "],\n") + "\n", encoding="utf-8")


def complete(root, depth):
    """One of LightGBM's trees. A leaf above the last level becomes a split whose sides are the same."""
    level, features, thresholds = [root], [], []
    for _ in range(depth):
        features += [node.get("split_feature", 0) for node in level]
        thresholds += [float(f"{node.get('threshold', 0):.4g}") for node in level]
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    return Tree(features=features, thresholds=thresholds, leaves=[round(node["leaf_value"], 3) for node in level])


def write_trees(trees, path):
    """A tree to a line."""
    lines = ",\n".join(tree.model_dump_json() for tree in trees.trees)
    path.write_text(f'{{"features": {json.dumps(trees.features)}, "trees": [\n{lines}\n]}}\n', encoding="utf-8")
