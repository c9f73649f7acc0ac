import pytest

from benchmarks.amounts import DATA, SHARED, passage, rows
from tieout.contracts.errors import UsageError
from tieout.contracts.evidence import Evidence
from tieout.domain.folder import Domain, load_domain
from tieout.evidence.amounts import amounts_in
from tieout.register.amount_rules import LOSSES, read_sums
from tieout.register.amount_weights import AmountWeights, signs


def amounts(quote, before="", domain=None):
    place = {"query_id": "q001", "table": "findings", "row_id": 1, "column": "text", "start": 0, "end": len(quote)}
    evidence = Evidence(id="e1", report_id=1, quote=quote, context=before + quote, **place)
    return amounts_in(evidence, domain or load_domain())


@pytest.mark.parametrize(
    ("quote", "kinds"),
    [
        ("Of the $900 we reviewed, $700 was allowable and $200 was unallowable.", "volume volume confirmed"),
        ("Based on our sample, we estimate that the county overpaid at least $4 million.", "estimated"),
        ("The State paid $8,000 ($5,000, Federal share) for 12 deceased enrollees.", "confirmed confirmed"),
        ("We set aside $80,000 and questioned $2,000.", "set_aside confirmed"),
        ("The clinic claimed $9,000 in potentially unallowable rent.", "set_aside"),
        ("We estimate that the State could have saved $3 million.", "savings"),
        ("The auditors found $500 of the $9,000 claimed was unsupported.", "confirmed volume"),
        (
            "Acme, Inc., paid $700 for 4,200 visits from May 1, 2009, to May 9, 2010, that were unsupported.",
            "confirmed",
        ),
        ("Items totaling $900 were allowable, but four totaling $60 were not.", "volume confirmed"),
        ("The county made unallowable payments of $800 to fee-for-service clinics.", "confirmed"),
        ("The county received $700 more than it was entitled to.", "confirmed"),
        ("It paid $82 million to clinics for people who were actually deceased.", "confirmed"),
        ("The county should determine what portion of the $9,000 was allowable.", "set_aside"),
        ("We estimate that it overpaid $5,170. It should refund the $5,170.", "estimated estimated"),
        ("The county should recover $400 in payments for sampled items.", "confirmed"),
        ("We recommend that the costs claimed for 2019 be reduced by $1,300.", "confirmed"),
        ("It claimed unallowable costs of $300 for meals and $200 for gifts.", "confirmed confirmed"),
        ("QUESTIONED COSTS\n$45,100\nCONTEXT\nWe tested 40 files.", "confirmed"),
        ("Questioned Costs - Known $5,200, Likely $88,100", "confirmed estimated"),
        ("Known questioned costs are $4,100 and likely questioned costs are $91,000.", "confirmed estimated"),
        ("The county may have made about $600 in improper payments.", "set_aside"),
        ("It claimed $700 in undocumented costs, which we are setting aside.", "set_aside"),
        ("We estimate that it overpaid $70 million. It should refund $70 million.", "estimated estimated"),
    ],
)
def test_each_figure_gets_the_kind_that_its_own_words_give(quote, kinds):
    assert [amount.kind for amount in amounts(quote)] == kinds.split()


@pytest.mark.parametrize(
    "quote",
    [
        "Most payments of $50,000 or more were incorrect.",
        "The improper claims exceeded the limit of $200.",
        "The county was overpaid at a rate of $12 per visit.",
        "The Recovery Act provided an estimated $87 billion in additional funding.",
        "These overpayments are about 2 percent of the $4 billion that the State paid.",
        "The hospital was improperly underpaid $4,000.",
        "The contractor did not claim $60,000 of allowable costs.",
        "The agency, which made errors, was awarded $5 million.",
        "The $30 million that the State claimed exceeded the limit by $2 million.",
        "Although allowable, transactions totaling $9,000 were posted to incorrect accounts.",
        "The college could have overcharged the grant $3,000.",
        "The law provided $20 million for the care of undocumented aliens.",
        "We found no overpayments in the $2 million reviewed.",
        "Questioned costs: $0",
        "The unallowable payments are small compared with the $31 billion paid.",
        "Our review of 150 claims totaling $500,000 disclosed that 25 did not comply.",
        "The county did not report the Federal share on about $300 million in collections.",
        "The county recouped $40 million in excess payments.",
        "The edits prevented $200 million in improper payments.",
        "The estimate of improper payments is $7 billion less than last year's.",
        "The fund's assets exceeded its liabilities by $4 billion.",
        "The State paid $8 million to clinics, some of which were ineligible.",
        "If the county had paid up to its limit, an overpayment of $4 million would have occurred.",
        "The agency awarded $299,000 to the college to replace equipment lost in a storm.",
        "It claimed $41,200 in unsupported costs. It should determine what portion of the $41,200 was allowable.",
        "The grantee drew $40,000 in excess of its immediate cash needs.",
        "The State paid $90,000 to suppliers that were terminated by another payer.",
        "The State improperly reduced its Federal reimbursement by $8,000.",
        "Its claim for reimbursement of $9,000 was overstated by $400.",
        "Two doctors were charged with fraudulently billing $9 million.",
        "Claims totaling $9,300 were partially or wholly unallowable.",
        "The inflated rates will result in overpayments of $2 billion.",
        "The county remitted the Federal share of overpayments totaling $6,000.",
    ],
)
def test_a_sum_that_is_no_loss_is_not_called_one(quote):
    assert amounts(quote)[0].kind not in LOSSES


def test_claims_for_federal_reimbursement_are_federal_money():
    (amount,) = amounts("Its claims for Federal reimbursement for rides, totaling $6 million, did not comply.")
    assert (amount.kind, amount.basis) == ("confirmed", "federal_share")


def test_a_federal_share_takes_the_kind_of_its_total_and_names_it():
    quote = "We estimate overpayments of at least $1.5 million (Federal share $900,000)."
    total, share = amounts(quote)
    assert (total.basis, total.hedge, total.value) == ("total", "at least", 1_500_000)
    assert (share.kind, share.basis, share.federal_share_of) == ("estimated", "federal_share", "$1.5 million")
    assert quote[share.start :].startswith(share.text)


@pytest.mark.parametrize(
    ("quote", "basis"),
    [
        ("The State improperly claimed $900 in Federal Medicaid reimbursement.", "federal_share"),
        ("The State should refund $900 in Medicaid FFP.", "federal_share"),
        ("The State claimed $900 unallowable Federal reimbursement.", "federal_share"),
        ("The Medicaid agency was overpaid $900 in Federal funds.", "federal_share"),
        ("Of the $9,000 (Federal share) reviewed, $900 was unallowable.", "federal_share"),
        ("The charity received $900 in Federal funds.", "total"),
        ("The Medicaid agency did not refund the Federal share on $900.", "total"),
    ],
)
def test_a_sum_is_the_federal_share_only_where_governments_share_the_cost(quote, basis):
    assert amounts(quote)[-1].basis == basis


def test_the_sentence_before_explains_a_part_of_its_sum():
    quote = "Of this amount, $400 was for drugs."
    assert [(a.kind, a.start) for a in amounts(quote, "It improperly claimed $900. ")] == [("confirmed", 16)]
    assert amounts(quote, "It spent $900. ")[0].kind == "volume"


def with_weights(folder, weights):
    text = f'kinds = ["confirmed", "volume"]\n[weights]\n{weights}'
    (folder / "amount_weights.toml").write_text(text, encoding="utf-8")
    return Domain(folder)


@pytest.mark.parametrize(
    ("quote", "weight", "kind"),
    [
        ("It overpaid $500 to clinics.", 400, "confirmed"),
        ("It overpaid $500 to clinics.", 100, "unclassified"),
        ("It overpaid $500 to clinics.", -100, "volume"),
        ("It paid $500 to clinics.", 200, "unclassified"),
        ("It paid $500 to clinics.", 400, "confirmed"),
        ("It may have overpaid $500 to clinics.", 900, "set_aside"),
        ("We estimate that it overpaid $500 to clinics.", 900, "estimated"),
    ],
)
def test_weights_need_more_to_make_a_loss_than_to_keep_one_and_drop_no_hedge(tmp_path, quote, weight, kind):
    domain = with_weights(tmp_path, f'"near clinics" = [{weight}, 0]')
    assert [amount.kind for amount in amounts(quote, domain=domain)] == [kind]


def test_our_weights_do_not_overrule_a_users_cues(tmp_path):
    (tmp_path / "amounts.toml").write_text("loss = ['awarded']", encoding="utf-8")
    assert amounts("The college was awarded $500.", domain=Domain(tmp_path))[0].kind == "confirmed"


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")
def test_the_weights_are_of_signs_that_the_code_still_gives():
    domain, given = load_domain(), set()
    for text in {passage(row)[0] for row in rows(DATA / "tuned_amounts.jsonl")}:
        given.update(*(signs(text, found, domain) for found in read_sums(text, domain)))
    weighed = domain.load("amount_weights", AmountWeights).weights.keys()
    assert weighed and weighed <= given, "run python -m benchmarks.fit_amounts"


def test_with_no_vocabulary_every_figure_is_unclassified(tmp_path):
    (tmp_path / "amounts.toml").write_text("", encoding="utf-8")
    assert [a.kind for a in amounts("It overpaid $5.", domain=Domain(tmp_path))] == ["unclassified"]


def test_a_phrase_that_is_no_pattern_is_named(tmp_path):
    (tmp_path / "amounts.toml").write_text("loss = ['over(paid']", encoding="utf-8")
    with pytest.raises(UsageError, match=r"over\(paid"):
        amounts("It overpaid $5.", domain=Domain(tmp_path))
