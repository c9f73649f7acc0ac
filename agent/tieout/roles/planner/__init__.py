"""Refines the question, outlines the report and writes the tasks."""
