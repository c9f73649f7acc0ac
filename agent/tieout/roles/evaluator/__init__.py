"""Checks a draft against its evidence."""
