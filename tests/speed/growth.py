"""Time each benchmark, container and harness at one size and at ten times that. Neither cost may grow more."""

import json
import multiprocessing
import os
import random
import re
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import BENCHLINT, LMMS_EVAL_TABLE, TABLE_TRUTHS, parse_arguments, row, run

WORDS = [f"{start}{end}" for start in ("re", "blu", "ca", "do", "sta", "wo") for end in range(500)]
LIBRARY = "import json, pandas, benchlint; benchlint.score({}, pandas.read_parquet('truth.parquet'))"


def write_array(name, records):
    with open(name, "w") as file:
        file.writelines(("," if number else "[") + json.dumps(record) for number, record in enumerate(records))
        file.write("]")


def write_lines(name, records):
    with open(name, "w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def question(key):
    return f"What is the thing numbered {key} in this picture?"


def panel(key):
    return [WORDS[(key + number % 3) % len(WORDS)] for number in range(10)]


def answers(size, id_key="question_id", id_of=int, answer_key="answer"):
    return ({id_key: id_of(key), answer_key: random.choice(panel(key) + WORDS[:2])} for key in range(size))


def annotations(size):
    for key in range(size):
        yield {"question_id": key, "image_id": key // 5, "question": question(key), "answers": panel(key)}


def vqa(size, runs=1):
    write_array("truth.json", annotations(size))
    for number in range(runs):
        write_array(f"run{number}.json", answers(size))


def shuffled(size):
    write_array("truth.json", annotations(size))
    write_array("run.json", random.sample(list(answers(size)), size))


def imageclef(size):
    import inputs

    inputs.write_imageclef(Path(), random, "run", size)


def vqa_parquet(size):
    import pandas as pd

    pd.DataFrame(annotations(size)).to_parquet("truth.parquet")
    write_array("run0.json", answers(size))


def vqa_in(name, size):
    import benchlint

    benchlint.write(list(answers(size)), name)


def textual_ids(size):
    write_array("run.json", answers(size, id_of=str))


def vizwiz(size):
    name = "VizWiz_val_{:08}.jpg".format
    truth = ({"image": name(key), "answers": panel(key), "answer_type": "other"} for key in range(size))
    write_array("truth.json", truth)
    write_array("run.json", answers(size, "image", name))


def chartqa(size):
    truth = ({"imgname": f"{key // 2}.png", "query": question(key), "label": str(key)} for key in range(size))
    write_array("truth.json", truth)
    write_array(
        "run.json", ({"question_id": key, "answer": f"{key * random.uniform(0.9, 1.1):.1f}"} for key in range(size))
    )


def docvqa(size, reasoning_words=0):
    def answer(key):
        reasoning = " ".join(random.choices(WORDS, k=reasoning_words))
        return f"<think>{reasoning}</think> {panel(key)[0]}" if reasoning else panel(key)[0][1:]

    truth = ({"questionId": key, "docId": key // 4, "answers": panel(key)[:2]} for key in range(size))
    write_array("truth.json", truth)
    write_array("run.json", ({"questionId": key, "answer": answer(key)} for key in range(size)))


def gqa_upload(size):
    write_array("run.json", answers(size, "questionId", "{:08}".format, "prediction"))


def gqa(size):
    """A kilobyte for each question, most of it unused. One in seven is scored."""
    steps = [{"operation": "select", "dependencies": [0], "argument": "table (1234567)"}] * 7
    unused = {"semantic": steps, "entailed": ["01234567"] * 12, "annotations": {"question": {"2": "1234567"}}}
    with open("truth.json", "w") as file:
        for key in range(size):
            record = {"question": question(key), "imageId": f"n{key // 50}", "answer": panel(key)[0], **unused}
            record |= {"isBalanced": key % 7 == 0, "types": {"structural": "query", "semantic": "rel"}}
            file.write(f'{"," if key else "{"}"{key:08}": {json.dumps(record)}')
        file.write("}")
    gqa_upload(size)


def medical(size):
    for name in ("run.csv", "truth.csv"):
        cells = (";".join(f"C{it:07}" for it in random.sample(range(2000), 3)) for _ in range(size))
        Path(name).write_text("ID,CUIs\n" + "".join(f"image_{key},{cell}\n" for key, cell in enumerate(cells)))


def lmms_eval(size):
    vqa(size)
    log = ({"doc_id": key, "filtered_resps": panel(key)[:1], "input": question(key)} for key in range(size))
    write_lines("samples_vqav2_val_lite.jsonl", log)


def llava(size):
    vqa(size)
    log = ({"question_id": key, "prompt": question(key), "text": "yes", "model_id": "m"} for key in range(size))
    write_lines("run.jsonl", log)


def vlmevalkit(size):
    import pandas as pd

    rows = [(key, question(key), str(panel(key)), panel(key)[0]) for key in range(size)]
    pd.DataFrame(rows, columns=["index", "question", "answer", "prediction"]).to_excel("run.xlsx", index=False)


def choice_item(key):
    return {"question": question(key), "options": random.sample(WORDS, 4), "answer": random.choice("ABCD")}


def rotated_item(key):
    return choice_item(key) | {"question_id": key // 4 + key % 4 * 1_000_000}


def mmmu_item(key):
    kind, right = ("multiple-choice", random.choice("ABCD")) if key % 17 else ("open", str(key))
    return {"question_id": f"validation_Subject{key % 30}_{key}", "question_type": kind, "ground_truth": right}


def pope_item(key):
    return {"image": f"{key // 6}.jpg", "text": question(key), "label": ("yes", "no")[key % 2]}


def mme_item(key):
    from folders import COGNITION, PERCEPTION

    categories = [*PERCEPTION, *COGNITION]
    category = categories[key // 2 % len(categories)]
    return {"image_path": f"{key // 2}.jpg", "category": category, "answer": ("Yes", "No")[key % 2]}


def ocrbench_item(key):
    return {"answers": panel(key)[:2], "category": f"kind {key % 10}"}


def letter():
    return random.choice(["{}", "{}. {}", "The answer is ({}), {}."]).format(
        random.choice("ABCD"), random.choice(WORDS)
    )


def yes_or_no():
    return f"{random.choice(['Yes', 'No'])}, I see {' '.join(random.choices(WORDS, k=2))}."


def sentence():
    return f"The text says {' '.join(random.choices(WORDS, k=8))}."


def questions(item, answer, size):
    truth = [{"question_id": key} | item(key) for key in range(size)]
    write_array("truth.json", truth)
    write_array("run.json", ({"question_id": it["question_id"], "answer": answer()} for it in truth))


def declared(size):
    settings = "".join(f"{key} = {json.dumps(value)}\n" for key, value in XRAY.items())
    Path("benchlint.toml").write_text(f"[benchmarks.xray]\n{settings}")
    truth = (
        {
            "uid": f"q{key}",
            "gold": random.choice("ABCD"),
            "choices": random.sample(WORDS, 4),
            "study": key // 3,
            "modality": WORDS[key % 5],
        }
        for key in range(size)
    )
    write_array("truth.json", truth)
    write_array("run.json", ({"uid": f"q{key}", "prediction": letter()} for key in range(size)))


def results_folder(harness, settings):
    import folders

    getattr(folders, f"write_{harness}")(Path(), random, WORDS, settings)


def scoring(name, benchmark):
    """The command on files, and the library on records in memory. `benchmark` is a Python expression."""
    records = "json.load(open('run.json')), json.load(open('truth.json'))"
    return {
        f"score {name}": f"{SCORE} --benchmark {name}",
        f"library: score {name}": f"import json, benchlint; benchlint.score({records}, benchmark={benchmark})",
    }


def tabling(folder, runs, command, truths):
    table = f"benchlint.table({folder!r}, baseline='vanilla', truth={truths})"
    checks = f"[benchlint.check(it) for it in glob.glob('{folder}/{runs}')]"
    return {
        f"table, {folder} settings": command,
        f"library: table, {folder} settings": f"import benchlint; {table}",
        f"check FOLDER, {folder} settings": f"check {folder}",
        f"library: check each run, {folder} settings": f"import glob, benchlint; {checks}",
    }


XRAY = {"like": "choice", "id": "uid", "answer": "prediction", "references": "gold", "options": "choices"}
XRAY |= {"image": "study", "groups": ["modality"]}
# For each benchmark: an item of its truth, an answer, and the size of its largest split.
QUESTIONS = {
    "choice": (choice_item, letter, 17_990),
    "mmbench": (rotated_item, letter, 6_666),
    "mmmu": (mmmu_item, letter, 10_500),
    "pope": (pope_item, yes_or_no, 9_000),
    "mme": (mme_item, yes_or_no, 2_374),
    "ocrbench": (ocrbench_item, sentence, 1_000),
}
SCORE, SCORE_VQA = "score run.json --truth truth.json", "score run0.json --truth truth.json"
# What writes the inputs, the smaller size, and the commands by name. One that begins with "import" is Python.
CASES = [
    (gqa_upload, 423_752, {"check a GQA upload": "check run.json"}),
    (gqa, 110_000, {"score GQA, 1 KB a question": SCORE}),
    (
        partial(docvqa, reasoning_words=1_500),
        535,
        {
            "score DocVQA, 10 KB of reasoning": SCORE,
            "score that with --tidy": f"{SCORE} --tidy",
            "convert that with --tidy": "convert run.json --tidy -o tidy.json",
        },
    ),
    (
        partial(vqa, runs=10),
        21_435,
        {"compare ten VQA runs": f"compare {' '.join(f'run{number}.json' for number in range(10))} --truth truth.json"},
    ),
    (shuffled, 21_435, {"score VQA in another order": SCORE}),
    (
        imageclef,
        10_000,
        {
            "score ImageCLEF 2013": "score run.txt --truth run-truth.txt --concepts run-concepts.txt",
            "library: read and write lines": "import benchlint; benchlint.write(benchlint.read('run.txt'), 'run.csv')",
        },
    ),
    (vqa, 5_000, {"score TextVQA": f"{SCORE_VQA} --benchmark textvqa"}),
    (vizwiz, 4_319, {"score VizWiz": SCORE}),
    (docvqa, 5_349, {"score DocVQA": SCORE}),
    (chartqa, 2_500, {"score ChartQA": SCORE}),
    *(
        (partial(questions, item, answer), size, scoring(name, repr(name)))
        for name, (item, answer, size) in QUESTIONS.items()
    ),
    (declared, 20_000, scoring("xray", f"benchlint.declare('xray', **{XRAY})")),
    (partial(results_folder, "lmms_eval"), 2, tabling("lmms-eval", "*/*/*.jsonl", LMMS_EVAL_TABLE, TABLE_TRUTHS)),
    (
        partial(results_folder, "vlmevalkit"),
        2,
        tabling("vlmevalkit", "*/*.xlsx", "table vlmevalkit --baseline vanilla", {}),
    ),
    (medical, 20_000, {"score ImageCLEFmedical": "score run.csv --truth truth.csv"}),
    (lmms_eval, 21_435, {"score an lmms-eval log": "score samples_vqav2_val_lite.jsonl --truth truth.json"}),
    (llava, 21_435, {"score a LLaVA file": "score run.jsonl --truth truth.json"}),
    (vlmevalkit, 5_000, {"score a VLMEvalKit workbook": "score run.xlsx --benchmark textvqa"}),
    (
        vqa_parquet,
        107_177,
        {
            "score with a Parquet truth": "score run0.json --truth truth.parquet",
            "library: records and a data frame": LIBRARY.format("json.load(open('run0.json'))"),
        },
    ),
    *(
        (partial(vqa_in, name), 44_779, {f"check {name}": f"check {name}"})
        for name in ("run.jsonl", "run.csv", "run.json.gz", "run.parquet")
    ),
    (partial(vqa_in, "run.xlsx"), 10_000, {"check run.xlsx": "check run.xlsx"}),
    (
        textual_ids,
        44_779,
        {
            "library: check, every id wrong": "import json, benchlint as b; b.check(json.load(open('run.json')))",
            "--fix, every id wrong": "check run.json --fix",
        },
    ),
]


def timings(write, size, commands, folder):
    with tempfile.TemporaryDirectory(dir=folder) as inputs:
        os.chdir(inputs)
        # In a process of its own, because a child's peak memory starts from its parent's.
        writer = multiprocessing.get_context("fork").Process(target=seeded, args=(write, size))
        writer.start()
        writer.join()
        results = [
            run(shlex.join([sys.executable, "-c", it]) if it.startswith("import") else f"{BENCHLINT} {it}")
            for it in commands
        ]
        os.chdir(folder)
    return results


def seeded(write, size):
    random.seed(size)
    write(size)


def main():
    options = parse_arguments(__doc__)
    row("Job", "Items", "Time, memory", "At ten times the size", "Growth")
    row(*["---"] * 5)
    for write, size, commands in CASES:
        if any(re.search(options.only, name) for name in commands):
            smaller = max(2, round(size * options.scale))
            results = [timings(write, it, commands.values(), options.folder) for it in (smaller, 10 * smaller)]
            for name, small, large in zip(commands, *results, strict=True):
                costs = (f"{it.seconds:.2f} s, {it.megabytes:,.0f} MB" for it in (small, large))
                growth = f"{large.seconds / small.seconds:.1f}x, {large.megabytes / small.megabytes:.1f}x"
                row(name, f"{smaller:,}", *costs, growth)


if __name__ == "__main__":
    main()
