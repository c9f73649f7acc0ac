import io
import random
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.pdfs import flow, pdf
from tieout.contracts.errors import TieoutError
from tieout.domain.folder import load_domain
from tieout.ingest.documents import read_document, word

FINDING = "The café’s manager did not bank $1,200 of takings in the year."
ADVICE = ["Bank the takings daily.", "Count the till with two people."]
HTML = f"""<html><head><meta charset="iso-8859-1"><title>Cash at the Museum Café | City site</title>
<script>var tracker = 1</script></head><body class="has-sidebar"><nav><a href="/">Home</a></nav>
<ul><li><a href="/a">Jobs</a></li><li><a href="/b">Parking</a></li></ul>
<h1>Cash at the Museum Café</h1><p>Office of the City Auditor</p><p>Report No. 22-07</p><p>May 4, 2022</p>
<p><b>What We Found</b><br>{FINDING}<sup><a href="#n">1</a></sup></p>
<h2>Recommendations</h2><ol><li>{ADVICE[0]}</li><li><p>{ADVICE[1]}</p></li></ol>
<div class="site-footer">Privacy notice</div></body></html>"""
MARKDOWN = f"""# Cash at the Museum Café\n\nOffice of the City Auditor\n\nReport No. 22-07\n\nMay 4, 2022\n
## Findings\n\n{FINDING.replace("did not", "*did not*")}\n\n## Recommendations\n\n- {ADVICE[0]}\n- {ADVICE[1]}\n"""
TEXT = f"""Cash at the Museum Café\nOffice of the City Auditor\nReport No. 22-07\nMay 4, 2022\n
FINDINGS\n{FINDING.replace(" of ", chr(10) + "of ")}\nRecommendations\n1. {ADVICE[0]}\n2. {ADVICE[1]}\n"""


def read(name, data):
    return read_document(name, data, load_domain())[0]


def saved(document):
    document.save(out := io.BytesIO())
    return out.getvalue()


def word_file():
    document = docx.Document()
    document.add_heading("Cash at the Museum Café", 0)
    document.sections[0].header.paragraphs[0].text = "Office of the City Auditor"
    for line in ("Report No. 22-07", "May 4, 2022"):
        document.add_paragraph(line)
    document.add_heading("Findings", 1)
    before, after = FINDING.split("$1,200")
    paragraph = document.add_paragraph(before)._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>$9,900</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>$1,200{after}</w:t></w:r></w:ins>"))
    document.add_paragraph().add_run("Recommendations").bold = True
    for advice in ADVICE:
        document.add_paragraph(advice, "List Number")
    return saved(document)


FILES = {
    "word.docx": word_file(),
    "utf8-declared-as-latin.html": HTML.encode(),
    "windows.htm": HTML.encode("cp1252"),
    "utf16.html": HTML.encode("utf-16"),
    "page-saved-as.txt": HTML.encode(),
    "form-feed-beside-a-footnote-mark.html": HTML.replace("</sup>", "</sup>\f").encode(),
    "control-character-as-an-entity.html": HTML.replace("</sup>", "</sup>&#2;").encode(),
    "plain.md": MARKDOWN.encode("utf-8-sig"),
    "plain.txt": TEXT.encode(),
    "windows.TXT": TEXT.replace("\n", "\r\n").encode("cp1252"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_report(name):
    report = read(name, FILES[name])
    assert (report.external_id, report.title, report.published) == ("22-07", "Cash at the Museum Café", "2022-05-04")
    assert report.organization == "Office of the City Auditor"
    assert [(finding.text, finding.page) for finding in report.findings] == [(FINDING, None)]
    assert [item.text for item in report.recommendations] == ADVICE
    text = " ".join(passage.text for passage in report.passages)
    assert not [word for word in ("Home", "Parking", "Privacy", "tracker", "9,900") if word in text]


def test_a_summary_with_no_headings_is_parted_by_its_wording():
    sentences = [
        "Our objective was to determine whether takings were banked.",
        FINDING,
        "We recommended that the museum bank them daily.",
        "The museum agreed with our recommendation.",
    ]
    report = read("a.html", f"<h1>Cash at the Museum</h1><p>{' '.join(sentences)}</p>".encode())
    assert [
        *report.objectives,
        report.findings[0].text,
        report.recommendations[0].text,
        report.auditee_response,
    ] == sentences


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_odd_spaces_loose_accents_and_a_missing_full_stop_lose_nothing(name):
    said = "The café did not obtain logs for 31 of the 90 rides (see table 2)"
    text = f"#\xa0Fees\n\n## Finding 1: Logs\n\n{said}\n".replace("é", "e\u0301")
    report, _ = read_document(name, (text if name == "a.md" else text.replace("#", "")).encode(), load_domain())
    assert [item.text for item in report.findings] == [f"Logs\n\n{said}"]
    assert "#" not in report.passages[0].text


def test_no_recommendations_is_not_a_recommendation():
    assert (
        read("a.md", b"# Cash Audit\n\n## Recommendation\n\nWe make no recommendations in this report.").recommendations
        == []
    )


def test_a_word_table_of_findings_is_read_by_its_columns():
    document = docx.Document()
    rows = [("Finding", "Recommendation", "Management Response"), (FINDING, ADVICE[0], "We will do so.")]
    for row, texts in zip(document.add_table(2, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    report = read("a.docx", saved(document))
    assert (report.findings[0].text, report.recommendations[0].text, report.auditee_response) == rows[1]


def test_form_feeds_give_text_its_pages():
    report = read("a.txt", f"Cash at the Museum\n\f\fFindings\n{FINDING}\n".encode())
    assert [finding.page for finding in report.findings] == [3]


def test_an_endless_paragraph_is_cut_between_sentences():
    passages = read("a.txt", f"{FINDING} ".encode() * 500).passages
    assert len(passages) > 5 and all(passage.text.endswith("year.") for passage in passages)
    assert sum(passage.text.count(FINDING) for passage in passages) == 500


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", FILES["word.docx"][:5000], "damaged Word file"),
        ("a.docx", zipped({"word/document.xml": "<"}), "damaged Word file"),
        ("a.docx", zipped({"xl/workbook.xml": ""}), "an Excel workbook"),
        ("a.docx", b"\xd0\xcf\x11\xe0 old", "old Office format"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.docx", saved(docx.Document()), "no text"),
        ("a.html", b"<html><title>Page Not Found</title><p>Sorry.</p>", "error page"),
        ("a.html", b"<html><script>load()</script></html>", "no text"),
        ("a.txt", bytes(range(256)) * 4, "binary data"),
        ("a.md", b" \n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_true_cause(name, data, cause):
    with pytest.raises(TieoutError, match=cause):
        read(name, data)


def test_a_word_file_that_expands_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(word, "MOST_XML", 1 << 20)
    with pytest.raises(TieoutError, match="expands to 3 MB, over the limit of 1 MB"):
        read("a.docx", zipped({"word/document.xml": " " * (3 << 20)}))


def test_a_pdf_under_another_name_is_read_as_what_it_is():
    assert read("a.txt", pdf(flow("# Findings", FINDING))).findings[0].page == 1


def test_any_jumble_of_report_parts_is_read_or_refused_and_never_reworded():
    parts = [
        *(
            "Findings",
            "Finding 1:",
            "Finding 2",
            "2021-001",
            "Recommendations",
            "Recommendation 1.1:",
            "Cause:",
            "Summary",
        ),
        *(
            "Appendix A",
            "Agency Response",
            "Objectives",
            "Subject:",
            "Table 1",
            "1.",
            "a.",
            "•",
            "(",
            "-",
            "May 2020",
            "12",
        ),
        *("The Board should:", "and so on", "Chapter 1", FINDING, *ADVICE, "We recommend that it stop.", "", "\f"),
    ]
    chance, loaded = random.Random(5), 0
    for _ in range(150):
        lines = [" ".join(chance.choices(parts, k=chance.choice((1, 1, 2)))) for _ in range(chance.randint(1, 25))]
        marked = [chance.choice(("", "", "# ", "### ")) + line.strip() for line in lines]
        for name, data in (
            ("a.txt", "\n".join(lines).encode()),
            ("a.md", "\n\n".join(marked).encode()),
            ("a.pdf", pdf(flow(*marked[:12]), flow(*marked[12:]))),
        ):
            try:
                report = read(name, data)
            except TieoutError:
                continue
            loaded += 1
            letters = "".join(filter(str.isalpha, "".join(lines)))
            for item in (*report.findings, *report.recommendations):
                assert all("".join(filter(str.isalpha, word)) in letters for word in item.text.split())
    assert loaded > 400


def test_a_footnote_mark_in_word_never_joins_the_figure_before_it():
    document = docx.Document()
    paragraph = document.add_paragraph("It paid $75,000")
    paragraph.add_run("5").font.superscript = True
    paragraph.add_run(" in 2019")
    for run in ("<w:footnoteReference w:id='6'/>", "<w:rPr><w:rStyle w:val='FootnoteReference'/></w:rPr><w:t>7</w:t>"):
        paragraph._p.append(parse_xml(f"<w:r {nsdecls('w')}>{run}</w:r>"))
    paragraph.add_run(" for 40 m")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" of roof.")
    assert read("a.docx", saved(document)).passages[0].text == "It paid $75,000 in 2019 for 40 m^2 of roof."


def test_a_word_file_with_macros_is_named_for_what_it_is():
    with zipfile.ZipFile(io.BytesIO(word_file())) as plain, zipfile.ZipFile(out := io.BytesIO(), "w") as changed:
        for name in plain.namelist():
            changed.writestr(name, plain.read(name).replace(b"document.main", b"macroEnabled.main"))
    with pytest.raises(TieoutError, match="a Word file with macros"):
        read("a.docx", out.getvalue())
