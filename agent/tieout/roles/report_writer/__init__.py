"""Writes the report's claims, and mends those that the evaluator sends back."""

from tieout.roles.report_writer.assemble import dependents, replace_statements
from tieout.roles.report_writer.author import Author
from tieout.roles.report_writer.builtin import BuiltinAuthor
from tieout.roles.report_writer.draft import write
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.notes import notes_of

__all__ = ["Author", "BuiltinAuthor", "Material", "dependents", "notes_of", "replace_statements", "write"]
