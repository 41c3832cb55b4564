"""Time other layouts, broken runs and the other commands, each against the plain case."""

import gzip
import json
import random
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from timing import BENCHLINT, median, prepare, row, run

CHECK, SCORE_VQA = "check {}", "score {} --truth annotations.json"
TRUTH = "score val.json --truth {}"
SCORE_LINES = "score {} --truth large-truth.txt --concepts large-concepts.txt"
FIX = "check scratch/{} --fix --unsafe-fixes"


def records(change):
    return lambda text: json.dumps([change(record) for record in json.loads(text)], ensure_ascii=False)


def answers(change):
    return records(lambda record: record | {"answer": change(record["answer"], record["question_id"])})


def scores(change):
    return lambda text: re.sub(r"(?<= )0\.\d+", lambda match: change(match[0]), text)


def json_lines(text):
    return text[1:-1].replace("}, {", "}\n{")


def indented(text):
    return json.dumps(json.loads(text), indent=4)


# For each plain file and command: a variant's name and file, how it is made, and its exit code.
VARIANTS = {
    ("test.json", CHECK): [
        ("indented", "indented.json", indented, 0),
        ("reversed keys", "reversed.json", records(lambda record: dict(reversed(record.items()))), 0),
        ("JSON Lines", "lines.jsonl", json_lines, 0),
        (".gz", "test.json.gz", str, 0),
        (".zip", "test.zip", str, 0),
        (
            "long distinct answers",
            "long.json",
            answers(lambda text, key: f"The answer to {key} is {text}, I think."),
            0,
        ),
        ("non-ASCII answers", "accents.json", answers(lambda text, _: f"猫é {text}"), 0),
        ("answers with }, {", "braces.json", answers(lambda text, _: text + '}, {"question_id": '), 0),
        ("unknown keys", "extra.json", records(lambda record: record | {"logit": 0.25, "meta": {"gpu": 1}}), 0),
        ("wrong: string ids", "strings.json", records(lambda r: r | {"question_id": str(r["question_id"])}), 1),
        ("wrong: float ids", "floats.json", records(lambda r: r | {"question_id": float(r["question_id"])}), 1),
        ("wrong: null answers", "nulls.json", answers(lambda *_: None), 1),
        ("wrong: other keys", "keys.json", lambda text: text.replace('"answer"', '"output"'), 1),
        ("wrong: a key twice", "twice.json", lambda text: text.replace('"answer"', '"answer": 1, "answer"'), 1),
        ("wrong: one id", "same.json", records(lambda record: record | {"question_id": 123456789}), 1),
        ("wrong: single quotes", "quotes.jsonl", lambda text: json_lines(text).replace('"', "'"), 1),
        ("wrong: a mapping", "map.json", lambda text: json.dumps(dict(map(dict.values, json.loads(text)))), 1),
    ],
    ("val.json", SCORE_VQA): [
        ("shuffled", "shuffled.json", lambda t: json.dumps(sorted(json.loads(t), key=lambda r: r["question_id"])), 0),
        ("capitals and periods", "styled.json", answers(lambda text, _: text.capitalize() + "."), 0),
        (
            "long distinct answers",
            "wordy.json",
            answers(lambda text, key: f"The answer to {key} is {text}, I think."),
            0,
        ),
    ],
    ("annotations.json", TRUTH): [("indented", "wide.json", indented, 0), (".gz", "annotations.json.gz", str, 0)],
    ("large.txt", CHECK): [
        ("exponents", "exponents.txt", scores(lambda text: f"{float(text):.6e}"), 0),
        ("no leading zeros", "points.txt", scores(lambda text: text[1:]), 0),
        ("tabs", "tabs.txt", lambda text: text.replace(" ", "\t"), 0),
        ("two spaces", "spaces.txt", lambda text: text.replace(" ", "  "), 0),
        ("3,129 concepts", "vocabulary.txt", None, 0),
        ("wrong: decimal commas", "commas.txt", lambda text: text.replace(".", ","), 1),
        ("wrong: decisions as floats", "savetxt.txt", lambda text: re.sub(r"(?<= [01])(?=\s)", ".0", text), 1),
        ("wrong: nan", "nan.txt", scores(lambda text: "nan"), 1),
        ("wrong: a pair short", "short.txt", lambda text: re.sub(r" \S+ \S\n", "\n", text[:-1]) + "\n", 1),
    ],
    ("large.txt", SCORE_LINES): [("all scores tied", "tied.txt", scores(lambda text: "0.000000"), 0)],
}
# Commands that do more, each beside the plain one that it builds on.
COMMANDS = [
    ("--fix, string ids", FIX.format("strings.json"), "check test.json", 0),
    ("--fix, capitals", FIX.format("styled.json"), "check val.json", 0),
    ("--fix, decimal commas", FIX.format("commas.txt"), "check large.txt", 0),
    ("--diff, string ids", "check strings.json --diff", "check test.json", 1),
    ("500 small files", "check many", "check small.json", 0),
    (
        "compare VQA",
        "compare val.json styled.json --truth annotations.json --protocol official-2021",
        SCORE_VQA.format("val.json"),
        0,
    ),
    (
        "compare ImageCLEF",
        "compare large.txt other.txt" + SCORE_LINES.removeprefix("score {}"),
        SCORE_LINES.format("large.txt"),
        0,
    ),
    ("--per-item, VQA", SCORE_VQA.format("val.json --per-item items.csv"), SCORE_VQA.format("val.json"), 0),
    ("--per-item, ImageCLEF", SCORE_LINES.format("large.txt --per-item items.csv"), SCORE_LINES.format("large.txt"), 0),
    ("convert to long CSV", "convert large.txt -o long.csv --to csv-long", "check large.txt", 0),
    ("convert from long CSV", "convert long.csv -o back.txt", "check large.txt", 0),
]


def write_variants():
    from inputs import write_imageclef  # here, as pandas would raise the peak memory of every child

    for (plain, _), variants in VARIANTS.items():
        text = Path(plain).read_text()
        for _, name, make, _ in variants:
            if name.endswith(".zip"):
                with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
                    archive.writestr(plain, text)
            elif make:
                content = make(text).encode()
                Path(name).write_bytes(gzip.compress(content, 6) if name.endswith(".gz") else content)
    lines = Path("large.txt").read_text().splitlines()
    write_imageclef(Path(), random.Random(1), "vocabulary", len(lines) * 116 // 3129, 3129)
    Path("other.txt").write_text("".join(f"{a[:16]}{b[16:]}\n" for a, b in zip(lines, reversed(lines), strict=True)))
    Path("many").mkdir(exist_ok=True)
    for number in range(500):
        shutil.copy("small.json", f"many/{number}.json")
    Path("variants-done").touch()


def timed(arguments, plain_arguments, exit_code, rounds):
    pairs = []
    for _ in range(rounds):
        if scratch := re.search(r"scratch/(\S+)", arguments):
            Path("scratch").mkdir(exist_ok=True)
            shutil.copy(scratch[1], scratch[0])
        pairs.append((run(f"{BENCHLINT} {arguments}", exit_code), run(f"{BENCHLINT} {plain_arguments}")))
    return map(median, zip(*pairs, strict=True))


def main():
    options = prepare(__doc__)
    if not Path("variants-done").exists():
        subprocess.run([sys.executable, __file__, "write-variants"], check=True)
    row("Case", "Time", "Memory", "Against the plain case", "Per byte")
    row(*["---"] * 5)
    for (plain, command), variants in VARIANTS.items():
        for title, name, _, exit_code in variants:
            if re.search(options.only, case := f"{command.split()[0]} {plain}, {title}"):
                ours, base = timed(command.format(name), command.format(plain), exit_code, options.rounds)
                growth = 1 if name.endswith((".gz", ".zip")) else Path(name).stat().st_size / Path(plain).stat().st_size
                ratio = ours.seconds / base.seconds
                per_byte = "" if command == SCORE_VQA else f"{ratio / growth:.1f}x"
                row(case, f"{ours.seconds:.2f} s", f"{ours.megabytes:,.0f} MB", f"{ratio:.1f}x", per_byte)
    for case, arguments, plain_arguments, exit_code in COMMANDS:
        if re.search(options.only, case):
            ours, base = timed(arguments, plain_arguments, exit_code, options.rounds)
            row(case, f"{ours.seconds:.2f} s", f"{ours.megabytes:,.0f} MB", f"{ours.seconds / base.seconds:.1f}x", "")


if __name__ == "__main__":
    write_variants() if sys.argv[1:] == ["write-variants"] else main()
