"""The layers of docs/architecture.md, and that a new benchmark needs only a line in the registry."""

import re
import shutil
import subprocess
import sys

from support import ROOT, put, text_of

LAYERS = [
    {"core", "rules", "metrics"},
    {"containers"},
    {"benchmark"},
    {"vqa", "shapes"},
    {"registry", "bridge"},
    {"detecting"},
    {"loading"},
]
TOY = '''
import numpy as np
from benchlint.benchmark import Benchmark, Fit
from benchlint.metrics.evaluation import Evaluation
from benchlint.core.findings import Place
from benchlint.rules.ids import ExpectedIds
from benchlint.core.runs import Locator, Reading, Run
from benchlint.metrics.statistics import Mean
from benchlint.containers.table_writer import Tabulation

class Truth(dict):
    digest = "toy"
    expected = property(lambda self: ExpectedIds("the truth", self))

class Toy(Benchmark):
    """Lines of name=label."""
    name, title, rules, splits, suffixes, reference_options = "toy", "Toy", (), {}, {".toy": "toy"}, ("ids",)
    def text_fit(self, head, suffix): return Fit.EXACT if suffix == ".toy" else Fit.NONE
    def table_fit(self, table, job): return Fit.NONE
    def read_text(self, document, named, job, findings):
        ids, labels = zip(*(line.split("=") for _, line in document.lines()))
        return Reading(Run(list(ids), list(labels)), "toy", Locator(lambda index, _: Place(document.name, index + 1)))
    def tabulate(self, run, form): return Tabulation(["name", "label"], len(run), [[run.ids, run.predictions]])
    def read_truth(self, truth, job): return Truth(line.split("=") for line in open(truth).read().split())
    def evaluate(self, reading, truth, method, job):
        right = 100.0 * (np.array(reading.run.predictions) == [truth[key] for key in reading.run.ids])
        return Evaluation(len(right), "image", ("match", "exact"), {"exact": Mean(right)}, per_item=None)

Toy.__abstractmethods__ = frozenset()
'''


def test_each_layer_imports_only_from_those_above():
    rank = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for path in (ROOT / "formats/benchlint").rglob("*.py"):
        own, text = path.relative_to(ROOT / "formats/benchlint").parts[0].removesuffix(".py"), text_of(path)
        assert not re.search(
            r"^\s*(?:import|from) (?:typer|rich|benchlint_cli)|\bprint\(|sys\.exit", text, re.MULTILINE
        ), path
        for name in set(re.findall(r"from benchlint(?:\.| import )(\w+)", text)) - {own}:
            assert own not in rank or rank.get(name, len(LAYERS)) <= rank[own] or own == "rules", (
                f"{path} imports {name}"
            )


def test_a_third_benchmark_is_a_module_and_a_line_in_the_registry():
    shutil.copytree(ROOT / "formats/benchlint", "benchlint")  # `python -m` looks in this folder first
    put("benchlint/toy.py", TOY)
    registry = text_of("benchlint/registry.py").replace("ImageClef())", "ImageClef(), Toy())")
    put("benchlint/registry.py", "from benchlint.toy import Toy\n" + registry)
    put("a.toy", "x.jpg=cat\ny.jpg=dog\n"), put("b.toy", "x.jpg=cat\ny.jpg=cat\nx.jpg=cat\n")

    def output(arguments):
        command = [sys.executable, "-m", "benchlint_cli", *arguments.split()]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    assert output("check b.toy").startswith("b.toy:3:1: error[duplicate-id]")
    assert output("convert b.toy -o - --to csv") == '"name","label"\n"x.jpg","cat"\n"y.jpg","cat"\n'
    assert re.search(r"b.toy +50.00 .* -50.00", output("compare a.toy b.toy --truth a.toy"))
