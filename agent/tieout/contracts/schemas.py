"""The JSON Schemas in contracts/, generated from the models: `make contracts`."""

import json
import sys
from pathlib import Path

from tieout.contracts.analysis import Analysis
from tieout.contracts.answers import Answers
from tieout.contracts.base import Record
from tieout.contracts.batch import Batch
from tieout.contracts.corpus import AuditReport
from tieout.contracts.evaluation import Evaluation
from tieout.contracts.evidence import Evidence, Rejection, Research
from tieout.contracts.outline import Outline
from tieout.contracts.query import Query
from tieout.contracts.question import Question
from tieout.contracts.report import Report
from tieout.contracts.review import Review
from tieout.contracts.run import Event, Run
from tieout.contracts.scope import Scope, Sources
from tieout.contracts.task import Task

_FILES: dict[str, type[Record]] = {
    "analysis": Analysis,
    "answers": Answers,
    "audit_report": AuditReport,
    "batch": Batch,
    "evaluation": Evaluation,
    "event": Event,
    "evidence": Evidence,
    "outline": Outline,
    "query": Query,
    "question": Question,
    "rejection": Rejection,
    "report": Report,
    "research": Research,
    "review": Review,
    "run": Run,
    "scope": Scope,
    "sources": Sources,
    "task": Task,
}


def schemas() -> dict[str, str]:
    """By file name."""
    return {
        f"{name}.schema.json": json.dumps(model.model_json_schema(), indent=2, ensure_ascii=False) + "\n"
        for name, model in _FILES.items()
    }


if __name__ == "__main__":
    for file_name, text in schemas().items():
        (Path(sys.argv[1]) / file_name).write_text(text, encoding="utf-8")
