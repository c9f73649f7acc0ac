"""Narrow questions and follow-ups on the sample, through whole runs."""

import json
import sys

import pexpect
import pytest

import tieout
from tests.support import ROOT, cli, read_jsonl, write_jsonl
from tieout.contracts import layout
from tieout.contracts.question import Question
from tieout.contracts.report import Report
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.run import direct
from tieout.run.derive import challenge
from tieout.run.driver import advance
from tieout.run.folder import RunFolder
from tieout.run.stored_settings import settings_of

SAMPLE = [report for report in read_jsonl(ROOT / "corpus" / "sample.jsonl") if not report.get("hidden")]
HEARTHSIDE = "How much was Hearthside overpaid?"


def report_of(answer):
    return RunFolder(answer.run).read(layout.REPORT, Report)


def opening(answer):
    """The first claim, and the numbers of the reports that it cites."""
    report = report_of(answer)
    text = report.sections[0].claims[0].text
    return text, {one.external_id for one in report.sources if f"[Report {one.report_id}]" in text}


def studied(answer):
    return {entry.external_id for entry in RunFolder(answer.run).read(layout.SCOPE, Scope).included}


@pytest.mark.parametrize(
    ("question", "number", "words"),
    [
        (HEARTHSIDE, "CO-16-007", "least $2,106,000"),
        ("hearthside error rate", "CO-16-007", "38 of 100"),
        ("Did Hearthside agree with the 2016 audit?", "CO-16-007", "No, "),
        ("why didn't Kestrin monitor its transportation broker in 2017", "KE-17-04", "30 others"),
        ("What did SAMPLE-CO-14-003 recommend?", "CO-14-003", "refund $4,959,259"),
        ("Did Kestrin ever fix the problems with its transportation broker?", "KE-20-03", "two of our three"),
        ("Did Corvane screen newly enrolled providers properly?", "CO-24-002", "Yes, "),
        ("latest audit of drug rebates in Kestrin", "KE-20-07", "October 2020"),
        ("How many drivers did Kestrin's broker use without a valid license?", "KE-17-04", "27 drivers"),
    ],
)
def test_the_first_sentence_answers_and_cites_the_audit_meant(question, number, words):
    answer = tieout.ask(question)
    text, cited = opening(answer)
    assert words in text and cited == {f"SAMPLE-{number}"}
    assert answer.status == "passed" and answer.answered != "no" and answer.text.count(words)


def test_parts_are_answered_in_turn_by_all_five_roles_and_verify():
    answer = tieout.ask("How much was Hearthside overpaid, and did it agree?")
    folder, report = RunFolder(answer.run), report_of(answer)
    first, second = report.sections[0].claims[:2]
    assert "$2,106,000" in first.text and "disagreed" in second.text
    assert [part.answered for part in report.parts] == ["yes", "yes"] and folder.run().answered == "yes"
    assert len({task.role for task in folder.tasks()}) == 5
    assert "**Answered:** Yes" in answer.report.read_text(encoding="utf-8")
    assert "$2,106,000" in tieout.trace(answer.run, "c1").links[0].evidence.quote
    assert tieout.verify(answer.run).ok
    folder.update(answered="no")
    assert "whether the question was answered" in " ".join(tieout.verify(answer.run).problems)


def test_a_digest_has_every_finding():
    text = tieout.ask("Summarize SAMPLE-KE-17-04").text
    assert all(words in text for words in ("18 percent", "27 drivers", "did not monitor"))


def test_counts_and_shares_are_those_of_the_corpus_and_leave_out_clean_audits():
    corvane = sum(report.get("state") == "Corvane" for report in SAMPLE)
    share = tieout.ask("What percentage of audits were in Corvane?")
    assert opening(share)[0].startswith(f"{100 * corvane / len(SAMPLE):.1f}%: {corvane} of the {len(SAMPLE)}")
    every, adverse = (
        tieout.ask(f"How many audits {words} personal care?") for words in ("are on", "found problems with")
    )
    assert "SAMPLE-BE-15-14" in studied(adverse) - {one.external_id for one in report_of(adverse).sources}
    assert int(opening(adverse)[0].split()[0]) < len(studied(every))
    assert "The corpus holds" in every.text and tieout.verify(adverse.run).ok
    assert "holds" not in tieout.ask("How many audits are on personal care?", exclude=["SAMPLE-BE-15-14"]).text


def test_the_largest_is_a_loss_and_a_total_keeps_unlike_amounts_apart(tmp_path):
    findings = {
        "Ohio": "Of the $900 million that Ohio paid, we found that it overpaid $4 million.",
        "Iowa": "We found that Iowa overpaid $7 million for dental claims.",
        "Utah": "Based on our sample results, we estimated that Utah overpaid $30 million.",
    }
    reports = [
        {"external_id": state, "title": f"{state} Dental Claims", "state": state, "findings": [{"text": text}]}
        for state, text in findings.items()
    ]
    db = tmp_path / "own.duckdb"
    tieout.ingest(write_jsonl(tmp_path / "reports.jsonl", reports), db=db)
    largest = tieout.ask("biggest overpayment ever", db=db)
    assert opening(largest)[1] == {"Utah"} and "$7 million" in largest.text
    assert opening(tieout.ask("did they agree?", after=largest))[0].startswith("The corpus records no response")
    total = tieout.ask("What is the total of the overpayments?", db=db)
    assert "$30 million" in total.text and "$11 million" in total.text and "$41 million" not in total.text


@pytest.mark.parametrize(
    "question",
    [
        "How much was Hearthside overpaid in 1999?",
        "How much did Texas overpay for personal care?",
        "What does A-01-02-03 say?",
    ],
)
def test_what_the_corpus_lacks_is_no_evidence_with_a_next_step(question):
    answer = tieout.ask(question)
    assert (answer.status, answer.answered, answer.report) == ("no_evidence", "no", None)
    assert "The corpus has no" in answer.reason and ("tieout ingest" in answer.reason or "instead" in answer.reason)


def test_an_audit_that_is_silent_is_said_to_be_and_passed_does_not_stand_alone():
    done = cli("ask", "Was SAMPLE-CO-24-002 ever followed up?", "--json")
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["status"], outcome["answered"]) == (0, "passed", "no")
    assert outcome["answer"].startswith("The corpus records no follow-up")
    assert "(answered: no)" in cli("runs").stdout


def test_a_part_that_the_draft_misses_is_sought_again_and_never_passes_as_answered(monkeypatch):
    write = direct.write_answer

    def without_its_answer(material, open_with):
        draft = write(material, open_with)
        return draft.model_copy(update={"parts": [draft.parts[0].model_copy(update={"claims": []})]})

    monkeypatch.setattr(direct, "write_answer", without_its_answer)
    answer = tieout.ask(HEARTHSIDE)
    kinds = [task.kind for task in RunFolder(answer.run).tasks()]
    assert kinds[-3:] == ["evidence_retrieval", "report_revision", "evaluation"]
    assert answer.answered in ("partly", "no")


def test_a_conversation_keeps_its_subject_its_scope_and_what_was_left_out():
    first = tieout.ask("Which audits are about personal care?", exclude=["SAMPLE-AL-2013-09"])
    narrowed = tieout.ask("and just in Corvane?", after=first)
    assert "SAMPLE-CO-16-007" in studied(narrowed) <= {one for one in studied(first) if "-CO-" in one}
    largest = tieout.ask("which of those was biggest?", after=narrowed)
    assert opening(largest)[1] == {"SAMPLE-CO-16-007"}
    assert opening(tieout.ask("was it fixed?", after=largest))[1] == {"SAMPLE-CO-18-010"}
    elsewhere = tieout.ask("what about Aldermere?", after=narrowed)
    assert "SAMPLE-AL-2013-09" not in studied(elsewhere)
    assert RunFolder(largest.run).run().parent == narrowed.run.name
    assert "This follows “and just in Corvane?”" in largest.report.read_text(encoding="utf-8")
    assert tieout.verify(largest.run).ok


def test_a_follow_up_on_a_new_subject_starts_afresh_and_needs_a_finished_run():
    first = tieout.ask(HEARTHSIDE)
    other = tieout.ask("Why didn't Kestrin monitor its transportation broker in 2017?", after=first)
    assert opening(other)[1] == {"SAMPLE-KE-17-04"}
    stopped = json.loads(cli("ask", HEARTHSIDE, "--stop-after", "scope", "--json").stdout)
    assert stopped["answered"] is None and RunFolder(first.run).read(layout.QUESTION, Question).parts
    with pytest.raises(tieout.UsageError, match="no answer to follow"):
        tieout.ask("did it agree?", after=stopped["run"])


def test_a_challenged_answer_is_withdrawn_and_no_longer_counts_as_answered():
    parent = RunFolder(tieout.ask(HEARTHSIDE).run)
    settings = settings_of(parent.run(), Settings())
    child = challenge(parent, {"c1": "That is another year's figure."}, settings)
    assert advance(child, settings).answered != "yes" and tieout.verify(child.path).ok


def test_a_follow_up_to_no_evidence_is_not_answered_from_another_audit():
    nothing = tieout.ask("How much did Zanzibar Rx keep in rebates?")
    assert nothing.status == tieout.ask("did it agree?", after=nothing).status == "no_evidence"


def own_corpus(tmp_path, reports):
    db = tmp_path / "own.duckdb"
    tieout.ingest(write_jsonl(tmp_path / "reports.jsonl", reports), db=db)
    return db


def dental(state, year, text="We found that the State overpaid $2 million for dental claims."):
    report = {"external_id": f"{state}-{year}", "title": f"{state} Dental Claims", "state": state}
    return report | {"published": str(year), "summary": text}


def test_a_ranking_names_every_leader_a_trend_has_its_empty_years_and_a_topic_gets_a_total(tmp_path):
    audits = [("Ohio", 2010), ("Ohio", 2013), ("Iowa", 2010), ("Iowa", 2011), ("Utah", 2013)]
    sums = (f"We found that the State overpaid ${n} million for dental claims." for n in range(1, 6))
    db = own_corpus(tmp_path, [dental(*audit, text) for audit, text in zip(audits, sums, strict=True)])
    ranking = opening(tieout.ask("Which state has the most audits?", db=db))[0]
    assert ranking.startswith("Iowa and Ohio have the most, with 2 reports each, followed by Utah (1)")
    (table,) = report_of(tieout.ask("How many audits were there per year?", db=db)).tables
    assert {year.text: count.text for year, count in table.rows} == {"2010": "2", "2011": "1", "2012": "0", "2013": "2"}
    assert "$15 million, in 5 reports" in opening(tieout.ask("How much was overpaid on dental claims?", db=db))[0]
    assert opening(tieout.ask("How much did Utah overpay on dental claims?", db=db))[0].startswith("$5 million")


def test_the_question_s_own_words_pick_the_sentence_and_what_is_not_on_record_is_declined(tmp_path):
    text = (
        "We found that Ohio overpaid $900,000 for dental claims. Of this, $40,000 was paid for deceased patients. "
        "The State employs 12 physicians to review claims. We recommended that Ohio refund $900,000."
    )
    db = own_corpus(tmp_path, [dental("Ohio", 2010, text), dental("Iowa", 2011)])
    assert "$40,000" in opening(tieout.ask("How much did Ohio pay for dead patients' dental claims?", db=db))[0]
    assert "12 physicians" in opening(tieout.ask("How many doctors review Ohio's dental claims?", db=db))[0]
    for question in ("Has Ohio paid the dental money back?", "Did Ohio agree with the dental audit?"):
        answer = tieout.ask(question, db=db)
        assert answer.answered == "no" and opening(answer)[0].startswith("The corpus records no")


def test_a_doubtful_audit_is_never_offered_as_the_answer(tmp_path):
    towns = ("Akron", "Dayton", "Toledo")
    reports = [
        dental("Ohio", 2010, f"{town} overpaid ${n} million for dental claims.") for n, town in enumerate(towns, 2)
    ]
    db = own_corpus(tmp_path, [one | {"external_id": town} for one, town in zip(reports, towns, strict=True)])
    doubtful, sure = (tieout.ask(f"How much did {who} overpay for dental claims?", db=db) for who in ("Ohio", "Dayton"))
    assert doubtful.answered == "partly" and opening(doubtful)[0].startswith("Several audits fit")
    assert all(f"${n} million" in doubtful.text for n in (2, 3, 4))
    assert sure.answered == "yes" and opening(sure)[1] == {"Dayton"}


def test_a_state_and_a_subject_that_fit_several_audits_get_a_tally_and_an_answer_for_each(tmp_path):
    replies = {
        2010: "The State agreed with our recommendations.",
        2012: "The State disagreed with our recommendations.",
        2014: "",
    }
    found = "We found that the State overpaid $2 million for dental claims."
    db = own_corpus(tmp_path, [dental("Ohio", year, f"{found} {reply}") for year, reply in replies.items()])
    every = tieout.ask("Did Ohio agree with the findings on dental claims?", db=db)
    tally = "Of 3 audits read, 1 records agreement, 1 records disagreement, 1 records no response."
    assert (every.answered, opening(every)[0]) == ("partly", tally) and tieout.verify(every.run).ok
    assert "Yes, the 2010 Ohio audit" in every.text and "No, the 2012 Ohio audit" in every.text
    assert opening(tieout.ask("Did Ohio agree with the 2012 findings on dental claims?", db=db))[1] == {"Ohio-2012"}
    assert opening(tieout.ask("just the 2012 one", after=every))[1] == {"Ohio-2012"}


def test_possible_savings_are_no_plain_answer_on_an_overpayment_and_one_answer_is_given_once(tmp_path):
    db = own_corpus(tmp_path, [dental("Ohio", 2010, "Ohio could have saved $3 million on dental claims.")])
    assert tieout.ask("How much could Ohio have saved on dental claims?", db=db).answered == "yes"
    assert tieout.ask("How much did Ohio overpay on dental claims?", db=db).answered != "yes"
    assert tieout.ask("Who audited Ohio's dental claims and when?", db=db).text.count("The audit is") == 1


def test_a_comparison_says_which_side_has_no_figure_and_gives_no_state_a_shared_one(tmp_path):
    sampled = "Of the 100 sampled dental claims, 40 were unallowable. We found that the State overpaid $2 million."
    both = dental("Iowa", 2012, "We found that the two States overpaid $9 million for dental claims.")
    both |= {"title": "Dental Claims in Iowa and Ohio", "state": ["Iowa", "Ohio"]}
    unpriced = dental("Iowa", 2011, "We found that the State did not review its dentists' licenses.")
    db = own_corpus(tmp_path, [dental("Ohio", 2010, sampled), unpriced, both])
    text = tieout.ask("Ohio vs Iowa on dental claims", db=db).text
    assert "largest amount is $2 million" in text and "$9 million" not in text
    assert "No amount questioned or estimated is recorded for Iowa" in text and "dentists' licenses" in text
    rates = tieout.ask("Compare error rates in Ohio and Iowa on dental claims", db=db).text
    assert "40% (40 of 100)" in rates and "No sample result is recorded for Iowa" in rates


def test_a_word_of_the_question_that_the_audit_never_mentions_is_named_and_is_never_a_yes(tmp_path):
    text = "We found that Ohio overpaid $2 million for dental claims. This occurred because Ohio lacked edits."
    other = dental("Iowa", 2011) | {"title": "Iowa Warehouse Leases"}
    db = own_corpus(tmp_path, [dental("Ohio", 2010, text) | {"title": "Ohio Dental Claims at Akron Clinics"}, other])
    for question, word in [
        ("Why did Ohio overpay Akron clinics for dental claims at the warehouse?", "warehouse"),
        ("How much did Ohio overpay Akron clinics on dental claims for sailors?", "sailors"),
    ]:
        answer = tieout.ask(question, db=db)
        assert answer.answered != "yes" and (f"mention of {word}" in answer.text or f"mention {word}" in answer.text)


def test_the_nearest_report_is_the_same_subject_and_state_in_another_year(tmp_path):
    db = own_corpus(tmp_path, [dental("Iowa", 2003), dental("Utah", 2004), dental("Ohio", 2015)])
    answer = tieout.ask("What did the 2003 audit of Ohio dental claims find?", db=db)
    assert answer.status == "no_evidence" and "is Ohio-2015" in answer.reason


def test_open_recommendations_are_as_of_each_report_and_none_on_record_is_no_plain_answer(tmp_path):
    text = "The State has partially implemented two of the five recommendations from our prior audit."
    follow_up = dental("Ohio", 1998, text) | {"title": "Follow-Up Audit of Ohio Dental Claims"}
    db = own_corpus(tmp_path, [follow_up, dental("Iowa", 2011)])
    answer = tieout.ask("Which recommendations are still open?", db=db)
    assert "as of each report's own date (in 1998)" in answer.text and tieout.verify(answer.run).ok
    assert tieout.ask("Which recommendations are still open in Iowa?", db=db).answered == "partly"


def test_a_question_on_the_opinion_gets_the_opinion(tmp_path):
    text = (
        "We have audited the statements of the Harbor Fund. In our opinion, except for its leases, the statements "
        "present fairly the position of the Harbor Fund. Our opinion is not modified with respect to this matter."
    )
    db = own_corpus(tmp_path, [dental("Ohio", 2010, text) | {"title": "Harbor Fund Statements"}, dental("Iowa", 2011)])
    assert "except for its leases" in opening(tieout.ask("Did the Harbor Fund get a clean opinion?", db=db))[0]


def test_a_subject_keeps_a_word_that_the_auditor_s_name_has_too(tmp_path):
    titles = {2010: "Ohio Home Health Claims", 2011: "Ohio Nursing Home Claims"}
    auditor = {"auditor": "Department of Health, Office of Inspector General"}
    db = own_corpus(tmp_path, [dental("Ohio", year) | auditor | {"title": one} for year, one in titles.items()])
    answer = tieout.ask("How much did the Office of Inspector General question on home health in Ohio?", db=db)
    assert RunFolder(answer.run).read(layout.QUESTION, Question).parts[0].subject == "home health"


def test_progress_puts_no_full_stop_after_a_question_mark():
    assert "?." not in cli("ask", HEARTHSIDE, "--yes").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_prints_the_answer_then_offers_a_follow_up_and_stops_only_when_asked_to():
    def at_a_terminal(*options):
        return pexpect.spawn(
            sys.executable, ["-m", "tieout", "ask", HEARTHSIDE, *options], encoding="utf-8", timeout=60
        )

    program = at_a_terminal()
    for reply, words in (("did it agree?", "$2,106,000"), ("", "disagreed")):
        program.expect_exact("Follow-up (Enter to finish)")
        assert words in program.before and "Approve" not in program.before
        program.sendline(reply)
    assert program.expect(pexpect.EOF) == program.wait() == 0
    steered = at_a_terminal("--steer")
    steered.expect_exact("Approve the question?")
    assert "$2,106,000" not in steered.before
    steered.close(force=True)


def test_a_total_adds_no_retold_estimate_and_no_sum_of_another_program(tmp_path):
    texts = [
        "In 2019, Medicare made an estimated $30 billion in improper payments.",
        "In 2020, Medicare made an estimated $40 billion in improper payments.",
        "In 2020, federal agencies made an estimated $200 billion in improper payments.",
        "We found that Medicare overpaid $2 million in improper payments to clinics.",
        "We found that Medicare overpaid $3 million in improper payments to hospitals.",
    ]
    reports = [
        {"external_id": f"R{n}", "title": f"Medicare Improper Payments, Part {n}", "summary": text}
        for n, text in enumerate(texts)
    ]
    other = "We found that Medicaid overpaid $9 million in improper payments. Medicare was not affected."
    reports.append({"external_id": "R9", "title": "Medicaid and Medicare Improper Payments", "summary": other})
    db, question = own_corpus(tmp_path, reports), "What is the total of Medicare improper payments?"
    mixed = tieout.ask(question, db=db)
    assert "$5 million, in 2 reports" in opening(mixed)[0] and "$70 billion" not in mixed.text
    retold = tieout.ask(question, db=db, exclude=["R3", "R4"])
    assert "not added" in opening(retold)[0] and "$40 billion" in opening(retold)[0]
    assert retold.answered == "partly" and "$200 billion" not in retold.text and tieout.verify(retold.run).ok


def test_a_named_kind_of_sum_gets_its_own_sentence_or_is_not_answered(tmp_path):
    found = "We found that the State overpaid $900,000 for dental claims."
    ohio = f"{found} The State also owes $40,000 in interest. We recommended that Ohio refund $700,000."
    iowa = f"{found} We recommended that Iowa refund $900,000 plus interest."
    db = own_corpus(tmp_path, [dental("Ohio", 2010, ohio), dental("Iowa", 2011, iowa), dental("Utah", 2012, found)])
    assert "$40,000" in opening(tieout.ask("How much interest did Ohio owe on dental claims?", db=db))[0]
    assert "$700,000" in opening(tieout.ask("How much was Ohio asked to refund for dental claims?", db=db))[0]
    for asked in ("interest did Iowa owe", "in penalties did Ohio pay", "in fees did Ohio pay"):
        assert tieout.ask(f"How much {asked} on dental claims?", db=db).answered == "no"
    assert tieout.ask("How much was Utah asked to refund for dental claims?", db=db).answered != "yes"


def test_two_programs_set_against_each_other_are_compared(tmp_path):
    reports = [
        {"external_id": name, "title": f"{name} Hospice Claims", "summary": f"We found that {name} overpaid {amount}."}
        for name, amount in (("Medicare", "$2 million"), ("Medicaid", "$3 million"))
    ]
    db = own_corpus(tmp_path, reports)
    for question in ("Medicare vs Medicaid hospice", "hospice: medicaid versus medicare"):
        text = tieout.ask(question, db=db).text
        assert all(words in text for words in ("Medicare has 1", "Medicaid has 1", "$2 million", "$3 million"))
