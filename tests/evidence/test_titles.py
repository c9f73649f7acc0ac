import pytest

from tieout.contracts.corpus import Source
from tieout.evidence.titles import auditee


@pytest.mark.parametrize(
    ("title", "named"),
    [
        ("Review of Therapy Services Provided by Harbor Rehabilitation, Inc.", "Harbor Rehabilitation, Inc., Ohio"),
        ("Elm Valley Hospital Did Not Comply With Billing Rules", "Elm Valley Hospital, Ohio"),
        ("Review of Pension Costs of Mutual Care of Ohio, Inc., for 2004", "Mutual Care of Ohio, Inc."),
        (
            "Compliance Review of the University of Elm Medical Center for 2012",
            "University of Elm Medical Center, Ohio",
        ),
        ("Review of the Ports and Ferries Administration's Property", "Ports and Ferries Administration, Ohio"),
        ("Review of Inpatient Hospital Claims", "Ohio"),
        ("Payments Made to Elm Valley Hospital", "Ohio"),
        ("Ohio Claimed Unallowable Costs Incurred by Elm Aides, Inc.", "Ohio"),
    ],
)
def test_a_title_names_the_auditee_where_the_source_does_not(title, named):
    assert auditee(Source(report_id=1, external_id="A", title=title, states=["Ohio"])) == named
