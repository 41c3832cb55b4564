"""Habits of language models that cost points, and answers without them."""

import re

_MODEL_TOKEN = re.compile(
    r"</?s>|<\|[\w./-]{1,40}\|>|<｜[^｜]{1,40}｜>|\[(?:/?INST|CLS|SEP|PAD|UNK|MASK)\]"
    r"|<(?:pad|unk|bos|eos|mask|(?:start|end)_of_(?:turn|utterance)|extra_id_\d+)>"
)


def without_tokens(answer: str) -> str:
    # Bounded, so that tokens nested on purpose cannot take quadratic time.
    for _ in range(8):
        if ("<" not in answer and "[" not in answer) or not _MODEL_TOKEN.search(answer):
            break
        answer = " ".join(filter(None, map(str.strip, _MODEL_TOKEN.split(answer))))
    return answer


def restyled(answer: str) -> str:
    """In lower case and without a closing period, unless periods are all there is."""
    lowered = answer.lower()
    if lowered.rstrip().endswith("."):
        return lowered.rstrip().rstrip(". \t\r\n") or lowered
    return lowered
