"""What counts as a finding, a recommendation, the auditor and the auditee."""

from pathlib import Path

import pytest

from tests.documents.test_pdf import COVER, PROSE, read
from tests.documents.test_pdf_layout import ADVICE, FINDINGS
from tests.pdfs import Text, flow
from tieout.domain.folder import load_domain
from tieout.ingest.documents import read_document

TOLD = ("# Findings", "## Cash Was Not Counted", FINDINGS[0])
STEPS = ("Count the cash in every branch each day.", "Have a supervisor approve every waiver.")


def advice(*paragraphs):
    return [item.text for item in read(COVER, flow(*paragraphs))[0].recommendations]


def found(*pages):
    return " ".join(item.text for item in read(*(flow(*page) for page in pages))[0].findings)


@pytest.mark.parametrize(
    "label",
    [
        "Corrective Action:",
        "Corrective Action(s) and Schedule:",
        "Corrective Action for cash (C-1):",
        "Required Action:",
    ],
)
@pytest.mark.parametrize("text", ["By May 1, 2024, the Library must send us its new rules for cash.", STEPS[0]])
def test_a_corrective_action_that_the_auditor_requires_is_a_recommendation(label, text):
    assert advice(*TOLD, f"{label} {text}") == advice(*TOLD, f"### {label}", text) == [text]


def test_a_corrective_action_that_the_auditee_promises_is_its_response():
    report, _ = read(flow(*TOLD, "Corrective Action: We will count the cash daily from May."))
    assert (report.recommendations, report.auditee_response) == ([], "We will count the cash daily from May.")


@pytest.mark.parametrize("opening", [("# Recommendations",), ("## Recommendations",), ()])
def test_a_heading_that_says_what_should_be_done_is_a_recommendation(opening):
    one, other = (text.rstrip(".") for text in ADVICE)
    why = "Daily counts would show a loss while it can still be traced."
    assert advice(*TOLD, *opening, f"### {one}", why, f"### {other}", why) == [one, other]


def test_headings_after_a_lead_in_are_recommendations_and_the_text_under_them_is_not():
    one, other = (text.rstrip(".") for text in STEPS)
    why = "The Library should see that this takes little time."
    assert advice("# Recommendations", "We recommend that the Library:", f"### {one}", why, f"### {other}", why) == [
        one,
        other,
    ]


@pytest.mark.parametrize("heading", [("### Recommendations",), ()])
@pytest.mark.parametrize(
    "lead",
    [
        "The Library should:",
        "To protect its cash, the Library should take the following steps:",
        "We recommend that the Director of the Library",
        "We make the following recommendations to the Library:",
    ],
)
def test_bullets_after_a_lead_in_are_each_a_recommendation(heading, lead):
    assert advice(*TOLD, *heading, lead, *(f"• {step}" for step in STEPS)) == list(STEPS)


def test_a_recommendation_made_in_passing_is_kept_beside_those_under_a_heading():
    passing = "We recommend that the Library lock its safes at night."
    assert advice(*TOLD, passing, "# Recommendations", ADVICE[1]) == [passing, ADVICE[1]]


@pytest.mark.parametrize("marks", [("a.", "b."), ("(1)", "(2)"), ("1.", "2."), ("•", "•")])
def test_a_nested_list_stays_with_its_item(marks):
    inner = [f"{marks[0]} who counts the cash, and", f"{marks[1]} who keeps the keys."]
    lines = flow("# Recommendations", "The Library should:", "1. Write rules that say:")
    report, _ = read([*lines, *flow(*inner, top=608, x=100), *flow(f"2. {STEPS[1]}", top=550)])
    assert [item.text for item in report.recommendations] == ["\n\n".join(["Write rules that say:", *inner]), STEPS[1]]


def test_a_list_that_only_completes_its_sentence_is_one_recommendation():
    whole = (
        "The Library should write rules for cash that include:",
        "• daily counts in every branch, and",
        "• a log of keys.",
    )
    assert advice("# Recommendations", *whole) == ["\n\n".join(whole)]


def test_a_number_inside_a_sentence_does_not_cut_it_at_the_start_of_a_line():
    text = "We recommend that the Library (1) count its cash daily,\n(2) log its keys, and\n(3) review waivers."
    assert advice("# Recommendations", text) == [text.replace("\n", " ")]


def test_a_compliance_review_gives_its_deficiencies_and_not_the_rules_that_it_quotes():
    page = (
        "# Results of the Review",
        "## 1. Legal",
        "Basic Requirement: The recipient must not hide a lawsuit from the agency.",
        "Finding: No deficiencies were found with the requirements for Legal.",
        "## 2. Cash",
        "Basic Requirement: The recipient must keep its cash safe.",
        "Finding: One deficiency was found with the requirements for Cash.",
        "Deficiency Description: Cash not counted",
        FINDINGS[0],
        "2 CFR 200.303 Internal controls",
        "(a) An entity that does not have controls is ineligible for an award.",
    )
    assert found(page) == f"Deficiency Description: Cash not counted\n\n{FINDINGS[0]}"


@pytest.mark.parametrize(
    "junk",
    [
        "This report presents the results of our audit of cash. It follows a request from the Mayor.",
        "We interviewed the clerks of nine branches and watched them close the tills.",
        "I am pleased to send you our report on cash in the branches of the Library.",
        "In its response, the Library disagreed with our findings and said that no cash was lost.",
    ],
)
def test_methods_letter_openings_and_replies_are_not_findings(junk):
    assert found(("# Findings", junk, FINDINGS[0])) == FINDINGS[0]


def test_a_reply_reprinted_with_no_heading_is_neither_finding_nor_recommendation():
    reply = (
        "Dear Ms. Auditor:",
        "Thank you for the opportunity to respond. We disagree with the findings.",
        "## The Audit Did Not Look at Our Safes",
        "The auditors did not visit at night. We recommend that they withdraw the report.",
    )
    report, _ = read(flow(*TOLD), flow(*reply))
    assert [item.page for item in report.findings] == [1] and report.recommendations == []
    assert report.auditee_response == "We disagree with the findings."


def test_each_paragraph_of_the_summary_and_the_response_is_in_a_passage_with_a_page():
    report, _ = read(COVER, flow("# Summary", *FINDINGS), flow(*TOLD, "Library Response: We agree with the finding."))
    paragraphs = f"{report.summary}\n\n{report.auditee_response}".split("\n\n")
    assert [next(item.page for item in report.passages if text in item.text) for text in paragraphs] == [2, 2, 3]


@pytest.mark.parametrize("subject", ["Memorandum of Understanding (MOU)", "County Service Agreement (MOU)"])
def test_a_piece_of_the_title_is_not_the_auditee(subject):
    title = Text(f"Audit of the {subject[:-6]}", size=22)
    told = f"The {subject} sets the fees for the year, and we tested how far it was kept to in each month."
    report, _ = read(
        [title], flow("# Findings", told, "The MOU did not set a date. The MOU does not bind. The MOU lacks a cap.")
    )
    assert report.auditee is None


@pytest.mark.parametrize(
    ("words", "auditor"),
    [
        ("The fees were set after advice from the Office of the State Comptroller, and have not changed.", None),
        ("In 2015 the Office of the State Comptroller audited the fees, which have not changed since.", None),
        ("cc: Office of the State Comptroller", None),
        (
            "The Office of the State Comptroller audited the fees that the depots charge.",
            "Office of the State Comptroller",
        ),
    ],
)
def test_an_office_that_is_only_mentioned_is_not_the_auditor(words, auditor):
    assert read([Text("Fees at the Depots", y=740, size=22), *flow(PROSE, words)])[0].organization == auditor


@pytest.mark.parametrize(
    "form", ["{}A. {}", "A.{}. {}", "R{}. {}", "Recommendation A.{}: {}", "Recommendation #{} - {}"]
)
def test_recommendations_are_parted_however_they_are_numbered(form):
    numbered = (form.format(number, step) for number, step in enumerate(STEPS, 1))
    assert advice(*TOLD, "# Recommendations", *numbered) == list(STEPS)


def test_the_auditors_own_letter_is_not_taken_for_a_reply():
    letter = ("Dear Director:", "We considered your comments in response to the draft report.")
    assert FINDINGS[1] in found(TOLD, letter, ("# Findings", "## Fines Were Waived", FINDINGS[1], *[PROSE] * 8))


def test_a_date_in_may_on_the_cover_does_not_make_the_whole_report_a_finding():
    cover = [*COVER, Text("Site Visit of May 3, 2021", y=120, size=18, bold=True)]
    report, _ = read(
        cover, flow("# The Library", "Its branches do not open on Sundays, and have not for years.", *TOLD)
    )
    assert [item.text.partition("\n")[0] for item in report.findings] == ["Cash Was Not Counted"]


def test_a_word_or_web_table_with_only_recommendations_is_read():
    rows = "".join(f"<tr><td>{at}<td>{step}<td>Open" for at, step in enumerate(STEPS, 1))
    page = f"<h1>Cash</h1><table><tr><th>No.<th>Recommendation<th>Status{rows}</table>"
    report, _ = read_document("cash.aspx", page.encode(), load_domain())
    assert [item.text for item in report.recommendations] == list(STEPS)


FILLED = {
    "F1": "The Department paid 14 of 60 vendor invoices without proof that the goods arrived, for $212,400.",
    "F2": "Nine former employees kept their access to the payment system for up to eleven months after they left.",
    "a1": "match each vendor invoice to a receiving report before it is paid",
    "a2": "remove system access on the day that an employee leaves",
    "background": "The Department buys goods for 12 regional offices, and it employs 310 people across the state.",
    "reply": "We agree with the auditors and will revise our procedures by June. Staff should have been trained.",
}
FILLED |= {name.upper(): f"{FILLED[name].capitalize()}." for name in ("a1", "a2")}
LAYOUTS = Path(__file__).with_name("layouts.txt").read_text(encoding="utf-8").split("\n\n")[1:]


@pytest.mark.parametrize("layout", LAYOUTS, ids=range(len(LAYOUTS)))
def test_an_offices_own_layout_gives_its_findings_and_recommendations(layout):
    paragraphs = [line.replace(" / ", "\n") for line in layout.format(**FILLED).splitlines()]
    report, _ = read(COVER, flow(*paragraphs[:13]), flow(*paragraphs[13:]))
    told, advised = ([item.text.lower() for item in items] for items in (report.findings, report.recommendations))
    held = [
        name
        for name, words in FILLED.items()
        if name not in ("a1", "a2", "A1", "A2") and words.lower() in " ".join(told)
    ]
    assert held == ["F1", "F2"]
    assert all(FILLED[name] in " ".join(advised) for name in ("a1", "a2"))
    assert all(FILLED["a1"] in text or FILLED["a2"] in text for text in advised)


@pytest.mark.parametrize("unit", ["$1,234 ", "1,", ".", " "])
def test_a_long_run_in_a_documents_finding_is_read(unit):
    """At this length, work that grew with the square would take minutes."""
    text = f"The State did not support {unit * (100_000 // len(unit))}x of its costs."
    for name, page in (("a.txt", "Audit\n\nFindings\n\n{}"), ("a.html", "<h2>Findings</h2><p>{}")):
        report, _ = read_document(name, page.format(text).encode(), load_domain())
        assert report.findings and report.passages[-1].text.endswith("costs.")
