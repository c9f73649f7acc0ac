"""Refits the built-in reader's models of elements and outcomes: `python -m benchmarks.fit_register`.

tuned_elements.jsonl names each model-labelled sentence by a checksum of its words. The labelled parts of the
Clearinghouse's findings are added as they stand. No report of the shared register.jsonl is used.
The figures printed are from five folds, split by report.
"""

import zlib
from collections import defaultdict

from benchmarks import fitting
from benchmarks.labels import DATA, reports, rows, share
from benchmarks.register import PDFS, SETS, load
from tieout.domain.folder import Domain
from tieout.register import elements, outcomes
from tieout.register.outline import read_outline
from tieout.register.pieces import distinct_pieces, key
from tieout.register.sections import sections_of
from tieout.register.statements import read_statements
from tieout.register.wording import wording_of

FOLDS = 5
ELEMENTS = {"fewest_groups": 4, "strength": 0.3}
OUTCOMES = {"fewest_groups": 6, "strength": 0.3}
BY_LAYOUT = 0.3
"""The weight of a sentence that only its report's layout labels."""


def checksum(text):
    return f"{zlib.crc32(key(text).encode()):08x}"


def sentences_of(document, domain):
    sections = sections_of(domain)
    pieces = distinct_pieces(read_outline(document, sections), document, sections.opens_list)
    return list(dict.fromkeys(piece.sentence for piece in pieces))


def element_rows(documents, labels, domain):
    """Features, label, report and weight."""
    for (corpus, number), document in documents.items():
        known = labels[corpus, None if corpus == PDFS else number]
        if not known and corpus not in ("fac_single_audits", "hhs_oig"):
            continue
        sentences = sentences_of(document, domain)
        wordings = [wording_of(sentence.text, domain) for sentence in sentences]
        for place, (sentence, wording) in enumerate(zip(sentences, wordings, strict=True)):
            if label := known.pop(checksum(sentence.text), None):
                yield elements.features(sentences, wordings, place), label, (corpus, number), 1
            elif label := by_layout(corpus, sentence, wording, domain):
                yield elements.wording_features(wording), label, (corpus, number), BY_LAYOUT


def by_layout(corpus, sentence, wording, domain):
    if corpus == "hhs_oig":
        return "response" if sentence.cell == "auditee_response" and wording.has("agreed", "disagreed") else None
    labelled = corpus == "fac_single_audits" and sentence.labelled
    return elements.labelled_element(sentence, wording, domain) if labelled else None


def fit(found, **options):
    features, labels, groups, weights = zip(*found, strict=True)
    return fitting.fit(features, labels, groups, row_weights=weights, **options)


def out_of_fold(found, **options):
    """Each fully weighted row, with the chances that a model gives it which never saw its report."""
    folds = [zlib.crc32(row[2][1].encode()) % FOLDS for row in found]
    for fold in range(FOLDS):
        model = fit([row for row, each in zip(found, folds, strict=True) if each != fold], **options)
        for row, each in zip(found, folds, strict=True):
            if each == fold and row[3] == 1:
                yield row, model.probabilities(row[0])


def fit_elements(documents, domain):
    labels = defaultdict(dict)
    for row in rows(DATA / "tuned_elements.jsonl"):
        for element, listed in row["elements"].items():
            labels[row["corpus"], row.get("external_id")] |= dict.fromkeys(listed.split(), element)
    found = list(element_rows(documents, labels, domain))
    print(f"{sum(map(len, labels.values()))} labelled sentences are no longer found")
    pairs = [(row[1], elements.likeliest(chances)[0]) for row, chances in out_of_fold(found, **ELEMENTS)]
    share("element right", sum(label == read for label, read in pairs), len(pairs))
    both = sum(label in elements.FAULTS and read in elements.FAULTS for label, read in pairs)
    share("faults found", both, sum(label in elements.FAULTS for label, _ in pairs))
    share("read as faults, rightly", both, sum(read in elements.FAULTS for _, read in pairs))
    fitting.write(fit(found, **ELEMENTS), domain.weights_path("elements"))


def fit_outcomes(documents, domain):
    found = []
    for row in rows(DATA / "tuned_outcomes.jsonl") + rows(DATA / "tuned_register.jsonl"):
        report = (row.get("corpus", "hhs_oig"), row["external_id"])
        if document := documents.pop(report, None):
            found.append((outcomes.features(read_statements(document, domain), document), row["outcome"], report, 1))
    right = defaultdict(list)
    for row, chances in out_of_fold(found, **OUTCOMES):
        right[row[2][0]].append(row[1] == max(chances, key=chances.get))
    for corpus, each in right.items():
        share(f"outcome right, {corpus}", sum(each), len(each))
    fitting.write(fit(found, **OUTCOMES), domain.weights_path("outcomes"))


def tuned_documents():
    wanted = defaultdict(set, fac_single_audits=set(reports("fac_single_audits")))
    for name in ("elements", "register", "outcomes"):
        for row in rows(DATA / f"tuned_{name}.jsonl"):
            wanted[row.get("corpus", "hhs_oig")].add(row.get("external_id"))
    scored = {row["external_id"] for row in rows(SETS["shared"])}
    return {
        (corpus, number): document
        for corpus, ids in wanted.items()
        for number, document in load(corpus, ids - scored).items()
    }


def main():
    documents = tuned_documents()
    fit_elements(documents, Domain())
    fit_outcomes(documents, Domain())  # a new one, which loads the weights just written


if __name__ == "__main__":
    main()
