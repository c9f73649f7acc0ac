"""A small dossier written out by hand, with one of everything that a renderer must show."""

from tieout.contracts.corpus import Source
from tieout.contracts.dossier import Dossier
from tieout.contracts.evaluation import Evaluation, Score, Verdict
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric, Query
from tieout.contracts.report import Amount, Cell, Claim, Removed, Report, Revision, Section, Table
from tieout.contracts.scope import Scope, ScopeEntry, Search

QUOTES = {
    3: "The agency paid $41,200 for trips that no log supported.",
    7: "The broker did not keep logs for 12 of 40 sampled trips.",
}
FINDINGS_SQL = "SELECT id, report_id, text FROM findings"
HOSTILE = [
    "<script>window.pwned=1</script>",
    "</script><img src=x onerror=window.pwned=1>",
    '"><svg onload=window.pwned=1>',
    "[click](javascript:window.pwned=1) ![x](http://example.invalid/x.png) <javascript:window.pwned=1>",
    "=HYPERLINK(A1)",
    "+1+1",
    "@SUM(1)",
    "\t-2+3",
    "# heading | cell *bold* `code` &lt; _x000D_ {{ 7*7 }}",
    "bell\x07 nul\x00 escape\x1b[31m feed\x0cline\u2028next\x85 \u202eflip \ufffe",
]


def dossier(taint="", url="https://audits.example/ta-3", **changes):
    """`taint` goes in front of every piece of text that a corpus, question or model could supply."""
    t = f"{taint} " if taint else ""
    evidence = {
        f"e{n}": Evidence(
            id=f"e{n}",
            query_id="q001",
            table="findings",
            row_id=n * 10,
            column="text",
            start=21,
            end=21 + len(t + quote),
            quote=t + quote,
            report_id=n,
            page=4 if n == 3 else None,
            context=f"We reviewed one year. {t}{quote} It agreed.",
        )
        for n, quote in QUOTES.items()
    }
    rows = [[1000 + n, 9, f"Uncited finding number {n}."] for n in range(100)]
    rows += [[item.row_id, item.report_id, item.context] for item in evidence.values()]
    queries = {
        "q001": _query("q001", FINDINGS_SQL, ["id", "report_id", "text"], rows, t),
        "q002": _query(
            "q002",
            "SELECT year, count(*) AS reports FROM reports GROUP BY 1",
            ["year", "reports"],
            [[2019, 1], [2021, 4]],
            t,
        ),
    }
    metrics = [
        Metric(id="m1", label=t + "Reports in 2019", value=1, query_id="q002", column="reports", evidence=["e3"]),
        Metric(id="m2", label=t + "Reports in 2021", value=4, query_id="q002", row=1, column="reports"),
    ]
    tables = [
        Table(
            id=name,
            title=t + title,
            columns=[t + "Year", "Reports"],
            chart=chart,
            rows=[
                [Cell(text=t + "2019"), Cell(id=f"{name}.0.1", text="1", metrics=["m1"])],
                [Cell(text="2021"), Cell(id=f"{name}.1.1", text="4", metrics=["m2"])],
            ],
        )
        for name, title, chart in [
            ("years", "By year", "columns"),
            ("bars", "Ranked", "bars"),
            ("grid", "Spread", "grid"),
        ]
    ]
    money = [Cell(text="[Report 3]"), Cell(id="money.0.1", text="$41,200", evidence=["e3"])]
    tables.append(Table(id="money", title="Amounts", columns=["Report", "Amount"], rows=[money]))
    sections = [
        Section(
            id="s1",
            title="Summary",
            part="summary",
            claims=[
                Claim(id="c1", text=t + "Trips went unlogged in 1 report of 2019.", kind="computed", metrics=["m1"]),
                Claim(id="c2", text="One paid $41,200 [Report 3].", kind="fact", evidence=["e3"], layout="continue"),
            ],
        ),
        Section(id="s2", title="Key findings", part="findings", tables=["years", "bars", "grid", "money"]),
        Section(
            id="s3",
            title=t + "Trips were not logged",
            part="findings",
            level=2,
            evidence=["e3", "e7"],
            claims=[
                Claim(
                    id="c3", text=f"{t}Alder: “{QUOTES[3]}” [Report 3]", kind="fact", evidence=["e3"], layout="bullet"
                ),
                Claim(id="c4", text=f"Birch: “{QUOTES[7]}” [Report 7]", kind="fact", evidence=["e7"], layout="bullet"),
                Claim(id="c5", text="[Report 3] [Report 7]", kind="fact", evidence=["e3", "e7"], label=t + "Also in"),
            ],
        ),
        Section(id="s4", title="How to read this", part="reading", notes=[t + "Two reports were studied."]),
    ]
    fields = {
        "title": t + "Transport audits",
        "question": t + "What went wrong with trips?",
        "date": "2024-03-05",
        "engine": t + "built-in",
        "status": "passed",
        "notices": [t + "The corpus is fiction."],
        "sections": sections,
        "tables": tables,
        "metrics": metrics,
        "amounts": [
            Amount(evidence="e3", report_id=3, text="$41,200", start=16, value=41200, kind="confirmed", basis="total")
        ],
        "sources": [
            Source(
                report_id=3,
                external_id=t + "TA-3",
                title=t + "Trips in Alder",
                auditor=t + "Alder Auditor",
                published="2019-06",
                url=url,
            ),
            Source(report_id=7, external_id="TA-7", title="Trips in Birch"),
        ],
        "revisions": [
            Revision(
                cycle=1,
                claim_id="c2",
                before=t + "One paid $14,200 [Report 3].",
                after="One paid $41,200 [Report 3].",
                problems=[t + "$14,200 is not in the evidence."],
            )
        ],
        "removed": [Removed(id="c9", text=t + "All failed [Report 999].", problems=[t + "[Report 999] is no source."])],
    }
    report = Report(**fields | changes)
    scope = Scope(
        rule=t + "Reports about trips.",
        included=[_entry(3, t + "Trips in Alder", t + "Trips in the title"), _entry(7, "Trips in Birch", "Keyword")],
        near_misses=[_entry(8, t + "Ambulance fees", t + "Mentions trips once")],
        searches=[Search(text=t + "trip logs", hits=3)],
    )
    evaluation = Evaluation(
        cycle=2,
        passed=True,
        verdicts=[Verdict(claim_id=c.id, checks=["figures"], judged=c.id == "c3") for c in report.statements()],
        scores=[
            Score(criterion="grounding", score=5, reason=t + "All tie."),
            Score(criterion="narrative_quality", score=None, reason="No model read it."),
        ],
    )
    return Dossier(report, scope, evidence, queries, [Evaluation(cycle=1, passed=False), evaluation])


def _query(name, sql, columns, rows, t):
    return Query(
        id=name,
        task_id="task_004",
        purpose=t + "Read the rows",
        scoped=True,
        sql=t + sql,
        executed_sql=f"{t}{sql} /* in scope */",
        columns=columns,
        rows=rows,
    )


def _entry(report_id, title, reason):
    return ScopeEntry(report_id=report_id, external_id=f"TA-{report_id}", title=title, reason=reason)
