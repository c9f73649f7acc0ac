import pytest

from tests.analyst.bench import report, run

PAID_AFTER_DEATH = (
    "Of the 120 payments in our sample, 90 were not allowable, and were overpayments totaling $150,000. "
    "We estimated that the State made overpayments totaling $21.4 million ($12.2 million Federal share). "
    "These overpayments are about 2 percent of the $1.1 billion that the State paid. "
    "The unallowable payments are small when compared with the $30 billion in claims paid."
)
ROUGH = {"Ohio": "$3 million", "Iowa": "$558,093"}


def test_the_main_amount_is_the_loss_and_not_its_part_its_sample_or_the_volume(tmp_path):
    summary = "The stimulus law provided an estimated $80 billion to the States."
    reading = run(tmp_path, [report("Ohio", PAID_AFTER_DEATH, summary=summary)]).reading(1)
    assert [(amount.text, amount.kind) for amount in reading.amounts] == [("$21.4 million", "estimated")]
    assert reading.headline.quote.startswith("We estimated that the State made overpayments totaling $21.4 million")
    assert reading.sample.quote.startswith("Of the 120 payments")


@pytest.mark.parametrize(
    ("findings", "asked", "main"),
    [
        (
            "The county did not manage its $970,000 well. It made overpayments totaling $45,000.",
            ["refund $970,000"],
            [("$970,000", "confirmed", "total")],
        ),
        (
            "The State overpaid Medicaid clinics $6.1 million.",
            ["refund $6.1 million to the Federal Government"],
            [("$6.1 million", "confirmed", "federal_share")],
        ),
        ("The clinic was overpaid $1,200,500 million.", [], [("$1,200,500", "confirmed", "total")]),
        (
            "The college claimed $61,500 in unallowable grant costs.",
            ["refund $61,500 to the Federal Government"],
            [("$61,500", "confirmed", "total")],
        ),
        (
            "The State made incorrect payments totaling $2.4 million, which resulted in a net overpayment of $81,000.",
            [],
            [("$81,000", "confirmed", "total")],
        ),
        (
            "The agency collected $70 million of the $95 million in overpayments. "
            "It had not collected the remaining $25 million in overpayments.",
            [],
            [("$25 million", "confirmed", "total")],
        ),
        (
            "The clinic claimed unallowable costs of $5,100 for rent and $7,300 for food.",
            ["refund $12,400"],
            [("$12,400", "confirmed", "total")],
        ),
        (
            "The State claimed $41,000 in unallowable costs. "
            "It overpaid clinics $9.3 million ($4.2 million Federal share).",
            ["work with the ministry to resolve the $4.2 million in set-aside costs"],
            [("$9.3 million", "set_aside", "total"), ("$41,000", "confirmed", "total")],
        ),
        (
            "We estimated that the plan overpaid clinics $3.4 million.",
            ["review the nonsampled claims, with potential overpayments estimated at $3.3 million"],
            [("$3.4 million", "estimated", "total")],
        ),
        (
            "We estimated that the plan overpaid clinics $3.4 million. "
            "In addition, it claimed unallowable rent of $8,200.",
            [],
            [("$3.4 million", "estimated", "total"), ("$8,200", "confirmed", "total")],
        ),
    ],
)
def test_a_main_amount_is_read_from_every_mention_of_the_sum(tmp_path, findings, asked, main):
    reading = run(tmp_path, [report("Ohio", findings, recommendations=asked)]).reading(1)
    assert [(amount.text, amount.kind, amount.basis) for amount in reading.amounts] == main


def test_a_row_of_amounts_cites_the_words_that_give_its_basis(tmp_path):
    findings = "The State paid claims of $2,600,670 including $1,300,079 FFP for prisoners, which it should not do."
    result = run(tmp_path, [report("Ohio", findings, recommendations=["refund $1,300,079"])])
    (row,) = next(table for table in result.analysis.tables if table.id == "amounts-by-kind").rows
    assert [cell.text for cell in row[2:5]] == ["$1,300,079", "Confirmed", "Federal share"]
    assert [result.evidence[name].quote for name in row[4].evidence] == ["refund $1,300,079", findings]


def test_a_subtotal_is_not_rounded_out_of_recognition(tmp_path):
    reports = [report(state, f"The State overpaid providers {sum_}.") for state, sum_ in ROUGH.items()]
    assert run(tmp_path, reports).analysis.subtotals[0].text == "about $3.6 million"


def test_a_saving_that_was_missed_is_a_result(tmp_path):
    reading = run(tmp_path, [report("Ohio", "A price cap would result in annual savings of $9.1 million.")]).reading(1)
    assert [(amount.text, amount.kind) for amount in reading.amounts] == [("$9.1 million", "savings")]


def test_a_subtotal_keeps_to_one_kind_and_is_as_rough_as_its_roughest_term(tmp_path):
    result = run(
        tmp_path,
        [
            report("Ohio", "The State overpaid providers about $170,000."),
            report("Iowa", "The State overpaid providers $5,170."),
            report("Utah", "The State overpaid providers about $397,000."),
            report("Maine", "We estimated that the State overpaid providers at least $2 million."),
        ],
    )
    (subtotal,) = result.analysis.subtotals
    assert (subtotal.kind, subtotal.text, result.value(subtotal.metric)) == ("confirmed", "about $570,000", 572_170)
    assert result.table("amounts-by-kind")[-2:] == [
        ["Maine", "2020", "at least $2 million", "Estimated", "Total", "[Report 4]"],
        ["Subtotal", "", "about $570,000", "Confirmed", "Total", "[Report 1] [Report 2] [Report 3]"],
    ]


def test_a_long_table_of_amounts_says_what_it_leaves_out(tmp_path):
    reports = [report("Ohio", f"The clinic overpaid staff ${n},123.", title=f"Clinic {n}") for n in range(1, 66)]
    result = run(tmp_path, reports)
    assert len(result.analysis.subtotals[0].terms) == len(result.table("amounts-by-kind")) - 1 == 60
    assert "60 largest of 65" in result.analysis.limits[-1]


@pytest.mark.parametrize(
    ("finding", "outcome"),
    [
        ("The State properly claimed $4 million for home care.", "clean"),
        ("The State complied with the rules for 90 of 100 claims. It did not document the other 10.", "adverse"),
        (
            "The State generally complied with the rules. However, we noted that it charged a boat to the grant.",
            "adverse",
        ),
        ("The State complied with the rule. It did not add to its reserve. We have no recommendations.", "clean"),
        ("The State complied with the rule. It did not document ten services. We have no recommendations.", "adverse"),
        ("The claims generally complied. One claim was unallowable. As that is so few, we have no findings.", "clean"),
        ("The payments were correct. The good results are attributed to the plan's procedures.", "clean"),
        ("Its controls were adequate to ensure that it did not pay for prisoners.", "clean"),
        ("Its controls were not adequate to ensure that it did not pay for prisoners.", "adverse"),
        ("It had edits to prevent duplicates, but it did not use them.", "adverse"),
        ("Except for $9,000, the costs were in accordance with the contract.", "unclear"),
        ("The plan was in compliance with the rules, with the exception of its rate method.", "unclear"),
        ("The reported rebates did not agree with the ledger.", "adverse"),
        ("The county did not implement our recommendation.", "adverse"),
        ("Use of the service doubled. This report contains no recommendations.", "unclear"),
    ],
)
def test_a_clean_audit_is_told_from_an_adverse_one(tmp_path, finding, outcome):
    assert run(tmp_path, [report("Ohio", finding)]).reading(1).outcome == outcome


def test_the_response_is_read_without_guessing(tmp_path):
    responses = {
        "The State concurred with our recommendations.": "agreed",
        "The State did not concur with our recommendations.": "disagreed",
        "The State agreed with our first recommendation and disagreed with the second.": "partly agreed",
        "The State disagreed with our findings. HCFA, however, concurred with our recommendations.": "disagreed",
        "CMS concurred with our recommendations.": "agreed",
        "The State did not indicate whether it agreed or disagreed with our recommendations.": None,
    }
    reports = [report("Ohio", "It did not pay.", title=text, auditee_response=text) for text in responses]
    assert [reading.response for reading in run(tmp_path, reports).analysis.readings] == list(responses.values())


def duplicates(state, dollars, **fields):
    fields.setdefault("title", f"Duplicate Dental Claims in {state}")
    return report(state, f"The State overpaid ${dollars} on duplicate claims.", **fields)


def test_a_reissue_is_counted_once_and_serial_audits_each(tmp_path):
    reissue = duplicates("Ohio", "5,200", published="2021", summary="This report is a reissue of AUD-001.")
    result = run(tmp_path, [duplicates("Ohio", "5,100"), reissue, duplicates("Iowa", "5,100")])
    assert [(one.report_id, one.kind, one.repeats) for one in result.analysis.overlaps] == [(1, "reissue", [2])]
    assert result.kinds["duplicates"] == [2, 3]
    assert result.value(result.analysis.subtotals[0].metric) == 10_300


def test_audits_of_one_state_for_different_years_are_both_counted(tmp_path):
    reports = [duplicates("Ohio", "5,100", published="2019"), duplicates("Ohio", "7,300", published="2020")]
    assert run(tmp_path, reports).analysis.overlaps == []


ROLL_UP = duplicates(
    None,
    "12,400",
    title="Duplicate Dental Claims",
    published="2022",
    summary="This report consolidates the results of our audits of two States.",
)


def test_a_roll_up_is_left_out_beside_the_audits_that_it_sums(tmp_path):
    other = report("Utah", "The State did not inspect ferries.", title="Ferries")
    result = run(tmp_path, [duplicates("Ohio", "5,100"), duplicates("Iowa", "7,300"), other, ROLL_UP])
    assert [(one.report_id, one.kind, one.repeats) for one in result.analysis.overlaps] == [(4, "roll_up", [1, 2])]
    assert result.kinds["duplicates"] == [1, 2]
    assert result.value(result.analysis.subtotals[0].metric) == 12_400
    assert "$12,400" in result.reading(4).headline.quote


def test_a_roll_up_counts_when_its_audits_are_not_in_scope(tmp_path):
    result = run(tmp_path, [duplicates("Ohio", "5,100", published="2024"), ROLL_UP])
    assert (result.analysis.overlaps, result.kinds["duplicates"]) == ([], [1, 2])


def test_a_finding_that_a_statewide_report_prints_again_is_counted_once(tmp_path):
    finding = "The agency overpaid clinics $41,500 on duplicate claims for dental services."
    own = "The treasury overpaid a vendor $7,300."
    reports = [
        report("Ohio", finding, title="Dental Claims", auditee="Health Agency"),
        report("Ohio", own, f"{finding} (pg. 4)", title="Statewide Audit", auditee="Multi-Agency", published="2021"),
    ]
    result = run(tmp_path, reports)
    assert [[one.text for one in result.reading(n).amounts] for n in (1, 2)] == [["$41,500"], ["$7,300"]]
    assert "AUD-002 repeats findings of AUD-001, and they are counted only there." in result.analysis.limits
