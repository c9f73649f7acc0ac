"""The SQL guard."""
