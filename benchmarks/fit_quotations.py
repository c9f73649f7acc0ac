"""Refits the model of which findings can be quoted alone: `python -m benchmarks.fit_quotations`.

tuned_quotations.jsonl has checksums of sentences that were read as a condition, cause or effect and that no rule of
form rejects. They are model-labelled: one stands alone if a reader who knows only the auditee sees what was wrong.
No report of the shared register.jsonl is used. The figures printed are from five folds, split by report.
"""

import zlib
from collections import Counter

from benchmarks import fitting
from benchmarks.fit_register import FOLDS, checksum
from benchmarks.labels import DATA, rows, share
from benchmarks.register import load
from tieout.contracts.evidence import Evidence
from tieout.domain.folder import Domain
from tieout.register.findings import group_findings, in_findings
from tieout.register.statements import read_statements
from tieout.roles.analyst import standing
from tieout.roles.analyst.statements import Statement

MODEL = {"fewest_groups": 6, "strength": 0.15}


def faults(document, domain):
    """As the analyst is given them."""
    said, before = read_statements(document, domain), Counter()
    found = []
    for place, (each, read) in enumerate(zip(said, in_findings(said, group_findings(said)), strict=True)):
        table = document.texts[read.source].table
        piece = Evidence.model_construct(table=table, quote=each.text, context=each.text)
        one = Statement(place, piece, each.text, read.speaker, read.element, read.finding, read.confidence)
        one.kinds, one.depth = read.chances, before[read.finding, table]
        if read.lead_in is not None:
            one.is_item, one.lead_in, found[read.lead_in].introduces = True, found[read.lead_in], True
        before[read.finding, table] += one.adverse
        found.append(one)
    return [one for one in found if one.adverse]


def labelled(domain):
    for row in rows(DATA / "tuned_quotations.jsonl"):
        labels = {one: name for name in ("alone", "not_alone") for one in row[name].split()}
        for number, document in load(row["corpus"], row["reports"]).items():
            for one in faults(document, domain) if number in row["reports"] else ():
                if label := labels.pop(checksum(one.text), None):
                    yield standing.features(one, domain), label, number


def main():
    domain = Domain()
    cases, judged = list(labelled(domain)), []
    for fold in range(FOLDS):
        held = {number for _, _, number in cases if zlib.crc32(number.encode()) % FOLDS == fold}
        model = fitting.fit(*zip(*(one for one in cases if one[2] not in held), strict=True), **MODEL)
        judged += [(model.probabilities(one[0])["alone"], one[1] == "alone") for one in cases if one[2] in held]
    for least in (0, standing.UNDER_A_HEADING, standing.BY_ITSELF, 0.8):
        taken = [right for chance, right in judged if chance >= least]
        share(f"stand alone, from {least}", sum(taken), len(taken))
    fitting.write(fitting.fit(*zip(*cases, strict=True), **MODEL), domain.weights_path("standing"))


if __name__ == "__main__":
    main()
