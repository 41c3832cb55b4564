import benchlint
from support import RECORDS, records, truth


def test_compare_takes_runs_by_name():
    old, new = benchlint.compare({"old": records("no", "2", "x"), "new": RECORDS}, truth())
    assert (old.path, new.path, new.versus_first["accuracy"].won) == ("old", "new", 2)
