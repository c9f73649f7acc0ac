import pytest

from tieout.domain.folder import load_domain
from tieout.register import builtin
from tieout.register.documents import passage


def samples(text):
    return builtin.read(passage(text), load_domain()).samples


@pytest.mark.parametrize(
    ("text", "size", "failed"),
    [
        ("Of the 100 sampled claims, 65 complied with requirements, but 35 did not.", 100, 35),
        ("We found that 12 of the 80 sampled invoices were unallowable.", 80, 12),
        ("The hospital complied with the billing rules for 140 of the 175 claims that we reviewed.", 175, 35),
        ("We tested 45 tenant files. Six files did not have a signed lease.", 45, 6),
        ("For 2 out of 25 students tested, the college did not report the withdrawal.", 25, 2),
        ("98 of the 100 sampled claims were allowable but two were not.", 100, 2),
        ("Of the 100 sampled claims, 12 percent did not comply.", 100, 12),
        ("We found that 25 percent of the 60 payments that we tested lacked a receipt.", 60, 15),
        ("The county did not use the correct rate for 31 of the 240 claims we reviewed.", 240, 31),
        ("In three (3) of the twenty (20) files tested, the lease was not signed.", 20, 3),
        ("Of the 90 claims sampled, 50 were improper. Of the 50 claims, 9 had more than 1 error.", 90, 50),
    ],
)
def test_a_sample_has_its_size_and_its_failures(text, size, failed):
    assert [(each.size, each.failed, each.main) for each in samples(text)] == [(size, failed, True)]


@pytest.mark.parametrize(
    "text",
    [
        "Of the 400 sampled claims, 12 percent did not comply.",  # any number from 46 to 50
        "Of the $400 in sampled costs, $30 were unallowable.",
        "The agency runs 40 offices in 9 counties.",
    ],
)
def test_other_counts_are_no_sample(text):
    assert samples(text) == []


def test_what_was_sampled_is_kept():
    assert (
        samples("We found that 12 of the 80 travel vouchers that we tested were unsupported.")[0].unit
        == "travel vouchers"
    )


def test_one_exception_of_a_list_is_not_the_samples_result():
    text = (
        "In a sample of 50 tenant files, we noted the following exceptions:\n"
        "• Two files lacked proof of income.\n• Six files had no signed lease.\n• One file had the wrong rent."
    )
    assert samples(text) == []


def test_a_clean_audits_whole_sample_did_not_fail():
    text = (
        "The clinic claimed travel costs that were allowable under the rules. Therefore, we are making no "
        "recommendations. For all 40 of the trips reviewed (1) the trips were related to covered services and derived "
        "from unpaid amounts, and (2) there was no likelihood of recovery."
    )
    assert [(each.size, each.failed) for each in samples(text)] == [(40, 0)]
