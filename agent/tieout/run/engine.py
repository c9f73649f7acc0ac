"""The judgments of a run. Each is made by the built-in engine or by a model, and the choice is made here, once."""

from dataclasses import dataclass
from functools import partial

from tieout.llm.model import Model
from tieout.register.readers import BuiltinReader, ModelReader, Reader
from tieout.roles.analyst.grouping import BuiltinGrouper, Grouper
from tieout.roles.evaluator.evaluate import Referee, exact_checks_only
from tieout.roles.planner.frame import QuestionReader
from tieout.roles.planner.outline import ModelOutliner, Outliner, keep_outline
from tieout.roles.planner.parts import read_question
from tieout.roles.report_writer import Author, BuiltinAuthor
from tieout.roles.report_writer.direct import AnswerOpener, no_openings
from tieout.roles.sql_agent.direct import PartAnswerer, look_up
from tieout.roles.sql_agent.direct.scope import AuditChooser, likeliest
from tieout.roles.sql_agent.research import Researcher, search_by_words
from tieout.roles.sql_agent.scope import BuiltinScreener, Screener
from tieout.roles.sql_agent.scope.findings import PartChooser, parts_on


@dataclass(frozen=True)
class Engine:
    """A field for each judgment, typed by the Protocol that its role declares."""

    reader: Reader
    screener: Screener
    choose_parts: PartChooser
    read_question: QuestionReader
    choose_audit: AuditChooser
    answer_part: PartAnswerer
    open_answer: AnswerOpener
    referee: Referee
    outliner: Outliner
    researcher: Researcher
    grouper: Grouper
    author: Author


def builtin_engine() -> Engine:
    return Engine(
        reader=BuiltinReader(),
        screener=BuiltinScreener(),
        choose_parts=parts_on,
        read_question=read_question,
        choose_audit=likeliest,
        answer_part=look_up,
        open_answer=no_openings,
        referee=exact_checks_only,
        outliner=keep_outline,
        researcher=search_by_words,
        grouper=BuiltinGrouper(),
        author=BuiltinAuthor(),
    )


def model_engine(model: Model) -> Engine:
    """Its modules are imported here, so that a built-in run does not wait for them."""
    from tieout.roles.analyst.by_model import ModelGrouper
    from tieout.roles.evaluator.by_model import referee_by_model
    from tieout.roles.planner.frame_model import read_by_model
    from tieout.roles.report_writer.by_model import ModelAuthor
    from tieout.roles.report_writer.direct.by_model import open_by_model
    from tieout.roles.sql_agent.direct.by_model import answer_by_model, choose_by_model
    from tieout.roles.sql_agent.research.by_model import ModelResearcher
    from tieout.roles.sql_agent.scope.findings_model import parts_by_model
    from tieout.roles.sql_agent.scope.screening import ModelScreener

    return Engine(
        reader=ModelReader(model),
        screener=ModelScreener(model),
        choose_parts=partial(parts_by_model, model),
        read_question=partial(read_by_model, model),
        choose_audit=partial(choose_by_model, model),
        answer_part=partial(answer_by_model, model),
        open_answer=partial(open_by_model, model),
        referee=partial(referee_by_model, model),
        outliner=ModelOutliner(model),
        researcher=ModelResearcher(model),
        grouper=ModelGrouper(model),
        author=ModelAuthor(model),
    )
