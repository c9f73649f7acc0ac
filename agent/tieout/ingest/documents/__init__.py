"""Reads PDF, Word, HTML, Markdown and text into audit reports."""

from tieout.ingest.documents.formats import SUFFIXES
from tieout.ingest.documents.reading import read_document

__all__ = ["SUFFIXES", "read_document"]
