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
LIGHTEST = 0.1
NEAREST, FAR = 600, 40
"""The unlabelled statements most like a kind stand for all that do not state it, with every 40th of the rest."""
LABELLED, CUED, UNLABELLED = 4, 1, 0.5
FEWEST = 50
"""A rare kind's statements weigh this much together."""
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
    """By kind and row, and the rows that state no other kind than is listed."""
    labels, (*listed, last) = defaultdict(dict), rows(DATA / "tuned_kinds.jsonl")
    for row in listed:
        for name in ("stated", "not_stated"):
            labels[row["kind"]] |= {places[one]: name == "stated" for one in row[name].split() if one in places}
    return labels, {places[one] for one in last["labelled_for_every_kind"].split() if one in places}


def fit_wording(matrix, telling, truth, labelled, usable):
    """One kind's weights and bias."""
    ranked = np.argsort(-(matrix @ telling), kind="stable")
    others = ranked[usable[ranked] & ~np.isin(ranked, list(truth))]
    chosen, far = [row for row in truth if usable[row]], others[NEAREST::FAR]
    weights = [LABELLED if row in labelled else CUED for row in chosen]
    rare = max(1, FEWEST / sum(weight for row, weight in zip(chosen, weights, strict=True) if truth[row]))
    weights = [weight * (rare if truth[row] else 1) for row, weight in zip(chosen, weights, strict=True)]
    weights += [UNLABELLED] * NEAREST + [UNLABELLED * FAR] * len(far)
    every = [*chosen, *others[:NEAREST], *far]
    model = LogisticRegression(C=0.7, solver="liblinear", intercept_scaling=20, random_state=0)
    model.fit(matrix.tocsr()[every], [truth.get(row, False) for row in every], sample_weight=weights)
    return model.coef_[0].round(2).tolist(), round(float(model.intercept_[0]), 2)


def wording_models(said, cued, labels, folds, domain):
    """One without each fold, and last the one to ship."""
    named = deficiencies(domain).kinds
    seeds = [Fault(f"{kind.heading} {kind.requirement}", "", "", 1, False) for kind in named.values()]
    found = [kinds.terms(one) for one in (*said, *seeds)]
    counter = CountVectorizer(analyzer=list, min_df=2, dtype=float)
    matrix = counter.fit_transform(found).multiply([[kinds.weight_of(len(one))] for one in found]).tocsc()
    names, folds = counter.get_feature_names_out(), np.array([*folds, *[-1] * len(seeds)])
    models = [kinds.KindWording(bias={}, weights={}) for _ in range(FOLDS + 1)]
    spread = np.asarray(matrix.sum(0))[0]
    by_row = matrix.tocsr()
    for seed, kind in enumerate(named, len(said)):
        truth = {row: True for row, ways in enumerate(cued) if ways.get(kind, "title") != "title"}
        truth |= labels[kind] | {seed: True}
        for fold, model in enumerate(models):
            usable = folds != fold
            stating = [row for row, label in truth.items() if label and usable[row]]
            own = np.asarray(by_row[stating].sum(0))[0]
            telling = own * own / spread
            columns = np.argpartition(-telling, TERMS)[:TERMS]
            columns = np.sort(columns[telling[columns] > 0])
            labelled = {*labels[kind], seed}
            weights, model.bias[kind] = fit_wording(matrix[:, columns], telling[columns], truth, labelled, usable)
            weighed = zip(names[columns], weights, strict=True)
            model.weights[kind] = {name: one for name, one in weighed if abs(one) >= LIGHTEST}
    return models


def judged_rows(said, wordings, labels, complete, domain):
    """Features, label, row and kind. `wordings` has, for each row, a model that never saw its report."""
    for row in sorted(complete.union(*labels.values())):
        for kind, features in kinds.candidates(said[row], wordings[row], domain):
            if row in labels[kind] or row in complete:
                yield features, "stated" if labels[kind].get(row) else "not stated", row, kind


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
        right = sum(pairs.get(pair, False) for pair in taken)
        share(f"{name}: right", right, len(taken))
        share(f"{name}: found", right, sum(pairs.values()))


def refit(found, domain):
    said, numbers = zip(*found.values(), strict=True)
    labels, complete = read_labels({name: row for row, name in enumerate(found)})
    folds = [zlib.crc32(number.encode()) % FOLDS for number in numbers]
    cued = [cued_kinds(one.text, one.lead_in, one.title, domain) for one in said]
    *others, wording = wording_models(said, cued, labels, folds, domain)
    judged = list(judged_rows(said, [others[fold] for fold in folds], labels, complete, domain))
    score(judged, cued, labels, numbers, folds)
    lines = ",\n".join(f"{json.dumps(kind)}: {json.dumps(weights)}" for kind, weights in wording.weights.items())
    text = f'{{"bias": {json.dumps(wording.bias)}, "weights": {{\n{lines}\n}}}}\n'
    domain.weights_path("kind_wording").write_text(text, encoding="utf-8")
    fitting.write(fit_judge(judged, numbers), domain.weights_path("kinds"))


if __name__ == "__main__":
    refit(faults(Domain()), Domain())
