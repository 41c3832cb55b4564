"""Time `score` on one batch against a truth from `read_truth`, and against its path: training_loop.py ROUNDS"""

import json
import sys
import time
from pathlib import Path

from timing import row_of_pairs

import benchlint

BATCH = 64


def timed(batch, truth):
    start = time.perf_counter()
    score = benchlint.score(batch, truth, partial=True)
    return time.perf_counter() - start, score.to_dict()


def main(rounds):
    records, truth = json.loads(Path("val.json").read_text()), benchlint.read_truth("annotations.json")
    timed(records[-BATCH:], truth)  # the first call also works out the digest
    pairs = []
    for first in range(0, rounds * BATCH, BATCH):
        batch = records[first : first + BATCH]
        (ours, result), (theirs, expected) = timed(batch, truth), timed(batch, "annotations.json")
        if result != expected:
            sys.exit("the scores differ")
        pairs.append((ours, theirs))
    row_of_pairs(f"`score` {BATCH} items after `read_truth`", "the call with the truth's path", pairs, 3, "")


if __name__ == "__main__":
    main(int(sys.argv[1]))
