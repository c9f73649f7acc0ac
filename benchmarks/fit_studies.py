"""Fits the models that tell a study's results from its methods and background, and that pick its main result.

The labels of the first are the authors' own section labels in the structured abstracts of the shared data. Those of the
second are in data/study_main_results.jsonl: where each sentence starts that may stand as the main result or that is no
result at all, and where the last one starts that was read. The papers of direction.jsonl, on which
benchmarks/studies.py scores, are left out.
"""

import zlib

from benchmarks.fitting import fit, write
from benchmarks.labels import DATA, SHARED, rows, share
from tieout.contracts.register import Document, SourceText, words
from tieout.domain.folder import load_domain
from tieout.register.studies.main_result import candidates
from tieout.register.studies.sentences import features, read_sentences, sentences_of

HEALTH = SHARED / "health"
DOMAIN = load_domain(source="public-health")


def document_of(paper):
    return Document(0, "", paper["title"], None, None, None, [SourceText("reports", "summary", 0, paper["summary"])])


def labelled():
    scored = {row["external_id"] for row in rows(HEALTH / "direction.jsonl")}
    for paper in (*rows(HEALTH / "trials.jsonl")[::2], *rows(HEALTH / "cdc.jsonl")):
        if paper["external_id"] not in scored:
            for sentence in sentences_of(document_of(paper), DOMAIN):
                if len(sentence.labeled) == 1 and sentence.labeled[0] not in ("limitation", "recommendation"):
                    yield features(sentence.text, DOMAIN), sentence.labeled[0], paper["external_id"]


def fit_sentences():
    every = list(labelled())
    held_out = [row for row in every if zlib.crc32(row[2].encode()) % 8 == 0]
    fitted = [row for row in every if zlib.crc32(row[2].encode()) % 8]
    model = fit(*zip(*fitted, strict=True), fewest_groups=12, strength=0.3)
    share("sentences of other papers", sum(model.best(row)[0] == label for row, label, _ in held_out), len(held_out))
    write(model, DOMAIN.folders[0] / "weights" / "study_sentences.json")


def main_results():
    """For each paper, its results in order: their features and labels."""
    papers = {one["external_id"]: one for name in ("trials", "cdc") for one in rows(HEALTH / f"{name}.jsonl")}
    for label in rows(DATA / "study_main_results.jsonl"):
        document = document_of(papers[label["external_id"]])
        statements = read_sentences(document, DOMAIN)
        found = candidates(document.title, statements, [words(document, one) for one in statements], DOMAIN)
        yield [
            (
                row,
                next((name for name in ("main", "none") if statements[place].start in label[name]), "other"),
                label["external_id"],
            )
            for place, row in found.items()
            if statements[place].start <= label["read_to"]
        ]


def fit_main_results(folds=5):
    def fitted(papers):
        return fit(*zip(*(row for paper in papers for row in paper), strict=True), fewest_groups=5, strength=0.3)

    papers, picks = [paper for paper in main_results() if paper], []
    for fold in range(folds):
        model = fitted(paper for number, paper in enumerate(papers) if number % folds != fold)
        picks += [
            max((model.probabilities(row)["main"], label) for row, label, _ in one) for one in papers[fold::folds]
        ]
    share("the first result is a main one", sum(paper[0][1] == "main" for paper in papers), len(papers))
    for least in (0, 0.5):
        sure = [label for chance, label in picks if chance >= least]
        share(f"the model's is, from {least}", sure.count("main"), len(sure))
    write(fitted(papers), DOMAIN.folders[0] / "weights" / "main_result.json")


if __name__ == "__main__":
    fit_sentences()
    fit_main_results()
