"""How many of the statements read as the auditor's conditions are so: `python -m benchmarks.conditions`.

held_out_conditions.jsonl names, by checksum, 200 sentences that the reader took for conditions and was not fitted on.
`fault` is a model's label: the sentence states something that the auditors found wrong, or its cause or effect.
A refitted reader marks other sentences too, so it needs a new sample.
"""

from collections import defaultdict

from benchmarks.fit_register import checksum
from benchmarks.labels import DATA, rows, share
from benchmarks.register import labelled
from tieout.domain.folder import load_domain
from tieout.register.statements import read_statements


def main():
    conditions, right = {}, defaultdict(list)
    for row, document in labelled(rows(DATA / "held_out_conditions.jsonl")):
        if (report := (row["corpus"], row["external_id"])) not in conditions:
            said = [each for each in read_statements(document, load_domain()) if each.statement.element == "condition"]
            conditions[report] = {checksum(each.sentence.text) for each in said}
        if row["sentence"] in conditions[report]:
            for group in ("all", row["corpus"]):
                right[group].append(row["fault"])
    for group, each in right.items():
        share(group, sum(each), len(each))


if __name__ == "__main__":
    main()
