from tieout.contracts import layout
from tieout.contracts.report import Report
from tieout.contracts.scope import Scope

COUNT = "How many audits of personal care services were there?"


def offers(visitor):
    return visitor.page.xpath("//form[@class='offers']/button/@value")


def test_every_suggested_question_has_an_answer(visitor):
    questions = offers(visitor.get("/"))
    assert len(questions) == 4
    assert [visitor.ask(question).folder.run().answered for question in questions] == ["yes"] * 4


def test_a_narrow_question_stops_at_checkpoints_only_if_asked_to_and_its_full_report_does(visitor):
    assert visitor.ask(COUNT, pause="scope").folder.run().waiting_at == "scope"
    counted = visitor.ask(COUNT, pause="scope", at_once="on", since="2020").folder
    assert counted.run().answered == "yes"
    survey = visitor.post(f"{visitor.url}/full-report").settled().folder
    assert (survey.run().waiting_at, survey.run().filters.since) == ("scope", "2020")
    assert survey.read(layout.SCOPE, Scope).report_ids == counted.read(layout.SCOPE, Scope).report_ids


def test_a_question_with_no_answer_can_be_widened_or_given_a_near_miss(visitor):
    run = visitor.ask("What have audits found about personal care services since 2040?").url
    assert offers(visitor)[0] == "What have audits found about personal care services?"
    added = visitor.page.xpath("//button[@name='add']/@value")[0]
    report = visitor.post(f"{run}/again", {"add": added}).settled().folder.read(layout.REPORT, Report)
    assert [source.report_id for source in report.sources] == [int(added)]


def test_a_near_miss_that_is_added_answers_a_narrow_question(visitor):
    visitor.ask("What did the audit of personal care services in Guam find?")
    added = visitor.page.xpath("//button[@name='add']/@value")[0]
    assert f"[Report {added}]" in visitor.post(f"{visitor.url}/again", {"add": added}).settled().text


def test_the_question_outlasts_an_upload(visitor):
    visitor.ask("What have audits found about lunar mining permits?")
    visitor.get(visitor.page.xpath("//a[contains(., 'Add reports')]/@href")[0])
    action = visitor.page.xpath("//form[@id='drop']/@action")[0]
    assert "question=What+have+audits+found+about+lunar" in action
    assert "lunar mining" in visitor.get(f"/?{action.partition('?')[2]}").page.xpath("string(//textarea)")
