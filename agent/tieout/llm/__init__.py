"""The one model client: prompts, typed replies, retries and budget."""
