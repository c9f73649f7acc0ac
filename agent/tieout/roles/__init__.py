"""The five roles. None imports another."""
