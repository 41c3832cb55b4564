import pytest

from benchlint import UsageError
from benchlint.benchmarks.vqa import VQA
from benchlint.reading.options import Settings
from benchlint.reading.shelf import References, Shelf
from support import put, truth


def read(*paths, **options):
    return References(VQA, Settings(truth=paths), Shelf(**options)).truth


@pytest.mark.parametrize("shows_questions", [False, True])
def test_questions_are_the_same_whenever_they_are_read(shows_questions):
    first, second, third = truth()
    paths = put("a.json", [first]), put("b.json", [second | {"question": "How many?"}, third | {"question": 7}])
    assert read(*paths, shows_questions=shows_questions).values("question") == [None, "How many?", None]


def test_a_file_that_has_changed_gives_no_questions():
    items = [item | {"question": "Why?"} for item in truth()]
    reference = read(put("a.json", items))
    put("a.json", items[1:])
    with pytest.raises(UsageError, match="has changed since it was read"):
        reference.values("question")
