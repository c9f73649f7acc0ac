"""Refits the models that read kinds of deficiency: `python -m benchmarks.fit_kinds`.

tuned_kinds.jsonl has, for each kind, the model-labelled statements that state it and that do not, each by a checksum of
its words. The model of wording also learns from the cues' matches among the other statements, and the judge only from
the labels. No report of a held-out question on themes, or of the shared register.jsonl, is used. The figures printed
are from five folds, split by report.
"""

import json
import zlib
from collections import defaultdict

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks import fitting
from benchmarks.fit_register import FOLDS, checksum
from benchmarks.labels import DATA, reports, rows, share
from benchmarks.register import PDFS, SETS, load
from tieout.domain.folder import Domain
from tieout.register import kinds
from tieout.register.deficiencies import cued_kinds, deficiencies
from tieout.register.kinds import Fault
from tieout.register.statements import read_statements

CORPORA = ("hhs_oig", "fac_single_audits", PDFS, "gao_fulltext", "oregon_sos")
TERMS = 120
"""Kept for each kind."""
NEAREST = 600
"""The unlabelled statements most like a kind stand for all that do not state it, with a few others at random."""
LABELLED, CUED, UNLABELLED = 4, 1, 0.5
JUDGE = {"fewest_groups": 3, "strength": 0.35}
SURE = 0.85


def faults(domain):
    """By checksum: the statement, and its report."""
    held = {one for row in rows(DATA / "held_out_questions.jsonl") if row["themes"] for one in row["relevant"]}
    held |= {row["external_id"] for row in rows(SETS["shared"])}
    found = {}
    for corpus in CORPORA:
        for number, document in load(corpus, set() if corpus == PDFS else reports(corpus).keys() - held).items():
            said = read_statements(document, domain)
            for each in (each for each in said if each.is_fault):
                lead_in = "" if each.statement.lead_in is None else said[each.statement.lead_in].text
                where = each.statement.confidence, each.sentence.cell == "passages"
                found.setdefault(checksum(each.text), (Fault(each.text, lead_in, document.title, *where), number))
    return found


def read_labels(places):
    labels = defaultdict(dict)
    for row in rows(DATA / "tuned_kinds.jsonl"):
        for name in ("stated", "not_stated"):
            labels[row["kind"]] |= {places[one]: name == "stated" for one in row[name].split() if one in places}
    return labels


def fit_wording(matrix, seed, known, cued, usable):
    """One kind's terms, their weights and its bias. `seed` is the row of its heading."""
    truth = dict.fromkeys(cued, True) | known | {seed: True}
    stating = [row for row, label in truth.items() if label and usable[row]]
    spread = np.asarray(matrix.sum(0))[0]
    own = np.asarray(matrix[stating].sum(0))[0]
    telling = own * own / spread / len(stating)
    columns = np.argsort(-telling, kind="stable")[: min(TERMS, np.count_nonzero(own))]
    narrow = matrix[:, columns]
    ranked = np.argsort(-(narrow @ telling[columns]), kind="stable")
    others = ranked[usable[ranked] & ~np.isin(ranked, list(truth))]
    far = others[NEAREST::40]
    chosen = [row for row in truth if usable[row]]
    weights = [LABELLED if row in known or row == seed else CUED for row in chosen]
    weights += [UNLABELLED] * NEAREST + [UNLABELLED * 40] * len(far)
    every = [*chosen, *others[:NEAREST], *far]
    model = LogisticRegression(C=0.7, solver="liblinear", intercept_scaling=20, random_state=0)
    model.fit(narrow[every], [truth.get(row, False) for row in every], sample_weight=weights)
    return columns, model.coef_[0].round(2), round(float(model.intercept_[0]), 2)


def wording_models(said, cued, labels, folds, domain):
    """The models to ship, and for each statement the log-odds that models give it which never saw its report."""
    named = deficiencies(domain).kinds
    seeds = [Fault(f"{kind.heading} {kind.requirement}", "", "", 1, False) for kind in named.values()]
    counter = CountVectorizer(analyzer=kinds.terms, min_df=2, dtype=float)
    matrix = counter.fit_transform([*said, *seeds]).tocsc()
    names, folds = counter.get_feature_names_out(), np.array([*folds, *[-1] * len(seeds)])
    shipped, odds = kinds.KindWording(bias={}, weights={}), [{} for _ in said]
    for seed, kind in enumerate(named, len(said)):
        matches = [row for row, found in enumerate(cued) if found.get(kind, "title") != "title"]
        for fold in range(FOLDS + 1):
            columns, weights, bias = fit_wording(matrix, seed, labels[kind], matches, folds != fold)
            scores = matrix[:, columns] @ weights + bias
            for row in np.flatnonzero((folds == fold) & (scores > 2 * kinds.PROPOSED) & (scores != bias)):
                odds[row][kind] = float(scores[row])
        shipped.bias[kind] = bias
        shipped.weights[kind] = {name: one for name, one in zip(names[columns], weights.tolist(), strict=True) if one}
    return shipped, odds


def judged_rows(said, cued, odds, labels, domain):
    """Features, label, row and kind."""
    for row in sorted({row for known in labels.values() for row in known}):
        for kind, features in kinds.candidates(said[row], cued[row], odds[row], domain):
            if row in labels[kind]:
                yield features, "stated" if labels[kind][row] else "not stated", row, kind


def fit_judge(judged, numbers):
    features, labels, places, _ = zip(*judged, strict=True)
    return fitting.fit(features, labels, [numbers[row] for row in places], **JUDGE)


def score(judged, cued, labels, numbers, folds):
    chances = {}
    for fold in range(FOLDS):
        judge = fit_judge([one for one in judged if folds[one[2]] != fold], numbers)
        chances |= {one[2:]: judge.probabilities(one[0])["stated"] for one in judged if folds[one[2]] == fold}
    pairs = {(row, kind): label for kind, known in labels.items() for row, label in known.items()}
    ways = {"cues alone": {(row, kind) for row, kind in pairs if kind in cued[row]}}
    ways |= {f"at {bar}": {pair for pair, one in chances.items() if one >= bar} for bar in (kinds.LIKELY, 0.7, SURE)}
    for name, taken in ways.items():
        right = sum(pairs[pair] for pair in taken)
        share(f"{name}: right", right, len(taken))
        share(f"{name}: found", right, sum(pairs.values()))


def refit(found, domain):
    said, numbers = zip(*found.values(), strict=True)
    labels = read_labels({name: row for row, name in enumerate(found)})
    folds = [zlib.crc32(number.encode()) % FOLDS for number in numbers]
    cued = [cued_kinds(one.text, one.lead_in, one.title, domain) for one in said]
    wording, odds = wording_models(said, cued, labels, folds, domain)
    judged = list(judged_rows(said, cued, odds, labels, domain))
    score(judged, cued, labels, numbers, folds)
    lines = ",\n".join(f"{json.dumps(kind)}: {json.dumps(weights)}" for kind, weights in wording.weights.items())
    text = f'{{"bias": {json.dumps(wording.bias)}, "weights": {{\n{lines}\n}}}}\n'
    domain.weights_path("kind_wording").write_text(text, encoding="utf-8")
    fitting.write(fit_judge(judged, numbers), domain.weights_path("kinds"))
    return cued, odds, labels


if __name__ == "__main__":
    refit(faults(Domain()), Domain())
