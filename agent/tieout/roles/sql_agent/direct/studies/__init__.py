"""Answers from a register of studies: one result, and the chapters of a survey."""
