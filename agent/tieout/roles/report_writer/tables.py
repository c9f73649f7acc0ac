"""The computed tables. A cell that states a result cites it; one that only names a report is the source's own label."""

from collections import Counter
from collections.abc import Sequence

from tieout.contracts.analysis import Audit
from tieout.contracts.report import Amount, Cell, Table
from tieout.evidence.citations import cite
from tieout.evidence.titles import auditee, short_title
from tieout.roles.report_writer.author import Assignment
from tieout.roles.report_writer.composer import Composer, evidence_of
from tieout.text.templates import capitalized

MOST_AUDITS = 100
AMOUNTS = "amounts-by-kind"
_MOST_STATES = 20
_KINDS = ("confirmed", "estimated", "set_aside", "at_risk", "savings")


def tables_of(assignment: Assignment, composer: Composer) -> list[Table]:
    material = composer.material
    found = material.research.get(assignment.section.id)
    tables = list(found.tables) if found else []
    surveyed = any(chapter.part in ("findings", "subjects") for chapter in material.outline.chapters)
    makers = {
        "list": _audits,
        "financial": _amounts,
        "states": _by_state,
        **({"reading": _by_year} if surveyed and not material.is_thin else {}),
    }
    if assignment.job in makers and material.style != "brief":
        tables.append(makers[assignment.job](composer))
    return [table for table in tables if table.rows]


def _table(name: str, rows: Sequence[Sequence[Cell]], composer: Composer, **more: object) -> Table:
    """Whatever rests on something gets an id, and is checked."""
    numbered = [
        [
            cell.model_copy(update={"id": f"{name}.{row}.{column}"}) if cell.evidence or cell.metrics else cell
            for column, cell in enumerate(cells, 1)
        ]
        for row, cells in enumerate(rows, 1)
    ]
    key = name.replace("-", "_")
    fields = {"title": composer.say(f"{key}_title"), "columns": composer.say(f"{key}_columns").split(" | ")}
    return Table.model_validate({"id": name, "rows": numbered} | fields | more)


def _audits(composer: Composer) -> Table:
    """Problems first, then the most at stake, then the newest. Those that may be off the topic come last."""
    material = composer.material

    def rank(audit: Audit) -> tuple[bool, bool, float, int]:
        return (
            audit.doubtful,
            audit.outcome != "adverse",
            -material.at_stake(audit.report_id),
            -(material.sources[audit.report_id].year or 0),
        )

    rows = [_audit_row(audit, composer) for audit in sorted(material.audits.values(), key=rank)[:MOST_AUDITS]]
    return _table("audits", rows, composer)


def _result_cells(audit: Audit, composer: Composer) -> tuple[Cell, Cell, Cell, Cell]:
    say = composer.say
    blank, unrecorded = Cell(text=""), Cell(text=say("not_recorded"))
    sample, amount, response, follow_up = blank, blank, unrecorded, unrecorded
    if audit.sample and audit.tested:
        wording = "one_sample_cell" if audit.several and audit.tested.failed else "sample_cell"
        text = say(wording, failed=f"{audit.tested.failed:,}", size=f"{audit.tested.size:,}")
        if composer.ties(composer.claim(text, "fact", evidence_of(audit.sample))):
            sample = Cell(text=text, evidence=evidence_of(audit.sample))
    for main in audit.amounts[:1]:
        basis = say("basis_federal_share") if main.basis == "federal_share" else ""
        text = say("amount_cell", amount=composer.figure(main), kind=say(f"kind_{main.kind}").lower(), basis=basis)
        amount = Cell(text=text, evidence=[main.evidence])
    if audit.response and audit.response_evidence:
        text, said = say(f"response_{audit.response.replace(' ', '_')}"), [audit.response_evidence]
        is_plain = composer.ties(composer.claim(text, "fact", said))
        response = Cell(text=text, evidence=said) if is_plain else Cell(text=say("response_unclear"))
    if audit.follow_up and audit.follow_up_status:
        later = cite({audit.follow_up.report_id} - {audit.report_id})
        follow_up = Cell(
            text=f"{say(f'follow_up_{audit.follow_up_status}')} {later}".strip(), evidence=[audit.follow_up.evidence]
        )
    return sample, amount, response, follow_up


def _audit_row(audit: Audit, composer: Composer) -> list[Cell]:
    source, say = composer.material.sources[audit.report_id], composer.say
    sample, amount, response, follow_up = _result_cells(audit, composer)
    own = [
        *([audit.headline.evidence] if audit.headline else []),
        *sample.evidence,
        *amount.evidence,
        *response.evidence,
    ]
    own += follow_up.evidence if audit.follow_up and audit.follow_up.report_id == audit.report_id else []
    subject = short_title(source.title)
    is_unnumbered = subject and (
        subject.startswith(source.external_id) or composer.material.name(source.report_id) != source.external_id
    )
    labels = [
        auditee(source) or (source.states[0] if len(source.states) == 1 else ""),
        str(source.year or ""),
        subject if is_unnumbered else f"{source.external_id}: {subject}".rstrip(": "),
        say("outcome_cell", outcome=say(f"outcome_{audit.outcome}"), doubt=audit.doubtful and say("doubtful").lower()),
    ]
    cited = Cell(text=cite([audit.report_id]), evidence=own[:1]) if own else Cell(text="")
    return [*(Cell(text=text) for text in labels), sample, amount, response, follow_up, cited]


def _amounts(composer: Composer) -> Table:
    material, say = composer.material, composer.say
    own = (one for one in material.amounts if one.doubt != "aside")
    amounts = sorted(own, key=lambda one: (_KINDS.index(one.kind), one.basis != "total"))
    rows = [_amount_row(amount, composer) for amount in amounts]
    for subtotal in material.analysis.subtotals:
        total = Cell(text=subtotal.text, metrics=[subtotal.metric])
        terms = Cell(
            text=cite(sorted(one.report_id for one in subtotal.terms)),
            evidence=[one.evidence for one in subtotal.terms],
        )
        kind, basis = Cell(text=say(f"kind_{subtotal.kind}")), Cell(text=capitalized(say(f"basis_{subtotal.basis}")))
        rows.append([Cell(text="Subtotal"), Cell(text=""), total, kind, basis, terms])
    return _table(AMOUNTS, rows, composer)


def _amount_row(amount: Amount, composer: Composer) -> list[Cell]:
    source, say = composer.material.sources[amount.report_id], composer.say
    kind = say(f"kind_{amount.kind}")
    labels = [auditee(source) or short_title(source.title) or source.external_id, str(source.year or "")]
    stated = [composer.figure(amount), kind, capitalized(say(f"basis_{amount.basis}")), cite([amount.report_id])]
    cells = [Cell(text=text, evidence=[amount.evidence]) for text in stated]
    if amount.doubt:  # that is said of the reading, and rests on no words of the source
        cells[1] = Cell(text=say(f"doubt_{amount.doubt}", kind=kind))
    return [*(Cell(text=text) for text in labels), *cells]


def _by_year(composer: Composer) -> Table:
    metrics = composer.material.metrics
    rows = [
        [
            Cell(text=str(metric.value), metrics=[name]),
            Cell(text=f"{composer.material.number(count):,}", metrics=[count]),
        ]
        for name, metric in metrics.items()
        if name.startswith("year_") and (count := f"{name}_reports") in metrics
    ]
    return _table("reports-by-year", rows, composer, chart="columns")


def _by_state(composer: Composer) -> Table:
    material = composer.material
    states = [str(metric.value) for name, metric in material.metrics.items() if name.startswith("state_")]
    counts = {
        theme.heading: {state: f"{theme.id}_in_{state}" for state in states} for theme in material.analysis.themes
    }
    counts = {heading: found for heading, found in counts.items() if any(map(material.number, found.values()))}
    weight = Counter({state: sum(material.number(found[state]) for found in counts.values()) for state in states})

    def cell(metric: str) -> Cell:
        return Cell(text=f"{count:,}", metrics=[metric]) if (count := material.number(metric)) else Cell(text="")

    rows = [
        [Cell(text=state, metrics=[f"state_{state}"]), *(cell(found[state]) for found in counts.values())]
        for state, _ in weight.most_common(_MOST_STATES if len(material.question.frame.states) != 1 else 0)
    ]
    columns = [composer.say("themes_by_state_columns"), *counts]
    return _table("themes-by-state", rows, composer, columns=columns, chart="grid")
