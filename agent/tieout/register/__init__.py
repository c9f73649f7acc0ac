"""The register: what each report says, read once."""
