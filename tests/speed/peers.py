"""The scripts that people use in place of benchlint: peers.py NAME ARGUMENT...

Each imports only what it needs, and prints its result as JSON.
"""

import json
import sys


def json_load(path):
    with open(path) as file:
        return {"items": len(json.load(file)["annotations"])}


def read_parquet(path):
    import pandas as pd

    return {"items": len(pd.read_parquet(path))}


def read_excel(engine, *paths):
    import pandas as pd

    return {"items": sum(len(pd.read_excel(path, engine=engine)) for path in paths)}


def read_json(*paths):
    import pandas as pd

    return {"items": sum(len(pd.read_json(path, lines=True)) for path in paths)}


def _skip_lmms_eval_tasks_package():
    import importlib.util
    import types

    # The task's own module is all that scoring needs; its parent package would import torch.
    tasks = types.ModuleType("lmms_eval.tasks")
    tasks.__path__ = [importlib.util.find_spec("lmms_eval").submodule_search_locations[0] + "/tasks"]
    sys.modules[tasks.__name__] = tasks


def _lmms_eval_accuracy(pairs):
    _skip_lmms_eval_tasks_package()
    from lmms_eval.tasks.vqav2.utils import vqav2_process_results

    scores = [vqav2_process_results(question, [answer])["exact_match"] for question, answer in pairs]
    return {"accuracy": 100 * sum(scores) / len(scores)}


def lmms_eval(run, truth):
    with open(run) as answers, open(truth) as annotations:
        answer_to = {record["question_id"]: record["answer"] for record in json.load(answers)}
        questions = json.load(annotations)["annotations"]
    return _lmms_eval_accuracy((it, answer_to[it["question_id"]]) for it in questions)


def lmms_eval_log(log, truth):
    import pyarrow.parquet as pq

    questions = pq.read_table(truth, columns=["question_id", "answers"]).to_pylist()
    with open(log) as lines:
        return _lmms_eval_accuracy((questions[it["doc_id"]], it["filtered_resps"][0]) for it in map(json.loads, lines))


def lmms_eval_choices(run, truth):
    _skip_lmms_eval_tasks_package()
    from lmms_eval.tasks._task_utils.mcq_extract import extract_mcq_answer

    with open(run) as answers, open(truth) as annotations:
        answer_to = {record["question_id"]: record["answer"] for record in json.load(answers)}
        questions = json.load(annotations)
    scores = [extract_mcq_answer(answer_to[it["question_id"]], list("ABCD")) == it["answer"] for it in questions]
    return {"accuracy": 100 * sum(scores) / len(scores)}


def anls(run, truth):
    from anls import anls_score

    with open(run) as answers, open(truth) as annotations:
        answer_to = {record["questionId"]: record["answer"] for record in json.load(answers)}
        questions = json.load(annotations)["data"]
    scores = [anls_score(answer_to[it["questionId"]], it["answers"], threshold=0.5) for it in questions]
    return {"paper": 100 * sum(scores) / len(scores)}  # the protocol that this package follows


def f1_by_image(run, truth):
    import csv

    from sklearn.metrics import f1_score

    with open(run) as predicted, open(truth) as true:
        ours, theirs = ({it["ID"]: it["CUIs"].split(";") for it in csv.DictReader(file)} for file in (predicted, true))
    scores = []
    for image, wanted in theirs.items():
        concepts = sorted({*wanted, *ours[image]})
        scores.append(f1_score([int(it in wanted) for it in concepts], [int(it in ours[image]) for it in concepts]))
    return {"f1": 100 * sum(scores) / len(scores)}


def jsonschema_rs(run, schema):
    from jsonschema_rs import validate

    with open(run) as records, open(schema) as rules:
        validate(json.load(rules), loaded := json.load(records))
    return {"records": len(loaded)}


def loadtxt(run, concepts):
    import numpy as np

    return {"records": len(np.loadtxt(run, usecols=range(1, 2 * int(concepts) + 1), comments=None))}


def scikit_learn(run, truth, concepts):
    import pandas as pd
    from sklearn.metrics import f1_score, label_ranking_average_precision_score
    from sklearn.preprocessing import MultiLabelBinarizer

    table = pd.read_csv(run, sep=" ", header=None, index_col=0)
    with open(truth) as lines, open(concepts) as names:
        labels = {key: rest for key, *rest in map(str.split, lines)}
        true = MultiLabelBinarizer(classes=names.read().split()).fit_transform(labels[key] for key in table.index)
    scores, decisions = table.iloc[:, ::2].to_numpy(), table.iloc[:, 1::2].to_numpy()
    return {
        "mf_samples": 100 * f1_score(true, decisions, average="samples", zero_division=0),
        "mf_concepts": 100 * f1_score(true, decisions, average="macro", zero_division=0),
        "map": 100 * label_ranking_average_precision_score(true, scores),
    }


def vqa_to_csv(source, target):
    import pandas as pd

    pd.read_json(source, dtype={"answer": str}).to_csv(target, index=False)


def csv_to_vqa(source, target):
    import pandas as pd

    pd.read_csv(source, dtype={"answer": str}, keep_default_na=False).to_json(target, orient="records")


def lines_to_csv(source, target):
    import pandas as pd

    table = pd.read_csv(source, sep=" ", header=None, dtype={0: str}, float_precision="round_trip")
    pairs = (f"concept_{n}_{kind}" for n in range(1, table.shape[1] // 2 + 1) for kind in ("score", "decision"))
    table.to_csv(target, index=False, header=["image_id", *pairs])


def csv_to_lines(source, target):
    import pandas as pd

    table = pd.read_csv(source, dtype={"image_id": str}, float_precision="round_trip")
    table.to_csv(target, sep=" ", index=False, header=False)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
