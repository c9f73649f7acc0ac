"""Fits the models of money and of samples: `python -m benchmarks.fit_amounts`. Needs scikit-learn and LightGBM.

Run it after changing amounts.toml, samples.toml, the features, the reading of statements or the labels. Each model is
fitted to what the earlier ones make of reports that they have not seen, and the figures printed are for those folds.
No report of the shared register.jsonl, or of a held_out file, is fitted to.
"""

import zlib
from collections import defaultdict

from benchmarks.amounts import Labelled, score
from benchmarks.fitting import fit, fit_trees, write, write_trees
from benchmarks.labels import DATA, SHARED, rows, share
from benchmarks.register import labelled
from tieout.domain.folder import load_domain
from tieout.register import amounts, headlines, samples, statements
from tieout.register.documents import passage
from tieout.register.findings import group_findings, in_findings
from tieout.register.groups import RESULTS, gather, weigh_wording
from tieout.text.figures import money_in

FOLDS = 4


class Folds:
    """Fits and writes each model, and keeps for every report a version that has not seen it."""

    def __init__(self, domain):
        self._domain, self._models = domain, {}

    def fit(self, name, examples, **options):
        """An example is a report's id, features and a label."""
        write(_fitted(examples, **options), self._domain.weights_path(name))
        for fold in range(FOLDS):
            self._models[name, fold] = _fitted([each for each in examples if _fold(each[0]) != fold], **options)

    def fit_trees(self, name, examples, rounds):
        def fitted(chosen):
            return fit_trees([each[1] for each in chosen], [each[2] for each in chosen], rounds=rounds)

        write_trees(fitted(examples), self._domain.weights_path(name))
        for fold in range(FOLDS):
            self._models[name, fold] = fitted([each for each in examples if _fold(each[0]) != fold])

    def unseen(self, name, report_id):
        return self._models[name, _fold(report_id)]


def _fold(report_id):
    return zlib.crc32(report_id.encode()) % FOLDS


def _fitted(examples, emphasis=None, **options):
    """Classes of words say more than single words. With `emphasis`, the fit holds their weights back that much less."""
    ids, features, labels = zip(*examples, strict=True)
    weights = [4 if name.startswith("written") else 3 if label == "at_risk" else 1 for name, _, label in examples]
    if not emphasis:
        return fit(features, labels, ids, row_weights=weights, **options)
    scaled = [{name: emphasis if "@" in name else 1 for name in each} for each in features]
    model = fit(scaled, labels, ids, row_weights=weights, **options)
    classes = {name: [round(emphasis * w, 2) for w in each] for name, each in model.weights.items() if "@" in name}
    return model.model_copy(update={"weights": model.weights | classes})


def read_statements(document, domain):
    """With the section of each."""
    said = statements.read_statements(document, domain)
    return in_findings(said, group_findings(said)), [each.section for each in said]


def values(group):
    """Those in which its total is written."""
    return {group.figure.value, *(each.mention.figure.value for each in group.mentions)} - group.shares or group.shares


def kind_of(group, report):
    return report.kind(values(group)) or report.kind(group.shares)


def is_headline(group, report, groups):
    """None where the labels do not tell. A summary's only result is its main one."""
    if "main" in report.row:
        return bool(report.headline(values(group) | group.shares))
    only = report.row.get("corpus") == "hhs_oig" and sum(kind_of(each, report) in RESULTS for each in groups) == 1
    return only or None


def fit_money(reports, domain):
    """Returns each report with its sums, as models that have not seen it read them."""
    everything = [*reports, *written_amounts()]
    said = {id(each): read_statements(each.document, domain) for each in everything}
    read = [(each, gather(each.document, *said[id(each)], domain)) for each in everything]
    folds = Folds(domain)
    fit_kinds(read, folds, domain)
    fit_headlines(read, said, folds, domain)
    examples = [
        (report.id, seen, basis)
        for report, groups in read
        for group, seen in zip(groups, amounts.basis_features(groups, report.document, domain), strict=True)
        if not group.shares and (basis := report.basis(values(group)))
    ]
    folds.fit("amount_basis", examples, fewest_groups=5, strength=0.5)
    for each, groups in read[: len(reports)]:
        models = amounts.Models(*(folds.unseen(f"amount_{name}", each.id) for name in amounts.Models._fields))
        yield each, amounts.judge(groups, each.document, said[id(each)][0], domain, models)


def fit_kinds(read, folds, domain):
    examples = [
        (report.id, placed.mention.features, kind)
        for report, groups in read
        for group in groups
        for placed in group.mentions[:3]
        if not placed.mention.share_of and (kind := kind_of(group, report))
    ]
    folds.fit("amount_wording", examples, emphasis=2, fewest_groups=4, strength=0.12)
    described = []
    for report, groups in read:
        weigh_wording(groups, folds.unseen("amount_wording", report.id))
        features = amounts.kind_features(groups, report.document, domain)
        described += [(report, *pair) for pair in zip(groups, features, strict=True)]
    examples = [(report.id, seen, kind) for report, group, seen in described if (kind := kind_of(group, report))]
    folds.fit("amount_kind", examples, strength=0.08)
    for report, group, seen in described:
        group.odds = folds.unseen("amount_kind", report.id).probabilities(seen)


def fit_headlines(read, said, folds, domain):
    found = [
        (report, groups, rivals, headlines.describe(rivals, report.document, said[id(report)][0]))
        for report, groups in read
        for rivals in headlines.candidates(groups)
    ]
    examples = [
        (report.id, seen, kind in RESULTS)
        for report, _, rivals, described in found
        for group, seen in zip(rivals, headlines.result_features(rivals, described), strict=True)
        if (kind := kind_of(group, report))
    ]
    folds.fit_trees("amount_result", examples, rounds=100)
    examples = []
    for report, groups, rivals, described in found:
        chances = folds.unseen("amount_result", report.id).of_rows(headlines.result_features(rivals, described))
        for group, chance in zip(rivals, chances, strict=True):
            group.chance = chance
        examples += [
            (report.id, seen, label)
            for group, seen in zip(rivals, headlines.headline_features(rivals, described), strict=True)
            if kind_of(group, report) in RESULTS and headlines.may_lead(group, report.document, domain)
            if (label := is_headline(group, report, groups)) is not None
        ]
    folds.fit_trees("amount_headline", examples, rounds=140)


def written_amounts():
    """Model-written sentences, for kinds, currencies and wordings that the corpora seldom have."""
    for number, row in enumerate(rows(DATA / "written_amounts.jsonl")):
        kinds = defaultdict(list)
        for figure, kind in zip(money_in(row["text"]), row["kinds"], strict=True):
            kinds[kind].append(figure.value)
        yield Labelled(row | {"external_id": f"written {number}", "kinds": kinds}, passage(row["text"]))


def fit_samples(reports, domain):
    """Returns each report's labels with its samples, as a model that has not seen it reads them."""
    read, examples = [], []
    for row, document in [*reports, *written_samples()]:
        said, _ = read_statements(document, domain)
        pairs = list(samples.pairs_in(document, said, domain))
        read.append((row, said, pairs))
        for pair in pairs:
            size = pair.size.figure.value
            label = next(
                (each for each in ("failed", "passed") if [size, pair.failed(each)] in row["samples"]), "other"
            )
            if pair.size is pair.part and not pair.size.quantifier:
                label = "other"
            if label != "other" or not row.get("partial"):
                examples.append((row["external_id"], pair.features, label))
    folds = Folds(domain)
    folds.fit("samples", examples, emphasis=2.5, fewest_groups=3, strength=0.5)
    return [
        (row, samples.choose(pairs, said, folds.unseen("samples", row["external_id"])))
        for row, said, pairs in read[: len(reports)]
    ]


def written_samples():
    for number, row in enumerate(rows(DATA / "written_samples.jsonl")):
        yield row | {"external_id": f"written {number}"}, passage(row["text"])


def score_samples(read):
    main = [([[each.size, each.failed] for each in found if each.main], row["samples"]) for row, found in read]
    share(
        "main samples found", sum(bool(got) and got[0] in wanted for got, wanted in main), sum(bool(w) for _, w in main)
    )
    given = [
        [each.size, each.failed] in row["samples"] for row, found in read if not row.get("partial") for each in found
    ]
    share("samples that are right", sum(given), len(given))


def main():
    scored = {row["external_id"] for row in rows(SHARED / "checks" / "register.jsonl")}
    labels = [row for name in ("amounts", "samples") for row in rows(DATA / f"tuned_{name}.jsonl")]
    reports = labelled([row for row in labels if row["external_id"] not in scored])
    read = list(fit_money([Labelled(*pair) for pair in reports if "kinds" in pair[0]], load_domain()))
    for name, is_main in (("the main corpus", True), ("other offices", False)):
        print(name)
        score(each for each in read if (each[0].row["corpus"] == "hhs_oig") == is_main)
    score_samples(fit_samples([pair for pair in reports if "samples" in pair[0]], load_domain()))


if __name__ == "__main__":
    main()
