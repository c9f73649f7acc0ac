"""Against servers on loopback that follow the publishers' manuals. No real service is called."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner

from tieout.cli import tieout as command
from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.ingest import manage
from tieout.ingest.publishers import fac, pubmed, service

KEY = "k3y-that-must-not-show"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        name, asked = address.path.rpartition("/")[2], dict(parse_qsl(address.query or form))
        self.server.asked.append((name, asked, self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else None
        status, body = fault or (200, self.server.answer(name, asked))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body.encode())))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as started:
        started.asked, started.faults, started.pauses = [], [], []
        threading.Thread(target=started.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("FAC", "PUBMED"):
            monkeypatch.setenv(f"TIEOUT_{name}_URL", f"http://127.0.0.1:{started.server_port}/v1")
            monkeypatch.setenv(f"TIEOUT_{name}_API_KEY", KEY)
        monkeypatch.setattr(service, "sleep", started.pauses.append)
        yield started
        started.shutdown()


def fetch(*arguments):
    done = CliRunner().invoke(command, ["fetch", *arguments, "--json"], standalone_mode=False, catch_exceptions=False)
    assert KEY not in done.output
    return json.loads(done.stdout)


def audit(number, state="OH", program="SCHOOL LUNCH", **more):
    name = {"report_id": f"2023-06-GSAFAC-{number:010}", "auditee_uei": f"U{number}", "audit_year": "2023"}
    text = f"Condition: District {number} did not verify eligibility."
    general = {"auditee_name": f"District {number}", "auditee_state": state, "auditor_firm_name": "Firm"}
    return {
        "general": name | general | {"fac_accepted_date": "2024-01-05"},
        "findings": name | {"reference_number": "2023-001", "award_reference": "AWARD-1", "is_repeat_finding": "N"},
        "findings_text": name | {"finding_ref_number": "2023-001", "finding_text": text},
        "federal_awards": name | {"award_reference": "AWARD-1", "federal_program_name": program, "amount_expended": 9},
    } | {table: name | row for table, row in more.items()}


def clearinghouse(audits):
    def matches(value, condition):
        operator, _, wanted = condition.partition(".")
        return wanted.strip("*").upper() in value if operator == "ilike" else value in wanted.strip("()").split(",")

    def answer(table, asked):
        filters = {name: test for name, test in asked.items() if name not in ("select", "order", "limit", "offset")}
        rows = [one[table] for one in audits if table in one]
        rows = [row for row in rows if all(matches(row[name], test) for name, test in filters.items())]
        return json.dumps(rows[int(asked["offset"]) :][:2])  # short pages

    return answer


def entrez(years, withheld=()):
    def answer(name, asked):
        if name == "esearch.fcgi":
            first, last = asked.get("mindate", "0"), asked.get("maxdate", "9")
            ids = [str(pmid) for pmid, year in years.items() if first <= f"{year}/06/01" <= last]
            page = ids[int(asked["retstart"]) :][:2]
            return json.dumps({"esearchresult": {"count": str(len(ids)), "idlist": page}})
        articles = "".join(
            f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>Trial {pmid}</ArticleTitle>"
            "<Abstract><AbstractText>It worked.</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
            for pmid in asked["id"].split(",")
            if int(pmid) not in withheld
        )
        return f"<PubmedArticleSet>{articles}</PubmedArticleSet>"

    return answer


def test_single_audits_come_by_year_state_and_program_and_later_only_the_new_ones(server):
    audits = [audit(1), audit(2), audit(3), audit(4, state="TX"), audit(5, program="HIGHWAYS")]
    server.answer = clearinghouse(audits)
    wanted = ("fac", "--year", "2023", "--state", "ohio", "--program", "school lunch")
    assert fetch(*wanted)["added"] == 3
    assert "District 3 did not verify" in manage.show(Settings(), 3).report.findings[0].text
    assert all(headers["X-Api-Key"] == KEY for _, _, headers in server.asked)
    first = audits.pop(0)["general"]["report_id"]
    audits.append(audit(6, resubmission={"previous_report_id": first, "version": 2}))
    server.asked.clear()
    again = fetch(*wanted)
    assert (again["added"], again["unchanged"]) == (1, 2) and manage.show(Settings(), 1).report.hidden
    assert {asked["report_id"] for _, asked, _ in server.asked if "report_id" in asked} == {
        "eq.2023-06-GSAFAC-0000000006"
    }
    assert not any(KEY.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_a_fetch_that_is_cut_off_keeps_whole_audits_and_goes_on(server, monkeypatch):
    monkeypatch.setattr(fac.SingleAudits, "batch", 1)
    server.answer = clearinghouse([audit(1), audit(2)])
    server.faults = [None] * 15 + [(503, "down")] * 5
    with pytest.raises(Stopped, match=r"has failed \(503\)"):
        fetch("fac", "--year", "2023")
    assert fetch("fac", "--year", "2023") == {"added": 1, "updated": 0, "unchanged": 1, "rejected": 0, "left": 0}
    assert manage.show(Settings(), 2).report.findings


def test_a_fetch_gives_a_new_corpus_its_domain(server):
    server.answer = entrez({1: 2020})
    fetch("pubmed", "ginger", "--db", "health.duckdb", "--domain", "public-health")
    with open_corpus(Settings(db="health.duckdb")) as corpus:
        assert corpus.domain.name == "public-health"


def test_a_search_too_large_to_list_is_split_by_date_and_what_is_not_sent_is_asked_for_again(server, monkeypatch):
    monkeypatch.setattr(pubmed, "_REACH", 3)
    years = {pmid: 2000 + pmid for pmid in range(1, 8)}
    server.answer = entrez(years, withheld=[5])
    assert fetch("pubmed", "ginger", "--limit", "6") == {
        "added": 5,
        "updated": 0,
        "unchanged": 0,
        "rejected": 1,
        "left": 1,
    }
    assert any(pause > 0 for pause in server.pauses)  # more than ten calls in a second
    server.answer = entrez(years)
    assert fetch("pubmed", "ginger", "--since", "2002")["added"] == 1
    assert server.asked[-1][1]["id"] == "5"


def test_throttled_and_broken_replies_are_asked_for_again(server):
    server.answer = entrez({1: 2020})
    server.faults = [(429, "{}"), (200, "<html>Sign in"), (200, ""), None, (200, "<PubmedArticleSet><Pubmed")]
    assert fetch("pubmed", "ginger")["added"] == 1
    assert server.pauses == [2, 5, 15, 2]


def test_nothing_found_makes_no_corpus(server):
    server.answer = entrez({})
    assert fetch("pubmed", "ginger")["added"] == 0
    assert not Path("tieout.duckdb").exists()


@pytest.mark.parametrize(
    ("fault", "told"),
    [((403, KEY), "Check TIEOUT_PUBMED_API_KEY"), ((400, f"bad key {KEY}"), r"bad key \[key\]"), ((302, ""), "moved")],
)
def test_a_refusal_is_named_at_once_and_without_the_key(server, fault, told):
    server.faults = [fault]
    with pytest.raises(UsageError, match=told):
        fetch("pubmed", "ginger")
    assert len(server.asked) == 1
