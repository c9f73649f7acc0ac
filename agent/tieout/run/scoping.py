"""The scope of a question alone, with no run."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime

from tieout.contracts.question import Filters
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.run.driver import clean_question
from tieout.run.engine import builtin_engine, model_engine
from tieout.run.steps import scope_for


def scope_of(
    question: str, filters: Filters, settings: Settings, corpus: Corpus, tell: Callable[[str], None] = lambda text: None
) -> Scope:
    with ExitStack() as stack:
        desk = Desk(corpus, corpus.domain, datetime.now(UTC).date(), note=tell)
        engine = builtin_engine()
        if settings.model:
            from tieout.llm.client import connect

            desk.model = stack.enter_context(connect(settings, None, domain=corpus.domain, note=tell))
            engine = model_engine(desk.model)
        return scope_for(refine(clean_question(question), filters, desk, engine.read_question), desk, engine)
