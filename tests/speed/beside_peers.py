"""Time benchlint beside the tools that people would use for the same job, and confirm that the results agree."""

import json
import math
import re
import shlex
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from timing import BENCHLINT, HERE, median, prepare, row, run

PEERS = "anls check-jsonschema jsonschema-rs loguru numpy openpyxl pandas pyarrow scikit-learn"
SCORE_VQA = "score val.json --truth annotations.json"
SCORE_LINES = "score {0}.txt --truth {0}-truth.txt --concepts {0}-concepts.txt"
SCIKIT_LEARN = "scikit_learn {0}.txt {0}-truth.txt {0}-concepts.txt"
CHECK_JSONSCHEMA = "check-jsonschema --schemafile schema.json {}"
LOG, WORKBOOK = "samples_vqav2_val_lite.jsonl", "model_TextVQA_VAL.xlsx"
NO_RUNS = {"package.json": '{"name": "demo"}\n', "notes.txt": "Some notes.\n", "train.py": "print('training')\n"}
PEER_SECONDS = 30
"""A peer that has taken this long is not run again; its last time stands for the other rounds."""
SAME_RUN = "import sys, benchlint as b; sys.exit(b.read(sys.argv[1]) != b.read(sys.argv[2]))"


class Peer(NamedTuple):
    name: str
    script: str
    """A function in peers.py with its arguments, or a command."""


class Job(NamedTuple):
    name: str
    arguments: str
    peers: list[Peer]


JOBS = [
    Job(
        "score VQA, 214,354 questions",
        SCORE_VQA,
        [
            Peer("`json.load` of the truth", "json_load annotations.json"),
            Peer("lmms-eval's scorer", "lmms_eval val.json annotations.json"),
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
        [Peer("lmms-eval's scorer", f"lmms_eval_log {LOG} annotations.parquet")],
    ),
    Job(
        "score a VLMEvalKit workbook, 5,000 rows",
        f"score {WORKBOOK}",
        [Peer("`pandas.read_excel`", f"read_excel {WORKBOOK}")],
    ),
    Job(
        "score DocVQA, 5,349 questions",
        "score docvqa.json --truth docvqa-truth.json",
        [Peer("anls", "anls docvqa.json docvqa-truth.json")],
    ),
    Job(
        "score ImageCLEFmedical, 20,000 images",
        "score medical.csv --truth medical-truth.csv",
        [Peer("`f1_score` for each image", "f1_by_image medical.csv medical-truth.csv")],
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
            Peer("`json.load` + jsonschema-rs", "jsonschema_rs test.json schema.json"),
        ],
    ),
    Job("check ImageCLEF, 50,000 x 116", "check large.txt", [Peer("`numpy.loadtxt`", "loadtxt large.txt 116")]),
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
    Job("convert VQA to CSV", "convert test.json -o ours.csv", [Peer("pandas", "vqa_to_csv test.json theirs.csv")]),
    Job("convert CSV to VQA", "convert test.csv -o ours.json", [Peer("pandas", "csv_to_vqa test.csv theirs.json")]),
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
    elif not script.startswith("check-jsonschema"):
        report = json.loads(run(f"{BENCHLINT} {arguments} --output-format json").output)
        ours = report.get("files", [report])[0]
        ours |= ours.get("other_protocols", {})
        for key, value in json.loads(output).items():
            # scikit-learn ranks a tie at its worst, so MAP may differ where two scores happen to be equal.
            if not math.isclose(ours[key], value, abs_tol=1e-3 if key == "map" else 1e-9):
                sys.exit(f"{arguments}: {key} is {ours[key]}, but the peer's is {value}")


def time_beside(job, peer, tools, rounds):
    runner = "" if peer.script.startswith("check-jsonschema") else f"python {shlex.quote(str(HERE / 'peers.py'))} "
    pairs = []
    for _ in range(rounds):
        timing = run(f"{BENCHLINT} {job.arguments}")
        has_had_enough = sum(theirs.seconds for _, theirs in pairs) > PEER_SECONDS
        pairs.append((timing, pairs[-1][1] if has_had_enough else run(f"{tools}/{runner}{peer.script}")))
    confirm_agreement(job.arguments, peer.script, pairs[0][1].output)
    ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in pairs)
    costs = (f"{it.seconds:.2f} s, {it.megabytes:,.0f} MB" for it in map(median, zip(*pairs, strict=True)))
    row(job.name, peer.name, *costs, f"{ratio:.3f}")


def main():
    options = prepare(__doc__)
    tools = shlex.quote(str(install_peers(options.folder / "peers")))
    for name, text in {"schema.json": run(f"{BENCHLINT} schema vqa").output, **NO_RUNS}.items():
        Path(name).write_text(text)
    for source, table in (("test.json", "test.csv"), ("large.txt", "large.csv")):
        if not Path(table).exists():
            run(f"{BENCHLINT} convert {source} -o {table} --no-guard")
    row("Job", "Beside", "benchlint", "Peer", "Time ratio")
    row(*["---"] * 5)
    for job in JOBS:
        for peer in job.peers:
            if re.search(options.only, f"{job.name} {peer.name}"):
                time_beside(job, peer, tools, options.rounds)
    if re.search(options.only, "read_truth"):
        subprocess.run([sys.executable, HERE / "training_loop.py", str(options.rounds)], check=True)


if __name__ == "__main__":
    main()
