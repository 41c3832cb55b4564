"""The layers of docs/architecture.md."""

import re

from support import ROOT, text_of

LIBRARY = ROOT / "formats/benchlint"
LAYERS = [
    "core",
    "containers",
    "fields schema rules metrics",
    "benchmark",
    "benchmarks harnesses",
    "references",
    "shapes",
    "choosing joining",
    "loading",
]
RANKS = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def rank_of(path):
    return RANKS.get(path, RANKS.get(path.partition("/")[0].removesuffix(".py"), len(LAYERS)))


def test_each_layer_imports_only_from_those_above():
    for path in LIBRARY.rglob("*.py"):
        own = path.relative_to(LIBRARY).as_posix()
        for name in re.findall(r"from benchlint(?:\.| import )([\w.]+)", text_of(path)):
            assert rank_of(f"{name.replace('.', '/')}.py") <= rank_of(own), f"{own} imports {name}"


def test_the_library_never_prints_or_exits():
    forbidden = re.compile(r"^\s*(?:import|from) (?:typer|rich|benchlint_cli)|\bprint\(|sys\.exit", re.MULTILINE)
    assert [path.name for path in LIBRARY.rglob("*.py") if forbidden.search(text_of(path))] == []


def test_no_container_or_shape_spells_a_benchmarks_keys():
    paths = [*LIBRARY.glob("containers/**/*.py"), *LIBRARY.glob("shapes/**/*.py")]
    assert [path.name for path in paths if re.search(r'"(?:question_id|questionId|image_id)"', text_of(path))] == []
