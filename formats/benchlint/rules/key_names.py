"""What the name of a key suggests: a model's output, the truth, or what the model was asked."""

import re
from collections.abc import Iterable

from benchlint.core.wording import closest

_OUTPUT = re.compile(
    r"(model|llm|vlm|raw|final)?(pred(ict(ed|ion)?)?|response|resp|output|completion|generat(ed|ion)|hypothesis|hyp"
    r"|reply|guess)(answer|text|label)?s?|modelanswers?"
).fullmatch
_SOURCES = {"model", "llm", "vlm", "gpt", "gen", "extracted", "parsed", "decoded"}
_ANSWERS = {"answer", "answers", "ans", "text", "result", "out"}
_LAST_WORDS = {"answer", "ans", "result", "out"}
_MEASUREMENTS = {
    *("id", "ids", "idx", "index", "score", "scores", "prob", "probs", "probability", "logit", "logits", "logprob"),
    *("logprobs", "conf", "confidence", "time", "latency", "length", "len", "count", "tokens", "type", "format"),
    *("path", "dir", "file", "name", "mode", "status", "reason", "hash", "correct", "config", "model"),
}
_TRUTH = {
    *("gt", "gold", "truth", "true", "groundtruth", "target", "ref", "reference", "references", "expected", "human"),
    *("annotation", "annotations", "correct", "multiple", "full"),
}
_CONTEXT = {"question", "query", "prompt", "input", "instruction", "image", "img", "imgname", "type", "types", "split"}
_NESTED_OUTPUTS = ("text", "content", "message", "answer", "body", "choices")
_IDS = ("questionid", "qid", "quesid", "qaid", "customid", "id", "index")


def _words(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)]


def reads_like_output(key: str) -> bool:
    """As `pred` and `qwen_ans` do, and `model_id` and `pred_score` do not."""
    words = _words(key)
    if not words or _is_measurement(key) or _TRUTH.intersection(words):
        return False
    if words == ["text"] or any(map(_OUTPUT, words)) or (words[-1] in _LAST_WORDS and words != ["answer"]):
        return True
    return bool(_SOURCES.intersection(words) and _ANSWERS.intersection(words))


def reads_like_context(key: str) -> bool:
    """A question, prompt, image, type or split."""
    words = _words(key)
    return bool(_CONTEXT.intersection(words)) and not _ANSWERS.intersection(words[-1:])


def likely_answer_key(wanted: str, keys: Iterable[str]) -> str | None:
    """Never one that may hold the truth, as `answers` and `gt_answer` do."""
    candidates = [key for key in keys if not _TRUTH.intersection(_words(key))]
    outputs = sorted(filter(reads_like_output, candidates), key=lambda key: _words(key) == ["text"])
    respelt = [key for key in candidates if _words(key) in (_words(wanted), ["answer"], ["ans"])]
    misspelt = closest(wanted, (key for key in candidates if not _ANSWERS.intersection(_words(key))))
    return next(iter(outputs + respelt), misspelt)


def likely_truth_key(keys: Iterable[str]) -> str | None:
    return next((key for key in keys if _reads_like_truth(_words(key)) and not _is_measurement(key)), None)


def _reads_like_truth(words: list[str]) -> bool:
    return words in (["answer"], ["answers"], ["label"], ["labels"]) or bool(_TRUTH.intersection(words))


def likely_id_key(wanted: str, keys: Iterable[str]) -> str | None:
    """Never the question's text, nor the image's id for a question's."""
    by_letters = {"".join(_words(key)): key for key in keys}
    known = ["".join(_words(wanted)), *_IDS]
    misspelt = closest(wanted, (key for key in by_letters.values() if not reads_like_context(key)))
    return next((by_letters[name] for name in known if name in by_letters), misspelt)


def is_text(value: object) -> bool:
    """Words, also within lists and objects. A number in a table's cell is none."""
    if isinstance(value, dict):
        return any(is_text(inner) and not _is_measurement(str(key)) for key, inner in value.items())
    if isinstance(value, list):
        return any(map(is_text, value))
    return isinstance(value, str) and not re.fullmatch(r"(?:[-+]?[\d.]++(?:[eE][-+]?\d+)?)?", value.strip())


def is_filled(value: object) -> bool:
    """With words or a number, as an answer would be."""
    if isinstance(value, list):
        return any(map(is_filled, value))
    return (
        is_text(value) or (type(value) in (int, float) and value == value) or (isinstance(value, str) and value != "")
    )


def _is_measurement(key: str) -> bool:
    return bool(_MEASUREMENTS.intersection(_words(key)[-1:]))


def key_of_text(key: str, value: object) -> str:
    """With dots, down to the text within an object."""
    while isinstance(value, list) and value and isinstance(value[-1], list | dict):
        key, value = f"{key}.{len(value) - 1}", value[-1]
    if not isinstance(value, dict) or not value:
        return key
    names = [name for name in value if name in _NESTED_OUTPUTS and is_text(value[name])] or [
        name for name in value if is_text(value[name])
    ]
    return key_of_text(f"{key}.{names[0]}", value[names[0]]) if names else key
