"""The layers of docs/architecture.md."""

import ast
import re
from graphlib import TopologicalSorter

from support import ROOT, text_of

LIBRARY = ROOT / "formats/benchlint"


LAYERS = ["core", "containers", "schema", "rules", "metrics", "benchmarks", "reading", "config", "jobs"]


def imports():
    """Of each module, also those within functions and for types alone."""
    paths = {
        ".".join(path.relative_to(LIBRARY.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in LIBRARY.rglob("*.py")
    }
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(text_of(path))):
            if isinstance(node, ast.ImportFrom) and node.module in paths:
                submodules = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[name] |= {module if module in paths else node.module for module in submodules}
    return graph


def test_each_layer_imports_only_from_those_before_it():
    for name, imported in imports().items():
        for other in imported if name != "benchlint" else ():
            assert LAYERS.index(other.split(".")[1]) <= LAYERS.index(name.split(".")[1]), f"{name} imports {other}"


def test_there_is_no_import_cycle():
    graph = imports()
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)


def test_the_library_never_prints_or_exits():
    forbidden = re.compile(r"^\s*(?:import|from) (?:typer|rich|benchlint_cli)|\bprint\(|sys\.exit", re.MULTILINE)
    assert [path.name for path in LIBRARY.rglob("*.py") if forbidden.search(text_of(path))] == []


def test_no_container_spells_a_benchmarks_keys():
    paths = [path for path in LIBRARY.glob("containers/**/*.py") if path.name != "rules.py"]  # it has examples
    assert [path.name for path in paths if re.search(r'"(?:question_id|questionId|image_id)"', text_of(path))] == []
