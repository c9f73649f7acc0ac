"""How the model calls of a direct answer are shared among its tasks."""

from collections.abc import Sequence

from tieout.contracts.evaluation import REVIEWER
from tieout.contracts.task import Task

MOST_CALLS = 6
"""With the replies that are sent back. Reading the question takes three at most."""


def calls_for(task: Task, tasks: Sequence[Task]) -> int:
    """One call is kept for judging the claims, and while there are enough, one for each part that is still to come."""
    challenges = [place for place, one in enumerate(tasks) if any(fault.check == REVIEWER for fault in one.faults)]
    left = MOST_CALLS - sum(one.calls for one in tasks[max(challenges, default=0) :])  # a challenge starts afresh
    if task.kind == "evaluation":
        return left
    if task.kind == "corpus_scope":
        return left - 2
    later = sum(one.status == "pending" for one in tasks if one.chapter and one.task_id != task.task_id)
    return min(left - 1, max(left - 1 - later, 1))
