"""Writes the report's claims, and mends those that the evaluator sends back."""
