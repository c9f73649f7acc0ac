from dataclasses import replace

import pytest
from lxml import html
from markdown_it import MarkdownIt

from tests.dossiers import HOSTILE, QUOTES, dossier
from tieout.contracts.evaluation import Evaluation, Fault
from tieout.contracts.report import Claim, Section
from tieout.evidence.citations import cited
from tieout.render.markdown import to_markdown
from tieout.render.text import one_line


def as_page(markdown):
    """As the most permissive viewer would show it: raw HTML on, and no link refused."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True
    return html.fromstring(f"<div>{parser.render(markdown)}</div>")


def tags(markdown):
    return [node.tag for node in as_page(markdown).iter()]


def saying(text):
    section = Section(id="s1", title="Summary", part="summary", claims=[Claim(id="c1", text=text, kind="fact")])
    return to_markdown(dossier(sections=[section]))


def test_notices_come_first_and_sections_follow_by_level():
    text = to_markdown(dossier())
    assert text.split("\n\n")[1] == "> **Notice:** The corpus is fiction."
    assert [line for line in text.splitlines() if line.startswith("#")] == [
        "# Transport audits",
        "## Summary",
        "## Key findings",
        "### Trips were not logged",
        "## How to read this",
        "## How this report was checked",
        "### Claims taken out",
        "## Sources",
    ]


def test_claims_follow_their_layout_and_a_citation_shows_its_page():
    lines = to_markdown(dossier()).splitlines()
    assert "Trips went unlogged in 1 report of 2019. One paid $41,200 [Report 3] (p. 4)." in lines
    assert f"- Birch: “{QUOTES[7]}” [Report 7]" in lines
    assert "**Also in:** [Report 3] (p. 4) [Report 7]" in lines
    assert "| [Report 3] (p. 4) | $41,200 |" in lines


def test_sources_are_built_from_what_is_known_of_each_report():
    assert to_markdown(dossier()).endswith(
        "- [Report 3] *Trips in Alder*. Alder Auditor, TA-3, June 2019. <https://audits.example/ta-3>\n"
        "- [Report 7] *Trips in Birch*. TA-7, undated.\n"
    )


def test_a_claim_that_was_taken_out_is_listed_but_cites_nothing():
    text = to_markdown(dossier())
    assert "All failed (report 999)." in text
    assert set(cited(text)) == {3, 7}


def test_scores_are_given_with_what_the_checks_prove():
    text = to_markdown(dossier())
    assert "13 of 13. Also judged by a model: 1." in text
    assert "| Narrative quality | Not assessed | No model read it. |" in text
    assert "Neither means that the source was right." in text


def test_a_failed_evaluation_shows_its_faults_and_ties_no_faulty_claim():
    whole = dossier(status="failed")
    faults = [Fault(claim_id=None, check="summary", message="Too long."), Fault(claim_id="c2", check="x", message="y")]
    last = Evaluation(cycle=1, passed=False, faults=faults, verdicts=whole.evaluations[-1].verdicts)
    text = to_markdown(replace(whole, evaluations=[last]))
    assert "The report failed its evaluation after 1 cycle." in text
    assert "12 of 13" in text
    assert "**Unresolved:** Too long." in text


@pytest.mark.parametrize("taint", HOSTILE)
def test_text_in_any_field_adds_no_markup(taint):
    text = to_markdown(dossier(taint))
    assert tags(text) == tags(to_markdown(dossier("plain")))
    assert one_line(taint) in as_page(text).find(".//h1").text_content()
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "claim",
    [
        "See [Report 3](javascript:alert(1)).",
        "[Report 3]: javascript:alert(1)",
        "See ![Report 3](http://example.invalid/x.png).",
        "2019. It was a bad year.",
        "> 40 percent failed.",
        "--- ",
        "~~~",
        "a_b and _c_ and \\*d\\* and ~~e~~",
    ],
)
def test_a_claim_that_looks_like_markup_is_shown_as_written(claim):
    assert tags(saying(claim)) == tags(saying("Plain."))
    assert claim.strip() in [paragraph.text_content() for paragraph in as_page(saying(claim)).iter("p")]


@pytest.mark.parametrize(
    ("url", "links"),
    [
        ("javascript:alert(1)", []),
        (" JaVa\tScript://x/%0Aalert(1)", []),
        ("data:text/html,x", []),
        ("http://[", []),
        ("https://audits.example/a b><script>", ["https://audits.example/a%20b%3E%3Cscript%3E"]),
    ],
)
def test_only_a_web_address_becomes_a_link(url, links):
    assert as_page(to_markdown(dossier(url=url))).xpath("//a/@href") == links
