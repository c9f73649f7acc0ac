"""The judgments of a run. Each is made by the built-in engine or by a model, and the choice is made here, once."""

from dataclasses import dataclass

from tieout.llm.model import Model
from tieout.register.readers import BuiltinReader, ModelReader, Reader
from tieout.roles.sql_agent.scope import BuiltinScreener, Screener


@dataclass(frozen=True)
class Engine:
    """A field for each judgment, typed by the Protocol that its role declares."""

    reader: Reader
    screener: Screener


def builtin_engine() -> Engine:
    return Engine(
        reader=BuiltinReader(),
        screener=BuiltinScreener(),
    )


def model_engine(model: Model) -> Engine:
    """Its modules are imported here, so that a built-in run does not wait for them."""
    from tieout.roles.sql_agent.scope.screening import ModelScreener

    return Engine(
        reader=ModelReader(model),
        screener=ModelScreener(model),
    )
