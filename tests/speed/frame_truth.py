"""Time `score` against a data frame, and against the Parquet file that it came from: frame_truth.py ROUNDS"""

import sys
import time

import pandas as pd
from timing import row_of_pairs

import benchlint

RUN, TRUTH = "million.json", "million-truth.parquet"


def timed(truth):
    start = time.perf_counter()
    score = benchlint.score(RUN, truth)
    return time.perf_counter() - start, score.to_dict()["signature"], score.to_dict()["accuracy"]


def main(rounds):
    frame, pairs = pd.read_parquet(TRUTH), []
    for _ in range(rounds):
        (ours, *result), (theirs, *expected) = timed(frame), timed(TRUTH)
        if result != expected:
            sys.exit(f"the scores differ: {result} and {expected}")
        pairs.append((ours, theirs))
    row_of_pairs(f"`score`, a frame of {len(frame):,} as the truth", "the same truth from Parquet", pairs, 2, "2")


if __name__ == "__main__":
    main(int(sys.argv[1]))
