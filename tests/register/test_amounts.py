import pytest

from benchmarks.labels import SHARED
from benchmarks.register import load
from tieout.contracts.errors import UsageError
from tieout.contracts.register import Document, SourceText
from tieout.domain.folder import Domain, load_domain
from tieout.register import builtin
from tieout.register.documents import passage
from tieout.register.groups import LOSSES


def amounts(text, domain=None):
    return builtin.read(passage(text), domain or load_domain()).amounts


def headlines(sums):
    return {(each.value, each.kind, each.basis) for each in sums if each.headline}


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
        ("Questioned Costs\nA.\tThe known amount is $1,130 and represents what was not remitted.", "confirmed"),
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
        "As a result, for $30,900,200 in claims reviewed, the States claimed unallowable costs totaling $2,100,300.",
        "The county remitted the Federal share of overpayments totaling $6,000.",
    ],
)
def test_a_sum_that_is_no_loss_is_not_called_one(quote):
    assert amounts(quote)[0].kind not in LOSSES


def test_a_federal_share_takes_the_kind_of_its_total_and_names_it():
    quote = "We estimate overpayments of at least $1.5 million (Federal share $900,000)."
    total, share = amounts(quote)
    assert (total.basis, total.hedge, total.value) == ("total", "at least", 1_500_000)
    assert (share.kind, share.basis, share.share_of) == ("estimated", "federal_share", 1_500_000)
    assert quote[share.start : share.end] == "$900,000"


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


def test_a_sum_at_risk_is_no_loss():
    found = amounts("We found $9,100 in improper payments. Another $4.1 million was at high risk of being improper.")
    assert [each.kind for each in found] == ["confirmed", "at_risk"]


def test_one_mention_of_the_whole_is_the_headline_and_its_parts_are_not():
    found = amounts(
        "The county claimed $912,000 in unallowable costs: $700,000 for rent and $212,000 for travel. "
        "We recommend that the county refund the $912,000."
    )
    assert [(each.headline, each.refund) for each in found] == [(True, True), *[(False, False)] * 2, (False, True)]


def test_sums_that_do_not_overlap_are_each_a_headline():
    found = amounts(
        "The clinic claimed $412,000 in unallowable rent. In addition, it claimed $96,000 in unsupported travel. "
        "We recommend that it refund the $412,000 and the $96,000."
    )
    assert headlines(found) == {(412_000, "confirmed", "total"), (96_000, "confirmed", "total")}


@pytest.mark.parametrize(
    ("found", "kind"), [("that may not have been allowable", "set_aside"), ("in unallowable rent", "confirmed")]
)
def test_a_sum_left_to_be_resolved_is_what_the_finding_says_it_is(found, kind):
    text = f"The county claimed $563,000 {found}. We recommend that it work with the funder to resolve the $563,000."
    assert headlines(amounts(text)) == {(563_000, kind, "total")}


def test_a_potential_overpayment_is_a_loss_only_once_it_is_asked_back():
    found = "The plan potentially overpaid $8.3 million for rides. "
    assert headlines(amounts(found)) == {(8_300_000, "set_aside", "total")}
    asked = "We recommend that it recover the $8.3 million in potential overpayments."
    assert headlines(amounts(found + asked)) == {(8_300_000, "confirmed", "total")}


def test_a_total_of_like_parts_is_the_headline_though_it_comes_last():
    found = amounts(
        "The clinic claimed $41,300 in unallowable rent. It also claimed $8,150 in unallowable travel. "
        "We recommend that it refund $49,450."
    )
    assert headlines(found) == {(49_450, "confirmed", "total")}


def test_last_years_questioned_costs_are_retold():
    text = (
        "Finding 2022-001\n\nCondition: The office paid a vendor twice.\n\nQuestioned Costs: $4,310\n\n"
        "Finding 2022-002\n\nCondition: The office did not keep timesheets.\n\n"
        "Summary Schedule of Prior Audit Findings\n\nFinding 2021-004\n\nQuestioned Costs: $88,200\n\n"
    )
    report = Document(0, "", "", None, None, None, [SourceText("passages", "text", 0, text)])
    found = builtin.read(report, load_domain()).amounts
    assert [(each.value, each.headline, each.retold) for each in found] == [(4_310, True, False), (88_200, False, True)]


@pytest.mark.parametrize(
    ("stored", "text", "currencies"),
    [
        ("CAD", "The clinic was overpaid $7,300.", ["CAD", "CAD"]),
        ("CAD", "The clinic was overpaid US$7,300.", ["USD", "CAD"]),
        ("GBP", "The clinic was overpaid $7,300.", ["USD", "USD"]),
    ],
)
def test_a_bare_dollar_sign_is_the_dollar_stored_with_the_finding(stored, text, currencies):
    texts = [SourceText("findings", "text", 0, text, currency=stored)]
    texts.append(SourceText("recommendations", "text", 0, "Recover $7,300."))
    found = builtin.read(Document(0, "", "", None, None, None, texts), load_domain()).amounts
    assert [each.currency for each in found] == currencies


def test_a_figure_that_a_pdf_has_spaced_is_read_whole():
    assert [each.value for each in amounts("It overpaid $17 ,733 and $1 .6 million.")] == [17_733, 1_600_000]


def test_a_national_estimate_in_the_background_is_no_headline():
    summary = (
        "Improper payments cost the program an estimated $17.5 billion in 2014. "
        "We surveyed 40 counties. We found that nine did not screen their providers."
    )
    report = Document(0, "", "", None, None, None, [SourceText("reports", "summary", 0, summary)])
    assert headlines(builtin.read(report, load_domain()).amounts) == set()


def test_a_headline_loss_makes_the_outcome_adverse():
    assert builtin.read(passage("The trust overpaid suppliers by £1.2 million."), load_domain()).outcome == "adverse"


@pytest.mark.parametrize(
    ("quote", "value"),
    [("It was overpaid $50, 280 for these claims.", 50_280), ("At a fee of $50, 280 claims were paid.", 50)],
)
def test_a_space_after_the_comma_splits_a_sum_only_where_a_count_follows(quote, value):
    assert [each.value for each in amounts(quote)] == [value]


def test_only_the_share_is_asked_back_where_the_recommendation_names_the_share():
    found = amounts("The State overpaid $850,000 ($510,000 Federal share). We recommend that it refund $510,000.")
    assert {each.value for each in found if each.refund} == {510_000}
    assert headlines(found) == {(850_000, "confirmed", "total"), (510_000, "confirmed", "federal_share")}


def test_a_refund_with_no_figure_means_the_main_loss():
    loss = "The clinic received overpayments of $61,200. "
    assert amounts(loss + "We recommend that it refund the overpayments.")[0].refund
    assert not amounts(loss + "We recommend that it train its staff.")[0].refund


def test_an_earlier_audits_sum_is_retold_and_no_headline():
    found = amounts("Our prior audit found overpayments of $7.3 million. This time the State overpaid $412,000.")
    assert [(each.retold, each.headline) for each in found] == [(True, False), (False, True)]


def test_a_finding_that_questions_nothing_has_no_headline_loss():
    condition = "Condition: The grant was overdrawn by $46,200.\nQuestioned costs: "
    assert headlines(amounts(condition + "None")) == set()
    assert headlines(amounts(condition + "$46,200")) == {(46_200, "confirmed", "total")}


def test_pounds_are_read_as_dollars_are_and_kept_apart_from_euros():
    found = amounts("The trust made improper payments of £4.7 million. Its Irish branch was awarded €4.7 million.")
    assert [(each.currency, each.kind, each.headline) for each in found] == [
        ("GBP", "confirmed", True),
        ("EUR", "volume", False),
    ]


def test_a_flattened_table_has_a_row_for_each_figure():
    assert len(amounts(" ".join(f"${1000 + number:,}" for number in range(1500)))) == 1500


def test_a_format_1_file_of_cues_loads_and_its_phrases_count(tmp_path):
    (tmp_path / "amounts.toml").write_text("left_open = ['x']\nfederal_share = ['Commonwealth part']", encoding="utf-8")
    assert amounts("It overpaid $500 ($300 Commonwealth part).", Domain(tmp_path))[1].share_of == 500


def test_a_phrase_that_is_no_pattern_is_named(tmp_path):
    (tmp_path / "amounts.toml").write_text("loss = ['over(paid']", encoding="utf-8")
    with pytest.raises(UsageError, match=r"over\(paid"):
        amounts("It overpaid $5.", Domain(tmp_path))


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")
def test_real_reports_that_were_not_fitted_to():
    documents = load("hhs_oig", {"A-04-15-04037", "A-03-07-00204", "A-02-14-01001", "OEI-02-10-00491"})
    read = {number: builtin.read(document, load_domain()) for number, document in documents.items()}
    carolina = read["A-04-15-04037"]
    assert headlines(carolina.amounts) == {
        (18_700_000, "estimated", "total"),
        (12_000_000, "estimated", "federal_share"),
        (3_100_000, "confirmed", "federal_share"),
    }
    assert {each.kind for each in carolina.amounts if each.value == 20_000_000} == {"volume"}
    assert {each.value for each in carolina.amounts if each.refund} == {12_000_000, 3_100_000}
    assert [(each.size, each.failed) for each in carolina.samples if each.main] == [(200, 118)]
    assert (717_000, "set_aside", "total") in headlines(read["A-03-07-00204"].amounts)
    jersey = read["A-02-14-01001"].amounts
    assert headlines(jersey) == {(64_700_000, "estimated", "total"), (11_300_000, "set_aside", "total")}
    assert not any(each.refund for each in jersey)
    assert [each.value for each in read["OEI-02-10-00491"].amounts if each.headline] == [268_000_000]


def test_the_part_that_was_paid_back_is_no_headline_loss():
    text = (
        "The State agency was awarded $6 million in ferry grants. The State agency complied with Federal requirements"
        " when distributing the $6 million to four ports. However, the State agency returned to the Federal Government"
        " only $873,000 of the $1.06 million of funds not spent by the ports. The State agency claimed the remaining"
        " $45,000 as administrative expenditures."
    )
    assert 873_000 not in {value for value, _, _ in headlines(amounts(text))}
