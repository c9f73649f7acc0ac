from pathlib import Path

import tieout
from tests.support import cli, write_jsonl
from tieout.contracts.register import Document, FindingHead, Reading, SourceText, Statement
from tieout.contracts.scope import ScopeEntry
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.corpus.search.topic import topic_of
from tieout.roles.sql_agent.scope.findings import _narrowed
from tieout.roles.sql_agent.scope.shortlist import Candidate


def audit(name, *conditions):
    findings = [
        {"ref": f"2021-00{number}", "text": f"Condition: {condition}\nRecommendation: We recommend a review."}
        for number, condition in enumerate(conditions, 1)
    ]
    return {"external_id": name, "title": f"{name}: Single Audit", "findings": findings}


def test_a_report_that_only_mentions_the_topic_outside_its_findings_is_a_near_miss():

    texts = ["We reviewed paratransit.", "Complaints were not logged.", "Bids were not sought."]
    tieout.ingest(write_jsonl(Path("r.jsonl"), [audit("Elm", *texts)]), db="c.duckdb")
    document = Document(
        1, "Elm", "Review", None, None, None, [SourceText("passages", "text", 1, text) for text in texts]
    )
    statements = [
        Statement(
            source=n, start=0, end=len(text), element="condition" if n else "method", finding=n - 1 if n else None
        )
        for n, text in enumerate(texts)
    ]
    reading = Reading(findings=[FindingHead(subject="Complaints"), FindingHead(subject="Bids")], statements=statements)
    chosen = Candidate(ScopeEntry(report_id=1, external_id="Elm", title="Review", reason="Likely."), chosen=True)
    with open_corpus(Settings(db="c.duckdb")) as corpus:
        passing, own = (
            _narrowed(chosen, topic_of(words, corpus.index, corpus.domain), document, reading)
            for words in ("paratransit", "bids")
        )
    assert not passing.chosen and "none of its 2 findings" in passing.entry.reason
    assert own.chosen and own.entry.findings == [1]


def test_records_that_do_not_agree_are_no_dispute():
    condition = "In two of 14 files tested, the deposit amount per the lease did not agree to the deposit agreement."
    tieout.ingest(write_jsonl(Path("r.jsonl"), [audit("Elm", condition)]), db="c.duckdb")
    assert "none_recorded" in cli("sql", "SELECT response FROM register_reports", "--db", "c.duckdb").stdout
