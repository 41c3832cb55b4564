import json
from string import ascii_uppercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchlint.metrics.letters import read_letter, seems_cut_off
from support import ROOT, text_of

BIRDS = ("barn owl", "red kite", "grey heron", "wood pigeon")

# Model-labelled. {x} is the letter that is meant and {text} its text; {y} and {other} are another option's.
CHOICES = [
    *("{x}", "({x})", "{x}.", "[{x}]", "**{x}**", "'{x}'", "`{x}`", "_{x}_", "<{x}>", "['{x}']", "{x}</s>", "- {x}"),
    *("{text}", "{x}. {text}", "{x}) {text}", "{x}: {text}", "{x} - {text}", "{x} ({text})", "{text} ({x})"),
    *("Option {x}", "Choice {x}: {text}", "{x}, because of its tail.", "{x}\nThe tail gives it away."),
    *("It is {x}.", "It's {x}", "I think it's {x}.", "I'd go with {x}.", "I would choose {x}", "So, {x}."),
    *("Answer:{x}", "ANSWER: {x}", "Ans - {x}", "Answer:\n\n{x}. {text}", "The answer is: ({x})", "Answer = {x}"),
    *("The answer is {text}.", "The answer is option {x}.", "The answer is most likely {x}, given the tail."),
    *(
        "\\boxed{{{x}}}",
        "$\\boxed{{\\textbf{{({x})}}}}$",
        "\\(\\boxed{{\\text{{{x}. {text}}}}}\\)",
        "\\boxed{{{text}}}",
    ),
    *('{{"choice": "{x}"}}', "{{'answer': '{x}'}}", '{{"answer": "{text}", "why": "{y} is too small"}}'),
    *("答案是{x}。", "故选{x}", "选项{x}正确", "正解は{x}です。", "정답은 {x}입니다.", "La respuesta correcta es {x}."),
    *("Die Antwort ist {x}.", "Réponse : {x}", "Ответ: {x}"),
    "The answer is {x}, not {y}.",
    "The answer is not {y}, it is {x}.",
    "{y} is wrong. {x} is correct.",
    "Option {y} is incorrect, so option {x} is the best one.",
    "The answer is {x}. {y} is wrong, as the tail is forked.",
    "The answer is {x}. None of the other options has such a tail.",
    "The answer is {x}, and I am sure of it.",
    "The answer is {x}. A forked tail shows it.",
    "The answer is {x}. If it were smaller, it would be {y}.",
    "The answer is {x}. You might think the answer is {y}.",
    "The answer is {x} because the tail is long and the wings of the",
    "Answer: {y}\nWait, no, it's {x}.",
    "{y}. Actually, {x}.",
    "{y}. {other}: too small.\n{x}. {text}: fits.\n\nSo the bird is:\n\n**{x}. {text}**",
    "{y}. {other} - incorrect\n{x}. {text} - correct",
    "{x}. {text}\n\nWhy:\n{y}. {other} has a round face.",
    "The tail is forked, which matches option {x}.",
    "The tail is forked. Therefore, the bird is a {text}.",
    "The bird in the photo is a {text}.",
    "Which bird?\n{y}. {other}\n{x}. {text}\nAnswer with the option's letter.\n{x}",
    "Answer: {x}. {text}\n\nQuestion: And this one?\nAnswer: {y}",
    "Question: Which?\nAnswer: {y}\nQuestion: And this one?\nAnswer: {x}",
    "I look at the tail. " * 30 + "So the answer is {x}.",
    "({y}) Incorrect.\n({x}) Correct.",
    "It could be {y}, but {x} is more likely.",
    "<final_answer>{x}</final_answer>",
    "USER: Which? Answer: {y} is an example.\nASSISTANT: {x}",
    "<|channel|>analysis<|message|>Answer: {y}<|end|><|start|>assistant<|channel|>final<|message|>{x}<|return|>",
]
NO_CHOICES = [
    *("{x}, {y}", "{x}/{y}", "{x} {y}", "{x}{y}", "{x}\n{y}", "{x} and {y}", "答案是{x}或{y}", "{x}?", "Not {x}."),
    *("Answer: {x}, {y}", "Both {x} and {y} are correct.", "\\boxed{{{x}}} or \\boxed{{{y}}}", "{x}. {other}"),
    *("{x} is wrong.", "It is not **{x}**.", "The answer is not {x}.", "Option {x} does not fit.", "答案不是{x}"),
    *("Is the answer {x}?", "It is not a {text}.", "A {text} or a {other}.", "Answer: Z", "Answer: none"),
    "The answer is {x} (or maybe {y}).",
    "I don't think the answer is {x}.",
    "If the answer is {x}, the tail would be forked.",
    "The answer is {x} if the tail is forked.",
    "The answer is {x}. However, {y} is the better choice.",
    "Answer: {x}\n\nEdit: it should be {y}.",
    "Answer: {x}\n\nI look again.\n\nFinal answer: a swift",
    "Let's check option {x} first.",
    "Let us consider each option:\n\n{x}. {text}",
    "We can rule out option {x}.",
    "The answer is {x}. Wait, that cannot be.",
    "The answer is {x}. But {x} is not possible here.",
    "{x} is correct. {y} is correct.",
    "{x}. {text}\n{y}. {other}",
    "The options are:\n{x}. {text}\n{y}. {other}",
    "Answer:\n{x}. {text}\n{y}. {other}",
    "{x}. {text} has a forked tail.\n{y}. {other} has a round face.",
    "Reply in this format: Answer: {x}",
    "The line runs from the tail to point {x}.",
    "The answer is {x} cells.",
    "Let us look at each in turn. Option {x} has a forked tail, and so we",
    "<think>The answer is {x}.",
    "<|channel|>analysis<|message|>The answer is {x}.",
]
orders = st.permutations(BIRDS)


def filled(form, options, meant="red kite", other="barn owl"):
    x, y = (ascii_uppercase[options.index(text)] for text in (meant, other))
    return form.format(x=x, y=y, text=meant, other=other), x


def test_the_plain_vectors_are_read_as_meant():
    for case in map(json.loads, text_of(ROOT / "tests/vectors/choice-plain.jsonl").splitlines()):
        assert read_letter(case["answer"], list(case["options"].values())) == case["meant"], case


@pytest.mark.parametrize("form", CHOICES)
def test_a_choice_is_read_whatever_its_letter(form):
    for turn in range(len(BIRDS)):
        options = BIRDS[turn:] + BIRDS[:turn]
        answer, letter = filled(form, options)
        assert read_letter(answer, options) == letter, answer


@pytest.mark.parametrize("form", NO_CHOICES)
def test_what_chooses_nothing_is_unread(form):
    for turn in range(len(BIRDS)):
        options = BIRDS[turn:] + BIRDS[:turn]
        answer, _ = filled(form, options)
        assert read_letter(answer, options) is None, answer


@pytest.mark.parametrize(
    ("answer", "options", "letter"),
    [
        ("（Ｂ）", BIRDS, "B"),
        ("answer: b", BIRDS, "B"),
        ("b. red kite", BIRDS, "B"),
        ("The answer is a", BIRDS, None),
        ("The answer is a red kite.", BIRDS, "B"),
        ("E", BIRDS, None),
        ("B", ("fig", "", "plum"), None),
        ("J", (), "J"),
        ("Answer: I", (), "I"),
        ("The answer: I cannot see it.", (), None),
        ("K", (), None),
        ("fig", ("fig", "fig"), None),
        ("D", ("c", "D", "b", "a"), "D"),
        ("c", ("c", "D", "b", "a"), "A"),
        ("B. D", ("c", "D", "b", "a"), "B"),
        ("The stem is D.", ("c", "D", "b", "a"), None),
        ("The stem is F.", ("c", "F", "b", "a"), "B"),
        ("The answer is A and B.", ("A only", "B only", "A and B"), "C"),
        ("The answer is:\nA. sample B", ("sample B", "sample A"), "A"),
        ("The answer is E. coli.", ("E. coli", "yeast", "mould", "algae", "moss"), "A"),
        ("A. Wait, then cross.", ("wait, then cross", "run"), "A"),
        ("B. [1, 0]", ("[0, 1]", "[1, 0]"), "B"),
        ("\\boxed{25\\%}", ("10%", "25%"), "B"),
        ("-3", ("3", "-3"), "B"),
        ("There are 12 of them.", ("1", "2", "12"), "C"),
        ("It is 1.5 m long.", ("1", "5"), None),
        ("It is dark red.", ("red", "dark red"), "B"),
        ("A: I am not sure what you mean.", BIRDS, None),
        ("No, it does not.", ("Yes", "No"), "B"),
        ("No image was attached.", ("Yes", "No"), None),
    ],
)
def test_options_that_look_like_something_else(answer, options, letter):
    assert read_letter(answer, options) == letter


forms = st.sampled_from(CHOICES + NO_CHOICES)
texts = st.lists(forms.map(lambda form: filled(form, BIRDS)[0]) | st.text(max_size=4), max_size=5).map(" ".join)


@given(forms, orders, orders)
def test_renaming_the_options_renames_the_result(form, first, second):
    def chosen(options):
        letter = read_letter(filled(form, options)[0], options)
        return letter and options[ascii_uppercase.index(letter)]

    assert chosen(first) == chosen(second)


@given(st.sampled_from(CHOICES), orders, texts.filter(lambda text: "<" not in text and "Question:" not in text))
def test_reasoning_in_front_changes_nothing(form, options, reasoning):
    answer, letter = filled(form, options)
    assert read_letter(f"<think>{reasoning}</think>\n{answer}", options) == letter
    assert read_letter(f"{reasoning}.\n\nFinal answer: {letter}", options) == letter


@given(texts, st.lists(st.sampled_from(("", *BIRDS)) | st.text(max_size=3), min_size=1, max_size=5))
def test_the_result_is_an_option_or_none(answer, options):
    letter = read_letter(answer, options)
    assert letter is None or options[ascii_uppercase.index(letter)]


@pytest.mark.parametrize(
    ("answer", "is_cut"),
    [
        ("<think>It may be", True),
        ("To answer this, I first look at the left part of the", True),
        ("These are the steps that I will take to find it:\n1.", True),
        ("<think>hm</think>I am sorry, but there is no bird in this photo.</s>", False),
        ("no idea", False),
        ("", False),
    ],
)
def test_an_answer_that_breaks_off_is_told_from_one_that_ends(answer, is_cut):
    assert seems_cut_off(answer) == is_cut
