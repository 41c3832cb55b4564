"""Running whole processes in turn, and what the benchmarks share."""

import argparse
import compileall
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BENCHLINT = shlex.quote(str(Path(sys.executable).with_name("benchlint")))
TABLE_TRUTHS = {"textvqa-val": "textvqa-val.parquet", "vizwiz-val": "vizwiz-val.parquet"}
LMMS_EVAL_TABLE = "table lmms-eval --baseline vanilla " + " ".join(
    f"--truth {split}={path}" for split, path in TABLE_TRUTHS.items()
)


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def parse_arguments(description, parents=()):
    """Also compiles benchlint's bytecode."""
    parser = argparse.ArgumentParser(description=description, parents=parents)
    parser.add_argument(
        "only", nargs="?", default="", help="run only the jobs whose name matches this regular expression"
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--folder", type=Path, default=HERE.parent.parent / ".benchmark")
    arguments = parser.parse_args()
    arguments.folder = arguments.folder.resolve()
    for package in ("benchlint", "benchlint_cli"):
        compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=1)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    return arguments


def prepare(description, parents=()):
    """Parse the arguments, and move into the folder of inputs."""
    arguments = parse_arguments(description, parents)
    inputs = arguments.folder / f"inputs-{arguments.seed}-{arguments.scale:g}"
    mark, recipe = inputs / "done", (HERE / "inputs.py").read_text() + (HERE / "folders.py").read_text()
    if not mark.exists() or mark.read_text() != recipe:
        # In a process of its own, because a child's peak memory starts from its parent's.
        subprocess.run(
            [sys.executable, HERE / "inputs.py", inputs, str(arguments.seed), str(arguments.scale)], check=True
        )
        mark.write_text(recipe)
    os.chdir(inputs)
    return arguments


def run(command, exit_code=0):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(shlex.split(command), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != exit_code:
            sys.exit(f"{command} ended with {process.returncode}:\n{errors.read(2000)}{output.read(2000)}")
        return Timing(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output.read(2**20))


def median(timings):
    return Timing(
        statistics.median(timing.seconds for timing in timings),
        max(timing.megabytes for timing in timings),
        timings[0].output,
    )


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def row_of_pairs(job, peer, pairs, decimals, target):
    """Each pair has our seconds and the peer's, timed within one process."""
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    costs = (f"{statistics.median(seconds):.{decimals}f} s" for seconds in zip(*pairs, strict=True))
    row(job, peer, *costs, f"{ratio:.3f}", target)
