"""Time benchlint beside the tools that people would use for the same job, and confirm that the results agree."""

import argparse
import functools
import json
import math
import re
import shlex
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from timing import BENCHLINT, HERE, LMMS_EVAL_TABLE, median, prepare, row, run

PEERS = "anls check-jsonschema jsonschema-rs loguru numpy openpyxl pandas pyarrow python-calamine scikit-learn"
SCORE_VQA = "score val.json --truth annotations.json"
SCORE_LINES = "score {0}.txt --truth {0}-truth.txt --concepts {0}-concepts.txt"
SCIKIT_LEARN = "scikit_learn {0}.txt {0}-truth.txt {0}-concepts.txt"
CHECK_JSONSCHEMA = "check-jsonschema --schemafile schema.json {}"
LOG = "samples_vqav2_val_lite.jsonl"
FIX = "check fixed.json --fix"
NO_RUNS = {"package.json": '{"name": "demo"}\n', "notes.txt": "Some notes.\n", "train.py": "print('training')\n"}
PEER_SECONDS = 30
"""A peer that has taken this long is not run again; its last time stands for the other rounds."""
SAME_RUN = "import sys, benchlint as b; sys.exit(b.read(sys.argv[1]) != b.read(sys.argv[2]))"


class Peer(NamedTuple):
    name: str
    script: str
    """A function in peers.py with its arguments, or a command. Beside `table`, its runs are further arguments."""
    target: str = ""
    is_slow: bool = False


class Job(NamedTuple):
    name: str
    arguments: str
    peers: list[Peer]


def excel_peers(target, path=""):
    return [
        Peer("`pandas.read_excel`, openpyxl", f"read_excel openpyxl {path}", target),
        Peer("`pandas.read_excel`, calamine", f"read_excel calamine {path}"),
    ]


def harness_jobs(real):
    """The first model of the VLMEvalKit folder is its baseline."""
    folder, kind = (real, "real") if real else (Path("vlmevalkit"), "synthetic")
    workbook = min(folder.glob("*/*_TextVQA_VAL.xlsx"), default=None)
    if workbook is None:
        sys.exit(f"{folder} has no MODEL/MODEL_TextVQA_VAL.xlsx")
    table, path = shlex.join(["table", str(folder), "--baseline", workbook.parent.name]), shlex.quote(str(workbook))
    return [
        Job("table of an lmms-eval folder", LMMS_EVAL_TABLE, [Peer("`pandas.read_json`", "read_json", "1")]),
        Job(f"table of a {kind} VLMEvalKit folder", table, excel_peers("0.35")),
        Job(f"score a {kind} TextVQA workbook, 5,000 rows", f"score {path}", excel_peers("0.5", path)),
    ]


JOBS = [
    Job(
        "score 15,000 choices, 2 KB of reasoning each",
        "score choices.json --truth choices-truth.json --protocol standard",
        [Peer("lmms-eval's extractor", "lmms_eval_choices choices.json choices-truth.json", "0.5")],
    ),
    Job(
        "score VQA, 214,354 questions",
        SCORE_VQA,
        [
            Peer("`json.load` of the truth", "json_load annotations.json", "0.33, in 150 MB"),
            Peer("lmms-eval's scorer", "lmms_eval val.json annotations.json", is_slow=True),
        ],
    ),
    Job(
        "score VQA, Parquet truth",
        "score val.json --truth annotations.parquet",
        [Peer("`pandas.read_parquet`", "read_parquet annotations.parquet")],
    ),
    Job(
        "score an lmms-eval log, 214,354 rows",
        f"score {LOG} --truth annotations.parquet",
        [Peer("lmms-eval's scorer", f"lmms_eval_log {LOG} annotations.parquet", is_slow=True)],
    ),
    Job(
        "score DocVQA, 5,349 questions",
        "score docvqa.json --truth docvqa-truth.json",
        [Peer("anls", "anls docvqa.json docvqa-truth.json", "0.4")],
    ),
    Job(
        "score ImageCLEFmedical, 20,000 images",
        "score medical.csv --truth medical-truth.csv",
        [Peer("`f1_score` for each image", "f1_by_image medical.csv medical-truth.csv", is_slow=True)],
    ),
    Job(
        "score ImageCLEF, 2,000 x 116",
        SCORE_LINES.format("test"),
        [Peer("pandas + scikit-learn", SCIKIT_LEARN.format("test"))],
    ),
    Job(
        "score ImageCLEF, 50,000 x 116",
        SCORE_LINES.format("large"),
        [Peer("pandas + scikit-learn", SCIKIT_LEARN.format("large"))],
    ),
    Job(
        "check VQA, 447,793 answers",
        "check test.json",
        [
            Peer("check-jsonschema", CHECK_JSONSCHEMA.format("test.json")),
            Peer("`json.load` + jsonschema-rs", "jsonschema_rs test.json schema.json", "1.1"),
        ],
    ),
    Job("check ImageCLEF, 50,000 x 116", "check large.txt", [Peer("`numpy.loadtxt`", "loadtxt large.txt 116", "1.1")]),
    Job(
        "the hook, on a run of 100 answers",
        "check --only-runs small.json",
        [Peer("check-jsonschema", CHECK_JSONSCHEMA.format("small.json"))],
    ),
    Job(
        "the hook, on files that are no runs",
        f"check --only-runs {' '.join(NO_RUNS)}",
        [Peer("check-jsonschema, one file", CHECK_JSONSCHEMA.format("small.json"))],
    ),
    Job("--fix, 447,793 wrong ids", FIX, [Peer("a check of the repaired file", f"{BENCHLINT} check fixed.json", "4")]),
    Job("convert VQA to CSV", "convert test.json -o ours.csv", [Peer("pandas", "vqa_to_csv test.json theirs.csv")]),
    Job(
        "convert CSV to VQA",
        "convert test.csv -o ours.json",
        [Peer("pandas", "csv_to_vqa test.csv theirs.json", "0.7")],
    ),
    Job(
        "convert ImageCLEF to CSV",
        "convert large.txt -o ours.csv",
        [Peer("pandas", "lines_to_csv large.txt theirs.csv")],
    ),
    Job(
        "convert CSV to ImageCLEF",
        "convert large.csv -o ours.txt",
        [Peer("pandas", "csv_to_lines large.csv theirs.txt")],
    ),
]


def install_peers(folder):
    mark = folder / "done"
    if not mark.exists() or mark.read_text() != PEERS:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for packages in (PEERS.split(), ["--no-deps", "lmms-eval"]):
            subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
        mark.write_text(PEERS)
    return folder / "bin"


def confirm_agreement(arguments, script, output):
    """check-jsonschema has only a verdict, which its exit code has given."""
    if arguments.startswith("convert"):
        run(shlex.join([sys.executable, "-c", SAME_RUN, arguments.split()[-1], script.split()[-1]]))
    elif arguments.startswith("table"):
        if (items := sum(scored_runs(arguments).values())) != json.loads(output)["items"]:
            sys.exit(f"{arguments}: {items} items were scored, but the peer read {output}")
    elif arguments == FIX:
        run(shlex.join([sys.executable, "-c", SAME_RUN, "fixed.json", "test.json"]))
    elif not script.startswith("check-jsonschema"):
        report = json.loads(run(f"{BENCHLINT} {arguments} --output-format json").output)
        ours = report.get("files", [report])[0]
        ours |= ours.get("other_protocols", {})
        for key, value in json.loads(output).items():
            # scikit-learn ranks a tie at its worst, so MAP may differ where two scores happen to be equal.
            if not math.isclose(ours[key], value, abs_tol=1e-3 if key == "map" else 1e-9):
                sys.exit(f"{arguments}: {key} is {ours[key]}, but the peer's is {value}")


@functools.cache
def scored_runs(arguments):
    """The number of items in each run that `table` scores. A peer opens only these, so no judge's copy."""
    table = json.loads(run(f"{BENCHLINT} {arguments} --output-format json").output)
    cells = [cell for cells in table["cells"].values() for cell in cells.values() if cell["signature"]]
    return {cell["path"]: int(re.search(r"items:(\d+)", cell["signature"])[1]) for cell in cells}


def peer_command(script, tools):
    if script.startswith(BENCHLINT):
        return script
    if script.startswith("check-jsonschema"):
        return f"{tools}/{script}"
    return f"{tools}/python {shlex.quote(str(HERE / 'peers.py'))} {script}"


def time_beside(job, peer, tools, rounds):
    name, command, pairs = job.name, peer_command(peer.script, tools), []
    if job.arguments.startswith("table"):
        paths = scored_runs(job.arguments)
        name, command = f"{name}, {len(paths)} runs", f"{command} {shlex.join(paths)}"
    for _ in range(rounds):
        if job.arguments == FIX:
            shutil.copy("test-wrong.json", "fixed.json")
        timing = run(f"{BENCHLINT} {job.arguments}")
        has_had_enough = sum(theirs.seconds for _, theirs in pairs) > PEER_SECONDS
        pairs.append((timing, pairs[-1][1] if has_had_enough else run(command)))
    confirm_agreement(job.arguments, peer.script, pairs[0][1].output)
    ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in pairs)
    costs = (f"{it.seconds:.2f} s, {it.megabytes:,.0f} MB" for it in map(median, zip(*pairs, strict=True)))
    row(name, peer.name, *costs, f"{ratio:.3f}", peer.target)


def main():
    flags = argparse.ArgumentParser(add_help=False)
    flags.add_argument(
        "--real",
        type=lambda it: Path(it).resolve(),
        metavar="FOLDER",
        help="a VLMEvalKit results folder that has TextVQA_VAL",
    )
    flags.add_argument("--no-slow-peers", action="store_true", help="leave out those that take over 30 s")
    options = prepare(__doc__, [flags])
    jobs = harness_jobs(options.real) + JOBS
    tools = shlex.quote(str(install_peers(options.folder / "peers")))
    for name, text in {"schema.json": run(f"{BENCHLINT} schema vqa").output, **NO_RUNS}.items():
        Path(name).write_text(text)
    for source, table in (("test.json", "test.csv"), ("large.txt", "large.csv")):
        if not Path(table).exists():
            run(f"{BENCHLINT} convert {source} -o {table} --no-guard")
    row("Job", "Beside", "benchlint", "Peer", "Time ratio", "Target")
    row(*["---"] * 6)
    for job in jobs:
        for peer in job.peers:
            if re.search(options.only, f"{job.name} {peer.name}") and not (peer.is_slow and options.no_slow_peers):
                time_beside(job, peer, tools, options.rounds)
    for name, script in (("read_truth", "training_loop.py"), ("frame", "frame_truth.py")):
        if re.search(options.only, name):
            subprocess.run([sys.executable, HERE / script, str(options.rounds)], check=True)


if __name__ == "__main__":
    main()
