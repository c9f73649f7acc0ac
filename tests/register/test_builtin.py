"""The built-in reader, on invented reports of each form."""

import pytest

from tieout.contracts.register import Document, SourceText, words
from tieout.domain.folder import Domain, load_domain
from tieout.register.builtin import read

SINGLE_AUDIT = """2021-004 Late Subaward Reports
Federal Program: Lakeside Harbor Grants
Type of Finding: Significant Deficiency. It is not a material weakness.
Criteria: 2 CFR 200.332(a) says that a report which is late or missing is a violation.
Condition: The County did not file 4 of the 10 reports that we tested.
Cause: The grant accountant retired in March.
Questioned Costs: {costs}
Repeat Finding: {repeat}
Recommendation: The County should keep a calendar of reports.
Views of Responsible Officials: Management agrees with the finding. We did not have a calendar.
"""

FULL_TEXT = [
    "Contents\n\nAudit Results .......... 2\n\nBackground\n\nThe Ferry Bureau runs four routes on the lake.",
    "Ferry Bureau Audit Report 12\n\nAudit Results\n\nFinding 1: Medicaid Trips Were Not Documented\n\n"
    "We found that the bureau did not keep records for 31 of 80 Medicaid trips.",
    "Ferry Bureau Audit Report 13\n\nFinding 2: Crews Were Not Trained\n\nWe found that the bureau did not:\n\n"
    "• train deckhands before their first shift; or\n\n• check the licenses of its pilots.",
    "Ferry Bureau Audit Report 14\n\nDear Auditor General,\n\nThank you for the opportunity to respond.\n\n"
    "The auditors did not consider our paper logs, and their sample was inadequate.\n\nRECOMMENDATION 1\n\n"
    "Agree or Disagree with Recommendation\n\nAgree\n\nRECOMMENDATION 2\n\nDisagree",
]


def report(*texts):
    return Document(1, "R-1", "Review of the Ferry Bureau", None, None, "2022", list(texts))


def summary(text):
    return SourceText("reports", "summary", 1, text)


def finding(text, **more):
    return SourceText("findings", "text", 1, text, **more)


def full_report(*rows):
    return report(*rows, *(SourceText("passages", "text", n, text, page=n) for n, text in enumerate(FULL_TEXT, 1)))


def statements(document):
    return {words(document, each): each for each in read(document, load_domain()).statements}


def single_audit(costs="None", repeat="No"):
    return report(finding(SINGLE_AUDIT.format(costs=costs, repeat=repeat), ref="2021-004"))


def test_labels_tell_the_parts_of_a_finding_and_who_speaks():
    found = statements(single_audit())
    assert [(each.speaker, each.element) for each in found.values() if each.element != "background"] == [
        ("auditor", "criteria"),
        ("auditor", "condition"),
        ("auditor", "cause"),
        ("auditor", "recommendation"),
        ("auditee", "response"),
        ("auditee", "response"),
    ]
    assert [cited for each in found.values() for cited in each.criteria] == ["2 CFR 200.332(a)"]


def test_a_finding_has_its_own_head():
    (head,) = read(single_audit(), load_domain()).findings
    assert (head.ref, head.subject, head.programme) == ("2021-004", "Late Subaward Reports", "Lakeside Harbor Grants")
    assert (head.severity, head.response) == ("significant_deficiency", "agreed")


@pytest.mark.parametrize(("costs", "element"), [("None", "background"), ("$0", "background"), ("$4,100", "effect")])
def test_questioned_costs_are_an_effect_only_if_there_are_some(costs, element):
    assert statements(single_audit(costs=costs))[f"Questioned Costs: {costs}"].element == element


@pytest.mark.parametrize(
    ("said", "repeat"), [("No", False), ("This is not a repeat finding.", False), ("Yes, 2020-002", True)]
)
def test_a_repeat_is_read_for_what_it_says(said, repeat):
    assert read(single_audit(repeat=said), load_domain()).findings[0].repeat is repeat


def test_a_corrective_action_plan_is_the_auditees_under_any_label():
    plan = "Finding 2021-001\nCondition: Our clerks did not sign the logs.\nWe disagree with the finding."
    document = report(
        finding("The City did not review its payroll.", ref="2021-001"),
        finding("The City did not count its inventory.", ref="2021-002"),
        SourceText("reports", "auditee_response", 1, plan),
    )
    assert statements(document)["Our clerks did not sign the logs."].speaker == "auditee"
    assert [head.response for head in read(document, load_domain()).findings] == ["disagreed", "none_recorded"]


def test_a_long_report_is_read_finding_by_finding():
    reading = read(full_report(), load_domain())
    assert [(head.ref, head.subject, head.programme) for head in reading.findings] == [
        ("1", "Medicaid Trips Were Not Documented", "Medicaid"),
        ("2", "Crews Were Not Trained", None),
    ]
    assert (reading.outcome, reading.response) == ("adverse", "partly_agreed")


def test_the_auditees_letter_states_no_condition():
    said = statements(full_report())["The auditors did not consider our paper logs, and their sample was inadequate."]
    assert (said.speaker, said.element, said.finding) == ("auditee", "response", None)


def test_headers_and_contents_are_no_statements():
    assert not [text for text in statements(full_report()) if "Audit Report" in text or "....." in text]


def test_a_bulleted_item_stands_under_its_lead_in():
    found = statements(full_report())
    item = found["check the licenses of its pilots."]
    assert (item.element, item.finding) == ("condition", 1)
    assert list(found)[item.lead_in] == "We found that the bureau did not:"


@pytest.mark.parametrize(("page", "table"), [(2, "findings"), (None, "passages")])
def test_words_in_two_cells_are_one_statement_where_it_has_a_page(page, table):
    document = full_report(
        finding("We found that the bureau did not keep records\nfor 31 of 80 Medicaid trips.", page=page)
    )
    (said,) = (each for text, each in statements(document).items() if "31 of 80" in text)
    assert (document.texts[said.source].table, document.texts[said.source].page, said.finding) == (table, 2, 0)


def test_each_item_in_a_sentence_is_what_its_lead_in_denies():
    text = "The State did not ensure that (1) aides were trained and qualified, and (2) services were documented."
    found = statements(report(summary(text), finding(text)))
    assert [(text, each.element, each.lead_in, each.deficiencies) for text, each in found.items()] == [
        ("The State did not ensure that", "condition", None, []),
        ("aides were trained and qualified", "condition", 0, ["qualifications"]),
        ("services were documented.", "condition", 0, ["unsupported_services"]),
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The deficiencies included unsigned timesheets, expired licenses, and missing care plans.", 4),
        ("The errors included late, lost, or void claims.", 1),
        ("Section 1902(a)(1) and section 1903(b)(2) of the Act apply.", 1),
    ],
)
def test_only_a_true_list_is_split(text, count):
    assert len(statements(report(summary(text)))) == count


@pytest.mark.parametrize(
    ("reply", "response"),
    [
        ("The State concurred with our recommendations.", "agreed"),
        ("The State did not concur with our recommendations. We maintain that they are valid.", "disagreed"),
        ("The State agreed with our first recommendation but disagreed with the second.", "partly_agreed"),
        ("The State generally disagreed with our findings but agreed that records could be better.", "disagreed"),
        ("The State disagreed with our findings. CMS concurred with our recommendations.", "disagreed"),
        ("The State neither agreed nor disagreed with our recommendations.", "none_recorded"),
        ("The totals did not agree with the ledger.", "none_recorded"),
    ],
)
def test_the_response_is_the_auditees_position(reply, response):
    document = report(summary(f"The State did not document 12 claims. {reply}"))
    assert read(document, load_domain()).response == response


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("The bureau claimed $40,000 in unallowable costs. We recommend that it refund the $40,000.", "adverse"),
        ("The bureau complied with Federal requirements. We found no errors and make no recommendations.", "clean"),
        ("This report describes ferry routes. We surveyed 40 operators. Half of them run two boats.", "unclear"),
        ("", "unclear"),
    ],
)
def test_the_outcome(text, outcome):
    assert read(report(summary(text)), load_domain()).outcome == outcome


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("Our audit period was July 1, 2015, through June 30, 2017.", ("2015-07-01", "2017-06-30")),
        ("We reviewed claims for fiscal years 2012 through 2014.", ("2012", "2014")),
        ("We audited the costs for the year ended September 30, 2020.", ("2019-10-01", "2020-09-30")),
        ("Our audit period was February 30, 2015, through June 31, 2017.", (None, None)),
        ("We conducted this audit from March 2019 to May 2020.", (None, None)),
    ],
)
def test_the_period_audited(text, period):
    reading = read(report(summary(text)), load_domain())
    assert (reading.period_start, reading.period_end) == period


def test_a_domain_may_know_no_layout(tmp_path):
    (tmp_path / "sections.toml").write_text("", encoding="utf-8")
    reading = read(single_audit(), Domain(tmp_path))
    assert (reading.outcome, reading.findings[0].repeat) == ("adverse", None)


def test_the_labels_of_a_format_1_vocabulary_still_count(tmp_path):
    (tmp_path / "elements.toml").write_text('[labels]\ncause = ["why it happened"]', encoding="utf-8")
    reading = read(report(finding("Why it happened: The clerk retired.")), Domain(tmp_path))
    assert [each.element for each in reading.statements] == ["cause"]


@pytest.mark.parametrize(
    ("response", "speakers"),
    [
        ("We agree with the finding. We did not verify them and have since trained our staff.", "auditee auditee"),
        (
            "The county disagreed. It believed that the costs were allowable. We stand by our finding.",
            "auditee auditee auditor",
        ),
    ],
)
def test_a_stored_response_keeps_its_speakers_where_the_summary_repeats_it(response, speakers):
    texts = [
        SourceText("reports", "summary", 0, f"The county did not verify its vendors. {response}"),
        SourceText("reports", "auditee_response", 0, response),
    ]
    reading = read(Document(0, "", "Vendors", None, None, None, texts), load_domain())
    assert [each.speaker for each in reading.statements] == ["auditor", *speakers.split()]


def full_text(text):
    return read(Document(0, "", "", None, None, None, [SourceText("passages", "text", 0, text)]), load_domain())


@pytest.mark.parametrize(
    "sentence",
    [
        "Finding 2021-001\n\nCondition: In two files, the date on the form did not agree to the date on the lease.",
        "The Recipient agrees to adopt and enforce policies that ban texting while driving.",
        "Appendix B: Other audits\n\nThe Water Board disagreed with our recommendations.",
    ],
)
def test_other_agreement_is_no_response(sentence):
    assert full_text(f"The office did not keep timesheets.\n\n{sentence}").response == "none_recorded"


def test_accepting_some_of_the_recommendations_is_partial_agreement():
    text = "The office did not keep timesheets.\n\nOfficials agreed to implement four of the seven recommendations."
    assert full_text(text).response == "partly_agreed"


def test_a_finding_labelled_with_a_condition_has_one():
    reading = full_text("Finding 2021-001\n\nCondition: The clerk both opens the mail and posts the receipts.")
    assert [each.element for each in reading.statements][-1] == "condition"


def test_the_sentence_of_a_main_loss_is_a_result():
    text = "Based on a review of 200 claims, we identified portions of 23 totaling $3,585 as overpayments."
    reading = read(report(summary(text)), load_domain())
    (loss,) = [one for one in reading.amounts if one.headline]
    assert reading.statements[loss.statement].element in ("condition", "effect")
