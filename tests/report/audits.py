"""A small corpus of our own, and a topic report on it through the whole pipeline."""

import tieout
from tests.support import write_jsonl
from tieout.contracts.analysis import Analysis
from tieout.contracts.settings import Settings
from tieout.run.derive import challenge
from tieout.run.driver import advance
from tieout.run.folder import RunFolder
from tieout.run.stored_settings import settings_of

QUESTION = "What have audits found about personal care services?"
UNSUPPORTED = "Providers did not have documentation to support the personal care services that they billed."
UNCHECKED = "Attendants did not have the required criminal background checks."
UNMONITORED = "These deficiencies occurred because the State agency did not adequately monitor its providers."


def audit(state, *findings, published="2020", **fields):
    fields["recommendations"] = [{"text": text} for text in fields.get("recommendations", [])]
    return {
        "title": f"Personal Care Services in {state}",
        "organization": "The Audit Office",
        "state": state,
        "published": published,
        "findings": [{"text": text} for text in findings],
        **fields,
    }


def estimate(amount):
    return f"On the basis of our sample, we estimated that the State improperly claimed {amount} for personal care."


def sampled(failed):
    return f"Of the 100 claims in our sample, {failed} did not comply with Federal and State requirements."


AUDITS = [
    audit(
        "Ohio",
        sampled(35),
        UNSUPPORTED,
        estimate("$12.5 million"),
        UNMONITORED,
        recommendations=["Refund $12.5 million to the Federal Government."],
        auditee_response="The State agency disagreed with our findings and recommendations.",
    ),
    audit("Iowa", sampled(60), UNSUPPORTED, UNCHECKED, estimate("$3.4 million"), UNMONITORED, published="2021"),
    audit("Utah", UNCHECKED, estimate("$820,000"), published="2018"),
    audit(
        "Maine", "Under 42 CFR § 440.167, providers must keep documentation of each personal care visit.", UNSUPPORTED
    ),
    audit("Idaho", "The personal care claims that we reviewed complied with Federal and State requirements."),
]


def ingest(folder, audits=AUDITS):
    """Report ids are 1, 2, ... in the order given."""
    lines = [{"external_id": f"AUD-{number:03}", **one} for number, one in enumerate(audits, 1)]
    tieout.ingest(write_jsonl(folder / "reports.jsonl", lines), db=folder / "corpus.duckdb")
    return {"db": folder / "corpus.duckdb", "runs": folder / "runs", "include": [one["external_id"] for one in lines]}


def ask(folder, audits=AUDITS, question=QUESTION, server=None, **options):
    model = {"model": "scripted", "base_url": server.url} if server else {}
    return RunFolder(tieout.ask(question, **ingest(folder, audits), **model, **options).run)


def revised(run, notes):
    settings = settings_of(run.run(), Settings()).model_copy(update={"runs": run.path.parent})
    child = challenge(run, notes, settings)
    advance(child, settings)
    return child


def themes(run):
    found = run.read("analysis.json", Analysis).themes
    return {theme.deficiency or theme.heading: sorted(one.report_id for one in theme.excerpts) for theme in found}


def table(run, name):
    found = next(table for table in run.dossier().report.tables if table.id == name)
    return [[cell.text for cell in row] for row in found.rows]


def section(run, name):
    found = next(section for section in run.dossier().report.sections if section.id == name)
    return " ".join([*(f"{claim.label or ''} {claim.text}" for claim in found.claims), *found.notes])
