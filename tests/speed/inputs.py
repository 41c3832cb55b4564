"""Synthetic inputs of full size, the same for a given seed: inputs.py FOLDER SEED SCALE"""

import itertools
import json
import random
import string
import sys
from pathlib import Path

VALIDATION_QUESTIONS, TEST_QUESTIONS, CONCEPTS = 214_354, 447_793, 116
IMAGES = {"test": 2_000, "large": 50_000}


def phrases(rng):
    """Mostly plain, with some that the normalizer changes, as in the real annotations."""
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(20_000)]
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


def write_all(folder, seed, scale):
    folder.mkdir(parents=True, exist_ok=True)
    write_vqa(folder, random.Random(seed), scale)
    for name, images in IMAGES.items():
        write_imageclef(folder, random.Random(seed), name, round(images * scale))


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
