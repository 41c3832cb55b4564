import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from benchlint.rules.wrappers import unwrapped
from support import cli, put, records, text_of

WRAPS = [
    "<think>maybe no</think>\n{}",
    "it could be a dog</think> {}",
    "<think>Answer: no</think><answer> {} </answer>",
    "<answer>no</answer> or rather <answer>{}",
    "<SUMMARY> I look. </SUMMARY>\n\n<CONCLUSION> {} </CONCLUSION>",
    "so it is $\\boxed{{{}}}$.",
    "\\boxed{{\\text{{{}}}}}",
    "I count them.\nAnswer: {}",
    "I count them. Final answer: **{}**",
    "**Answer:** {}\nThat is because of the ears.",
    "*Answer*: {}",
    "**Answer: {}**",
    "**{}**",
    "It is **{}**.",
    "assistant\n{}",
    "◁think▷hm◁/think▷{}",
    "[THINK]hm[/THINK]{}",
    "<think>so <answer>{}</answer></think>",
    "I look.\n## Final Answer\n\n{}\n\nThat is all.",
    "<think>hm</think>The answer is <|begin_of_box|>{}<|end_of_box|>.",
    "Answer: {}\nQuestion: Is it day?\nAnswer: maybe",
    "['{}']",
    '["<answer>{}</answer>"]',
    "{}\nQuestion: Is it red?\nAnswer: no",
    "{}\n\nUSER: What else?\nASSISTANT: a dog",
    "Answer: {} Question: how many? Answer: 2",
    "Answer: {}\n\nQ: how many?\nAnswer: 2",
    "<image>\nUSER: What is it?\nASSISTANT: {}",
    "Look at the image.\nQuestion: What is it?\nAnswer: {}",
    "<answer>{}</answer> I put it in <answer> tags as asked.",
    "USER: What is it? ASSISTANT: {}",
]
PIECES = [
    "<think>",
    "</think>",
    "<answer>",
    "</answer>",
    "\\boxed{",
    "{",
    "}",
    "**",
    "Answer:",
    "assistant\n",
    " ",
    "a",
]
plain_answers = st.from_regex(r"[a-z0-9]{1,8}( [a-z0-9]{1,8})?", fullmatch=True)


@given(st.sampled_from(WRAPS), plain_answers)
def test_each_wrapper_gives_up_its_answer(wrap, answer):
    assert unwrapped(wrap.format(answer)) == answer


@pytest.mark.parametrize(
    "answer",
    [
        *(
            "answer key",
            "assistant",
            "assistant manager",
            "7:32",
            "[12]",
            "['a', 'b']",
            "2**3",
            "a < b",
            "***",
            "5 ** 2 ** 3",
            "Answer:",
        ),
        *("Assistant\nDirector", "<think>Maybe. Answer: cat\nNo, wait"),
        *("my answer: none", "model t\nford", "<think>only</think>", "\\boxed{7", "**a** and **b**", " two\nlines "),
    ],
)
def test_an_ordinary_answer_is_left_alone(answer):
    assert unwrapped(answer) == answer


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_unwrapping_only_takes_away_and_never_everything(text):
    inner = unwrapped(text)
    assert inner in text
    assert bool(inner.strip()) == bool(text.strip())
    assert unwrapped(inner) == inner


def test_a_box_may_hold_braces():
    assert unwrapped("\\boxed{\\frac{1}{2}} {sic}") == "\\frac{1}{2}"


def test_only_the_unsafe_fix_unwraps():
    put("run.json", records("<think>no</think> Yes.</s>", "**red**"))
    before = text_of("run.json")
    cli("check run.json --fix")
    assert text_of("run.json") == before
    cli("check run.json --fix --unsafe-fixes")
    assert benchlint.read("run.json").predictions == ["yes", "red"]


@pytest.mark.parametrize(
    ("answers", "count"),
    [
        (["yes"] * 30 + ["Failed to obtain answer via API."], 1),
        (["yes"] * 30 + ["<think>Let me look at the picture"], 1),
        (["<think>Answer: cat\nNo, wait", "<think>it is a cat</think>"], 2),
        (["yes"] * 30 + ["<|channel|>analysis<|message|>Answer: cat<|end|><|start|>assistant"], 1),
        (["A", "B.", "(C)", "D. a red car"] * 3, 12),
        (["What is in the picture?\nAnswer in one word."] * 10, 10),
        ([str(index) for index in range(1000, 1012)], 12),
        (["0", "1", "2", "12"] * 10, 0),
        (["A", "1990"], 0),
    ],
)
def test_what_is_no_answer_gets_that_one_warning(answers, count):
    counts = benchlint.check(records(*answers), ignore=[] if count else ["answer-style"]).counts
    assert counts == ({"not-an-answer": count} if count else {})


def test_numbers_are_answers_on_a_chart():
    assert benchlint.check(records(*map(str, range(1990, 2020))), benchmark="chartqa").counts == {}


def test_the_tokens_around_an_answer_outlast_the_removal_of_the_others():
    put("run.json", records("It is <|begin_of_box|>red<|end_of_box|>.<|user|>"))
    cli("check run.json --fix --unsafe-fixes")
    assert benchlint.read("run.json").predictions == ["red"]


@pytest.mark.parametrize(
    "chat",
    [
        "<|im_start|>system\nHelp.<|im_end|>\n<|im_start|>user\nIs it?<|im_end|>\n<|im_start|>assistant\nyes<|im_end|>",
        "<bos><start_of_turn>user\nIs it?<end_of_turn>\n<start_of_turn>model\nyes<end_of_turn>",
        "<|start_header_id|>user<|end_header_id|>\nIs it?<|eot_id|><|start_header_id|>assistant<|end_header_id|>\nyes",
        "<s> [INST] Is it? [/INST] yes </s>",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>yes<|return|>",
        "<|start|>user<|message|>Is it?<|end|><|start|>assistant<|channel|>final <|constrain|>text<|message|>yes",
    ],
)
def test_a_whole_chat_with_its_tokens_is_tidied_to_the_answer(chat):
    benchlint.convert(records(chat), "tidy.json", tidy=True)
    assert benchlint.read("tidy.json").answers == ["yes"]
