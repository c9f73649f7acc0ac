"""The register: what each report says, read once."""

VERSION = 15
"""Of the built-in reader and the rows. Raise it whenever code would read the same report differently."""
