from pathlib import Path

import pytest

from tieout.llm import prompts


@pytest.fixture(autouse=True)
def _own_prompts(monkeypatch):
    """The client's tests do not depend on how any role words its prompts."""
    loader = prompts._environment(None).loader.loaders[1]
    monkeypatch.setattr(loader, "searchpath", [*loader.searchpath, str(Path(__file__).parent / "prompts")])
