import shutil

import pytest

from tests.pdfs import Picture, Text, flow, pdf, scan
from tieout.contracts.errors import TieoutError, UsageError
from tieout.domain.folder import Domain, load_domain
from tieout.ingest.documents import read_document

PROSE = (
    "The programme pays for rides to clinics, and the regional offices keep the records of those rides for six years "
    "after the day on which they were paid for."
)
COVER = [
    Text("STATE OF VERMONT", y=720, size=14, bold=True),
    Text("OFFICE OF THE STATE AUDITOR", y=700, size=26, bold=True),
    Text("Rides to Clinics Were Paid", y=500, size=22),
    Text("Without Trip Logs", y=474, size=22),
    Text("For the Year Ended June 30, 2020", y=300),
    Text("Report No. 21-04", y=200),
    Text("March 9, 2021", y=180),
]


def read(*pages, ocr=False, domain=None, **options):
    return read_document("audit.pdf", pdf(*pages, **options), domain or load_domain(), ocr=ocr)


def framed(number, lines):
    return [Text("Rides to Clinics", y=760, size=9), *lines, Text(f"Report 21-04 | Page {number}", y=30, size=9)]


def whole_audit():
    return [
        COVER,
        framed(1, flow(
            "# Objective",
            "Our objective was to determine whether the Department of Transit (Department) paid only for real rides.",
            "# Background", PROSE,
        )),
        framed(2, flow(
            "# Findings and Recommendations",
            "## Finding 1: Trip logs were missing",
            "The Department did not obtain logs for 31 of 90 rides, and paid $41,200 for them.",
            "### Recommendations",
            "1. Recover the $41,200 from the carriers.",
            "Department Response: We agree with this recommendation.",
            "2. Refuse every claim that has no log.",
        )),
        framed(3, flow(
            "## Finding 2: Drivers were not screened", "Nine drivers had no background check.",
            "Recommendation: The Department should screen drivers yearly.",
            "# Appendix A: Earlier Work", "We recommend that readers see our report of 2015.",
        )),
    ]  # fmt: skip


def text_of(report, page=None):
    return "\n\n".join(passage.text for passage in report.passages if page in (None, passage.page))


def test_the_cover_gives_title_auditor_number_and_the_date_of_issue():
    report, warnings = read(*whole_audit(), title="Microsoft Word - final_v2.doc")
    assert report.title == "Rides to Clinics Were Paid Without Trip Logs"
    assert (report.organization, report.jurisdiction) == ("State of Vermont, Office of the State Auditor", "VT")
    assert (report.external_id, report.published, report.state) == ("21-04", "2021-03-09", "Vermont")
    assert report.auditee == "Department of Transit"
    assert warnings == []


def test_each_part_has_its_physical_page_and_recommendations_their_finding():
    report, _ = read(*whole_audit())
    assert report.objectives[0].startswith("Our objective was") and report.objective_pages == [2]
    assert [(finding.ref, finding.page) for finding in report.findings] == [("1", 3), ("2", 4)]
    assert report.findings[1].text == "Drivers were not screened\n\nNine drivers had no background check."
    assert [(item.text, item.finding_ref, item.page) for item in report.recommendations] == [
        ("Recover the $41,200 from the carriers.", "1", 3),
        ("Refuse every claim that has no log.", "1", 3),
        ("The Department should screen drivers yearly.", "2", 4),
    ]
    assert report.auditee_response == "We agree with this recommendation."


def test_running_headers_are_left_out_and_lines_are_joined():
    report, _ = read(*whole_audit())
    assert text_of(report, 2).endswith(f"Background\n\n{PROSE}")
    assert "Page" not in text_of(report) and "Rides to Clinics" not in text_of(report, 3)


def test_a_heading_that_opens_many_pages_is_not_a_running_header():
    pages = [
        flow("### Recommendation", f"The Board should count the {stock}.", top=705)
        for stock in ("gowns", "masks", "vials")
    ]
    assert len(read(*pages)[0].recommendations) == 3


@pytest.mark.parametrize(
    ("end", "start", "page"),
    [
        ("The clerk did not check the totals of the forms before", "they were paid.", 1),
        ("The clerk did", "not check the totals of the forms before they were paid.", 2),
    ],
)
def test_a_sentence_over_a_page_break_stays_whole_on_the_page_with_most_of_it(end, start, page):
    first = [*flow(f"{PROSE} {end}", top=200), Text("1 See the manual of the regional offices.", y=110, size=8)]
    report, _ = read(first, flow(f"{start} Nobody noticed."))
    assert "The clerk did not check the totals of the forms before they were paid." in text_of(report, page)
    assert "clerk" not in text_of(report, 3 - page)
    assert "Nobody noticed." in text_of(report, 2) and "See the manual" in text_of(report, 1)


def test_a_footnote_mark_does_not_change_a_figure_or_break_a_sentence():
    lines = [
        Text("The carriers were overpaid by a sum of $4,200.", y=600, mark="12", rest=" The rule"),
        Text("on mileage", y=587, mark="3", rest=" sets a rate of 0.55 for each of 12 regions."),
    ]
    report, _ = read([*flow(PROSE), *lines])
    assert "a sum of $4,200. The rule on mileage sets a rate of 0.55 for each of 12 regions." in text_of(report)


def test_a_hyphen_at_the_end_of_a_line_is_kept_only_in_a_compound():
    text = "Carriers were given a reim-\nbursement for each long-\nterm contract, long or short."
    assert "a reimbursement for each long-term contract" in text_of(read(flow(text))[0])


def test_two_columns_are_read_one_after_the_other():
    left = flow("# Results", "We found that the depot did not count its fuel in any month of the", width=35)
    right = flow(
        "year, and lost 900 gallons.", "# Recommendations", "The depot should count fuel monthly.", x=330, width=35
    )
    report, _ = read([*left, *right])
    assert report.findings[0].text.endswith("in any month of the year, and lost 900 gallons.")
    assert [item.text for item in report.recommendations] == ["The depot should count fuel monthly."]


def test_a_heading_in_the_margin_heads_the_text_beside_it_though_drawn_last():
    body = [*flow(PROSE, x=220, width=60), *flow("The Secretary should publish a plan.", top=500, x=220, width=60)]
    report, _ = read([*body, Text("Background", 36, 690, 15, True), Text("Recommendations", 36, 500, 15, True)])
    assert [item.text for item in report.recommendations] == ["The Secretary should publish a plan."]


def test_a_recommendation_in_the_summary_and_again_in_full_is_kept_once():
    full = "The Board should reconcile its fuel invoices with depot logs every month."
    report, _ = read(
        flow("# Summary", "## Recommendations", "The Board should reconcile fuel invoices with depot logs."),
        flow("# Findings", "Invoices were not reconciled with the logs of the depots.", "# Recommendations", full),
    )
    assert [(item.text, item.page) for item in report.recommendations] == [(full, 2)]


def test_an_item_that_alone_would_read_as_a_fact_keeps_the_words_that_introduce_it():
    report, _ = read(
        flow("# Recommendations", "The Board should ensure that:", "1. Stock is counted.", "2. Losses are reported.")
    )
    assert [item.text for item in report.recommendations] == [
        "The Board should ensure that: Stock is counted.",
        "The Board should ensure that: … Losses are reported.",
    ]


def test_a_single_audit_finding_keeps_condition_and_cause_but_not_criteria():
    report, _ = read(flow(
        "### 2021-003 Procurement", "Criteria: Large purchases need three quotations.",
        "Condition: Four purchases had none.", "Cause: Buyers were not trained.",
        "We recommend that the Town train its buyers.",
        "Views of Responsible Officials: Management agrees with the finding.",
    ))  # fmt: skip
    (finding,) = report.findings
    assert finding.ref == "2021-003"
    assert finding.text == "Procurement\n\nCondition: Four purchases had none.\n\nCause: Buyers were not trained."
    assert [item.finding_ref for item in report.recommendations] == ["2021-003"]


def test_findings_set_out_in_columns_are_told_from_their_recommendations():
    head = [Text("Finding", 72, 700, bold=True), Text("Recommendation", 320, 700, bold=True)]
    finding, advice = (
        "Fuel cards were shared among the drivers of three depots.",
        "Issue one card to each driver and forbid all sharing.",
    )
    report, _ = read([*head, *flow(finding, top=680, width=35), *flow(advice, top=680, x=320, width=35)])
    assert ([item.text for item in report.findings], [item.text for item in report.recommendations]) == (
        [finding],
        [advice],
    )


def test_a_letter_takes_its_title_from_its_subject():
    report, _ = read(
        [Text("Office of the County Auditor", y=740, size=18), *flow("5 April 2023", "Re: Purchasing Cards", PROSE)]
    )
    assert (report.title, report.published) == ("Purchasing Cards", "2023-04-05")


def test_what_could_not_be_found_is_said_and_the_text_is_still_there():
    report, warnings = read(flow(PROSE), created="D:20190704")
    assert (report.title, report.published, report.findings, text_of(report)) == ("audit", "2019-07", [], PROSE)
    assert [warning.reason.split(" was")[0].split(" were")[0] for warning in warnings] == [
        "no title",
        "no date of issue",
        "no findings",
    ]


def test_an_unnumbered_file_keeps_its_id_and_another_of_the_same_name_gets_another():
    one, again, other = (read(flow(text))[0].external_id for text in (PROSE, PROSE, PROSE + " More."))
    assert one == again != other


def test_scanned_pages_are_named_when_ocr_is_off_or_tesseract_is_absent(monkeypatch):
    pages = flow(PROSE), *[Picture(1, 1, b"\x80")] * 2, [], Picture(1, 1, b"\x80")
    assert read(*pages)[1][0].reason == "pages 2-3, 5 unread: a scan or a picture, and OCR is off"
    monkeypatch.setenv("PATH", "")
    assert read(*pages, ocr=True)[1][0].reason.endswith("Tesseract is not installed")
    with pytest.raises(TieoutError, match=r"no text that could be read; page 1 unread: .* not installed"):
        read(pages[1], ocr=True)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_a_scanned_page_is_read_and_keeps_its_number():
    finding = "We found that the depot did not count its fuel during the year."
    report, _ = read(
        COVER, scan(flow("# Findings", finding, "# Recommendations", "The depot should count it.")), ocr=True
    )
    assert [(item.text, item.page) for item in report.findings] == [(finding, 2)]
    assert [item.text for item in report.recommendations] == ["The depot should count it."]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
ATTACHED = "/Collection<<>>/Names<</EmbeddedFiles<</Names[(a)<</Type/Filespec/F(real.pdf)>>]>>>>"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (pdf(COVER, trailer=LOCK), "encrypted and needs a password"),
        (pdf(COVER)[:200], "damaged PDF: its end is missing"),
        (pdf([]), "no text"),
        (pdf(flow("Open this PDF portfolio in Acrobat."), catalog=ATTACHED), r"portfolio.*real\.pdf"),
        (b"<!DOCTYPE html><title>404 Not Found</title>", "not a PDF: it is an HTML error page"),
        (b"\x89PNG\r\n", "not a PDF: it is a PNG image"),
        (b"Dear reader", "not a PDF: it holds plain text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_true_cause(data, cause):
    with pytest.raises(TieoutError, match=cause):
        read_document("audit.pdf", data, load_domain())


def test_a_run_of_empty_pages_is_named_since_damage_looks_the_same():
    assert read(flow(PROSE), [], [], flow(PROSE), [])[1][0].reason == "pages 2-3 unread: blank, or damaged"


def test_a_result_late_in_a_long_section_is_part_of_its_finding():
    late = "We estimate that $80,000 was paid in error."
    report, _ = read(flow("# Findings", "## Logs Were Missing", *[PROSE] * 12), flow(PROSE, late))
    assert (report.findings[-1].text, report.findings[-1].page) == (late, 2)


def test_too_many_pages_are_refused():
    with pytest.raises(TieoutError, match="10,001 pages, over the limit of 10,000"):
        read(*[[]] * 10_001)


def test_with_an_empty_vocabulary_the_text_and_date_are_still_read(tmp_path):
    (tmp_path / "documents.toml").write_text("", encoding="utf-8")
    report, _ = read(*whole_audit(), domain=Domain(tmp_path))
    assert report.findings == [] and PROSE in text_of(report, 2) and report.published


def test_an_office_can_teach_it_a_heading(tmp_path):
    page = flow("# Matters Arising", "The depot kept no count of its fuel at any time in the year.")
    (tmp_path / "documents.toml").write_text("[headings]\nfindings = ['matters arising']", encoding="utf-8")
    assert not read(page)[0].findings and read(page, domain=Domain(tmp_path))[0].findings
    (tmp_path / "documents.toml").write_text("[headings]\nfindings = ['matters (arising']", encoding="utf-8")
    with pytest.raises(UsageError, match=r"headings.findings\[0\].*not a regular expression"):
        read(page, domain=Domain(tmp_path))
