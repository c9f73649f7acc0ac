"""Groups evidence into themes and classifies amounts."""
