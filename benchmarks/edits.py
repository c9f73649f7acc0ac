"""Whether every changed digit, citation or quoted word in a report is caught: `python -m benchmarks.edits [--db DB]`.

Each seeded edit meets the exact checks alone, with no draft or page to compare it with. `verify` runs those checks
and more, so it is run only on the first few edits and on any that the checks miss, with the hashes recomputed.
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import tieout
from benchmarks.labels import SHARED, rows
from tieout.contracts import layout
from tieout.contracts.scope import Sources
from tieout.contracts.settings import Settings
from tieout.domain.folder import Domain, load_domain
from tieout.evidence.checks.claim import check_claim
from tieout.evidence.checks.report import check_report, places_in
from tieout.evidence.citations import CITATION
from tieout.evidence.grounds import Place
from tieout.ingest.load import ingest
from tieout.run.folder import RunFolder
from tieout.run.verify import verify

REPORTS, THROUGH_VERIFY = 4, 3
WORDS = ["not", "always", "properly", "some", "the", "allowable", "claims", "never"]


def edit(text, kind, report_ids, chance):
    """None: the text has nothing of that kind to change."""
    cited = [found.span(1) for found in CITATION.finditer(text)]
    if kind == "citation":
        spans, choices = cited, [str(number) for number in report_ids]
    elif kind == "digit":
        spans = [d.span() for d in re.finditer(r"\d", text) if not any(a <= d.start() < b for a, b in cited)]
        choices = list("0123456789")
    else:
        word = re.compile(r"[A-Za-z]+")
        spans = [w.span() for quoted in re.finditer("“[^“”]+”", text) for w in word.finditer(text, *quoted.span())]
        choices = WORDS
    if not spans:
        return None
    start, end = chance.choice(spans)
    return text[:start] + chance.choice([new for new in choices if new != text[start:end].lower()]) + text[end:]


def caught_by_verify(folder, report, claim, text, settings):
    def changed(item):
        return item.model_copy(update={"text": text}) if item.id == claim.id else item

    sections = [
        s.model_copy(update={"claims": list(map(changed, s.claims)), "title": text if s.id == claim.id else s.title})
        for s in report.sections
    ]
    tables = [t.model_copy(update={"rows": [list(map(changed, row)) for row in t.rows]}) for t in report.tables]
    with tempfile.TemporaryDirectory() as place:
        copy = RunFolder(shutil.copytree(folder.path, Path(place) / folder.name))
        copy.write(layout.REPORT, report.model_copy(update={"sections": sections, "tables": tables}))
        copy.update(hashes=copy.hashes())
        return verify(copy, settings).altered


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="The main corpus, if it is already ingested.")
    parser.add_argument("--edits", type=int, default=1000)
    options = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit("This benchmark needs ../shared/data.")
    chance, domain, tally = random.Random(4), load_domain(), Counter()
    with tempfile.TemporaryDirectory() as place:
        settings = Settings(db=options.db or str(Path(place) / "oig.duckdb"))
        if not options.db:
            ingest([SHARED / "corpora" / "hhs_oig.jsonl"], settings)
        for row in rows(SHARED / "checks" / "scope_questions.jsonl")[:REPORTS]:
            folder = RunFolder(Path(tieout.ask(row["question"], db=settings.db, runs=Path(place) / "runs").run))
            dossier = folder.dossier()
            report, evidence = dossier.report, dossier.evidence
            sources = {source.report_id: source for source in folder.read(layout.SOURCES, Sources).sources}
            started = time.process_time()
            faults, verdicts = check_report(report, evidence, sources, Domain())
            tally.update(seconds=time.process_time() - started, statements=len(verdicts))
            assert not faults, "An unedited report must pass, or every edit would seem to be caught."
            claims, places, metrics = list(report.statements()), places_in(report), {m.id: m for m in report.metrics}
            for number in range(options.edits // REPORTS):
                kind, text = ("digit", "citation", "quoted word")[number % 3], None
                while text is None:
                    claim = chance.choice(claims)
                    text = edit(claim.text, kind, sorted(sources), chance)
                edited, where = claim.model_copy(update={"text": text}), places.get(claim.id, Place(report.question))
                caught = bool(check_claim(edited, evidence, metrics, sources, domain, place=where)[0])
                tally.update(edits=1, checks=caught)
                if not caught:
                    print(f"  Missed by the checks alone: {claim.text}\n  became {text}")
                if not caught or number < THROUGH_VERIFY:
                    caught = caught_by_verify(folder, report, claim, text, settings)
                tally.update(verify=caught)
    print(f"edits caught by the checks alone   {tally['checks']}/{tally['edits']}")
    print(f"edits caught by verify             {tally['verify']}/{tally['edits']}   target all")
    print(f"CPU time to check 600 statements   {600 * tally['seconds'] / tally['statements']:.2f} s")


if __name__ == "__main__":
    main()
