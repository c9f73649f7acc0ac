import random
import re
import tomllib
from pathlib import Path

import pytest

from tests.findings import EVIDENCE, METRICS, SOURCES, claim
from tieout.domain.folder import Domain, load_domain
from tieout.evidence.checks import check_claim

CASES = tomllib.loads(Path(__file__).with_name("claim_cases.toml").read_text(encoding="utf-8"))


def check(cites, text, kind="fact", domain=None):
    return check_claim(claim(text, cites, kind), EVIDENCE, METRICS, SOURCES, domain or load_domain())


@pytest.mark.parametrize("case", CASES["sound"], ids=lambda case: case[1])
def test_an_honest_claim_passes(case):
    faults, passed = check(*case)
    assert [fault.message for fault in faults] == []
    assert "citations" in passed


@pytest.mark.parametrize(
    ("name", "case"), [(name, case) for name in CASES if name != "sound" for case in CASES[name]], ids=str
)
def test_a_faulty_claim_fails_the_check_that_names_its_fault(name, case):
    faults, passed = check(*case)
    assert name in {fault.check for fault in faults}, faults
    assert name not in passed


@pytest.mark.parametrize(
    ("cites", "text", "kind"),
    [
        (
            "e1 e4",
            "Ohio (2012): “55 complied with requirements, but 45 did not” [Report 1]; $310,400 [Report 2]",
            "fact",
        ),
        ("e2", "Ohio: an estimated $1,234,567 ($740,740 Federal share) improperly claimed [Report 1]", "fact"),
        ("m1 m2 m3 m4 m5", "Found in 3 of the 32 reports studied, in 7 states, 2015 to 2016.", "computed"),
    ],
)
def test_every_change_of_one_digit_is_caught(cites, text, kind):
    assert check(cites, text, kind)[0] == []
    for digit in re.finditer(r"\d", text):
        for other in set("0123456789") - {digit[0]}:
            edited = text[: digit.start()] + other + text[digit.end() :]
            assert check(cites, edited, kind)[0], edited


def test_a_message_gives_what_is_needed_to_mend_the_claim():
    (fault,), _ = check("e4", "Iowa had $301,400 in unallowable claims [Report 2].")
    assert fault.claim_id == "c1"
    assert "$301,400" in fault.message
    assert "$310,400" in fault.message


def test_with_no_vocabulary_figures_and_quotations_are_still_checked(tmp_path):
    for name in ("wording", "amounts", "names"):
        (tmp_path / f"{name}.toml").write_text("", encoding="utf-8")
    empty = Domain(tmp_path)
    assert check("e4", "Iowa (2014): “$310,400 was unallowable” [Report 2]", domain=empty)[0] == []
    faults, _ = check("e4", "Utah (2014; $5): “$310,400 was fine” [Report 2]", domain=empty)
    assert {"names", "figures", "quotations"} <= {fault.check for fault in faults}


def test_a_jumble_of_words_is_judged_and_raises_nothing():
    chance = random.Random(2)
    pieces = [word for cases in CASES.values() for case in cases for word in case[1].split()]
    pieces += ["“”", '"', "…", "“.”", "$", "0", "$0", "0 of 0", "9" * 400, "²", "٣", "İ", "\n", "because", "[Report 1]"]
    failed = 0
    for _ in range(600):
        text = " ".join(chance.choices(pieces[-15:] * 8 + pieces, k=chance.randrange(14)))
        cites = " ".join(chance.sample([*EVIDENCE, *METRICS], 2))
        failed += bool(check(cites, text, chance.choice(["fact", "computed", "inference", "suggestion"]))[0])
    assert failed > 550
