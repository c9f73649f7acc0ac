from tests.analyst.bench import analysed, report, run

HOME_CARE = [
    report(
        "Ohio",
        "Of the 100 claims in our sample, 35 were not allowable. Specifically, home care services were not documented "
        "and aides lacked the required training. These errors occurred because the State did not monitor providers. "
        "We estimated that the State improperly claimed at least $4.2 million ($2.1 million Federal share).",
        published="2011",
        recommendations=["refund $2.1 million to the Federal Government", "improve its monitoring of providers"],
        auditee_response="The State agreed with our findings.",
    ),
    report(
        "Iowa",
        "We found that 12 visits were not supported by records. The State did not adequately monitor providers.",
        published="2013",
        recommendations=["strengthen oversight of home care providers"],
    ),
    report("Iowa", "Nine aides did not have the required training.", title="Home Care Services: Aides"),
    report("Utah", "Services must be documented. The State complied with the requirements for home care services."),
    report("Maine", "The State did not publish its yearly almanac."),
]


def test_a_report_counts_under_each_deficiency_that_it_states(tmp_path):
    result = run(tmp_path, HOME_CARE, topic="home care services")
    assert result.headings["Home care services were not supported by records"] == [1, 2]
    assert result.kinds["qualifications"] == [1, 3]
    assert result.kinds["monitoring"] == [1, 2]
    assert all(4 not in reports for reports in result.headings.values())
    totals = result.analysis.totals
    assert [result.value(metric) for metric in (totals.studied.reports, totals.adverse, totals.clean)] == [5, 4, 1]
    themed = {report_id for reports in result.headings.values() for report_id in reports}
    assert result.value(totals.unthemed) == len({1, 2, 3, 5} - themed)


def test_a_theme_says_how_strong_it_is(tmp_path):
    result = run(tmp_path, HOME_CARE)
    strength = next(theme.strength for theme in result.analysis.themes if theme.deficiency == "monitoring")
    metrics = (strength.reports, strength.states, strength.first_year, strength.last_year)
    assert [result.value(metric) for metric in metrics] == [2, 2, 2011, 2013]
    assert strength.labels == ["old"]


def test_one_state_is_labelled_as_one_state(tmp_path):
    reports = [report("Iowa", f"The State paid {n} duplicate claims.", title=f"Audit {n}") for n in (4, 9)]
    assert run(tmp_path, reports).analysis.themes[0].strength.labels == ["single_state"]


def test_every_metric_is_a_cell_of_a_query_that_repeats_and_every_excerpt_is_verbatim(tmp_path):
    with analysed(tmp_path, HOME_CARE) as result:
        rerun = {query.id: result.desk.peek(query.sql).records() for query in result.desk.queries}
    assert len(rerun) <= 5
    for metric in result.analysis.metrics:
        assert rerun[metric.query_id][metric.row][metric.column] == metric.value
        if metric.unit == "reports" and metric.evidence:
            assert len({result.evidence[name].report_id for name in metric.evidence}) == metric.value
    for theme in result.analysis.themes:
        for excerpt in theme.excerpts + theme.causes:
            assert excerpt.quote in result.evidence[excerpt.evidence].quote
    assert result.table("reports-by-year") == [["2011", "1"], ["2013", "1"], ["2020", "3"]]
    assert result.table("themes-by-state")[0][0] in ("Iowa", "Ohio")


def test_an_excerpt_loses_its_lead_in_and_keeps_its_hedge(tmp_path):
    reports = [
        report("Ohio", "These errors occurred because the State did not monitor providers. (pg. 4)"),
        report("Iowa", "These errors may have occurred because the State did not monitor providers."),
        report(
            "Utah", "The county had three faults: (1) the budget was late; (2) the city did not monitor the clinic."
        ),
    ]
    theme = next(theme for theme in run(tmp_path, reports).analysis.themes if theme.deficiency == "monitoring")
    assert {excerpt.report_id: excerpt.quote for excerpt in theme.excerpts} == {
        1: "the State did not monitor providers",
        2: "These errors may have occurred because the State did not monitor providers",
        3: "the city did not monitor the clinic",
    }


BRIDGES = [
    report("Ohio", "The Department did not repaint steel bridges in 4 districts.", title="Roads"),
    report("Iowa", "We found that the Department did not always repaint steel bridges before winter.", title="Spans"),
    report("Utah", "The Department did not repaint its offices.", title="Offices"),
]


def test_what_recurs_in_another_field_heads_its_own_theme(tmp_path):
    result = run(tmp_path, BRIDGES)
    assert result.headings["Agencies did not always repaint steel bridges"] == [1, 2]
    assert result.analysis.themes[0].requirement == "procedures to repaint steel bridges"


def test_an_empty_vocabulary_still_finds_what_recurs(tmp_path):
    (tmp_path / "words").mkdir()
    for name in ("deficiencies", "elements", "recommendations"):
        (tmp_path / "words" / f"{name}.toml").write_text("", encoding="utf-8")
    result = run(tmp_path, BRIDGES, domain=tmp_path / "words")
    assert result.headings["Auditees did not always repaint steel bridges"] == [1, 2]


def test_a_heading_keeps_the_word_that_says_how(tmp_path):
    reports = [
        report(state, "The Department did not weigh freight trucks in accordance with the manual.", title=state)
        for state in ("Ohio", "Iowa")
    ]
    (heading,) = run(tmp_path, reports).headings
    assert "did not properly weigh freight trucks" in heading or "in accordance with the manual" in heading


def test_what_fits_any_audit_is_no_theme(tmp_path):
    reports = [
        report(state, "The State did not comply with Federal and State requirements.") for state in ("Ohio", "Iowa")
    ]
    result = run(tmp_path, reports, topic="home care services")
    assert result.analysis.themes == []
    assert result.value(result.analysis.totals.unthemed) == 2


def test_findings_on_other_subjects_stay_out(tmp_path):
    mixed = report(
        "Ohio",
        "The State overpaid $90,000 for ambulance trips that were not documented.",
        "The State paid $7 million in duplicate claims for pharmacy drugs.",
        title="Statewide Single Audit",
    )
    result = run(tmp_path, [mixed], topic="ambulance trips")
    assert "duplicates" not in result.kinds
    assert [amount.text for amount in result.reading(1).amounts] == ["$90,000"]


def test_recommendations_are_grouped_and_linked_to_their_theme(tmp_path):
    result = run(tmp_path, HOME_CARE)
    group = result.analysis.recommendations[0]
    monitoring = next(theme.id for theme in result.analysis.themes if theme.deficiency == "monitoring")
    assert (group.heading, result.value(group.reports)) == ("Strengthen monitoring and oversight", 2)
    assert monitoring in group.themes


def test_a_scope_with_no_evidence_is_analysed_as_such(tmp_path):
    result = run(tmp_path, [report("Ohio")])
    assert result.reading(1).outcome == "unclear"
    assert (result.analysis.themes, result.value(result.analysis.totals.adverse)) == ([], 0)


def test_each_item_of_a_list_of_deficiencies_goes_to_its_own_theme(tmp_path):
    reports = [
        report(
            "Ohio", "Deficiencies included no plan of care, no nursing supervision, and insufficient aide training."
        ),
        report("Iowa", "Nine claims did not comply with requirements regarding aide training, or plans of care."),
    ]
    result = run(tmp_path, reports)
    assert result.kinds["qualifications"] == result.kinds["care_plans"] == [1, 2]
    theme = next(theme for theme in result.analysis.themes if theme.deficiency == "qualifications")
    assert {excerpt.report_id: excerpt.item for excerpt in theme.excerpts} == {1: "insufficient aide training", 2: None}


def test_a_narrower_kind_takes_its_sentences_from_the_wider(tmp_path):
    moved = "The State paid for beneficiaries who were enrolled in another State, and were not eligible."
    reports = [report(state, moved) for state in ("Ohio", "Iowa")]
    reports += [report(state, "The State paid for ineligible beneficiaries.") for state in ("Utah", "Maine")]
    kinds = run(tmp_path, reports).kinds
    assert (kinds["other_state"], kinds["ineligible_people"]) == ([1, 2], [3, 4])


def test_a_question_about_a_place_gets_the_subjects_where_losses_recur(tmp_path):
    titles = ["Hospice Claims in 2018", "Hospice Claims in 2019", "Dental Claims", "Hospice Licensing"]
    findings = [f"The State improperly claimed ${n},100." for n in (7, 8, 9)] + ["The State did not inspect sites."]
    reports = [report("Ohio", text, title=title) for title, text in zip(titles, findings, strict=True)]
    result = run(tmp_path, reports, states=["Ohio"])
    assert [(theme.heading, {one.report_id for one in theme.excerpts}) for theme in result.analysis.themes[:1]] == [
        ("Unallowable amounts were claimed for hospice care", {1, 2})
    ]
    assert not any("dental" in heading for heading in result.headings)


def test_one_negation_can_govern_two_deficiencies(tmp_path):
    text = "The county did not report program income or interest earned on collections."
    result = run(tmp_path, [report(state, text) for state in ("Ohio", "Iowa")])
    assert {"programme_income", "interest"} <= result.kinds.keys()


def test_a_quotation_drops_a_finding_number_and_the_opening_of_a_list(tmp_path):
    texts = [
        "2021-001 The District did not perform background checks on its drivers.",
        "We found three types of deficiencies: the aides did not have background checks; rent was high; pay was late.",
    ]
    result = run(tmp_path, [report(state, text) for state, text in zip(("Ohio", "Iowa"), texts, strict=True)])
    assert {one.quote for one in result.analysis.themes[0].excerpts} == {
        "The District did not perform background checks on its drivers",
        "the aides did not have background checks",
    }
