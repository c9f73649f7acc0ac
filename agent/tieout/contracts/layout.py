"""The names of the files in a run folder."""

RUN = "run.json"
QUESTION = "question.json"
SCOPE = "scope.json"
SOURCES = "sources.json"
OUTLINE = "outline.json"
EVIDENCE = "evidence.jsonl"
REJECTED = "rejected.jsonl"
ANALYSIS = "analysis.json"
ANSWERS = "answers.json"
REPORT = "report.json"
MARKDOWN = "report.md"
HTML = "report.html"
ALL_SOURCES = "sources.csv"
EVENTS = "events.jsonl"
CALLS = "calls"

GAP = "_gap"
"""The chapter that seeks what the evaluator found missing. No chapter of an outline can have this id."""


def task(task_id: str) -> str:
    return f"tasks/{task_id}.json"


def query(query_id: str) -> str:
    return f"queries/{query_id}.json"


def executed_sql(query_id: str) -> str:
    return f"queries/{query_id}.sql"


def research(chapter: str) -> str:
    return f"research/{chapter}.json"


def analysis(cycle: int | str | None) -> str:
    """The first analysis, or the one that was counted again for a later draft."""
    return f"analysis_{cycle}.json" if cycle else ANALYSIS


def draft(cycle: int | str) -> str:
    return f"drafts/cycle_{cycle}.json"


def evaluation(cycle: int | str) -> str:
    return f"evaluations/cycle_{cycle}.json"


def proposed(name: str) -> str:
    """A file as it was put to the auditor at a checkpoint, before any change."""
    return f"proposed/{name}"
