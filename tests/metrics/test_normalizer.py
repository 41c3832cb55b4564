import string
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import naive
from benchlint import UsageError, normalize
from benchlint.benchmarks import BUILT_IN
from benchlint.benchmarks.vqa import PROTOCOLS
from benchlint.jobs.describe import explain
from benchlint.metrics import accuracy
from strategies import answers

plain_words = st.sampled_from(["dog", "red", "sign", "café"])


def documented(text):
    return normalize(text, "documented")


@pytest.mark.parametrize(
    ("text", "protocol", "expected"),
    [
        ("The Two dogs dont bark at 2:50, or 100,978.", "standard", "2 dogs don't bark at 2:50 or 100978"),
        ("t-shirt", "standard", "t shirt"),
        ("t-shirt - red", "standard", "tshirt red"),
        ("t-shirt 1,000", "standard", "tshirt 1000"),
        ("$1.50 & 5%", "standard", "$1.50 & 5%"),
        ("$1.50 & 5% 90°", "documented", "1.50 5 90°"),
        ("x" + "." * 33, "standard", "x."),
        ("somebody'd im", "standard", "somebodyd im"),
        ("somebodyd im", "documented", "somebody'd i'm"),
        ("Girl's, hat?", "mmf", "girl 's hat"),
    ],
)
def test_examples(text, protocol, expected):
    assert normalize(text, protocol) == expected


def test_a_misspelt_protocol_gets_a_suggestion():
    with pytest.raises(UsageError, match='did you mean "standard"'):
        normalize("yes", "standart")


@given(answers, st.sampled_from(list(PROTOCOLS)))
def test_equals_the_naive_normalizer(text, protocol):
    assert normalize(text, protocol) == naive.normalize(text, protocol)


@given(answers)
def test_documented_is_idempotent(text):
    assert documented(documented(text)) == documented(text)


@given(answers)
def test_standard_is_idempotent_up_to_32_periods(text):
    assume(text.count(".") <= 32)
    assert normalize(normalize(text)) == normalize(text)


@given(answers)
def test_page_leaves_no_capital_article_number_word_or_mark(text):
    result = documented(text)
    assert result == result.lower()
    assert not {"a", "an", "the", *naive.NUMBERS}.intersection(result.split())
    marks = {c for c in result if c in string.punctuation or unicodedata.category(c).startswith("P")}
    assert marks <= set("':.")
    assert all(after[:1].isdecimal() for after in result.split(".")[1:])


@given(st.integers(0, 999), st.integers(0, 999))
def test_page_keeps_decimals_and_times_and_joins_thousands(left, right):
    assert (
        documented(f"{left}.{right}. {left}:{right} {left},{right}") == f"{left}.{right} {left}:{right} {left}{right}"
    )


@given(plain_words, st.sampled_from(sorted(set(string.punctuation) - set("':.")) + list("—«¿。")), plain_words)
def test_page_makes_a_space_of_punctuation(left, mark, right):
    assert documented(left + mark + right) == f"{left} {right}"


@given(plain_words, st.sampled_from("'’"))
def test_page_keeps_possessives(word, apostrophe):
    assert documented(f"{word}{apostrophe}s") == f"{word}'s"


def test_page_turns_every_number_word_into_digits():
    assert documented(" ".join(naive.NUMBERS).upper()) == "0 1 2 3 4 5 6 7 8 9 10"


def test_page_restores_any_one_missing_apostrophe():
    for word in accuracy.CONTRACTIONS.split():
        for at in (at for at, character in enumerate(word) if character == "'"):
            assert documented(word[:at] + word[at + 1 :]) == word


@given(answers)
def test_the_matchers_shortcuts_hold_for_every_step(text):
    for protocol, benchmark in [*((name, "vqa") for name in PROTOCOLS), ("official", "vizwiz")]:
        for _, result in explain(text, protocol, BUILT_IN.named(benchmark)):
            assert result == text or not accuracy.is_plain(text)


@pytest.mark.parametrize(
    ("benchmark", "expected"),
    [
        ("vizwiz", "don’t can't 2"),
        ("docvqa", "dont cant two."),
        ("gqa", "dont  cant two"),
        ("chartqa", "dont  cant two."),
    ],
)
def test_each_benchmark_has_its_own_steps(benchmark, expected):
    assert normalize(" Dont  cant Two.", benchmark=benchmark) == expected
