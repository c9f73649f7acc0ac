"""What the built-in report will not quote, add up or lead with."""

import pytest

from tests.report.audits import AUDITS, QUESTION, UNCHECKED, UNSUPPORTED, ask, audit, estimate, ingest, section, table
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import load_domain
from tieout.evidence.titles import is_of_its_states
from tieout.roles.analyst.quotations import excerpt, is_result
from tieout.roles.analyst.statements import Statement
from tieout.run.driver import advance, start
from tieout.run.steering import approve

DOMAIN = load_domain()


def said(text, element="condition", table="findings", **more):
    piece = Evidence.model_construct(id="e1", report_id=1, table=table, quote=text, context=text)
    return Statement(1, piece, text, "auditor", element, 0, 0.97, **more)


@pytest.mark.parametrize(
    "text",
    [
        "In some instances, the county did not spend the money for 30 days or more.",
        "The county did not correct this material weakness before the year ended.",
        "Staff did not reconcile the report of a third district with its plan.",
        "We found that one of the seven was not inspected during the year.",
        "The County Did Not Reconcile Its Accounts With the Bank Statements",
        "Questioned Costs: Ferry Grants $18,250 (known), Road Grants $3,200 (known)",
        "The county did not inspect its ferries because of staff turnove r.",
        "Limited oversight led to uneven inspections The county did not inspect its ferries.",
        "County management stated they did not know of the requirement to inspect ferries.",
    ],
)
def test_a_finding_that_is_no_whole_thought_of_the_auditors_is_awkward(text):
    assert excerpt(said(text), DOMAIN).awkward


@pytest.mark.parametrize(
    "text",
    [
        "During our testing of ferry logs, it was noted that inspections are not being recorded properly or timely.",
        "During this audit, the county did not inspect 12 of its 40 ferries as required.",
        "The county did not keep records, such as timesheets, to support the salaries charged to the grant.",
    ],
)
def test_a_word_that_points_at_nothing_earlier_does_no_harm(text):
    assert not excerpt(said(text), DOMAIN).awkward


def test_a_sentence_that_leans_brings_the_one_before():
    before = said("The county did not inspect 12 of its 40 ferries as required.")
    found = excerpt(said("These ferries did not have a current certificate of safety.", before=before), DOMAIN)
    assert found.lead_in.quote == before.text and not found.awkward


def test_an_item_with_no_subject_brings_its_lead_in():
    lead_in = said("We found that the county ferry office:", introduces=True)
    item = said("did not always inspect its ferries before the season", is_item=True, lead_in=lead_in)
    assert excerpt(item, DOMAIN).lead_in


def test_a_fear_deep_in_a_long_report_is_no_result_by_itself():
    fear = said("There can be a risk that some of the reports will not be accurate", "effect", "passages", depth=5)
    plain = said("The county did not submit 4 of its 12 financial reports by the due date.", table="passages")
    assert is_result(plain, DOMAIN) and not is_result(fear, DOMAIN)


@pytest.mark.parametrize(
    ("text", "fit"),
    [
        ("Inspect each ferry before the season begins, and keep the certificate.", True),
        ("The county should inspect each ferry before the season begins.", True),
        ("Our results show again that list prices are unrelated to what ferries cost.", False),
        ("The county concurred with two of our recommendations on ferry inspections.", False),
        ("We made five recommendations to the county that are intended to improve the", False),
    ],
)
def test_a_recommendation_must_ask_for_something(text, fit):
    assert excerpt(said(text, "recommendation"), DOMAIN).awkward is not fit


@pytest.mark.parametrize(
    ("title", "is_auditee"),
    [
        ("Ohio Did Not Inspect Its Ferries", True),
        ("Ferry Inspections in Ohio", True),
        ("An Ohio Ferry Line Overbilled", False),
        ("Payments to Ohio Air Ambulance", False),
        ("Claims Paid to the Hospital of the University of Ohio", False),
    ],
)
def test_a_state_in_anothers_name_is_not_the_auditee(title, is_auditee):
    assert is_of_its_states(Source(report_id=1, external_id="A", title=title, states=["Ohio"])) is is_auditee


def test_a_doubtful_report_is_flagged_and_neither_leads_nor_is_added(tmp_path):
    loss = "We estimated that the State improperly claimed $90 million for ferry tickets."
    options = ingest(tmp_path, [*AUDITS, audit("Texas", loss, title="Ferry Tickets in Texas")])
    settings = Settings(db=str(options["db"]), runs=options["runs"])
    run = start(QUESTION, settings, pause_at=["scope"])
    advance(run, settings)
    included = [
        ScopeEntry(report_id=key, external_id=name, title="", reason="Ranked.", probability=0.3 if key == 6 else 0.95)
        for key, name in enumerate(options["include"], 1)
    ]
    with open_corpus(settings) as corpus:
        approve(run, corpus)
    run.write("scope.json", Scope(rule="Ranked.", included=included))  # as a ranking less sure of the last would
    advance(run, settings)
    assert "$90 million" not in section(run, "summary") and "$12.5 million" in section(run, "summary")
    assert "May be on a related subject Texas (2020): “We estimated" in section(run, "list")
    assert "about $16.7 million, which leaves out those of audits that may be" in section(run, "financial")
    assert table(run, "audits")[-1][3] == "Problems found; may be on a related subject"
    assert "The counts include 1 report that may be on a related subject" in section(run, "summary")
    assert "May be on a related subject: AUD-006" in section(run, "reading")


def test_a_sum_that_is_nearly_all_one_term_is_not_given(tmp_path):
    audits = [audit("Ohio", UNSUPPORTED, estimate("$350 million")), audit("Iowa", UNCHECKED, estimate("$400,000"))]
    assert "come to" not in section(ask(tmp_path, audits), "financial")


def test_possible_savings_are_not_added_and_a_range_is_given_whole(tmp_path):
    saved = "The State could have saved {} by paying for personal care services at competitive rates."
    sums = {"Ohio": "$1.8 million to $2.7 million", "Iowa": "$3 million"}
    rows = table(ask(tmp_path, [audit(state, saved.format(sums[state])) for state in sums]), "amounts-by-kind")
    assert {row[0]: row[2] for row in rows} == sums


def test_a_lone_reports_heading_is_its_own_clause_without_the_amount(tmp_path):
    finding = "The agency overstated the mileage of its personal care coordinators by an estimated $8,500."
    report = ask(tmp_path, [*AUDITS, audit("Texas", finding)]).text("report.md")
    assert "# The agency overstated the mileage of its personal care coordinators\n" in report


def test_a_sum_of_unallowable_and_unresolved_costs_is_added_to_nothing(tmp_path):
    mixed = (
        "The remaining $154,000 consisted of $32,000 of personal care costs that we determined was unallowable and"
        " $122,000 of salary costs that we set aside for resolution."
    )
    rows = table(ask(tmp_path, [audit("Ohio", mixed)]), "amounts-by-kind")
    assert [row[2:4] for row in rows] == [["$154,000", "Confirmed (uncertain; not added)"]]
