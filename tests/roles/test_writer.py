import pytest

import tieout
from tests.support import write_jsonl
from tieout.contracts.evaluation import Fault
from tieout.contracts.report import Amount
from tieout.domain.folder import load_domain
from tieout.roles.report_writer.pen import amount_phrase
from tieout.roles.report_writer.revision import revise
from tieout.run.job import Inputs
from tieout.run.publish import final_report


@pytest.mark.parametrize(
    ("kind", "basis", "hedge", "phrase"),
    [
        ("confirmed", "total", None, "questioned $4 million"),
        ("estimated", "federal_share", None, "questioned an estimated $4 million in Federal funds"),
        ("estimated", "total", "at least", "questioned at least $4 million, by estimate"),
        ("set_aside", "total", "about", "set aside about $4 million"),
        ("savings", "total", None, "saw possible savings of $4 million"),
    ],
)
def test_an_amount_keeps_its_hedge_kind_and_basis(kind, basis, hedge, phrase):
    amount = Amount(
        evidence="e1", report_id=1, text="$4 million", start=0, value=4e6, kind=kind, basis=basis, hedge=hedge
    )
    assert amount_phrase(amount, "") == phrase


def test_an_amount_keeps_the_estimate_and_the_period_of_its_sentence():
    sentence = "We estimated that the plan could save $4 million ($2 million Federal share) a year."
    fields = {"text": "$4 million", "start": sentence.index("$"), "value": 4e6, "kind": "savings", "basis": "total"}
    amount = Amount(evidence="e1", report_id=1, **fields)
    assert amount_phrase(amount, sentence) == "saw possible savings of an estimated $4 million a year"


def material_of(folder):
    return Inputs(folder, next(task for task in folder.tasks() if task.kind == "report")).material()


def test_a_revision_mends_or_withdraws_what_it_is_sent_and_touches_nothing_else(sample_run):
    (draft,) = sample_run.drafts()
    fact = next(claim for claim in draft.statements() if claim.kind == "fact" and "as a whole" in claim.text)
    step = next(claim for claim in draft.statements() if claim.label == "Test")
    faults = [Fault(claim_id=claim.id, check="figures", message="Wrong.") for claim in (fact, step)]
    revised = revise(draft, faults, [], 2, material_of(sample_run), load_domain(), None)
    before, after = ({claim.id: claim for claim in report.statements()} for report in (draft, revised))
    assert {name for name in before if before[name] != after.get(name)} == {fact.id, step.id}
    assert step.id not in after and after[fact.id].evidence == fact.evidence[:1]
    assert [(one.claim_id, one.after is None) for one in revised.revisions] == [(fact.id, False), (step.id, True)]
    assert any("withdrew 1 statement" in note for note in revised.sections[-1].notes)


def test_a_heading_or_cell_that_still_fails_is_taken_out_and_listed(sample_run):
    (draft,), (evaluation,) = sample_run.drafts(), sample_run.evaluations()
    heading = next(section for section in draft.sections if section.evidence)
    cell = next(cell for row in draft.tables[0].rows for cell in row if cell.id)
    faults = [Fault(claim_id=name, check="names", message="Wrong.") for name in (heading.id, cell.id)]
    report = final_report(draft, evaluation.model_copy(update={"faults": faults}), material_of(sample_run).sources)
    assert report.status == "failed" and "FAILED" in report.notices[0]
    assert [one.text for one in report.removed] == [heading.title, cell.text]
    assert not {heading.id, cell.id} & {claim.id for claim in report.statements()}


def test_an_example_names_its_audits_subject_only_where_the_question_has_none(tmp_path):
    audit = {
        "external_id": "A",
        "title": "Ohio Claimed Unallowable Family Planning Costs",
        "published": "2014",
        "findings": [{"text": "We estimated that the State agency received $487,000 in unallowable reimbursement."}],
    }
    where = {"db": tmp_path / "c.duckdb", "runs": tmp_path / "runs"}
    tieout.ingest(write_jsonl(tmp_path / "reports.jsonl", [audit]), db=where["db"])
    wide, narrow = (
        tieout.ask(f"What have audits found {rest}?", **where).report.read_text(encoding="utf-8")
        for rest in ("in Ohio", "about family planning")
    )
    assert "Ohio (2014, on family planning): “" in wide
    assert "Ohio (2014): “" in narrow
