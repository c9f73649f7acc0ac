import pytest

from tieout.contracts.corpus import AuditReport
from tieout.corpus.search.index import variants
from tieout.corpus.search.terms import Terms
from tieout.corpus.tags import Tag, derive_tags
from tieout.domain.folder import load_domain
from tieout.domain.names import programmes_in, state_name, states_in

VOCABULARY = load_domain()


def tags(kind, title, **fields):
    report = AuditReport(external_id="1", title=title, **fields)
    return [tag.value for tag in derive_tags(report, VOCABULARY) if tag.kind == kind]


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("Claims in West Virginia", ["West Virginia"]),
        ("Virginia and West Virginia", ["Virginia", "West Virginia"]),
        ("A clinic in Kansas City", ["Missouri"]),
        ("A clinic in Kansas City, Kansas", ["Kansas"]),
        ("A clinic in Kansas City, Missouri", ["Missouri"]),
        ("Arkansas’s claims", ["Arkansas"]),
        ("Washington State", ["Washington"]),
        ("A grantee in Washington, D.C.", ["District of Columbia"]),
        ("George Washington University Hospital", []),
        ("Washington County, Maine", ["Maine"]),
        ("Blue Cross and Blue Shield of South Carolina", []),
        ("NEW MEXICO OVERPAID", ["New Mexico"]),
        ("It ends with New", []),
    ],
)
def test_a_state_is_told_from_what_only_holds_its_name(text, states):
    assert states_in(text, VOCABULARY) == states


@pytest.mark.parametrize("spelling", ["NY", "ny", "N.Y.", "new york", "State of New York", "New York State"])
def test_a_state_is_known_by_any_spelling(spelling):
    assert state_name(spelling, VOCABULARY) == "New York"


def test_a_programme_is_known_by_its_local_name_and_not_by_an_agencys():
    assert programmes_in("Medi-Cal and Title XXI", VOCABULARY) == ["Medicaid", "CHIP"]
    assert programmes_in("The Centers for Medicare & Medicaid Services lost a chip", VOCABULARY) == []


def test_a_given_state_is_kept_and_not_marked_as_derived():
    for given, value in (("TX", "Texas"), ("North Tavish", "North Tavish")):
        report = AuditReport(external_id="1", title="Claims in Ohio", state=given)
        assert derive_tags(report, VOCABULARY) == [Tag("state", value, derived=False)]


def test_a_source_may_give_several_states():
    assert tags("state", "Claims", state="NY; NJ") == ["New York", "New Jersey"]
    assert tags("state", "Claims", state="Washington, DC") == ["District of Columbia"]


def test_the_audited_state_is_not_the_contractors_address():
    summary = "The contractor, based in Fort Wayne, Indiana, overpaid providers in Ohio."
    assert tags("state", "Claims Processed by Acme", summary=summary) == ["Ohio"]


def test_a_late_example_is_not_the_audited_state_but_a_list_of_states_is():
    opening = "The agency did not check its payments. " * 15
    assert tags("state", "Payments", summary=f"{opening}One clinic was in Ohio.") == []
    assert tags("state", "Payments", summary=f"{opening}We chose Ohio, Iowa and Utah.") == ["Ohio", "Iowa", "Utah"]


def test_a_states_auditor_audits_that_state():
    assert tags("state", "Fuel Taxes", jurisdiction="OR", summary="Idaho does better, and Idaho says so.") == ["Oregon"]


def test_a_programme_mentioned_in_passing_is_no_tag():
    assert tags("programme", "Medicare Claims", summary="Some patients also had Medicaid.") == ["Medicare"]


def test_topics_come_from_the_title_and_not_from_a_word_with_the_same_stem():
    assert tags("topic", "DSH and Capitated Rates") == ["disproportionate share hospital payments", "capitation"]
    assert tags("topic", "Capital Projects at the House") == []


def test_variants_put_a_term_in_its_other_names():
    assert "Health Care Financing Administration oversight" in variants("CMS oversight", VOCABULARY)
    assert variants("library shelves", VOCABULARY) == ["library shelves"]


def test_the_vocabulary_refers_only_to_subjects_that_it_has():
    terms = VOCABULARY.load("terms", Terms)
    assert {*terms.narrower, *terms.lay, *terms.incidental} <= {*terms.subjects, *terms.synonyms}


def test_a_state_field_may_be_abbreviated_or_name_no_state():
    assert tags("state", "Fees", state="Mass.; W. Va.") == ["Massachusetts", "West Virginia"]
    assert tags("state", "Fees in Missouri", state="U.S.") == ["Missouri"]
    assert states_in("Mass transit in 49 States and the District of Columbia", VOCABULARY) == []
