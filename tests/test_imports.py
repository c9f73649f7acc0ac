import os
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

from tests.support import cli
from tieout.contracts.resources import resource


def test_no_module_imports_itself_through_others():
    """Imports inside a function, or only for type checking, count too. import-linter holds the order of the layers."""
    graph = grimp.build_graph("tieout", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A CycleError names the circle.
    assert order.index("tieout.corpus.search.index") < order.index("tieout.corpus.reader")


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        (
            ["ingest", resource("corpus") / "sample.jsonl", "--db", "new.duckdb"],
            {"sqlglot", "numpy", "jinja2", "chardet"},
        ),
        (["ask", "How much was Hearthside Home Aides overpaid?"], {"numpy", "openai", "tieout.register.builtin"}),
    ],
)
def test_a_command_does_not_import_what_it_has_no_use_for(command, unused):
    cli("read")
    listing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "tieout", *command], env=listing, capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "duckdb" in imported and not imported & unused
