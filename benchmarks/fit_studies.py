"""Fits the model that tells a study's results from its methods and background, where no label says.

The labels are the authors' own section labels in the structured abstracts of the shared data. The papers of
direction.jsonl, on which benchmarks/studies.py scores, are left out.
"""

import zlib

from benchmarks.fitting import fit, write
from benchmarks.labels import SHARED, rows, share
from tieout.contracts.register import Document, SourceText
from tieout.domain.folder import load_domain
from tieout.register.studies.sentences import features, sentences_of

HEALTH = SHARED / "health"
DOMAIN = load_domain(source="public-health")


def labelled():
    scored = {row["external_id"] for row in rows(HEALTH / "direction.jsonl")}
    for paper in (*rows(HEALTH / "trials.jsonl")[::2], *rows(HEALTH / "cdc.jsonl")):
        if paper["external_id"] not in scored:
            document = Document(0, "", "", None, None, None, [SourceText("reports", "summary", 0, paper["summary"])])
            for sentence in sentences_of(document, DOMAIN):
                if len(sentence.labeled) == 1 and sentence.labeled[0] not in ("limitation", "recommendation"):
                    yield features(sentence.text, DOMAIN), sentence.labeled[0], paper["external_id"]


if __name__ == "__main__":
    every = list(labelled())
    held_out = [row for row in every if zlib.crc32(row[2].encode()) % 8 == 0]
    fitted = [row for row in every if zlib.crc32(row[2].encode()) % 8]
    model = fit(*zip(*fitted, strict=True), fewest_groups=12, strength=0.3)
    share("sentences of other papers", sum(model.best(row)[0] == label for row, label, _ in held_out), len(held_out))
    write(model, DOMAIN.folders[0] / "weights" / "study_sentences.json")
