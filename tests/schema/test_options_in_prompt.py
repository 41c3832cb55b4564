import pytest

from benchlint.schema.options import options_in_prompt


@pytest.mark.parametrize(
    ("prompt", "options"),
    [
        ("Which?\nA. fig\nB. plum\nAnswer with a letter.", ("fig", "plum")),
        ("A. fig\r\nB. plum", ("fig", "plum")),
        ("Which?\nA. fig\nB. plum\n\nThink first.\nThen answer.", ("fig", "plum")),
        ("Which?\nChoices:\n(A) 0\n(B) 1\n(C) 2\nAnswer.", ("0", "1", "2")),
        ("Which?\nOptions: A: a fig, ripe., B: nan, C: plum\nAnswer.", ("a fig, ripe.", "", "plum")),
        ("Which?\nOptions: A: x = 1\nf(x), B: x = 2\n\nf(x)\nAnswer.", ("x = 1\nf(x)", "x = 2\n\nf(x)")),
        ("Which?\nA. b\nB. d\nd\nC. A. thaliana\nAnswer.", ("b", "d\nd", "A. thaliana")),
        ("Example\nA. 1\nB. 2\nC. 3\nWhich?\n(A) fig\n(B) plum\nAnswer.", ("fig", "plum")),
        ("Example\nA. 1\nB. 2\nC. 3\nWhich?\nA. fig\nB. plum\nAnswer.", ("fig", "plum")),
        ("Who wrote it?\nA. Smith is a guess.\nAnswer in a word.", ()),
        ("", ()),
    ],
)
def test_the_last_run_of_options_is_read(prompt, options):
    assert options_in_prompt(prompt) == options
