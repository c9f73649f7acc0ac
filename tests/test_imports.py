from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_through_others():
    """Imports inside a function, or only for type checking, count too. import-linter holds the order of the layers."""
    graph = grimp.build_graph("tieout", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A CycleError names the circle.
    assert order.index("tieout.corpus.search.index") < order.index("tieout.corpus.reader")
