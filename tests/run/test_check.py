import json
import re

import docx
import pytest

from tests.scripted import Scripted
from tests.support import cli, write_jsonl
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.ingest import manage
from tieout.ingest.load import ingest
from tieout.run.check import check_file

OVERPAID = "The agency overpaid dentists $48,200 for crowns that were never fitted."
REPORTS = [
    {
        "external_id": "OH-1",
        "title": "Ohio Dental Claims",
        "published": "2012",
        "summary": "We audited dental claims. The programme serves children.",
        "findings": [
            {"text": "Records were kept for only two years."},
            {"text": f"We tested 80 claims. {OVERPAID}", "page": 7},
        ],
        "recommendations": [{"text": "Refund the overpayments and inspect dental offices."}],
    },
    {"external_id": "IA-2", "title": "Iowa Dental Claims", "findings": [{"text": "It overpaid dentists $9,100."}]},
    {"external_id": "UT-3", "title": "Utah Dental Claims", "findings": [{"text": "It overpaid dentists $700."}]},
]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    settings = Settings(db=str(folder / "corpus.duckdb"))
    ingest([write_jsonl(folder / "reports.jsonl", REPORTS)], settings)
    manage.hide(settings, "UT-3")
    return settings


def draft(tmp_path, text):
    path = tmp_path / "draft.md"
    path.write_text(text, encoding="utf-8")
    return path


def test_each_sentence_of_a_draft_gets_its_passage_or_its_fault(tmp_path, settings):
    text = """# Dental memo

This memo sets out our plan. Ohio **overpaid** dentists about $48,000 for crowns. [Report 1] Iowa overpaid dentists
$48,200 [Report 2]. Texas overpaid far more.

- Ohio inspected dental offices [Report 1].
- Utah overpaid dentists $700 [Report 3].
- Ohio and Iowa overpaid dentists [Reports 1, 2].
- Select a sample of crowns and examine the patients [Report 1].

| State | Overpaid |
| --- | --- |
| Iowa | $9,100 [Report 2](https://example.org/2) |

## Sources
[Report 1] Ohio Dental Claims, 99 pages
"""
    told = []
    results = check_file(draft(tmp_path, text), settings, told.append)
    assert [result.supported for result in results] == [True, False, False, False, False, True, True, True]
    assert (results[0].passage, results[0].report_id, results[0].page) == (OVERPAID, 1, 7)
    for result, word in zip(results[1:5], ["$9,100", "cites no report", "recommendation", "hidden"], strict=True):
        assert word in result.problems[0]
    assert told == ["Not checked: 1 sentence with no citation and no sign of a fact."]


def test_a_claim_in_bold_or_with_a_linked_citation_is_checked(tmp_path, settings):
    text = "**Iowa overpaid $9,900**\n\n1. Ohio overpaid dentists $48,200 [Report 1](https://example.org/1).\n"
    assert [result.supported for result in check_file(draft(tmp_path, text), settings)] == [False, True]


def test_a_word_draft_is_read_with_its_tables(tmp_path, settings):
    document = docx.Document()
    document.add_heading("Dentists were overpaid")
    document.add_paragraph("Ohio paid for “crowns that were never fitted.” [Report 1] Iowa overpaid $9,200 [Report 2].")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Iowa", "$9,100 [Report 2]"
    document.save(tmp_path / "draft.docx")
    assert [result.supported for result in check_file(tmp_path / "draft.docx", settings)] == [True, False, True]


def test_a_line_is_held_to_the_finding_that_it_names_and_a_bad_line_spoils_no_other(tmp_path, settings):
    line = {"claim": "Ohio overpaid dentists $48,200.", "external_id": "OH-1"}
    lines = [line | {"id": 1, "finding_index": 1}, line | {"id": "b", "finding_index": 0}, line | {"id": "c"}]
    lines += [line | {"id": "d", "finding_index": 5}, line | {"id": "e", "external_id": "ZZ"}, {"id": "f"}]
    path = write_jsonl(tmp_path / "claims.jsonl", lines)
    path.write_text(path.read_text(encoding="utf-8") + "{oops\n", encoding="utf-8")
    results = check_file(path, settings)
    assert [result.id for result in results] == ["1", "b", "c", "d", "e", "f", "line 7"]
    assert [result.id for result in results if result.supported] == ["1", "c"]
    assert "no finding 5" in results[3].problems[0]


def test_inline_evidence_needs_no_corpus_and_an_unsupported_claim_exits_1(tmp_path):
    lines = [{"id": str(n), "claim": f"Dentists were overpaid ${n}.", "evidence": [OVERPAID]} for n in (48200, 48300)]
    done = cli("check", write_jsonl(tmp_path / "claims.jsonl", lines), "--json", "--db", tmp_path / "absent.duckdb")
    assert done.returncode == 1
    assert [(r["id"], r["supported"], bool(r["problems"])) for r in json.loads(done.stdout)] == [
        ("48200", True, False),
        ("48300", False, True),
    ]
    done = cli("check", write_jsonl(tmp_path / "good.jsonl", lines[:1]))
    assert (done.returncode, done.stderr) == (0, "")
    assert OVERPAID in done.stdout


def test_long_evidence_is_searched_and_an_endless_claim_is_refused(tmp_path):
    evidence = "The office was open that day. " * 500 + OVERPAID
    lines = [{"id": n, "claim": "Dentists were overpaid $48,200. " * n, "evidence": evidence} for n in (1, 200)]
    found, endless = check_file(write_jsonl(tmp_path / "claims.jsonl", lines), Settings())
    assert (found.supported, found.passage) == (True, OVERPAID)
    assert "one sentence at a time" in endless.problems[0]


def test_a_model_judges_what_passed_the_exact_checks(tmp_path, settings):
    def against_the_first(request):
        names = re.findall(r"^(\w+) \(fact;", request.user, re.M)
        return {"rulings": [{"id": name, "supported": name != names[0], "problem": "Not crowns."} for name in names]}

    text = (
        "Iowa overpaid dentists for crowns [Report 2]. Iowa overpaid $1 [Report 2]. Iowa overpaid dentists [Report 2]."
    )
    with Scripted(Rulings=against_the_first) as server:
        results = check_file(draft(tmp_path, text), server.settings(db=settings.db))
    assert [(result.supported, result.judged) for result in results] == [(False, True), (False, False), (True, True)]
    assert results[0].problems == ["Not crowns."]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"plain", "not a Word document"),
        ("a.pdf", b"%PDF", ".docx"),
        ("a.md", b"", "no claims"),
        ("a.md", b"\0\1", "not text"),
    ],
)
def test_a_file_that_cannot_be_checked_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        check_file(tmp_path / name, Settings())


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    texts = {
        "A-01-20-00011": "We estimated that the State improperly claimed $8.4 million ($5.6 million Federal share). "
        "It was paid $31 million for the services that we reviewed. "
        "We recommended that the State refund $5.6 million to the Federal Government. "
        "The State disagreed with our findings but agreed that some procedures could be improved.",
        "A-02-20-00022": "The State claimed $6.1 million for trips that did not comply with its contract. "
        "We recommended that the State improve its oversight. The State concurred with our recommendations.",
        "HC-118": "The trust made improper payments of £4.7 million to suppliers.",
    }
    rows = [{"external_id": number, "title": "Transport Claims", "summary": text} for number, text in texts.items()]
    settings = Settings(db=str(folder / "corpus.duckdb"))
    ingest([write_jsonl(folder / "reports.jsonl", rows)], settings)
    return settings


@pytest.mark.parametrize(
    ("claim", "problem"),
    [
        ("The auditors recommended that the State refund $5.6 million [A-01-20-00011].", None),
        ("The State disagreed with the findings. [Report A-01-20-00011]", None),
        ("The State agreed with the recommendations [A-02-20-00022].", None),
        ("The trust made improper payments of 4.7 million pounds [HC-118].", None),
        ("The State agreed with the findings [A-01-20-00011].", "The auditee (disagreed|agreed only in part)"),
        ("The State rejected the recommendations [A-02-20-00022].", "The auditee agreed"),
        ("The trust agreed with the findings [HC-118].", "records no agreement"),
        ("The State must repay $31 million [A-01-20-00011].", r"\$31 million"),
        ("The State must repay an estimated $8.4 million [A-01-20-00011].", r"did not ask for \$8.4 million"),
        ("The auditors recommended that the State refund $6.1 million [A-02-20-00022].", "did not ask for"),
        ("The trust made improper payments of €4.7 million [HC-118].", "€4.7 million is not in the cited evidence"),
        ("The trust made improper payments of $4.7 million [HC-118].", "which has £4.7 million"),
        ("The trust made improper payments [HC-118; HC-119].", r"\[HC-119\] is not in the corpus"),
    ],
)
def test_a_claim_is_held_to_the_register_of_the_report_that_it_cites_by_number(audited, tmp_path, claim, problem):
    (result,) = check_file(draft(tmp_path, claim), audited)
    assert any(re.search(problem, each) for each in result.problems) if problem else result.problems == []
