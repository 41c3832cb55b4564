"""Time `score` against a data frame, and against the Parquet file that it came from: frame_truth.py ROUNDS"""

import statistics
import sys
import time

import pandas as pd
from timing import row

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
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    costs = (f"{statistics.median(seconds):.2f} s" for seconds in zip(*pairs, strict=True))
    row(f"`score`, a frame of {len(frame):,} as the truth", "the same truth from Parquet", *costs, f"{ratio:.3f}", "2")


if __name__ == "__main__":
    main(int(sys.argv[1]))
