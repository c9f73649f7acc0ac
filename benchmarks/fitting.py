"""Fits a `Classifier` and writes it as plain data. Needs scikit-learn."""

import json
from collections import Counter
from collections.abc import Mapping

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from tieout.domain.weights import Classifier

LIGHTEST = 0.03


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
