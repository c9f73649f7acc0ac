import json

import pytest

from tests.support import PBM, cli
from tieout.contracts.outline import Chapter, Outline
from tieout.roles.planner.plan import check_outline, check_plan, opening_tasks, plan
from tieout.run.folder import RunFolder
from tieout.run.kinds import as_task


def outline(*parts):
    return Outline(title="T", chapters=[Chapter(id=f"c{n}", part=part, title=part) for n, part in enumerate(parts)])


def planned():
    opening = opening_tasks("Q")
    rest = plan(outline("summary", "background", "findings", "numbers"), len(opening), opening[-1].task_id)
    return [as_task(task) for task in opening + rest]


def test_each_sub_question_gets_a_task_and_analysis_waits_for_them_all():
    tasks = planned()
    check_plan(tasks)
    sought = [task for task in tasks if task.chapter]
    assert [(task.kind, task.chapter) for task in sought] == [
        ("evidence_retrieval", "c2"),
        ("evidence_retrieval", "c1"),
        ("metric", "c3"),
    ]
    assert next(task for task in tasks if task.kind == "analysis").depends_on == [task.task_id for task in sought]


def test_a_plan_with_no_retrieval_is_sent_back():
    with pytest.raises(ValueError, match="retrieves nothing"):
        check_outline(outline("summary", "procedures"))
    tasks = [task.model_copy(update={"depends_on": []}) for task in planned() if not task.chapter]
    with pytest.raises(ValueError, match="retrieves nothing"):
        check_plan(tasks)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"depends_on": ["task_005"]}, "cycle"),
        ({"depends_on": ["task_099"]}, "task_099"),
        ({"role": "analyst"}, "task_002.role is analyst, but a task of the kind corpus_scope is for the sql_agent"),
        ({"inputs": []}, "inputs must name question.json"),
    ],
)
def test_task_files_that_cannot_run_are_sent_back(changes, told, tmp_path):
    folder = RunFolder(tmp_path / json.loads(cli("ask", PBM, "--stop-after", "question", "--json").stdout)["run"])
    folder.write("tasks/task_002.json", folder.tasks()[1].model_copy(update=changes))
    done = cli("resume", folder.path)
    assert done.returncode == 2 and told in done.stderr
    assert not folder.has("scope.json")
