"""The scripts that people use in place of benchlint: peers.py NAME ARGUMENT...

Each imports only what it needs, and prints its result as JSON.
"""

import json
import sys


def json_load(path):
    with open(path) as file:
        return {"items": len(json.load(file)["annotations"])}


def lmms_eval(run, truth):
    import importlib.util
    import types

    # The task's own module is all that scoring needs; its parent package would import torch.
    tasks = types.ModuleType("lmms_eval.tasks")
    tasks.__path__ = [importlib.util.find_spec("lmms_eval").submodule_search_locations[0] + "/tasks"]
    sys.modules[tasks.__name__] = tasks
    from lmms_eval.tasks.vqav2.utils import vqav2_process_results

    with open(run) as answers, open(truth) as annotations:
        answer_to = {record["question_id"]: record["answer"] for record in json.load(answers)}
        questions = json.load(annotations)["annotations"]
    scores = [vqav2_process_results(it, [answer_to[it["question_id"]]])["exact_match"] for it in questions]
    return {"accuracy": 100 * sum(scores) / len(scores)}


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
