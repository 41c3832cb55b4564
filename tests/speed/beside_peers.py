"""Time benchlint beside the tools that people would use for the same job, and confirm that the results agree."""

import json
import math
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

from timing import BENCHLINT, HERE, median, prepare, row, run

PEERS = ["check-jsonschema", "jsonschema-rs", "loguru", "numpy", "pandas", "scikit-learn"]
SCORE_VQA = "score val.json --truth annotations.json"
SCORE_LINES = "score {0}.txt --truth {0}-truth.txt --concepts {0}-concepts.txt"
SCIKIT_LEARN = "scikit_learn {0}.txt {0}-truth.txt {0}-concepts.txt"
CHECK_JSONSCHEMA = "check-jsonschema --schemafile schema.json {}"
# The job, benchlint's arguments, the peer, its script, and the most that benchlint's time may be of the peer's.
JOBS = [
    ("score VQA, 214,354 questions", SCORE_VQA, "json.load of the annotations", "json_load annotations.json", 0.5),
    ("score VQA, 214,354 questions", SCORE_VQA, "lmms-eval", "lmms_eval val.json annotations.json", 1 / 25),
    ("check VQA, 447,793 answers", "check test.json", "check-jsonschema", CHECK_JSONSCHEMA.format("test.json"), 1 / 15),
    (
        "check VQA, 447,793 answers",
        "check test.json",
        "json.load + jsonschema-rs",
        "jsonschema_rs test.json schema.json",
        2,
    ),
    (
        "check VQA, 100 answers",
        "check --only-runs small.json",
        "check-jsonschema",
        CHECK_JSONSCHEMA.format("small.json"),
        1,
    ),
    (
        "score ImageCLEF, 2,000 x 116",
        SCORE_LINES.format("test"),
        "pandas + scikit-learn",
        SCIKIT_LEARN.format("test"),
        1 / 4,
    ),
    (
        "score ImageCLEF, 50,000 x 116",
        SCORE_LINES.format("large"),
        "pandas + scikit-learn",
        SCIKIT_LEARN.format("large"),
        1 / 6,
    ),
    ("check ImageCLEF, 50,000 x 116", "check large.txt", "numpy.loadtxt", "loadtxt large.txt 116", 2),
    ("convert VQA to CSV", "convert test.json -o ours.csv", "pandas", "vqa_to_csv test.json theirs.csv", 1 / 1.5),
    ("convert CSV to VQA", "convert test.csv -o ours.json", "pandas", "csv_to_vqa test.csv theirs.json", 1 / 1.5),
    ("convert ImageCLEF to CSV", "convert large.txt -o ours.csv", "pandas", "lines_to_csv large.txt theirs.csv", 1 / 3),
    ("convert CSV to ImageCLEF", "convert large.csv -o ours.txt", "pandas", "csv_to_lines large.csv theirs.txt", 1 / 3),
]
SAME_RUN = "import sys, benchlint as b; sys.exit(b.read(sys.argv[1]) != b.read(sys.argv[2]))"


def install_peers(folder):
    if not (folder / "done").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for packages in (PEERS, ["--no-deps", "lmms-eval"]):
            subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
        (folder / "done").touch()
    return folder / "bin"


def confirm_agreement(arguments, script, output):
    """check-jsonschema has only a verdict, which its exit code has given."""
    if arguments.startswith("convert"):
        run(shlex.join([sys.executable, "-c", SAME_RUN, arguments.split()[-1], script.split()[-1]]))
    elif not script.startswith("check-jsonschema"):
        ours = json.loads(run(f"{BENCHLINT} {arguments} --output-format json").output)
        for key, value in json.loads(output).items():
            # scikit-learn ranks a tie at its worst, so MAP may differ where two scores happen to be equal.
            if not math.isclose(ours.get("files", [ours])[0][key], value, abs_tol=1e-3 if key == "map" else 1e-9):
                sys.exit(f"{arguments}: {key} differs from the peer's {value}")


def main():
    options = prepare(__doc__)
    tools = shlex.quote(str(install_peers(options.folder / "peers")))
    Path("schema.json").write_text(run(f"{BENCHLINT} schema vqa").output)
    for source, table in (("test.json", "test.csv"), ("large.txt", "large.csv")):
        run(f"{BENCHLINT} convert {source} -o {table} --no-guard")
    row("Job", "Beside", "benchlint", "Peer", "Time ratio", "Target", "Met")
    row(*["---"] * 7)
    for job, arguments, peer, script, target in JOBS:
        if options.only not in f"{job} {peer}":
            continue
        runner = "" if script.startswith("check-jsonschema") else f"python {shlex.quote(str(HERE / 'peers.py'))} "
        pairs = [(run(f"{BENCHLINT} {arguments}"), run(f"{tools}/{runner}{script}")) for _ in range(options.rounds)]
        confirm_agreement(arguments, script, pairs[0][1].output)
        ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in pairs)
        costs = (f"{it.seconds:.2f} s, {it.megabytes:,.0f} MB" for it in map(median, zip(*pairs, strict=True)))
        row(job, peer, *costs, f"{ratio:.3f} ({1 / ratio:.1f}x)", f"{target:.3f}", "yes" if ratio <= target else "no")


if __name__ == "__main__":
    main()
