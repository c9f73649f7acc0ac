"""What is printed on a page is what is stored, however the file draws it."""

import shutil

import pytest

from tests.documents.test_pdf import COVER, PROSE, read, text_of
from tests.pdfs import Picture, Text, flow, pdf, scan
from tieout.domain.folder import load_domain
from tieout.ingest.documents import read_document

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")

FINDINGS = (
    "The Library did not count the cash in its nine branches on 41 days, and it could not account for $6,120 in fines.",
    "Clerks waived fines for their own relatives, and no supervisor looked at the waivers in that year.",
)
ADVICE = (
    "The Library should count the cash in every branch at the close of each day.",
    "The Library should have a supervisor approve every waiver of a fine.",
)


def parts(report):
    return [item.text.split("\n\n")[-1] for item in report.findings], [item.text for item in report.recommendations]


def by_rows(*columns):
    return sorted((line for column in columns for line in column), key=lambda line: (-round(line.y), line.x))


@pytest.mark.parametrize("size", [6, 9, 11])
@pytest.mark.parametrize(
    ("words", "mark", "rest"),
    [
        ("The carriers were paid $75,000", "5", " for no rides."),
        ("The carriers were paid $75,000", "12", "."),
        ("The carriers were paid $75,000", "3,4", ", or so."),
        ("The carriers were paid $7.5", "b", " million."),
        ("Nothing was paid in 2019", "105", " or later."),
        ("The rate of error was 12.5%", "7", " in all."),
        ("The total came to $310.", "2", ""),
        ("$48,210", "3", ""),
    ],
)
def test_a_raised_mark_never_joins_the_figure_before_it(words, mark, rest, size):
    report, _ = read([*flow(PROSE), Text(words, y=600, mark=mark, rest=rest, mark_size=size)])
    assert text_of(report).endswith(f"\n\n{words}{rest}")


def test_a_page_that_is_only_shown_sideways_is_read_the_same():
    upright = pdf(COVER, flow("# Findings", *FINDINGS, "# Recommendations", *ADVICE))
    turned = upright.replace(b"/MediaBox", b"/Rotate 90/MediaBox")
    assert parts(read_document("a.pdf", turned, load_domain())[0]) == (list(FINDINGS), list(ADVICE))


def test_a_power_is_not_taken_for_a_footnote_mark():
    report, _ = read([*flow(PROSE), Text("The roof covers 400 m", y=600, mark="2", rest=" of the depot.")])
    assert "400 m^2 of the depot" in text_of(report)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "It paid $75,000⁵ for 40 m² of roof."),
        ("a.txt", "It paid $75,0005 for 40 m² of roof.\n\n5 Before tax."),
        ("a.md", "It paid $75,000[^5] for 40 m² of roof.\n\n[^5]: Before tax."),
        ("a.aspx", "<p>It paid $75,000<sup>5, 6</sup> for 40 m² of roof."),
        ("a.php", "<p>It paid $75,000<span style='vertical-align: super'>5</span> for 40 m² of roof."),
        ("a.asp", "<p>It paid $75,000<sup>b</sup> for 40 m² of roof."),
    ],
)
def test_a_mark_is_dropped_in_other_formats_too(name, text):
    assert "$75,000 for 40 m² of roof." in text_of(read_document(name, text.encode(), load_domain())[0])


def test_a_power_on_a_web_page_is_kept():
    page = b"<p>It paid $75,000<sup>2</sup> for 40 m<sup>2</sup> of roof."
    assert text_of(read_document("a.html", page, load_domain())[0]) == "It paid $75,000 for 40 m^2 of roof."


def test_a_figure_with_a_digit_too_many_is_named():
    _, warnings = read(flow("The carriers were paid $75,0005 for no rides."))
    assert warnings[0].reason == "the figure 75,0005 on page 1 may have a footnote mark joined to it"


def test_a_ligature_that_the_font_does_not_name_is_restored_from_other_pages():
    report, warnings = read([*COVER, *flow("The staff keep the files.", top=100)], flow("The sta\0 lost the \0les."))
    assert (text_of(report, 2), warnings[:-1]) == ("The staff lost the files.", [])


def test_a_ligature_that_cannot_be_restored_is_shown_and_its_page_named():
    report, warnings = read(COVER, flow("The sta\0 lost the logs."))
    assert text_of(report, 2) == "The sta[?] lost the logs."
    assert warnings[0].reason.startswith("page 2 partly unread")


@needs_tesseract
def test_ocr_lends_the_spelling_of_a_ligature():
    assert (
        text_of(read(COVER, flow("The clerk veri\1ed no bene\1t."), ocr=True)[0], 2) == "The clerk verified no benefit."
    )


@needs_tesseract
@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_scanned_sideways_or_upside_down_is_read(turn):
    report, _ = read(COVER, scan(flow("# Findings", *FINDINGS), turn), ocr=True)
    assert parts(report)[0] == list(FINDINGS)


@needs_tesseract
def test_a_picture_with_no_words_is_named_as_unread():
    assert "could make out no text" in read(COVER, Picture(2, 2, b"\0\xff\xff\0"), ocr=True)[1][0].reason


@pytest.mark.parametrize("drop", [0, 5])
@pytest.mark.parametrize(("x", "width"), [(330, 40), (290, 40)])
def test_two_columns_drawn_a_row_at_a_time_are_read_one_after_the_other(x, width, drop):
    left, right = (
        flow(f"### Finding {at + 1}: Cash", FINDINGS[at], "### Recommendation", ADVICE[at], x=x, width=width, top=top)
        for at, (x, top) in enumerate([(72, 690), (x, 690 - drop)])
    )
    title = Text("The Handling of Cash and Fines in the Branches of the Library", y=730, size=14, bold=True)
    report, _ = read([title, *by_rows(left, right)])
    assert parts(report) == (list(FINDINGS), list(ADVICE))


def test_three_columns_drawn_a_row_at_a_time_keep_their_sentences():
    texts = (*FINDINGS, PROSE)
    report, _ = read(by_rows(*(flow(text, x=50 + 180 * at, width=30) for at, text in enumerate(texts))))
    assert text_of(report).split("\n\n") == list(texts)


def table_row(at, top, order):
    cells = [Text(str(at + 1), 50, top)], flow(FINDINGS[at], x=80, width=42, top=top)
    cells += flow(ADVICE[at], x=320, width=30, top=top), [Text("High", 520, top)]
    return order(*cells)


def by_cells(*columns):
    return [line for column in columns for line in column]


def header(bold, shift=0):
    names = (("No.", 50), ("Finding", 80 + shift), ("Recommendation", 320 + shift / 3), ("Risk", 520))
    return [Text(name, x, 700, bold=bold) for name, x in names]


@pytest.mark.parametrize("order", [by_rows, by_cells])
@pytest.mark.parametrize(("bold", "shift", "second"), [(True, 0, 620), (False, 0, 645.4), (True, 80, 640)])
def test_a_table_of_findings_is_read_by_its_columns(order, bold, shift, second):
    after = flow(PROSE, top=560, x=50)
    report, _ = read([*header(bold, shift), *table_row(0, 685, order), *table_row(1, second, order), *after])
    assert parts(report) == (list(FINDINGS), list(ADVICE)) and PROSE in text_of(report)
    assert [item.finding_ref for item in report.recommendations] == ["1", "2"]


@pytest.mark.parametrize("order", [by_rows, by_cells])
def test_a_table_goes_on_over_a_page_without_its_header(order):
    report, _ = read([*header(True), *table_row(0, 685, order)], table_row(1, 650, order), flow(PROSE))
    assert parts(report) == (list(FINDINGS), list(ADVICE))
    assert [item.page for item in report.recommendations] == [1, 2]
