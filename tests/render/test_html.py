import json
import subprocess
import sys
from dataclasses import replace

import pytest
from lxml import html

from tests.dossiers import HOSTILE, QUOTES, dossier
from tests.support import ROOT
from tieout.contracts.query import Metric
from tieout.contracts.report import Cell, Claim, Section, Table
from tieout.render.charts import chart_of
from tieout.render.html import to_html


def trail_of(page):
    return json.loads(html.fromstring(page).get_element_by_id("trail").text)


def chart(kind, rows):
    metrics = {
        f"m{n}": Metric(id=f"m{n}", label="", value=row[1], query_id="q", column="n") for n, row in enumerate(rows)
    }
    cells = [
        [Cell(text=first), Cell(id=f"t.{n}.1", text=str(value), metrics=[f"m{n}"]), *(Cell(text=text) for text in rest)]
        for n, (first, value, *rest) in enumerate(rows)
    ]
    return chart_of(Table(id="t", title="T", columns=["x"] * len(rows[0]), rows=cells, chart=kind), metrics)


def test_every_statement_can_be_selected_and_has_a_trail():
    page = to_html(dossier())
    statements = {claim.id for claim in dossier().report.statements()}
    assert set(html.fromstring(page).xpath("//span/@data-claim")) == statements == set(trail_of(page)["claims"])


def test_the_file_loads_nothing_and_every_link_within_it_lands():
    page = html.fromstring(to_html(dossier()))
    assert page.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none'; style-src 'sha256-")
    assert page.xpath("//@src") == []
    links = page.xpath("//a/@href")
    assert {link for link in links if link[0] != "#"} == {"https://audits.example/ta-3"}
    assert {link[1:] for link in links if link[0] == "#"} <= set(page.xpath("//@id"))


def test_the_scope_and_the_repairs_are_shown():
    page = html.fromstring(to_html(dossier()))
    scope = page.get_element_by_id("scope").text_content()
    assert all(words in scope for words in ("Trips in the title", "Ambulance fees", "Mentions trips once", "trip logs"))
    assert page.xpath("//del/text()") == ["One paid $14,200 (report 3).", "All failed (report 999)."]
    assert page.xpath("//ins/text()") == ["One paid $41,200 (report 3)."]


def test_a_cited_row_is_embedded_and_distant_uncited_ones_are_not():
    trail = trail_of(to_html(dossier()))
    query = trail["queries"]["q001"]
    assert QUOTES[7] in dict(query["rows"])[trail["evidence"]["e7"]["at"]][2]
    assert (len(query["rows"]), query["total"]) == (62, 102)


def test_a_large_report_gives_up_surroundings_and_keeps_every_quotation():
    small = dossier()
    filler = "Words that only surround the quotation. " * 40
    evidence = {
        f"e{n}": small.evidence["e3"].model_copy(
            update={"id": f"e{n}", "row_id": n, "quote": f"Finding {n}.", "context": f"{filler}Finding {n}. {filler}"}
        )
        for n in range(1500)
    }
    query = small.queries["q001"].model_copy(update={"rows": [[e.row_id, 3, e.context] for e in evidence.values()]})
    claims = [Claim(id=f"c{name}", text="It failed [Report 3].", kind="fact", evidence=[name]) for name in evidence]
    report = dossier(sections=[Section(id="s1", title="All", part="findings", claims=claims)]).report
    page = to_html(replace(small, report=report, evidence=evidence, queries=small.queries | {"q001": query}))
    trail = trail_of(page)
    assert len(page.encode()) < 3_000_000
    assert [(one["quote"], one["at"]) for one in trail["evidence"].values()] == [
        (f"Finding {n}.", n) for n in range(1500)
    ]
    assert trail["evidence"]["e9"]["after"].endswith(" …")


def test_the_same_dossier_gives_the_same_bytes_in_any_process():
    code = (
        "from tests.dossiers import dossier; from tieout.render import html, markdown; import sys;"
        "sys.stdout.buffer.write((html.to_html(dossier()) + markdown.to_markdown(dossier())).encode())"
    )
    pages = [
        subprocess.run(
            [sys.executable, "-c", code], cwd=ROOT, env={"PYTHONHASHSEED": seed}, capture_output=True, check=True
        )
        for seed in "12"
    ]
    assert pages[0].stdout == pages[1].stdout
    assert pages[0].stdout.startswith(to_html(dossier()).encode())


@pytest.mark.parametrize("taint", HOSTILE)
def test_text_in_any_field_adds_no_element_or_attribute(taint):
    def outline(page):
        outside_charts = html.fromstring(page).xpath("//*[not(ancestor-or-self::*[contains(@class, 'keyed')])]")
        return [(node.tag, sorted(set(node.attrib) - {"class"})) for node in outside_charts]

    page = to_html(dossier(taint, url=taint))
    assert outline(page) == outline(to_html(dossier("some plain words", url=None)))
    assert {node.tag for node in html.fromstring(page).xpath("//*[@class='keyed']//*")} <= {
        "div", "svg", "g", "rect", "text", "dl", "dt", "dd"
    }  # fmt: skip
    assert page.replace("\n", "").replace("\t", "").isprintable()
    assert trail_of(page)["evidence"]["e3"]["quote"].endswith(QUOTES[3])


def test_a_year_with_no_reports_keeps_its_place_and_undated_ones_stay_off_the_axis():
    drawn = chart("columns", [("2019", 1), ("2021", 4), ("Undated", 8)])
    assert [(mark.label, mark.share) for mark in drawn.marks] == [("2019", 0.25), ("2020", 0), ("2021", 1)]
    assert drawn.note == "Not drawn. Undated: 8"


def test_a_long_ranking_draws_its_head_and_says_so():
    drawn = chart("bars", [(f"State {n}", 100 - n) for n in range(40)])
    assert (len(drawn.marks), drawn.whole) == (25, False)
    assert "the first 25 rows" in drawn.note


def test_subtotals_are_drawn_by_kind():
    rows = [
        ("Alder", 9, "Confirmed", ""),
        ("Subtotal", 20, "Confirmed", "[Report 3]"),
        ("Subtotal", 5, "Set aside", ""),
    ]
    assert [(mark.label, mark.share) for mark in chart(None, rows).marks] == [("Confirmed", 1), ("Set aside", 0.25)]


@pytest.mark.parametrize("values", [[3], [0, 0], [2, -1], ["a", "b"], [None, 1]])
def test_nothing_is_drawn_where_a_chart_would_say_nothing_or_mislead(values):
    assert chart("bars", [("Row", value) for value in values]) is None
