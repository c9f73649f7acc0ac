import re
from datetime import date
from functools import partial

from tests.findings import EVIDENCE, SOURCES, claim, report
from tests.scripted import Scripted
from tieout.contracts.question import Frame, Question
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import load_domain
from tieout.ingest.locate import with_corpus
from tieout.roles.desk import Desk
from tieout.roles.evaluator import evaluate
from tieout.roles.evaluator.by_model import referee_by_model
from tieout.roles.evaluator.evaluate import exact_checks_only

QUESTION = Question(text="What went wrong?", frame=Frame())
MONITORING = claim("Ohio did not monitor providers [Report 1].", "e3")
SCREENING = claim("Utah did not always screen attendants [Report 4].", "e8", name="c2")
WRONG = claim("Iowa had $5 in unallowable claims [Report 2].", "e4", name="c3")
CODE_MADE = [claim("[Report 1] [Report 2]", "e3 e4", name="c4"), claim("Found in 3 reports.", "m1", "computed", "c5")]
MARKS = {
    name: {"score": 4, "reason": f"On {name}."}
    for name in ("question_coverage", "narrative_quality", "actionability", "residual_risk")
}


def asked_about(request):
    return re.findall(r"^(\w+) \((?:fact|inference);", request.user, re.M)


def ruling(*against):
    def reply(request):
        return {
            "rulings": [
                {"id": name, "supported": name not in against, "problem": "Overstated." if name in against else ""}
                for name in asked_about(request)
            ]
        }

    return reply


def evaluated(draft, server=None, previous=None, notes=None):
    note = (notes if notes is not None else []).append
    referee = partial(referee_by_model, server.connect()) if server else exact_checks_only
    with open_corpus(with_corpus(Settings(), sample=True)) as corpus:
        desk = Desk(corpus, load_domain(), date(2020, 1, 1), note=note)
        return evaluate(
            QUESTION, draft, EVIDENCE, SOURCES, desk, referee, cycle=2 if previous else 1, previous=previous
        )


def scores(evaluation):
    return {score.criterion: score for score in evaluation.scores}


def test_the_built_in_engine_scores_what_code_can_and_says_what_it_cannot():
    good, bad = evaluated(report(MONITORING)), evaluated(report(MONITORING, WRONG))
    assert (good.passed, bad.passed) == (True, False)
    assert (scores(good)["grounding"].score, scores(bad)["grounding"].score) == (5, 1)
    assert scores(good)["narrative_quality"].score is None
    assert "Not assessed" in scores(good)["narrative_quality"].reason
    assert "4 reports" in scores(good)["residual_risk"].reason
    assert not good.verdicts[0].judged


def test_a_model_adds_faults_removes_none_and_is_not_asked_about_what_code_made():
    with Scripted(Rulings=ruling("c2"), Appraisal=MARKS, delay=0.2) as server:
        evaluation = evaluated(report(MONITORING, SCREENING, WRONG, *CODE_MADE), server)
    assert [(fault.claim_id, fault.check) for fault in evaluation.faults] == [("c3", "figures"), ("c2", "judgment")]
    assert {verdict.claim_id: verdict.judged for verdict in evaluation.verdicts} == {
        "c1": True,
        "c4": False,
        "c5": False,
    }
    assert [asked_about(request) for request in server.asked("Rulings")] == [["c1", "c2"]]
    assert EVIDENCE["e3"].quote in server.asked("Rulings")[0].user
    assert server.most_at_once == 2
    assert scores(evaluation)["actionability"].reason == "On actionability."


def test_only_a_changed_claim_is_judged_again_and_an_unmended_one_still_fails():
    first = report(MONITORING, SCREENING, claim("Ohio had no written procedures [Report 1].", "e3", name="c3"))
    second = report(MONITORING, SCREENING, claim("Ohio lacked written procedures [Report 1].", "e3", name="c3"))
    with Scripted(Rulings=[ruling("c2", "c3"), ruling()], Appraisal=MARKS) as server:
        earlier = evaluated(first, server)
        later = evaluated(second, server, (first, earlier))
    assert asked_about(server.asked("Rulings")[1]) == ["c3"]
    assert len(server.asked("Appraisal")) == 1
    assert [fault.claim_id for fault in later.faults] == ["c2"]
    assert all(verdict.judged for verdict in later.verdicts)
    assert scores(later)["narrative_quality"].score == 4


def test_a_reply_that_skips_a_claim_is_sent_back():
    skipping = {"rulings": [{"id": "c1", "supported": True, "problem": ""}]}
    with Scripted(Rulings=[skipping, ruling()], Appraisal=MARKS) as server:
        evaluation = evaluated(report(MONITORING, SCREENING), server)
    assert "c2" in server.asked("Rulings")[1].complaint
    assert [verdict.judged for verdict in evaluation.verdicts] == [True, True]


def test_what_the_model_failed_to_read_is_said_and_not_called_judged():
    notes = []
    out_of_range = MARKS | {"actionability": {"score": 9, "reason": "Superb."}}
    with Scripted(Rulings="no JSON here", Appraisal=out_of_range) as server:
        evaluation = evaluated(report(MONITORING), server, notes=notes)
    assert evaluation.passed
    assert not evaluation.verdicts[0].judged
    assert "unjudged" in scores(evaluation)["grounding"].reason
    assert "no usable reply" in scores(evaluation)["narrative_quality"].reason
    assert any("no usable judgment" in note for note in notes)


def test_only_material_gaps_are_raised_and_only_in_the_first_cycle():
    gaps = [{"missing": name, "look_for": [name], "material": name == "causes"} for name in ("causes", "detail")]
    draft = report(MONITORING)
    with Scripted(Rulings=ruling(), Appraisal=MARKS | {"gaps": gaps}) as server:
        first = evaluated(draft, server)
        second = evaluated(draft, server, (draft, evaluated(draft)))
    assert [gap.missing for gap in first.gaps] == ["causes"]
    assert second.gaps == []
