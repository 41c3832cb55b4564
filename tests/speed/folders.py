"""Synthetic results folders in the harnesses' layouts. Tasks have their real sizes, so folders grow by settings."""

import json
from functools import partial
from statistics import fmean
from typing import NamedTuple

import pandas as pd

BRIEFLY = "\nAnswer the question using a single word or phrase."
BY_LETTER = "\nAnswer with the option's letter from the given choices directly."
UNANSWERABLE = "\nWhen the provided information is insufficient, respond with 'Unanswerable'."
COGNITION = {"commonsense_reasoning": 70, "numerical_calculation": 20, "text_translation": 20, "code_reasoning": 20}
PERCEPTION = {"scene": 200, "landmark": 200, "artwork": 200, "celebrity": 170, "posters": 147, "OCR": 20}
PERCEPTION |= dict.fromkeys(["existence", "count", "position", "color"], 30)
MME_IMAGES = [(category, number) for category, images in (PERCEPTION | COGNITION).items() for number in range(images)]
POPE_METRICS = ["pope_accuracy", "pope_precision", "pope_recall", "pope_f1_score", "pope_yes_ratio"]


class Item(NamedTuple):
    key: int
    question: str
    right: str
    wrong: list[str]
    options: dict[str, str]
    difficulty: float

    def references(self):
        return [self.right] * 7 + [f"{self.right} {suffix}" for suffix in ("sign", "brand", "logo")]


def make_item(rng, words, kind, key):
    def text(least, most):
        return " ".join(rng.choices(words, k=rng.randint(least, most)))

    options = {letter: text(1, 5) for letter in "ABCD"} if kind == "choice" else {}
    if kind == "choice":
        answers = rng.sample("ABCD", 4)
    elif kind == "yes/no":
        answers = ["No", "Yes"] if key % 2 else ["Yes", "No"]
    else:
        answers = [text(1, 2) for _ in range(4)]
    question = f"What {text(3, 30 if options else 9)}?"
    return Item(key, question, answers[0], answers[1:], options, rng.random())


def make_items(rng, words, kind, size):
    return [make_item(rng, words, kind, key) for key in range(size)]


def respond(rng, item, setting):
    """Settings agree on most items, and each is a little worse than the one before. Gives the answer and its score."""
    is_right = rng.gauss(item.difficulty, 0.1) < 0.75 - 0.01 * setting
    answer = item.right if is_right else rng.choice(item.wrong)
    if item.options and rng.random() < 0.2:
        answer = f"{answer}. {item.options[answer]}"
    return answer, float(is_right)


def gqa_line(item, answer, score):
    return {"target": item.right, "exact_match": score, "input": item.question + BRIEFLY}


def mme_line(item, answer, score):
    category, number = MME_IMAGES[item.key // 2]
    metric, image = "mme_cognition_score" if category in COGNITION else "mme_perception_score", f"{category}/{number}"
    verdict = {"question_id": f"{image}.jpg", "category": category, "score": score}
    return {"target": item.right, "input_media": [f"{image}.jpg"], metric: verdict, "input": item.question + BRIEFLY}


def mmstar_line(item, answer, score):
    verdict = {"question_id": item.key, "l2_category": f"kind of perception {item.key % 18}", "score": score}
    options = ", ".join(f"{letter}: {text}" for letter, text in item.options.items())
    prompt = f"{item.question}\nOptions: {options}{BY_LETTER}"
    return {"target": item.right, "coarse perception": verdict, "average": verdict, "input": prompt}


def ocrbench_line(item, answer, score):
    sentence = f'The word written in the image is "{answer}".'
    verdict = {"question_type": f"Text Recognition {item.key % 10}", "score": score, "prediction": sentence}
    line = {"target": str([item.right]), "filtered_resps": sentence, "input": item.question}
    return line | {"ocrbench_accuracy": verdict | {"ground_truth": [item.right]}}


def pope_line(item, answer, score):
    truth = item.right.lower()
    verdict = {"question_id": str(item.key % 3_000), "score": score, "prediction": answer.lower()}
    verdicts = dict.fromkeys(POPE_METRICS, verdict | {"ground_truth": truth})
    return {"target": truth, **verdicts, "input": item.question + BRIEFLY}


def scienceqa_line(item, answer, score):
    options = "".join(f"\n{letter}. {text}" for letter, text in item.options.items())
    return {"target": item.right, "exact_match": score, "input": f"Context: {item.question}{options}{BY_LETTER}"}


def textvqa_line(item, answer, score):
    links = [f"https://images.example/3095/{item.key:010}_efb233996d_{size}.jpg" for size in "oz"]
    prompt = f"{item.question}\nReference OCR token: {', '.join(item.wrong * 3)}{BRIEFLY}"
    line = {"target": "answer", "input_media": links, "exact_match": score, "input": prompt}
    return line | {"submission": {"question_id": item.key, "answer": answer}}


def vizwiz_line(item, answer, score):
    line = {"target": "answer", "exact_match": score, "input": item.question + UNANSWERABLE + BRIEFLY}
    return line | {"submission": {"image": f"VizWiz_val_{item.key:08}.jpg", "answer": answer}}


# The kind of question, their number, the metrics, and what a line of the log has beyond the common keys.
LMMS_EVAL_TASKS = {
    "gqa": ("open", 12_578, ["exact_match"], gqa_line),
    "mme": ("yes/no", 2_374, ["mme_perception_score", "mme_cognition_score"], mme_line),
    "mmstar": ("choice", 1_500, ["coarse perception", "average"], mmstar_line),
    "ocrbench": ("open", 1_000, ["ocrbench_accuracy"], ocrbench_line),
    "pope": ("yes/no", 9_000, POPE_METRICS, pope_line),
    "scienceqa_img": ("choice", 2_017, ["exact_match"], scienceqa_line),
    "textvqa_val": ("open", 5_000, ["exact_match"], textvqa_line),
    "vizwiz_vqa_val": ("open", 4_319, ["exact_match"], vizwiz_line),
}


def side_file(task, metrics, scores):
    """The figures of MME and POPE are only near what the harness would log."""
    mean = fmean(scores)
    sums = {"mme_perception_score": 1_000 * (mean + mean**2), "mme_cognition_score": 400 * (mean + mean**2)}
    config = {"metric_list": [{"metric": it} for it in metrics], "generation_kwargs": {"max_new_tokens": 16}}
    return {
        "results": {task: {"alias": task} | {f"{it},none": sums.get(it, mean) for it in metrics}},
        "configs": {task: config},
        "n-samples": {task: {"original": len(scores), "effective": len(scores)}},
        "config": {f"argument_{number}": "a value of the command line" for number in range(100)},
    }


def write_truth(path, items, id_of):
    rows = [(id_of(it.key), it.question, it.references()) for it in items]
    pd.DataFrame(rows, columns=["question_id", "question", "answers"]).to_parquet(path)


def write_lmms_eval(folder, rng, words, settings):
    """The logs in lmms-eval/, and beside it the two truths that they lack."""
    items = {task: make_items(rng, words, kind, size) for task, (kind, size, *_) in LMMS_EVAL_TASKS.items()}
    write_truth(folder / "textvqa-val.parquet", items["textvqa_val"], int)
    write_truth(folder / "vizwiz-val.parquet", items["vizwiz_vqa_val"], "VizWiz_val_{:08}.jpg".format)
    for setting in range(settings):
        model = folder / "lmms-eval" / setting_name(setting) / "models__model-7b"
        model.mkdir(parents=True, exist_ok=True)
        for hour, (task, (_, size, metrics, make_line)) in enumerate(LMMS_EVAL_TASKS.items()):
            stamp, scores = f"20260717_{hour:02}0000", []
            with open(model / f"{stamp}_samples_{task}.jsonl", "w") as log:
                for item in rng.sample(items[task], size):
                    answer, score = respond(rng, item, setting)
                    line = {"doc_id": item.key, "filtered_resps": answer, "token_counts": [{"output_tokens": 2}]}
                    print(json.dumps(line | {"doc_hash": "7e" * 32} | make_line(item, answer, score)), file=log)
                    scores.append(score)
            (model / f"{stamp}_results.json").write_text(json.dumps(side_file(task, metrics, scores), indent=2))


def plain_cells(item):
    return {"answer": item.right, "category": f"category {item.key % 9}", **item.options}


def listed_cells(references, item):
    return {"answer": str(item.references()[:references]), "category": f"category {item.key % 9}"}


def mme_cells(item):
    category, number = MME_IMAGES[item.key // 2]
    return {"answer": item.right, "category": category, "image_path": f"{category}/{number}.jpg"}


VLMEVALKIT_TASKS = {
    "MME": ("yes/no", 2_374, mme_cells),
    "MMStar": ("choice", 1_500, plain_cells),
    "OCRBench": ("open", 1_000, partial(listed_cells, 1)),
    "POPE": ("yes/no", 5_127, plain_cells),
    "RealWorldQA": ("choice", 765, plain_cells),
    "SEEDBench_IMG": ("choice", 14_232, plain_cells),
    "ScienceQA_TEST": ("choice", 2_017, plain_cells),
    "TextVQA_VAL": ("open", 5_000, partial(listed_cells, 10)),
}


def write_vlmevalkit(folder, rng, words, settings):
    for task, (kind, size, cells) in VLMEVALKIT_TASKS.items():
        items = make_items(rng, words, kind, size)
        table = pd.DataFrame({"index": it.key, "question": it.question, **cells(it)} for it in items)
        for setting in range(settings):
            model = folder / "vlmevalkit" / setting_name(setting)
            model.mkdir(parents=True, exist_ok=True)
            table["prediction"] = [respond(rng, item, setting)[0] for item in items]
            table.to_excel(model / f"{model.name}_{task}.xlsx", index=False)


def setting_name(setting):
    return f"pruned_{setting}" if setting else "vanilla"
