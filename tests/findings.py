"""A few invented audits for the tests of the checks and the evaluator."""

from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim, Report, Section
from tieout.evidence.citations import cited

SOURCES = {
    number: Source(
        report_id=number, external_id=f"X-{number}", title=title, states=[state], year=year, programmes=["Medicaid"]
    )
    for number, title, state, year in [
        (1, "Home Care Claims", "Ohio", 2012),
        (2, "Home Care Timesheets", "Iowa", 2014),
        (3, "Home Care Controls", "Aldermere", 2015),
        (4, "Attendant Screening", "Utah", 2016),
    ]
}
_QUOTES = {
    "e1": (1, "Of the 100 claims in our sample, 55 complied with requirements, but 45 did not."),
    "e2": (
        1,
        "We estimated that the agency improperly claimed at least $1,234,567 ($740,740 Federal share) "
        "from 2008 through 2010.",
    ),
    "e3": (1, "The agency did not adequately monitor providers because it had no written procedures."),
    "e4": (2, "Of the $9,000,000 that we reviewed, $310,400 was unallowable because timesheets were missing."),
    "e5": (2, "The agency may have paid attendants who lacked the required training."),
    "e6": (3, "The department complied with billing requirements, and we found no errors."),
    "e7": (2, "We recommend that the agency refund $310,400 and strengthen its review of timesheets."),
    "e8": (4, "The agency did not always screen attendants within 30 days."),
    "e9": (4, "The forms marked “final” were not signed by the nurse."),
    "e10": (4, "Utah underreported collections on line 9 of Form AB-12 and did not accurately report its collections."),
    "e11": (4, "Utah did not report 70 refunds totaling $9,000. It delayed reporting 20 refunds totaling $4,000."),
    "e12": (4, "Home visits increased by 40 percent while clinic visits increased by 9 percent."),
    "e13": (4, "The clinic complied with billing rules for 80 of the 95 claims. However, 15 claims had errors."),
    "e14": (4, "We found no serious noncompliance with licensing law. Utah based its rates on unaudited statements."),
    "e15": (4, "Utah overpaid 24 chemistry claims and 28 urinalysis claims."),
    "e16": (4, "Of the 100 days in our sample, 36 were billed properly. Utah improperly billed the remaining 64 days."),
    "e17": (4, "The center complied with staffing rules, but did not comply with background check requirements."),
}
EVIDENCE = {
    name: Evidence(
        id=name,
        report_id=report_id,
        query_id="q001",
        table="recommendations" if "recommend" in quote else "findings",
        row_id=int(name[1:]),
        column="text",
        start=0,
        end=len(quote),
        quote=quote,
        context=f"{quote} The programme cost $77,000 in all.",
    )
    for name, (report_id, quote) in _QUOTES.items()
}
METRICS = {
    name: Metric(id=name, label=name, value=value, unit=unit, query_id="q002", column="n", evidence=evidence)
    for name, value, unit, evidence in [
        ("m1", 3, "reports", ["e3", "e4", "e8"]),
        ("m2", 32, "reports", []),
        ("m3", 7, "states", []),
        ("m4", 2015, "year", []),
        ("m5", 2016, "year", []),
        ("m6", 4, "reports", ["e1", "e2", "e4"]),
        ("m7", 572_170.0, "dollars", []),
    ]
}


def claim(text, cites, kind="fact", name="c1"):
    names = cites.split()
    return Claim(
        id=name,
        text=text,
        kind=kind,
        evidence=[n for n in names if n[0] == "e"],
        metrics=[n for n in names if n[0] == "m"],
    )


def report(*claims, **fields):
    """With its list of sources made to agree."""
    fields.setdefault("sections", [Section(id="s1", title="Findings", part="findings", claims=list(claims))])
    draft = Report(
        title="T",
        question="What went wrong?",
        date="2020-01-01",
        engine="built-in",
        metrics=list(METRICS.values()),
        **fields,
    )
    numbers = sorted({number for each in draft.statements() for number in cited(each.text)} & SOURCES.keys())
    return draft if "sources" in fields else draft.model_copy(update={"sources": [SOURCES[n] for n in numbers]})
