"""Writes schema/domains/audit/amount_weights.toml: `python -m benchmarks.fit_amounts`. Needs scikit-learn.

Run it after changing amounts.toml, the signs or the tuned labels. It is a logistic regression on the tuned figures.
"""

import json
from collections import Counter

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.amounts import DATA, passage, rows
from tieout.domain.folder import load_domain
from tieout.register.amount_rules import read_sums
from tieout.register.amount_weights import signs

FEWEST_REPORTS = 8
"""A sign in fewer reports is likely to be one auditee's name, or one audit's wording."""
LIGHTEST = 0.08
HEADER = """\
# Written by benchmarks/fit_amounts.py from model-labelled figures. Do not edit.
# For each sign, its weight for each kind, in hundredths of a log-odd. Words are cut to seven letters.
# _ is the figure, $ another sum, # a number and ^ the start of the sentence.
"""


def fit(seen, kinds, kept):
    columns = DictVectorizer()
    matrix = columns.fit_transform([dict.fromkeys(sorted(shown & kept), 1) for shown in seen])
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(C=0.2, fit_intercept=False, max_iter=1000).fit(matrix, kinds)
    return model.classes_.tolist(), dict(zip(columns.feature_names_, model.coef_.T.tolist(), strict=True))


def main():
    domain, labelled, seen = load_domain(), rows(DATA / "tuned_amounts.jsonl"), []
    for row in labelled:
        text, start = passage(row)
        found = next(each for each in read_sums(text, domain) if each.figure.start == start)
        seen.append(signs(text, found, domain))
    in_reports = {(sign, row["external_id"]) for row, shown in zip(labelled, seen, strict=True) for sign in shown}
    common = {sign for sign, times in Counter(sign for sign, _ in in_reports).items() if times >= FEWEST_REPORTS}
    labels = [row["kind"] for row in labelled]
    _, weights = fit(seen, labels, common)
    kinds, weights = fit(seen, labels, {sign for sign, each in weights.items() if max(map(abs, each)) >= LIGHTEST})
    lines = [f"{json.dumps(sign)} = {[round(100 * weight) for weight in each]}\n" for sign, each in weights.items()]
    path = domain.path("amount_weights")
    path.write_text(f"{HEADER}kinds = {json.dumps(kinds)}\n\n[weights]\n{''.join(lines)}", encoding="utf-8")
    print(f"{len(lines)} signs from {len(labelled)} figures: {path}")


if __name__ == "__main__":
    main()
