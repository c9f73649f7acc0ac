"""The gate, figures and amounts, and claim checks: pure functions."""
