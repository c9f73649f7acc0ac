# ruff: noqa: E501
import random

import pytest

from tests.scripted import Scripted
from tieout.contracts.errors import UsageError
from tieout.roles.planner.clarify import BY_PUBLICATION, answer
from tieout.roles.planner.edited import settled
from tieout.roles.planner.frame_labels import Labels
from tieout.roles.sql_agent.scope import find_scope

INSPECTOR = "Department of Health, Office of Inspector General"


@pytest.mark.parametrize(
    ("text", "frame"),
    [
        ("What recurring problems have audits found in Medicaid dental services?", {"topic": "dental services", "programmes": ["Medicaid"]}),
        ("What have audits found in Medi-Cal?", {"programmes": ["Medicaid"]}),
        ("What did audits of Ohio's Medicaid program find?", {"programmes": ["Medicaid"], "states": ["Ohio"]}),
        ("what about dental care in north tavish", {"topic": "dental care", "states": ["North Tavish"]}),
        ("What is wrong with cost reports in NY?", {"topic": "cost reports", "states": ["New York"]}),
        ("What have audits found in Medicare Part D?", {"topic": "Part D", "programmes": ["Medicare"]}),
        ("What have audits found in Medicare Advantage?", {"topic": "Medicare Advantage"}),
        ("What have audits found about Medicare contractors?", {"topic": "Medicare contractors", "programmes": ["Medicare"]}),
        ("What have audits found about Alaska Natives?", {"topic": "Alaska Natives"}),
        ("Did outside labs bill Medicare?", {"topic": "billing for outside labs", "programmes": ["Medicare"]}),
        ("Did states outside Texas overpay hospices?", {"topic": "overpayments for hospices", "exclusions": ["Texas"]}),
        ("How well do states oversee nursing homes?", {"topic": "oversight of nursing homes"}),
        ("Have contractors overclaimed pension costs?", {"topic": "claims for pension costs by contractors"}),
        ("Were hospitals overpaid for implants?", {"topic": "overpayments to hospitals for implants"}),
        ("What is known about waiting list management?", {"topic": "waiting list management"}),
        ("Findings on hospice, other than in Medicaid", {"topic": "hospice", "exclusions": ["Medicaid"]}),
        ("Findings on hospice, leaving aside Medicaid", {"topic": "hospice", "exclusions": ["Medicaid"]}),
        ("Findings on hospice (not Medicaid)", {"topic": "hospice", "exclusions": ["Medicaid"]}),
        ("How many audits did not mention Medicaid?", {"exclusions": ["Medicaid"], "shape": "count"}),
        ("What share of audits concern Medicaid?", {"programmes": ["Medicaid"], "shape": "count"}),
        ("How many findings are there on hospice?", {"topic": "hospice", "shape": "count"}),
        ("How many Medicare audits versus Medicaid audits?", {"programmes": ["Medicare", "Medicaid"], "shape": "count", "by": "programme"}),
        ("Did hospice audits increase?", {"topic": "hospice", "shape": "trend", "by": "year"}),
        ("What was found about Personal Care Services?", {"topic": "personal care services"}),
        ("What is known about type 2 diabetes?", {"topic": "type 2 diabetes"}),
        ("What have audits found about Title I grants?", {"topic": "Title I grants"}),
        ("Claims without documentation", {"topic": "claims without documentation"}),
        ("How many recommendations did audits of Ohio make?", {"states": ["Ohio"], "shape": "count"}),
        ("Quick question: hospice claims? Need this by Friday, thanks", {"topic": "hospice claims"}),
        ("hospice pmts in Medciaid - what's the gist", {"topic": "hospice payments", "programmes": ["Medicaid"]}),
        ("Non-Medicaid hospice problems outside Ohio and Iowa", {"topic": "hospice", "exclusions": ["Ohio", "Iowa", "Medicaid"]}),
        ("Excluding hospice, what have audits found in Medicare?", {"programmes": ["Medicare"], "exclusions": ["hospice"]}),
        ("What have audits found about care outside the hospital?", {"topic": "care outside the hospital"}),
        ("What has the OIG found about hospice?", {"topic": "hospice", "auditors": [INSPECTOR]}),
        ("What have performance audits found about hospice?", {"topic": "hospice", "report_types": ["performance audit"]}),
        ("Which audits covered laboratory tests?", {"topic": "laboratory tests", "shape": "list"}),
        ("How many hospice audits are there?", {"topic": "hospice", "shape": "count"}),
        ("How many Medicaid audits were published each year?", {"programmes": ["Medicaid"], "shape": "trend", "by": "year"}),
        ("How many audits did each auditor publish?", {"shape": "count", "by": "auditor"}),
        ("Which states were audited most on drug rebates?", {"topic": "drug rebates", "shape": "count", "by": "state"}),
        ("How many claims for hospice were unsupported?", {"topic": "claims for hospice unsupported"}),
        ("Compare Ohio and Texas on hospice", {"topic": "hospice", "states": ["Ohio", "Texas"], "shape": "comparison", "by": "state"}),
        ("I am planning an audit of hospice. What should I test?", {"topic": "hospice", "purpose": "planning an audit of hospice"}),
    ],
)  # fmt: skip
def test_a_question_is_read_into_its_parts(office, text, frame):
    assert office.question(text).frame.model_dump(exclude_defaults=True) == frame


@pytest.mark.parametrize(
    "text",
    [
        "Our office may come back to Medicaid hospice claims next spring, so tell me what was found, how much was questioned and whether the agencies accepted the recommendations.",
        "I have to brief a new commissioner on Medicaid hospice claims, so I need the main findings, the recommendations and where things stand now.",
        "Could you go over Medicaid hospice claims? Flag anything about dentists or laboratories, and say whether Ohio was among the states.",
        "For a training session, collect examples of errors in Medicaid hospice claims, especially in Texas, with causes and management's responses.",
        "I am scoping an audit of Medicaid hospice claims and want to know what earlier auditors tested, their error rates, and how big the overpayments were.",
        "yo whats the deal with medicaid hospice claims",
    ],
)  # fmt: skip
def test_small_talk_and_side_requests_are_no_part_of_the_topic_and_set_no_filter(office, text):
    question = office.question(text)
    assert question.frame.topic in ("hospice claims", "errors in hospice claims")
    assert (question.frame.programmes, question.frame.states) == (["Medicaid"], [])
    assert question.parts == []


def test_a_long_question_about_one_audit_is_still_read_into_parts(office):
    text = "My boss needs this by Friday. How much did Ohio overpay for hospice, and did the state agree with the findings?"
    assert [part.kind for part in office.question(text).parts] == ["amount", "response"]


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("since 2010", "2010", None),
        ("after 2010", "2011", None),
        ("before March 2012", None, "2012-02"),
        ("between 2011 and 2015", "2011", "2015"),
        ("from June 3, 2011 to 2012-02", "2011-06-03", "2012-02"),
        ("in 2011-15", "2011", "2015"),
        ("in 2013", "2013", "2013"),
        ("in the 1990s", "1990", "1999"),
        ("after 2009 and before 2014", "2010", "2013"),
        ("in the last five years", "2012-06", None),
        ("in the last year", "2016-06", None),
        ("last year", "2016", "2016"),
    ],
)
def test_a_period_goes_by_publication_and_says_so(office, words, since, until):
    question = office.question(f"What have audits found about dental claims {words}?")
    assert (question.frame.topic, question.frame.since, question.frame.until) == ("dental claims", since, until)
    assert BY_PUBLICATION in question.assumptions


def test_the_year_of_a_law_is_no_period(office):
    assert office.question("What was found about the Deficit Reduction Act of 2005?").frame.since is None


def test_filters_override_the_question_and_say_so(office):
    question = office.question("Hospice in Ohio since 2010", states=["tx"], auditors=["state auditor"], since="2012")
    assert (question.frame.states, question.frame.since) == (["Texas"], "2012")
    assert question.frame.auditors == ["Office of the State Auditor"]
    assert sum("in place of what the question says" in line for line in question.assumptions) == 2


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"states": ["Oiho"]}, "state “Oiho”.*“Ohio”"),
        ({"states": ["North Tavich"]}, "“North Tavish”"),
        ({"auditors": ["Office of the State Auditer"]}, "auditor.*“Office of the State Auditor”"),
        ({"report_types": ["perfomance audit"]}, "type of report.*“performance audit”"),
        ({"include": ["H11"]}, "include “H11”.*“H1”"),
        ({"exclude": ["HX"]}, "exclude “HX”.*hidden"),
        ({"include": ["H1"], "exclude": ["h1"]}, "both"),
        ({"since": "2015", "until": "2011"}, "after its end"),
    ],
)
def test_a_filter_that_names_nothing_is_refused_with_the_nearest(office, filters, message):
    with pytest.raises(UsageError, match=message):
        office.question("Hospice", **filters)


def test_an_empty_question_is_refused(office):
    with pytest.raises(UsageError, match="empty"):
        office.question(" ?? ")


def test_a_plain_question_asks_nothing(office):
    question = office.question("What have audits found about Medicaid hospice claims?")
    assert (question.clarifications, question.assumptions) == ([], [])


def test_an_answer_changes_the_frame_and_withdraws_the_assumption(office):
    question = office.question("What have audits found about hospice?")
    (point,) = question.clarifications
    assert [option.label for option in point.options] == ["Every program", "Medicaid only", "Medicare only"]
    assert question.assumptions == [point.assumption]
    settled = answer(question, point, point.options[2])
    assert (settled.frame.programmes, settled.assumptions, settled.clarifications) == (["Medicare"], [], [])


def test_washington_is_asked_about_only_where_the_corpus_has_both(office):
    assert office.question("Laboratory claims in Washington").clarifications[0].ask == "Which Washington do you mean?"
    assert office.question("Laboratory claims in Washington State").clarifications == []
    assert office.question("Dental claims in Washington").clarifications == []


def test_recent_is_counted_from_the_newest_reports_on_the_topic(office):
    question = office.question("What have recent audits found about laboratory claims?")
    assert question.frame.since == "2008"
    (point,) = question.clarifications
    assert answer(question, point, point.options[-1]).assumptions == []


def test_any_string_of_words_is_read_or_refused(office):
    words = (  # noqa: SIM905
        "how many which states did report pay and or not in other than since 2010 1999-13 Feb 30 last 999 years Ohio "
        "Medicaid OIG hospice - ( ) ' \" % β 日本 non- by each year audits I am planning an audit of ? . , were found"
    ).split()
    chance, read = random.Random(3), 0
    for _ in range(400):
        try:
            question = office.question(" ".join(chance.choices(words, k=chance.randint(1, 9))))
        except UsageError:
            continue
        scope = find_scope(question, office.desk())
        assert bool(scope.included) != bool(scope.unmatched)
        read += 1
    assert read > 300


def test_a_models_frame_is_held_to_the_corpuss_names(office):
    reply = {"topic": "hospice claims", "programmes": ["Medi-Cal", ""], "states": ["OH", " "], "auditors": ["OIG"]}
    with Scripted(QuestionFrame=[reply | {"programmes": ["Moonshot"]}, reply | {"since": "soon"}, reply]) as server:
        frame = office.question("Has the OIG anything on dying well in Cleveland?", server.connect()).frame
    assert (frame.programmes, frame.states, frame.auditors) == (["Medicaid"], ["Ohio"], [INSPECTOR])
    assert "Moonshot" in server.requests[1].complaint
    assert "since" in server.requests[2].complaint


def test_a_filter_that_a_model_makes_up_is_sent_back_and_if_kept_disclosed(office):
    with Scripted(QuestionFrame=[{"topic": "audits"}, {"topic": "hospice", "states": ["Texas"]}]) as server:
        question = office.question("What have audits found about hospice?", server.connect())
    assert "no subject" in server.requests[1].complaint
    assert "does not name Texas" in server.requests[2].complaint
    assert question.assumptions == ["The question was taken to mean Texas, though it does not say so."]


@pytest.mark.parametrize("topic", ["", "payments to providers"])
def test_a_models_topic_that_loses_the_subject_is_sent_back(office, topic):
    with Scripted(QuestionFrame=[{"topic": topic}, {"topic": "hospice payments"}]) as server:
        question = office.question("What have audits found about hospice payments?", server.connect())
    assert "speaks of “hospice payments”" in server.requests[1].complaint
    assert question.frame.topic == "hospice payments"


def test_the_rest_of_a_long_request_is_kept_until_the_topic_is_edited(office):
    question = office.question("We visited a morgue in Ohio last week. What have audits found about hospice claims?")
    assert question.frame.topic == "hospice claims"
    assert "morgue" in question.frame.context and "Ohio" not in question.frame.context
    edited = question.model_copy(update={"frame": question.frame.model_copy(update={"topic": "dental claims"})})
    assert settled(question, edited, Labels(office.desk())).frame.context == ""
    assert settled(question, question, Labels(office.desk())).frame == question.frame


def test_an_auditors_work_is_no_part_of_the_topic(office):
    frame = office.question("I'm looking for GAO work on complications of eye surgery from 2007 forward.").frame
    assert (frame.topic, frame.since, frame.until) == ("complications of eye surgery", "2007", None)
    assert frame.auditors == ["Government Accountability Office"]
