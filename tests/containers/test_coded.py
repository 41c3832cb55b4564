import pytest

from benchlint.core.texts import Coded


def all_texts(values):
    return all(isinstance(value, str) for value in values)


@pytest.mark.parametrize("stray", [1, ["a"]])
def test_refused_values_leave_no_trace(stray):
    coded = Coded()
    assert coded.extend_if(["a", "b"], None, all_texts)
    assert not coded.extend_if(["a", "c", stray], None, all_texts)
    assert coded.extend_if(["d", "a"], None, all_texts)
    assert (coded.texts, coded.codes.tolist()) == (["a", "b", "d"], [0, 1, 2, 0])
