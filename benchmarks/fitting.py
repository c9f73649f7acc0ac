"""Fits a `Classifier` or `Trees` and writes it as plain data. Needs scikit-learn and LightGBM."""

import json
from collections import Counter
from collections.abc import Mapping

import lightgbm
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from tieout.domain.trees import Tree, Trees
from tieout.domain.weights import Classifier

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
            name: first + weights.round(2).tolist()
            for name, weights in zip(columns.feature_names_, model.coef_.T, strict=True)
            if abs(weights).max() >= LIGHTEST
        },
    )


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
