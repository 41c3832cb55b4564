from hypothesis import given
from hypothesis import strategies as st

from benchlint.references.sorted_ids import SortedIds

IDS = st.integers(-3, 9) | st.sampled_from([2**53, 2**53 + 1, 2**63 - 1])


@given(st.lists(IDS, min_size=1, unique=True), st.lists(IDS | st.sampled_from([None, "1", 2**64]), max_size=4))
def test_rows_are_those_that_a_plain_search_finds(known, wanted):
    rows = SortedIds.of(known).rows_of(wanted)
    expected = list(map(known.index, wanted)) if set(wanted) <= set(known) else None
    assert (None if rows is None else rows.tolist()) == expected


@given(st.lists(IDS, min_size=1))
def test_repeats_are_found(ids):
    assert SortedIds.of(ids).has_repeats() == (len(set(ids)) < len(ids))


def test_texts_are_not_taken_for_numbers():
    assert SortedIds.of(["1", "2"]) is None
