"""Tieout: cited, verifiable research over a database of audit reports."""
