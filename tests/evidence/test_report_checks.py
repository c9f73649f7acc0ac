from tests.findings import EVIDENCE, SOURCES, claim, report
from tieout.contracts.report import Amount, Cell, Section, Table
from tieout.domain.folder import load_domain
from tieout.evidence.checks import check_report
from tieout.text.figures import money_in

QUOTED = "Ohio: “The agency did not adequately monitor providers because it had no written procedures” [Report 1]."


def faults(draft):
    found, _ = check_report(draft, EVIDENCE, SOURCES, load_domain())
    return [(fault.claim_id, fault.check) for fault in found]


def test_only_statements_without_a_fault_get_a_verdict():
    draft = report(claim(QUOTED, "e3"), claim("It cost $5 [Report 1].", "e3", name="c2"))
    _, verdicts = check_report(draft, EVIDENCE, SOURCES, load_domain())
    assert [verdict.claim_id for verdict in verdicts] == ["c1"]
    assert "quotations" in verdicts[0].checks


def test_the_list_of_sources_is_exactly_what_the_body_cites():
    body = claim(QUOTED, "e3")
    retitled = SOURCES[1].model_copy(update={"title": "Another"})
    assert faults(report(body)) == []
    for sources in ([], [SOURCES[1], SOURCES[2]], [retitled]):
        assert faults(report(body, sources=sources)) == [(None, "sources")]


def test_a_heading_is_checked_without_printing_its_citations():
    def headed(title):
        return report(sections=[Section(id="s1", title=title, part="findings", evidence=["e3"])])

    assert faults(headed("States did not monitor providers")) == []
    assert faults(headed("Texas did not monitor 12 providers")) == [("s1", "names"), ("s1", "figures")]


def test_a_cell_may_leave_its_citation_and_its_hedge_to_its_row():
    def table(kind, source="[Report 1]", year="2012"):
        cells = [Cell(id=f"t.0.{n}", text=text, evidence=["e2"]) for n, text in enumerate([source, year, "$1,234,567"])]
        columns = ["Report", "Year", "Amount", "Kind"]
        return report(tables=[Table(id="t", title="Amounts", columns=columns, rows=[[*cells, Cell(text=kind)]])])

    assert faults(table("Estimated")) == []
    assert faults(table("Confirmed")) == [("t.0.2", "hedges")]
    assert faults(table("Estimated", year="2010")) == [("t.0.1", "figures")]
    assert ("t.0.2", "citations") in faults(table("Estimated", source="[Report 2]"))


def test_listed_amounts_must_be_as_their_evidence_has_them():
    piece = EVIDENCE["e4"]
    figure = money_in(piece.quote)[0]
    place = {"evidence": "e4", "report_id": piece.report_id, "start": figure.start}
    reviewed = Amount(text=figure.text, value=figure.value, kind="volume", basis="total", hedge=figure.hedge, **place)
    assert faults(report(amounts=[reviewed])) == []
    for change in (
        {"value": 1},
        {"start": 1},
        {"report_id": 1},
        {"evidence": "x"},
    ):
        assert faults(report(amounts=[reviewed.model_copy(update=change)])) == [(None, "amounts")]


def test_the_claims_that_take_a_summary_past_250_words_are_named():
    claims = [claim(QUOTED, "e3", name=f"c{n}") for n in range(1, 20)]
    draft = report(sections=[Section(id="s1", title="Summary", part="summary", claims=claims)])
    assert faults(draft) == [("c18", "length"), ("c19", "length")]


def test_a_quotation_in_a_third_section_is_sent_back():
    sections = [
        Section(id=f"s{n}", title="T", part="findings", claims=[claim(QUOTED, "e3", name=f"c{n}")]) for n in (1, 2, 3)
    ]
    assert faults(report(sections=sections[:2])) == []
    assert faults(report(sections=sections)) == [("c3", "repetition")]
