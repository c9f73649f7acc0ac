# ruff: noqa: E501
from contextlib import ExitStack
from datetime import date
from functools import partial

import pytest

from tests.support import write_jsonl
from tieout.contracts.question import Filters
from tieout.contracts.resources import resource
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.planner.frame_model import read_by_model
from tieout.roles.planner.parts import read_question
from tieout.roles.sql_agent.scope import find_scope
from tieout.roles.sql_agent.scope.screening import ModelScreener

STATE_AUDITOR = "Office of the State Auditor"
INSPECTOR = "Department of Health, Office of Inspector General"


def report(external_id, title, published, finding, background="", **fields):
    summary = f"{background} {finding}".strip()
    return {
        "external_id": external_id,
        "title": title,
        "published": published,
        "organization": INSPECTOR,
        "report_type": "audit",
        "summary": summary,
        "findings": [{"text": finding}],
    } | fields


REPORTS = [
    report("H1", "Ohio Paid Unallowable Medicaid Hospice Claims", "2009-04-02", "Ohio paid hospices for days with no certification of terminal illness."),
    report("H2", "Medicaid Hospice Claims in Texas", "2012-06-30", "Texas paid hospice claims that had no election statement."),
    report("H3", "Iowa Paid Medicaid Hospice Claims Correctly", "2014", "Every hospice claim that we tested was supported.", organization=STATE_AUDITOR, report_type="performance audit"),
    report("H4", "Medicare Hospice Eligibility", "2013-01-15", "Hospices enrolled patients who were not terminally ill."),
    report("H5", "Medicare Payments for Inpatient Hospice Care", "2015-03-01", "Hospices billed for inpatient care that was not needed."),
    report("H6", "Medicare Hospice Drug Claims", "2016-03-01", "Drugs that the hospice should have covered were billed again."),
    report("HX", "Draft: Medicaid Hospice Claims in Utah", "2016-01-01", "Utah paid hospices twice.", hidden=True),
    report("D1", "Medicaid Payments for Deceased Members in Ohio", "2011-02-01", "Ohio paid for services dated after the member's death."),
    report("D2", "Medi-Cal Capitation Paid After Death", "2015-09-09", "California kept paying plans for members who had died."),
    report("P1", "Medicaid Payments for Incarcerated People in Texas", "2013-05-05", "Texas paid for inmates of county jails."),
    report("C1", "Maine Correctly Claimed Medicaid Capital Costs", "2013-07-07", "Capital costs were correct."),
    report("N1", "Medicaid Nursing Home Rates in West Virginia", "2010-10-10", "Rates used cost reports that nobody had checked, and there was no segregation of duties.", "The audit of rates was part of a wider plan. The agency also runs clinics, a hospice and a laboratory."),
    report("N2", "Medicaid Laboratory Claims in Washington", "2012-12-12", "Washington paid for unbundled tests."),
    report("N3", "Medicaid Laboratory Claims in Washington, D.C.", "2003-12-12", "The District paid for duplicate tests."),
    report("T1", "Medicaid Dental Claims", "2014-02-02", "Dentists billed for teeth that had been removed.", state="North Tavish"),
    report("L1", "Overdue Fines at Branch Libraries", "2020", "Branch libraries waived overdue fines without approval."),
    report("L2", "Collection of Library Fines", "2021", "The library wrote off fines that it could have collected."),
]  # fmt: skip


class Office:
    """A corpus, and the two steps that find a scope in it."""

    def __init__(self, corpus):
        self.corpus = corpus

    def desk(self, model=None):
        return Desk(self.corpus, self.corpus.domain, date(2017, 6, 15), model)

    def question(self, text, model=None, **filters):
        read = partial(read_by_model, model) if model else read_question
        return refine(text, Filters(**filters), self.desk(model), read)

    def scope(self, text, model=None, **filters):
        return find_scope(self.question(text, model, **filters), self.desk(model), model and ModelScreener(model))

    def studied(self, text, model=None, **filters):
        return {entry.external_id for entry in self.scope(text, model, **filters).included}


@pytest.fixture(scope="module")
def open_office(tmp_path_factory):
    with ExitStack() as stack:

        def opened(reports=REPORTS, *, domain=True, db=None, **settings):
            folder = tmp_path_factory.mktemp("office")
            if not domain:
                for file in (resource("schema") / "domains" / "audit").glob("*.toml"):
                    if file.name != "answers.toml":  # the kinds of question, of which there must be one
                        (folder / file.name).write_text("", encoding="utf-8")
            given = Settings(db=str(db or folder / "c.duckdb"), vocabulary=None if domain else folder)
            if not db:
                ingest([write_jsonl(folder / "reports.jsonl", reports)], given)
            return Office(stack.enter_context(open_corpus(given.model_copy(update=settings))))

        yield opened


@pytest.fixture(scope="module")
def office(open_office):
    return open_office()
