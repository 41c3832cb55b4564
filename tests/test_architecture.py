"""The layers of docs/architecture.md."""

import re

from support import ROOT, text_of

LIBRARY = ROOT / "formats/benchlint"


def test_the_library_never_prints_or_exits():
    forbidden = re.compile(r"^\s*(?:import|from) (?:typer|rich|benchlint_cli)|\bprint\(|sys\.exit", re.MULTILINE)
    assert [path.name for path in LIBRARY.rglob("*.py") if forbidden.search(text_of(path))] == []


def test_no_container_spells_a_benchmarks_keys():
    paths = [path for path in LIBRARY.glob("containers/**/*.py") if path.name != "rules.py"]  # it has examples
    assert [path.name for path in paths if re.search(r'"(?:question_id|questionId|image_id)"', text_of(path))] == []
