import csv
import re

import pytest

from tests.scope.conftest import REPORTS, report
from tests.scripted import Scripted
from tests.support import read_jsonl
from tieout.contracts.batch import Batch, Entry, Item
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.render.batch import to_index_csv, to_index_html
from tieout.roles.sql_agent.scope import find_scope
from tieout.roles.sql_agent.scope.screening import ModelScreener

HOSPICE = "What have audits found about Medicaid hospice claims?"


def reasons(entries):
    return {entry.external_id: entry.reason for entry in entries}


def test_the_scope_has_the_clean_audit_but_no_passing_mention_or_other_programme(office):
    scope = office.scope(HOSPICE)
    assert reasons(scope.included) == dict.fromkeys(("H1", "H2", "H3"), "Its title has “hospice”.")
    assert reasons(scope.near_misses)["H4"] == "On the subject, but it is about Medicare, not Medicaid."
    assert "HX" not in reasons(scope.near_misses)
    assert scope.rule == "Reports about hospice claims in Medicaid, whatever they found."


@pytest.mark.parametrize(
    ("text", "studied"),
    [
        ("Did Medicaid pay for dead people?", {"D1", "D2"}),
        ("Did Medicaid pay for people behind bars?", {"P1"}),
        ("What have audits found about Medicaid labs?", {"N2", "N3"}),
        ("What have audits found about managed care?", {"D2"}),
        ("What have audits found about dental and laboratory claims?", {"T1", "N2", "N3"}),
        ("What have audits found about segregation of duties?", {"N1"}),
        ("What have audits found about hospice other than in Medicare?", {"H1", "H2", "H3"}),
        ("What have audits found about Medicare hospice, excluding drugs?", {"H4", "H5"}),
        ("Medicaid hospice claims outside Texas", {"H1", "H3"}),
        ("Medicaid hospice claims since June 2014", {"H3"}),
        ("Medicaid hospice claims until June 2012", {"H1", "H2"}),
        ("What has the State Auditor found about hospice?", {"H3"}),
        ("What have audits found in North Tavish?", {"T1"}),
        ("What have audits found in Ohio's Medicaid program since 2010?", {"D1"}),
        ("What have audits found in Medicaid from June 2014 to 2014?", {"H3"}),
        ("What have audits found in Texas, except hospice?", {"P1"}),
        ("What have audits found since 2016 other than Medicare?", {"L1", "L2"}),
    ],
)
def test_the_scope_follows_the_question(office, text, studied):
    assert office.studied(text) == studied


@pytest.mark.parametrize(
    ("text", "unmatched"),
    [
        ("What have audits found about lunar mining permits?", "mentions “lunar”"),
        ("What have audits found about Medicaid payments for telescopes?", "mentions “telescopes”"),
        ("What have audits found about Medicare dental claims?", "but none in Medicare"),
        ("What have audits found about hospice in West Virginia?", "but none in West Virginia"),
        ("What have audits found about Medicaid hospice since 2016?", "but none published in 2016 or later"),
        ("What has GAO found about hospice?", "none by Government Accountability Office"),
        ("What have audits found about dental care for inmates?", "never in one report"),
        ("What have audits found in Medicare before 2000?", "They run from 2013 to 2016"),
        ("What have audits found in Virginia?", "no report in Virginia"),
    ],
)
def test_no_evidence_names_the_part_that_matched_nothing(office, text, unmatched):
    scope = office.scope(text)
    assert scope.included == []
    assert unmatched in scope.unmatched
    assert scope.searches


def test_a_programmes_findings_on_a_subject_count_though_another_programme_has_whole_audits_of_it(open_office):
    whole = [
        report(f"W{n}", "Medicare Paid for Expired Drugs", "2012", "Plans paid for expired drugs.") for n in range(5)
    ]
    side = report(
        "S",
        "Medicaid Pharmacy Spending in Iowa",
        "2011",
        "Iowa paid for some expired drugs.",
        "Iowa runs a large scheme.",
    )
    assert open_office([*REPORTS, *whole, side]).studied("Did Medicaid pay for expired drugs?") == {"S"}


def test_a_report_of_the_series_need_not_name_the_setting_that_the_question_gives(open_office):
    finding = "Credits from the makers of recalled pacemakers were not passed on."
    named = [report(f"V{n}", "Device Credits at a Hospital", "2012", finding) for n in range(3)]
    unnamed = report("V9", "Device Credits at Saint Anne", "2013", finding)
    others = [report(f"O{n}", f"Hospital Parking Lot {n}", "2012", "Tickets were lost.") for n in range(20)]
    studied = open_office([*named, unnamed, *others]).studied(
        "What was found about device credits at hospitals in schools?"
    )
    assert studied == set()
    studied = open_office([*named, unnamed, *others]).studied("What was found about hospital device credits?")
    assert studied == {"V0", "V1", "V2", "V9"}


@pytest.mark.parametrize(
    ("text", "studied"),
    [
        ("bank reconciliations", {"B"}),
        ("dodgy bank reconciliations", {"B"}),
        ("bank reconciliation snafus", {"B"}),
        ("cryptocoin bank reconciliations", set()),
        ("bank reconciliations for cryptocoin", set()),
        ("bank libraries", set()),
    ],
)
def test_a_word_empties_a_scope_only_where_it_says_which_subject_is_meant(open_office, text, studied):
    bank = report("B", "Bank Reconciliations", "2015", "Bank reconciliations were late.")
    assert open_office([*REPORTS, bank]).studied(text) == studied


def test_the_report_nearest_in_meaning_comes_first_with_no_word_in_common(open_office):
    wanted = report("K", "Dialysis Claims", "2015", "Renal dialysis was billed twice.")
    scope = open_office([*REPORTS, wanted]).scope("What was found about treatments for kidney failure?")
    assert [*scope.included, *scope.near_misses][0].external_id == "K"


def test_a_slip_is_mended_and_the_reader_told(office):
    scope = office.scope("What have audits found about Medicaid hospiice claims?")
    assert len(scope.included) == 3
    assert scope.limits == ["“hospiice” was read as “hospice”."]


@pytest.mark.parametrize(
    "text",
    [
        "Medicaid hospice",
        "How well do states monitor Medicaid hospice care?",
        "Did Medicaid pay for hospice care that wasn't provided?",
        "what recs are still open on medicaid hospices",
        "Quick one for my boss: medicaid hopsice pmts - any shenanigans? thx",
    ],
)
def test_the_scope_does_not_hang_on_a_word_that_names_no_subject(office, text):
    assert office.studied(text) == {"H1", "H2", "H3"}


def test_each_ranked_report_has_its_probability(office):
    scope = office.scope("What have audits found about hospice?")
    taken, left = ([entry.probability for entry in side] for side in (scope.included, scope.near_misses))
    assert taken == sorted(taken, reverse=True)
    assert min(taken) > max(left, default=0)
    assert 0 <= scope.probably_missed < 1


@pytest.mark.parametrize(
    ("missed", "size", "said"), [(6.4, 12, True), (6.4, 60, False), (1.5, 2, False), (None, 2, False)]
)
def test_the_reader_is_cautioned_only_where_many_were_probably_left_out(missed, size, said):
    entries = [ScopeEntry(report_id=n, external_id=str(n), title="", reason="") for n in range(size)]
    caution = Scope(rule="", included=entries, probably_missed=missed).caution
    assert ("about 6 relevant reports" in caution) if said else caution is None


@pytest.mark.parametrize(("best", "said"), [(0.5, True), (0.9, False), (None, False)])
def test_the_reader_is_cautioned_where_no_report_matches_closely(best, said):
    entries = [ScopeEntry(report_id=1, external_id="A", title="", reason="", probability=one) for one in (best, 0.3)]
    assert ("another subject" in (Scope(rule="", included=entries).caution or "")) is said


def test_a_batchs_index_says_where_many_were_probably_left_out():
    batch = Batch(entries=[Entry(item=Item(question="Hospice"), probably_missed=missed) for missed in (7, 0)])
    assert to_index_html(batch).count("probably leaves out") == 1
    assert [row["probably_left_out"] for row in csv.DictReader(to_index_csv(batch).splitlines())] == ["7", ""]


def test_a_long_report_is_in_scope_for_its_findings_on_the_topic(open_office):
    findings = [
        "Condition: The county did not reconcile its bank accounts during the year.",
        "Condition: The county did not monitor its subrecipients. No subrecipient was visited.",
        "Condition: Payroll charges were not supported by timesheets.",
    ]
    annual = {"external_id": "A", "title": "Single Audit of Marsh County"}
    annual["findings"] = [{"text": text, "ref": f"2021-00{n}"} for n, text in enumerate(findings, 1)]
    whole = report("W", "Monitoring of Subrecipients", "2020", "Subrecipients were not monitored.")
    scope = open_office([*REPORTS, annual, whole]).scope("What goes wrong with subrecipient monitoring?")
    assert {entry.external_id: entry.findings for entry in scope.included} == {"A": [1], "W": None}
    assert "1 of its findings is on the topic" in reasons(scope.included)["A"]


def test_the_auditor_adds_and_drops_reports(office):
    scope = office.scope(HOSPICE, include=["H4"], exclude=["H1"])
    assert set(reasons(scope.included)) == {"H2", "H3", "H4"}
    assert reasons(scope.included)["H4"] == "Added by hand."
    assert reasons(scope.near_misses)["H1"] == "Left out by hand."
    assert "H4" not in reasons(scope.near_misses)
    assert "--exclude" in office.scope(HOSPICE, exclude=["H1", "H2", "H3"]).unmatched


def test_a_scope_cut_by_the_row_limit_says_so(open_office):
    scope = open_office(max_rows=4).scope("What have audits found in Medicaid?")
    assert len(scope.included) == 4
    assert "max_rows" in scope.limits[0]


def test_it_works_with_no_vocabulary(open_office):
    office = open_office(domain=False)
    assert office.studied("What problems have audits found with library fines?") == {"L1", "L2"}
    assert office.studied("What have audits found about dental claims in North Tavish?") == {"T1"}
    assert office.studied("What have audits found about lunar mining permits?") == set()


def test_a_subject_is_found_however_the_question_turns_it(open_office):
    titles = {"U": "Uncashed Checks", "M": "Cash Management", "T": "Provider Tax Refunds", "P": "Property Records"}
    office = open_office([{"external_id": name, "title": title} for name, title in titles.items()])
    assert office.studied("What have audits found about checks that were never cashed?") == {"U"}
    assert office.studied("What have audits found about property tax?") == set()


def test_a_report_that_names_no_programme_goes_with_its_series(open_office):
    said = "The hospital billed for more units of zolamab than it gave, because its chargemaster was out of date."
    reports = [
        {"external_id": f"{name}{n}", "title": f"Zolamab Billing at Hospital {n}", "summary": f"{said} {programme}"}
        for name, programme in (("named", "Medicare overpaid."), ("silent", "It was overpaid."))
        for n in range(3)
    ]
    reports.append({"external_id": "other", "title": "Research Grants for Trials of Zolamab in Mice"})
    studied = open_office(reports).studied("What have audits found about Medicare payments for zolamab?")
    assert studied == {report["external_id"] for report in reports[:6]}


def test_a_long_text_is_judged_by_how_much_it_dwells_on_the_subject(open_office):
    page = "The department reconciled its accounts and reviewed its contracts during the year. " * 20
    texts = {"much": "Culverts were not inspected. " * 3, "once": "", "never": ""}
    reports = [
        {"external_id": n, "title": "Annual Audit", "text": page * 3 + (page + t) * 20} for n, t in texts.items()
    ]
    reports[1]["text"] += "It owns a culvert."
    assert open_office(reports).studied("What have audits found about culverts?") == {"much"}


def test_an_acronym_that_the_corpus_spells_out_finds_what_its_words_find(open_office):
    both = report("A", "Harbor Dredging Grants", "2015", "The Harbor Dredging Program (HDP) paid twice for silt.")
    words = report("B", "Costs of the Harbor Dredging Program", "2016", "Barges were hired without bids.")
    letters = report("C", "HDP Payroll", "2017", "HDP crews were paid for idle days.")
    office = open_office([*REPORTS, both, words, letters])
    assert office.studied("hdp findings") == office.studied("Harbor Dredging Program") == {"A", "B", "C"}


def test_a_long_text_is_found_by_the_head_of_one_numbered_finding(open_office):
    page = "The department reconciled its accounts and reviewed its contracts during the year.\n" * 200
    finding = "2021-014 Department of Roads\nInspect culverts\nCondition: None was examined.\n"
    texts = {"headed": f"{page}{finding}{page}", "passing": f"{page}It owns culverts.\n{page}", "silent": page * 2}
    office = open_office([{"external_id": name, "title": "Annual Audit", "text": text} for name, text in texts.items()])
    assert office.studied("What have audits found about culverts?") == {"headed"}


@pytest.fixture(scope="module")
def scores(open_office, oig_db, shared_data):
    office, scores = open_office(db=oig_db), []
    for question in read_jsonl(shared_data / "checks" / "scope_questions.jsonl"):
        taken, relevant = office.studied(question["question"]) - set(question["borderline"]), set(question["relevant"])
        scores.append(2 * len(taken & relevant) / (len(taken) + len(relevant)))
    return scores


def test_the_labelled_questions_meet_their_targets(scores):
    assert sum(scores) / len(scores) >= 0.86
    assert sum(score < 0.55 for score in scores) <= 1


def test_no_labelled_question_is_far_off(scores):
    assert min(scores) >= 0.55


def test_the_real_scope_is_the_same_however_it_is_asked_for(open_office, oig_db):
    office = open_office(db=oig_db)
    named = office.studied("Medicaid personal care services")
    for text in (
        "How well do states monitor Medicaid personal care services?",
        "Did Medicaid pay for personal care that wasn't provided?",
        "medicaid pcs probs, whatd they find",
        "We may audit Medicaid personal care services. What was found? Did timesheets or staffing come up?",
    ):
        scope = office.studied(text)
        assert len(scope & named) >= 0.85 * len(scope | named) > 25


FRAME = {"topic": "hospice claims", "programmes": ["Medicaid"]}
PLAN = {"include": "Audits of hospice claims.", "exclude": "Passing mentions."}


def keeping(*words):
    def reply(request):
        lines = re.findall(r"^(\d+) \| (.*)$", request.user, re.MULTILINE)
        rulings = [(int(number), any(word in line for word in words)) for number, line in lines]
        return {"reports": [{"id": n, "keep": keep, "reason": "wanted" if keep else "unwanted"} for n, keep in rulings]}

    return reply


def test_a_model_searches_and_screens_within_the_filters(office):
    plan = PLAN | {"searches": ["dentists", "terminally ill"], "sql": "SELECT id FROM reports WHERE year > 2014"}
    with Scripted(QuestionFrame=FRAME, ScopePlan=plan, Screening=keeping("Ohio Paid", "Dental", "Medi-Cal")) as server:
        model = server.connect()
        desk = office.desk(model)
        scope = find_scope(office.question(HOSPICE, model), desk, ModelScreener(model))
    assert reasons(scope.included) == dict.fromkeys(("H1", "T1", "D2"), "Wanted.")
    assert reasons(scope.near_misses)["H2"] == "Unwanted."
    (screening,) = server.asked("Screening")
    assert "Audits of hospice claims." in screening.user
    assert "Medicare Hospice" not in screening.user
    assert "Utah" not in screening.user
    assert [search.query_id for search in scope.searches if search.query_id] == [desk.queries[0].id]


def test_a_model_may_search_again_after_it_has_screened(office):
    def reply(request):
        return keeping("Hospice", "Dental")(request) | {"searches": ["dentists"]}

    with Scripted(QuestionFrame=FRAME, ScopePlan=PLAN, Screening=reply) as server:
        assert office.studied(HOSPICE, server.connect()) == {"H1", "H2", "H3", "T1"}
    first, second = server.asked("Screening")
    assert "Dental" in second.user
    assert "Ohio Paid" in first.user
    assert "Ohio Paid" not in second.user


def test_refused_sql_is_sent_back_once_and_then_reported(office):
    plan = PLAN | {"sql": "DELETE FROM reports"}
    with Scripted(QuestionFrame=FRAME, ScopePlan=plan, Screening=keeping("Hospice")) as server:
        scope = office.scope(HOSPICE, server.connect())
    assert len(server.asked("ScopePlan")) == 2
    assert len(scope.included) == 3
    assert "refused" in scope.limits[0]


def test_rulings_on_unknown_reports_are_not_taken_and_the_reader_is_told(office):
    invented = {"reports": [{"id": 999, "keep": True, "reason": "Invented"}]}
    with Scripted(QuestionFrame=FRAME, ScopePlan=PLAN, Screening=invented) as server:
        scope = office.scope(HOSPICE, server.connect())
    assert set(reasons(scope.included)) == {"H1", "H2", "H3"}
    assert "no usable ruling" in scope.limits[0]


def test_a_model_that_keeps_nothing_gives_no_evidence(office):
    with Scripted(QuestionFrame=FRAME, ScopePlan=PLAN, Screening=keeping()) as server:
        scope = office.scope(HOSPICE, server.connect())
    assert scope.included == []
    assert "on reading, none" in scope.unmatched


def test_with_no_topic_a_model_screens_only_what_the_title_leaves_in_doubt(office):
    frame = {"topic": "", "programmes": ["Medicaid"], "states": ["California", "Ohio"]}
    with Scripted(QuestionFrame=frame, Screening=keeping()) as server:
        assert office.studied("Medicaid in California and Ohio", server.connect()) == {"H1", "D1"}
    assert len(server.requests) == 2


def test_a_large_scope_is_screened_in_part_and_says_so(open_office):
    office = open_office([{"external_id": f"R{n}", "title": f"Medicaid Hospice Claims {n}"} for n in range(130)])
    with Scripted(QuestionFrame=FRAME, ScopePlan=PLAN, Screening=keeping("Hospice")) as server:
        scope = office.scope(HOSPICE, server.connect())
    assert (len(scope.included), len(server.requests)) == (130, 6)
    assert "10 reports" in scope.limits[0]


def test_a_doubtful_report_is_screened_however_high_it_ranks(open_office):
    titles = [f"Medicaid Hospice {'Claims' if n < 100 else 'Kitchens'} {n}" for n in range(140)]
    office = open_office([{"external_id": f"R{n}", "title": title} for n, title in enumerate(titles)])
    with Scripted(QuestionFrame=FRAME, ScopePlan=PLAN, Screening=keeping("Claims")) as server:
        assert office.studied(HOSPICE, server.connect()) == {f"R{n}" for n in range(100)}


def test_the_model_sees_every_term_searched_and_the_passage_that_matched(open_office):
    page = "The department reconciled its accounts and reviewed its contracts during the year. " * 30
    text = "\n\n".join([page] * 4 + ["Medicaid paid a hospice twice for the same day."] + [page])
    office = open_office([{"external_id": "long", "title": "Annual Medicaid Audit", "text": text}])
    with Scripted(
        QuestionFrame=FRAME, ScopePlan=PLAN | {"searches": ["hospice"]}, Screening=keeping("twice")
    ) as server:
        assert office.studied(HOSPICE, server.connect()) == {"long"}
    assert "palliative care, terminally ill" in server.asked("ScopePlan")[0].user


def test_a_name_is_not_taken_for_others_that_have_its_words(open_office):
    titles = ["Affordable Care Act Grants", "Ryan White CARE Act Funds", "AIDS Relief Funds Paid to a Provider"]
    office = open_office(
        [{"external_id": f"A-{n}", "title": title, "summary": title} for n, title in enumerate(titles)]
    )
    assert office.studied("What have audits found about the CARES Act?") == set()
    assert office.studied("What have audits found about COVID-19?") == set()
    assert "“Provider Relief Fund”" in office.scope("What have audits found about the Provider Relief Fund?").unmatched
    assert office.studied("What have audits found about AIDS Relief Funds?") == {"A-2"}
    assert office.studied("What did report A-1 find?") == office.studied("What did Report 2 find?") == {"A-1"}


def test_a_subject_is_found_in_each_form_that_the_vocabulary_lists_and_with_its_participle_last(open_office):
    office = open_office(
        [
            report("A", "Licensing of Day Care Homes", "2015", "Homes ran with no license."),
            report(
                "B", "Payments to Providers Terminated for Cause", "2016", "Providers terminated for cause were paid."
            ),
            *REPORTS,
        ]
    )
    assert office.studied("What have audits found about licensed day care?") == {"A"}
    assert office.studied("What have audits found about excluded providers?") == {"B"}
