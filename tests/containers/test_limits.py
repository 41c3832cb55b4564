"""Input past a limit is refused, in a process that has little memory and time."""

import gzip
import json
import sys
import zipfile

import pytest

from support import process, put

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")

MEMORY, SECONDS = 600 * 2**20, 20


def bomb(name):
    if name.endswith(".gz"):
        return put(name, gzip.compress(b" " * 2**24) * 400)
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("run.json", "w") as member:
        member.writelines([b" " * 2**20] * 130)
    return name


def sparse(name):
    with open(name, "wb") as file:
        file.truncate(5 * 2**30)
    return name


def record(key="1", answer='"a"'):
    return f'{{"question_id": {key}, "answer": {answer}}}'


PAST_LIMITS = {
    "gzip bomb": lambda: bomb("a.json.gz"),
    "zip bomb": lambda: bomb("a.zip"),
    "huge file": lambda: sparse("a.json"),
    "huge token": lambda: put("a.json", f"[{record(answer=json.dumps('x' * 2**25))}]"),
    "huge JSON line": lambda: put("a.jsonl", record(answer=json.dumps("x" * 2**25))),
    "huge cell": lambda: put("a.csv", "question_id,answer\n1," + "x" * 2**25),
    "huge line": lambda: put("a.txt", "x" * 2**25),
    "long answer": lambda: put("a.json", f"[{record(answer=json.dumps('x' * 1_000_001))}]"),
    "open brackets": lambda: put("a.json", "[" * 100_000),
    "deep answer": lambda: put("a.json", f"[{record(answer='[' * 600 + ']' * 600)}]"),
    "deep mapping": lambda: put("a.json", '{"1": ' + "[" * 1030 + "]" * 1030 + "}"),
    "deep JSON line": lambda: put("a.jsonl", f"{record()}\n{'[' * 100_000}"),
    "5,000-digit id": lambda: put("a.json", f"[{record('9' * 5000)}]"),
    "5,000-digit id in a table": lambda: put("a.csv", f"question_id,answer\n{'9' * 5000},a"),
    "20-digit id": lambda: put("a.json", f"[{record('9' * 20)}]"),
    "concepts": lambda: put("a.txt", "a" + " 0 1" * 100_001),
}


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


@pytest.mark.parametrize("case", PAST_LIMITS)
def test_the_limit_finding(case):
    done = process(f"check {PAST_LIMITS[case]()} --output-format json", preexec_fn=capped)
    assert (done.code, json.loads(done.out)["files"][0]["counts"]) == (1, {"limit": 1})
    assert len(done.out) < 2000
