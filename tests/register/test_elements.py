import tomllib

import pytest

from tieout.contracts.errors import UsageError
from tieout.contracts.register import Document, SourceText
from tieout.domain.folder import Domain, load_domain
from tieout.register.deficiencies import cued_kinds, deficiencies
from tieout.register.kinds import Fault, read_kinds
from tieout.register.statements import read_statements
from tieout.roles.analyst.wording import remedies
from tieout.text.cues import Cues, words_of

VOCABULARY = load_domain()
MISREAD = pytest.mark.xfail(reason="The fitted model needs more labels of this kind.", strict=True)


def element_of(sentence, domain):
    document = Document(1, "R-1", "Shelters", None, None, None, [SourceText("findings", "text", 1, sentence)])
    return read_statements(document, domain)[0].statement.element


@pytest.mark.parametrize(
    ("sentence", "element"),
    [
        ("The county did not inspect 12 of its 40 shelters.", "condition"),
        ("The county didn't inspect its shelters.", "condition"),
        ("Not all of the costs claimed were allowable.", "condition"),
        ("The plan did not update its price list weekly as State law requires.", "condition"),
        ("These errors occurred because the county had no checklist.", "cause"),
        ("As a result, the county overpaid its vendors $40,000.", "effect"),
        ("Providers must keep a record of each visit.", "criteria"),
        pytest.param("The programme does not pay for meals.", "criteria", marks=MISREAD),
        ("The law requires a refund if the county did not spend the award.", "criteria"),
        ("The county complied with the terms of its grant.", "clean"),
        ("Payments to the hospital did not exceed its limit.", "clean"),
        ("We did not identify any duplicate payments.", "clean"),
        ("We found no overpayments.", "clean"),
        ("A prior audit found that the county did not inspect its shelters.", "background"),
        ("We did not review the county's other grants.", "method"),
        ("The programme serves 4,000 families.", "background"),
        ("We recognize that some of the unsupported costs would have been allowable.", "background"),
        ("A weakness does not necessarily mean that the county improperly paid anyone.", "background"),
        ("We recognize that staff were few, but the county did not inspect its shelters.", "condition"),
        ("Our objective was to determine whether the county made improper payments.", "method"),
        ("We recommended that the county refund $40,000 in unallowable costs.", "recommendation"),
        ("The county did not concur with our second recommendation.", "response"),
        ("If a stay was not necessary, the claim is denied.", "background"),
        pytest.param(
            "-- Recover payments of $9,000 for people who were not eligible;", "recommendation", marks=MISREAD
        ),
        ("Cause: Staff turnover.", "cause"),
    ],
)
def test_a_sentence_is_given_its_element(sentence, element):
    assert element_of(sentence, VOCABULARY) == element


@pytest.mark.parametrize(
    ("pattern", "sentence", "matches"),
    [
        ("not ~2 inspect*", "It did not always inspect them.", True),
        ("not ~1 inspect*", "It did not in every case inspect them.", False),
        ("not ~4 inspect*", "It did not pay, but inspected them.", False),
        ("not ~1 inspect*", "It did not (1) train its staff at any time or (2) inspect the homes.", True),
        ("@lack plan_of_care", "There was no plan of care.", True),
        ("agency paid $", "The agency (the Department) paid $1.2 million.", True),
        ("^ # of #", "All but 3 of 9 failed.", False),
        ("modified", "The opinion was modiﬁed.", True),
    ],
)
def test_patterns_match_within_a_clause_and_across_a_list(pattern, sentence, matches):
    assert bool(Cues({"cue": [pattern]}, {"lack": ["no", "lack of"]}).find(words_of(sentence))) is matches


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        (
            "Aides lacked the required training, and visits were not documented.",
            {"qualifications", "unsupported_services"},
        ),
        (
            "Errors included no nursing supervision, no documentation of services.",
            {"supervision", "unsupported_services"},
        ),
        ("The county paid 14 duplicate claims.", {"duplicates"}),
        ("The county did not keep a log to detect duplicate claims.", set()),
        ("We did not find any duplicate payments, but the budget was late.", set()),
        ("This could result in benefits being given to ineligible families.", set()),
        ("The Department of Human Services has not provided a budget for paid leave.", set()),
        ("The improper payment rate was 6 percent.", set()),
        ("The budget was late, but no hospital payments exceeded the limit.", set()),
        ("The State did not audit its managed care plans' travel.", {"contractor_oversight"}),
    ],
)
def test_a_deficiency_counts_only_where_it_is_stated(sentence, kinds):
    assert read_kinds(Fault(sentence, "", "", 0.95, False), VOCABULARY).keys() == kinds


def test_a_kind_is_found_in_words_that_no_cue_has():
    sentence = "There is minimal segregation of duties among the personnel of the accounting office."
    assert not cued_kinds(sentence, "", "", VOCABULARY)
    assert "segregation" in read_kinds(Fault(sentence, "", "", 0.95, False), VOCABULARY)


def test_a_cue_in_a_sentence_on_something_else_is_refused():
    sentence = "This lack of awareness of the laws is not confined to Oregon."
    assert "not_homebound" in cued_kinds(sentence, "", "", VOCABULARY)
    assert "not_homebound" not in read_kinds(Fault(sentence, "", "", 0.95, True), VOCABULARY)


def test_a_users_own_kind_is_decided_by_its_cues(tmp_path):
    kind = '[kinds.bridges]\nheading = "Bridges rusted"\nrequirement = "paint"\ncues = ["not ~2 paint*"]'
    (tmp_path / "deficiencies.toml").write_text(kind, encoding="utf-8")
    fault = Fault("The county did not paint the bridge, and paid 14 duplicate claims.", "", "", 0.95, False)
    assert read_kinds(fault, Domain(tmp_path)) == {"bridges": 1.0}


def test_a_bad_pattern_is_named_with_its_file(tmp_path):
    (tmp_path / "elements.toml").write_text('[cues]\nfault = ["@nothing wrong"]', encoding="utf-8")
    with pytest.raises(UsageError, match=r"elements\.toml.*no class of words called @nothing"):
        element_of("It was wrong.", Domain(tmp_path))


def test_every_kind_has_a_procedure_that_can_be_filled_in_and_no_figures():
    procedures = tomllib.loads(VOCABULARY.path("procedures").read_text(encoding="utf-8"))
    kinds = deficiencies(VOCABULARY).kinds
    assert procedures["kinds"].keys() == set(kinds)
    assert {name for remedy in remedies(VOCABULARY).values() for name in remedy.answers} <= kinds.keys()
    for procedure in [procedures["default"], *procedures["kinds"].values()]:
        for sentence in [procedure["objective"], procedure["population"], procedure["question"], *procedure["tests"]]:
            filled = sentence.format(requirement="checks", program="the program")
            assert filled[-1] in ".?" and ". " not in filled and not any(map(str.isdigit, filled)), filled
        assert procedure["documents"]
