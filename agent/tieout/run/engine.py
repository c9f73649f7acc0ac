"""The judgments of a run. Each is made by the built-in engine or by a model, and the choice is made here, once."""

from dataclasses import dataclass

from tieout.llm.model import Model
from tieout.register.readers import BuiltinReader, ModelReader, Reader


@dataclass(frozen=True)
class Engine:
    """A field for each judgment, typed by the Protocol that its role declares."""

    reader: Reader


def builtin_engine() -> Engine:
    return Engine(
        reader=BuiltinReader(),
    )


def model_engine(model: Model) -> Engine:
    """Its modules are imported here, so that a built-in run does not wait for them."""
    return Engine(
        reader=ModelReader(model),
    )
