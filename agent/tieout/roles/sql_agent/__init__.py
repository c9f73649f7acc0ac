"""Defines the scope, then retrieves evidence and metrics with guarded SQL."""
