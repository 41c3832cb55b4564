"""Taking an answer out of the reasoning and markup around it. Every step takes linear time."""

import re
from collections.abc import Callable, Sequence

MOST_LAYERS = 8

_may_be_wrapped = re.compile(r"[<*\\:\n\[◁]").search
_begins_with_thought = re.compile(r"\s*+[<\[◁]think(?:ing)?[>\]▷]", re.IGNORECASE).match
_begins_with_prompt = re.compile(
    r"(?:<s>|<bos>|<\|begin_of_text\|>|\s)*+"
    r"(?:(?:<\|im_start\|>|<start_of_turn>|<\|start_header_id\|>)(?:system|user)|\[INST\])"
).match
_has_bracketed_token = re.compile(r"\[[/A-Z]").search
_MODELS_TURN = re.compile(
    r"<\|im_start\|>assistant\b|<start_of_turn>model\b|<\|start_header_id\|>assistant<\|end_header_id\|>|\[/INST\]"
)
_MODEL_TOKEN = re.compile(
    r"<\|start_header_id\|>assistant<\|end_header_id\|>|"
    r"</?s>|<\|(?!(?:begin|end)_of_box)[\w./-]{1,40}\|>|<｜[^｜]{1,40}｜>|\[(?:/?INST|CLS|SEP|PAD|UNK|MASK)\]"
    r"|<(?:pad|unk|bos|eos|mask|(?:start|end)_of_(?:turn|utterance)|extra_id_\d+)>"
)
# Most runs never need these, so they are compiled on first use.
_END_OF_THOUGHT = r"(?i)[<\[◁]/think(?:ing)?[>\]▷]"
_FINAL_CHANNEL = r"<\|channel\|>final[^<]*+(?:<\|constrain\|>[^<]*+)?<\|message\|>"
_OPENING_TAG = r"(?i)<(?:answer|conclusion|\|begin_of_box\|)>(?! tags?\b)"
_CLOSING_TAG = r"(?i)<(?:/answer|/conclusion|\|end_of_box\|)>"
_ROLE = r"(?m:^)(?:[Aa]ssistant:|(?:assistant|model)\r?\n)|\bASSISTANT:"
_LABEL = (
    r"(?im)(?:^|(?<=[.!?] ))[#* \t]{0,8}(?:the )?(?:final |short |correct )?answer(?: is)?\*{0,2}:(?:\*{1,2}(?=\s))?"
    r"|^#{1,6} (?:final )?answer *\r?$"
)
_OWN_TURN = r"\s(?:Question|Q|USER|User|Human):"
_BARE_ANSWER = r"[^\s<>:?.]++(?: [^\s<>:?.]++){0,3}|[^\s<>:?]++(?: [^\s<>:?]++)?"
_LIST_OF_ONE = r"""\[('[^'\\]*+'|"[^"\\]*+")\]"""
_TEXT_COMMAND = r"\\(?:text|textbf|mathrm)\{([^{}]*+)\}"


def reply(answer: str) -> str:
    """What the model says after its prompt and reasoning, which is nothing if that never closes.

    Bold, labels and boxes stay, as the words around them may deny them.
    """
    answer = answer.rpartition("</think>")[2].strip() or answer  # spares every step a search of the reasoning
    answer = _peeled(without_tokens(answer), _OUTER_STEPS)
    return "" if is_cut_off(answer) else answer


def without_tokens(answer: str) -> str:
    """If it is a whole chat, only its tokens show where the prompt ends, so the prompt goes with them."""
    if "<" not in answer and ("[" not in answer or not _has_bracketed_token(answer)):
        return answer
    if "<|channel|>" in answer:  # without its tokens, gpt-oss's reasoning would pass for an answer
        if is_cut_off(answer):
            return answer
        answer = _after_last(_FINAL_CHANNEL, answer)
    elif _begins_with_prompt(answer):
        answer = _MODELS_TURN.split(answer)[-1].strip() or answer
    # Bounded, so that tokens nested on purpose cannot take quadratic time.
    for _ in range(MOST_LAYERS):
        if not _MODEL_TOKEN.search(answer):
            break
        answer = " ".join(filter(None, map(str.strip, _MODEL_TOKEN.split(answer))))
    return answer


def unwrapped(answer: str) -> str:
    """An answer that would be left empty stays as it is."""
    return _peeled(answer, _STEPS) if _may_be_wrapped(answer) else answer


def _peeled(answer: str, steps: Sequence[Callable[[str], str]]) -> str:
    for _ in range(MOST_LAYERS):
        if is_cut_off(answer):  # an answer within it is only a draft
            break
        inner = next(filter(None, (step(answer).strip() for step in steps)), None)
        if inner is None:
            break
        answer = inner
    return answer


def is_cut_off(answer: str) -> bool:
    """The model ran out of tokens before it left its reasoning. Some put the answer's tags inside that."""
    if "<" in answer and "<|channel|>" in answer:
        return not _after_last(_FINAL_CHANNEL, answer)
    if not _begins_with_thought(answer) or _after_thought(answer).strip():
        return False
    return not (re.search(_END_OF_THOUGHT, answer) and _within_tags(answer).strip())


def _after_last(marker: str, text: str) -> str:
    pieces = re.split(marker, text)
    return pieces[-1] if len(pieces) > 1 else ""


def _after_thought(text: str) -> str:
    has_mark = "<" in text or "◁" in text or "[/" in text
    return _after_last(_END_OF_THOUGHT, text) if has_mark else ""


def _within_tags(text: str) -> str:
    return re.split(_CLOSING_TAG, _after_last(_OPENING_TAG, text), maxsplit=1)[0] if "<" in text else ""


def _before_own_turn(text: str) -> str:
    """A base model may answer in a few words, and then go on to ask and answer questions of its own."""
    line, _, below = text.strip().partition("\n")
    return line if re.fullmatch(_BARE_ANSWER, line.strip()) and re.match(_OWN_TURN, f" {below.lstrip()}") else ""


def _after_role(text: str) -> str:
    has_role = "ssistant" in text or "model" in text or "ASSISTANT" in text  # far quicker than the pattern
    return _after_last(_ROLE, text) if has_role else ""


def _within_box(text: str) -> str:
    _, box, rest = text.rpartition("\\boxed{")
    depth = 1
    for brace in re.finditer("[{}]", rest if box else ""):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            content = rest[: brace.start()].strip()
            command = re.fullmatch(_TEXT_COMMAND, content)
            return (command[1] if command else content).replace("\\%", "%").replace("\\$", "$").replace("{,}", ",")
    return ""


def _after_label(text: str) -> str:
    """The rest of the label's line, or the paragraph below it, as an explanation may follow."""
    if re.match(_LABEL, text):
        text = re.split(_OWN_TURN, text, maxsplit=1)[0]
    line, _, below = _after_last(_LABEL, text).partition("\n")
    line = line.strip() or below.strip().partition("\n\n")[0]
    return line.removesuffix("**") if line.count("**") == 1 else line  # **Answer: 2**


def _within_bold(text: str) -> str:
    """Bold that ends the answer, and is its only bold."""
    pieces = text.split("**", 3)
    if len(pieces) != 3 or pieces[0][-1:].strip() or pieces[2].strip() not in ("", "."):
        return ""
    return pieces[1] if pieces[1] == pieces[1].strip(" *") else ""


def _within_list(text: str) -> str:
    """As `str` writes what a tokenizer's `batch_decode` returns. One with an escape is left alone."""
    match = re.fullmatch(_LIST_OF_ONE, text.strip())
    return match[1][1:-1] if match else ""


# Each gives the text inside its wrapper, or nothing. The outermost kinds come first.
_OUTER_STEPS = (_within_list, _after_thought, _within_tags, _before_own_turn, _after_role)
_STEPS = (*_OUTER_STEPS, _within_box, _after_label, _within_bold)
