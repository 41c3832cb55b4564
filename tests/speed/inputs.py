"""Synthetic inputs of full size, the same for a given seed: inputs.py FOLDER SEED SCALE"""

import csv
import itertools
import json
import random
import string
import sys
from pathlib import Path

import folders
import pyarrow as pa
import pyarrow.parquet as pq

VALIDATION_QUESTIONS, TEST_QUESTIONS, CONCEPTS = 214_354, 447_793, 116
IMAGES = {"test": 2_000, "large": 50_000}
DOCVQA_QUESTIONS, MEDICAL_IMAGES = 5_349, 20_000
CHOICES, FRAME_QUESTIONS, SETTINGS = 15_000, 1_000_000, 12
# None begins with the word "A", which lmms-eval's extractor takes for the answer at the start of a text.
THOUGHTS = [
    "Looking at the image, I can see a {} next to the {}.",
    "The question is about the **{}**, so the {} does not matter here.",
    "Option {letter} mentions {}, which would need a {} to be visible.",
    "Another look shows that the {} is partly hidden by the {}.",
    "Let me compare ({letter}) with the others: is it the {} or the {}?",
    "If the {} were larger, it could be mistaken for a {}.\n\n",
]
CONCLUSIONS = ["{}\n\nThe answer is {}.", "{}\n\nFinal answer: {}", "<think>{}</think>\nThe correct answer is ({})."]


def make_words(rng):
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(20_000)]


def phrases(rng):
    """Mostly plain, with some that the normalizer changes, as in the real annotations."""
    words = make_words(rng)
    shapes = ["{}"] * 50 + ["{} {}"] * 35 + ["{} {} {}"] * 9 + ["{}-{}", "{}'s {}", "{}, {}", "the {}", "{}.", "two {}"]
    return [rng.choice(shapes).format(*rng.choices(words, k=3)) for _ in range(100_000)]


def annotations(rng, ids):
    vocabulary = phrases(rng)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    for question_id in ids:
        kind = rng.choices(["yes/no", "number", "other"], [38, 13, 49])[0]
        if kind == "other":
            pool = rng.choices(vocabulary, cum_weights=zipf, k=5)
        else:
            pool = rng.sample(["yes", "no"], 2) if kind == "yes/no" else [str(rng.randrange(12)) for _ in range(3)]
        agreement = rng.choice([1, 0.9, 0.6, 0.3])
        answers = [pool[0] if rng.random() < agreement else rng.choice(pool) for _ in range(10)]
        yield {
            "question_type": f"type {rng.randrange(65)}",
            "multiple_choice_answer": pool[0],
            "answers": [{"answer": a, "answer_confidence": "yes", "answer_id": n} for n, a in enumerate(answers, 1)],
            "image_id": question_id // 1000,
            "answer_type": kind,
            "question_id": question_id,
        }


def write_vqa(folder, rng, scale):
    validation, test = (
        rng.sample(range(10**6, 6 * 10**8), round(n * scale)) for n in (VALIDATION_QUESTIONS, TEST_QUESTIONS)
    )
    answers = []
    with open(folder / "annotations.json", "w") as file:
        file.write('{"info": {}, "data_subtype": "val2014", "annotations": [')
        for annotation in annotations(rng, validation):
            file.write(", " * bool(answers) + json.dumps(annotation))
            answers.append(rng.choice(annotation["answers"])["answer"])
        file.write('], "data_type": "mscoco"}')
    for name, ids in (("val.json", validation), ("test.json", test), ("small.json", test[:100])):
        run = [{"question_id": key, "answer": answer} for key, answer in zip(ids, itertools.cycle(answers))]
        (folder / name).write_text(json.dumps(run))
    run = [{"question_id": str(key), "answer": answer} for key, answer in zip(test, itertools.cycle(answers))]
    (folder / "test-wrong.json").write_text(json.dumps(run))


def question_text(key):
    return f"What is the thing numbered {key} in this picture?"


def write_parquet_and_log(folder, rng, scale):
    """The VQA truth as Hugging Face has it, and the run as lmms-eval logs it."""
    truth = json.loads((folder / "annotations.json").read_text())["annotations"]
    answers = [record["answer"] for record in json.loads((folder / "val.json").read_text())]
    for item in truth:
        item["question"] = question_text(item["question_id"])
    pq.write_table(pa.Table.from_pylist(truth), folder / "annotations.parquet")
    with open(folder / "samples_vqav2_val_lite.jsonl", "w") as log:
        for row in rng.sample(range(len(truth)), len(truth)):
            prompt = f"{truth[row]['question']}\nAnswer the question using a single word or phrase."
            record = {"doc_id": row, "target": "answer", "filtered_resps": [answers[row]], "input": prompt}
            print(json.dumps(record | {"doc_hash": f"{rng.getrandbits(256):064x}"}), file=log)


def write_docvqa(folder, rng, scale):
    vocabulary, truth, run = phrases(rng), [], []
    for key in range(round(DOCVQA_QUESTIONS * scale)):
        right = " ".join(rng.choices(vocabulary, k=rng.randint(1, 2))).title()
        answers = [right, right.lower(), f"{right} Inc"][: rng.randint(1, 3)]
        truth.append({"questionId": key, "question": question_text(key), "docId": key // 4, "answers": answers})
        answer = rng.choices([right, f"{right[:-1]}x", rng.choice(vocabulary)], [70, 15, 15])[0]
        run.append({"questionId": key, "answer": answer})
    (folder / "docvqa-truth.json").write_text(json.dumps({"dataset_name": "docvqa", "data": truth}, indent=2))
    (folder / "docvqa.json").write_text(json.dumps(run))


def write_medical(folder, rng, scale):
    concepts = [f"C{number:07}" for number in rng.sample(range(10**7), 2_000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(concepts) + 1)))
    for name in ("medical.csv", "medical-truth.csv"):
        with open(folder / name, "w", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["ID", "CUIs"])
            for number in range(round(MEDICAL_IMAGES * scale)):
                chosen = dict.fromkeys(rng.choices(concepts, cum_weights=zipf, k=rng.randint(1, 6)))
                table.writerow([f"ImageCLEFmedical_Caption_2026_test_{number}", ";".join(chosen)])


def write_reasoned_choices(folder, rng, scale):
    words, truth, run = make_words(rng), [], []
    for item in folders.make_items(rng, words, "choice", round(CHOICES * scale)):
        thoughts = (
            it.format(*rng.choices(words, k=2), letter=rng.choice("ABCD")) for it in rng.choices(THOUGHTS, k=32)
        )
        letter = item.right if item.difficulty < 0.7 else item.wrong[0]
        run.append({"question_id": item.key, "answer": rng.choice(CONCLUSIONS).format(" ".join(thoughts), letter)})
        options = list(item.options.values())
        truth.append({"question_id": item.key, "question": item.question, "options": options, "answer": item.right})
    (folder / "choices-truth.json").write_text(json.dumps(truth))
    (folder / "choices.json").write_text(json.dumps(run))


def write_million(folder, rng, scale):
    vocabulary, ids = phrases(rng), range(round(FRAME_QUESTIONS * scale))
    panels = [rng.choices(rng.choices(vocabulary, k=3), k=10) for _ in ids]
    truth = {"question_id": ids, "image_id": [key // 5 for key in ids], "answers": panels}
    pq.write_table(pa.table(truth), folder / "million-truth.parquet")
    run = [{"question_id": key, "answer": rng.choice(panels[key])} for key in ids]
    (folder / "million.json").write_text(json.dumps(run))


def write_folders(folder, rng, scale):
    folders.write_lmms_eval(folder, rng, make_words(rng), max(2, round(SETTINGS * scale)))
    folders.write_vlmevalkit(folder, rng, make_words(rng), 2)


def write_imageclef(folder, rng, name, images, concept_count=CONCEPTS):
    concepts = [f"concept{number}" for number in range(concept_count)]
    (folder / f"{name}-concepts.txt").write_text("\n".join(concepts) + "\n")
    with open(folder / f"{name}.txt", "w") as run, open(folder / f"{name}-truth.txt", "w") as truth:
        for _ in range(images):
            image_id = "".join(rng.choices(string.ascii_letters + string.digits + "-_", k=16))
            scores = [rng.random() for _ in concepts]
            print(image_id, " ".join(f"{score:.6f} {score > 0.95:d}" for score in scores), file=run)
            true = {*rng.sample(range(concept_count), 3), scores.index(max(scores))}
            print(image_id, *(concepts[number] for number in sorted(true)), file=truth)


WRITERS = [
    write_vqa,
    write_parquet_and_log,
    write_docvqa,
    write_medical,
    write_reasoned_choices,
    write_million,
    write_folders,
]


def write_all(folder, seed, scale):
    folder.mkdir(parents=True, exist_ok=True)
    for write in WRITERS:
        write(folder, random.Random(seed), scale)
    for name, images in IMAGES.items():
        write_imageclef(folder, random.Random(seed), name, round(images * scale))


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
