"""What code writes around the prose, with either engine: counts, full lists of reports, coverage."""

from tieout.contracts.analysis import Excerpt, Theme
from tieout.contracts.report import Cell, Claim, Table
from tieout.evidence.citations import cited
from tieout.evidence.titles import auditee, short_title
from tieout.roles.report_writer.allot import Assignment
from tieout.roles.report_writer.pen import Pen, counted, quoted

LIST_TABLE = "audits"
MOST_LISTED = 300
"""Rows in the list of audits."""
MOST_CITED = 60
"""Citations in a row. A longer list is left to the count, which names each report behind it."""


def framed(assignment: Assignment, body: list[Claim], pen: Pen) -> list[Claim]:
    if assignment.job == "theme":
        theme = assignment.themes[0]
        return [*_strength(theme, pen), *body, *_others(theme.excerpts, body, "Also in", pen)]
    if assignment.job == "procedure":
        advice = [pen.example(one, layout="bullet", label="Auditors recommended") for one in assignment.excerpts]
        return body + advice if body else []
    if assignment.job == "recommendations":
        return body + _responses(pen)
    if assignment.job == "reading":
        return _coverage(assignment, pen)
    return body


def _others(excerpts: list[Excerpt], body: list[Claim], label: str, pen: Pen) -> list[Claim]:
    shown = {report_id for claim in body for report_id in cited(claim.text)}
    others = [excerpt for excerpt in excerpts if excerpt.report_id not in shown]
    if pen.material.style == "brief":
        return []
    if len(others) > MOST_CITED:
        return pen.citations(others[:MOST_CITED], f"{label}, among others")
    return pen.citations(others, label)


def _strength(theme: Theme, pen: Pen) -> list[Claim]:
    material, strength = pen.material, theme.strength
    studied = material.analysis.totals.studied.reports
    reports = material.number(strength.reports)
    whole = f"the {counted(material.number(studied), 'report')} studied"
    only = "only " if reports == 1 else ""
    parts = [f"Found in {whole}" if material.number(studied) == 1 else f"Found in {only}{reports:,} of {whole}"]
    metrics: list[str | None] = [strength.reports, studied]
    if states := pen.states(theme):
        parts.append(f"in {states}")
        metrics.append(strength.states)
    if years := pen.years(strength):
        parts.append(f"published {years}")
        metrics += [strength.first_year, strength.last_year]
    old = "; this evidence is old" if "old" in strength.labels and not _all_old(pen) else ""
    return [pen.claim(f"{', '.join(parts)}{old}.", "computed", metrics=metrics)]


def _all_old(pen: Pen) -> bool:
    """Then it is said once, in the account of the scope."""
    return all("old" in theme.strength.labels for theme in pen.material.analysis.themes)


def _responses(pen: Pen) -> list[Claim]:
    material, claims = pen.material, []
    for response in ("agreed", "partly agreed", "disagreed"):
        found = [
            material.whole(reading.response_evidence)
            for reading in material.analysis.readings
            if reading.response == response and reading.response_evidence and reading.report_id not in material.repeats
        ]
        claims += _others(found, [], f"The auditee {response} in", pen)
    return claims


def _coverage(assignment: Assignment, pen: Pen) -> list[Claim]:
    material, totals = pen.material, pen.material.analysis.totals
    studied = totals.studied
    text, metrics = (
        f"This report draws on {counted(material.number(studied.reports), 'audit report')}",
        [studied.reports],
    )
    if years := pen.years(studied):
        text += f", published {years}"
        metrics += [name for name in (studied.first_year, studied.last_year) if name]
    claims = [pen.claim(f"{text}.", "computed", metrics=metrics)]
    if not material.evidence:
        return claims
    if unthemed := material.number(totals.unthemed):
        text = f"Problems in {counted(unthemed, 'report')} fitted no theme."
        claims.append(pen.claim(text, "computed", metrics=[totals.unthemed], layout="continue"))
        behind = [material.whole(name) for name in material.metrics[totals.unthemed].evidence]
        claims += [one.model_copy(update={"layout": "continue"}) for one in _others(behind, [], "See", pen)]
    if clean := material.number(totals.clean):
        text = f"Auditors reported a clean result in {counted(clean, 'report')}."
        examples = [pen.example(excerpt, layout="bullet") for excerpt in assignment.excerpts]
        behind = [material.whole(name) for name in material.metrics[totals.clean].evidence]
        claims += [pen.claim(text, "computed", metrics=[totals.clean]), *examples]
        claims += _others(behind, examples, "Also clean" if examples else "See", pen)
    return claims


def audit_list(pen: Pen) -> Table:
    """Each report with its main result in its own words: problems first, then newest first."""
    material = pen.material

    def rank(report_id: int) -> tuple[bool, int]:
        reading = material.readings.get(report_id)
        return not reading or reading.outcome != "adverse", -(material.sources[report_id].year or 0)

    rows = []
    told = [key for key in material.sources if key in material.readings and material.readings[key].headline]
    for number, report_id in enumerate(sorted(told, key=rank)[:MOST_LISTED], 1):
        source, reading = material.sources[report_id], material.readings[report_id]
        assert reading.headline
        result = f"{'Clean: ' if reading.outcome == 'clean' else ''}{quoted(reading.headline.quote)}"
        names = (f"{source.external_id}: {short_title(source.title)}".rstrip(": "), source.external_id)
        named = pen.first_that_ties(*(pen.claim(name, "fact", [reading.headline.evidence]) for name in names))
        texts = [named.text, auditee(source), str(source.year or ""), result]
        rows.append(
            [
                Cell(id=f"{LIST_TABLE}.{number}.{column}", text=text, evidence=[reading.headline.evidence])
                if text
                else Cell(text="")
                for column, text in enumerate(texts, 1)
            ]
        )
    columns = ["Report", "Audited", "Published", "What it found"]
    return Table(id=LIST_TABLE, title="The audits and their main results", columns=columns, rows=rows)
