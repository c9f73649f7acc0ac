"""The evaluator: exact checks gate, and a model's judgment can only add faults."""

from tieout.roles.evaluator.evaluate import evaluate

__all__ = ["evaluate"]
