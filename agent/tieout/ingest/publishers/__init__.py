"""Fetching reports from those who publish them. Only `tieout fetch` does."""
