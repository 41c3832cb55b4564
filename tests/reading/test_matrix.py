import numpy as np
import pytest

import benchlint
from support import CONCEPTS, GOOD_LINES, found, only_finding, put


def problems(text, **options):
    return found("run.txt", text, concepts=CONCEPTS, **options)


def test_every_spelling_that_the_format_allows():
    text = "007\t+.5 1  -0\t0 1.E2 1 \n 7 1e-3 0 00.25 1 -1E+2 0"
    run = benchlint.read(put("run.txt", text))
    assert problems(text) == []
    assert (run.ids, str(run.scores.tolist())) == (["007", "7"], "[[0.5, -0.0, 100.0], [0.001, 0.25, -100.0]]")


@pytest.mark.parametrize(
    ("score", "fix"),
    [("0,5", "safe")] + [(it, None) for it in ("nan", "-inf", "1_0", "1e999", "high", "true", "0x1", '"1"', "1,234")],
)
def test_score_value(score, fix):
    finding = only_finding("run.txt", f"a 0.9 1 {score} 0 2 1\n", concepts=CONCEPTS)
    assert (finding.rule, finding.column, finding.fix, '"sea"' in finding.message) == ("score-value", 9, fix, True)


@pytest.mark.parametrize(
    ("decision", "fix"),
    [(it, "safe") for it in ("1.0", "True", "true", "1e0", "-0")] + [(it, None) for it in ("2", "-1", "0.7", "yes")],
)
def test_decision_value(decision, fix):
    assert problems(f"a 0.9 1 0.2 0 0.5 {decision}\n") == [("decision-value", 1, 19, fix)]


@pytest.mark.parametrize("line", ["b 0.9 1 0.2 0", "b 0.9 1 0.2 0 0.5", "b 0.9 1 0.2 0 0.5 1 0.1 0", "b"])
def test_concept_count(line):
    assert problems(GOOD_LINES + line) == [("concept-count", 3, 1, None)]


def test_without_a_reference_the_commonest_count_decides():
    text = "".join(f"i{number} 0.9 1{' 0.1 0' * (number >= 30)}\n" for number in range(100))
    report = benchlint.check(put("run.txt", text))
    assert report.counts == {"concept-count": 30, "unknown-concept-count": 1}
    assert report.findings[0].message == "the line has 1 pair, but most lines have 2 concepts"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 1 0.9 0 0.2 1 0.5\nb 0 0.1 1 0.8 0 0.3\n", ("swapped-columns", 1, 3, "unsafe")),
        ("a 0.9 0.2 0.5 1 0 1\nb 0.1 0.8 0.3 0 1 0\n", ("swapped-columns", 1, 3, "unsafe")),
        ("a 0 1 0 0 0 2\nb 0 0 0 1 0 0\n", ("decision-value", 1, 13, None)),
        ("id s1 d1 s2 d2 s3 d3\n" + GOOD_LINES, ("header-line", 1, 1, "safe")),
        ("id sky sea sun\n" + GOOD_LINES, ("header-line", 1, 1, "safe")),
        ("id sea sky sun\n" + GOOD_LINES, ("header-line", 1, 1, None)),
        ("id x_score x_decision y_score y_decision z_score z_decision\n" + GOOD_LINES, ("header-line", 1, 1, None)),
        ("id s d s d s d\n" + GOOD_LINES, ("header-line", 1, 1, "safe")),
        ("id sea.p sea.y sky.p sky.y sun.p sun.y\n" + GOOD_LINES, ("header-line", 1, 1, None)),
        ("id p_sky y_sky p_sea y_sea p_sun y_sun\n" + GOOD_LINES, ("header-line", 1, 1, "safe")),
        ("my best run\n" + GOOD_LINES, ("concept-count", 1, 1, None)),
        (GOOD_LINES + " \n\n", ("blank-line", 3, 1, "safe")),
        (GOOD_LINES.replace("\n", "\r\n"), ("line-ending", 1, 20, "safe")),
        (GOOD_LINES.replace("\n", "\r"), ("line-ending", 1, 20, "safe")),
        ("a, 0.9, 1, 0.2, 0, 0.5, 1\n", ("separator", 1, 2, "safe")),
        ("a;0.9;1;0.2;0;0.5;1\n", ("separator", 1, 2, "safe")),
        ("a 0.9 1 −0.2 0 0.5 1\n", ("not-ascii", 1, 9, None)),
        ("a\x0b0.9 1 0.2 0 0.5 1\n", ("not-ascii", 1, 2, None)),
        (GOOD_LINES + "a 0.90 1 .2 0 5e-1 1\n", ("duplicate-id", 3, 1, "safe")),
        (GOOD_LINES + "a 0.9 1 0.2 0 0.5 0\n", ("conflicting-id", 3, 1, None)),
        ("a 0.1 1 0.9 0 0.2 1\n", ("inverted-scores", 1, 3, None)),
        ("a 0.1 0 0.9 0 0.2 0\n", ("no-decisions", 1, 1, None)),
        ("\n\n", ("empty-file", 1, 1, None)),
    ],
)
def test_one_fault_gives_one_finding(text, expected):
    assert problems(text) == [expected]


@pytest.mark.parametrize(
    "line", ["x nan True nan False nan False", "x f(0.9) i(1) f(0.2) i(0) f(0.1) i(0)", "x high yes mid no low no"]
)
def test_a_first_line_of_bad_values_is_no_header(line):
    assert {it[0] for it in problems(f"{line}\n{GOOD_LINES}")} == {"score-value", "decision-value"}


def test_a_header_that_alone_names_the_concepts_is_kept():
    text = "id\tsun_score\tsun_decision\tsky_score\tsky_decision\na\t0.9\t1\t0.2\t0\n"
    assert found("run.txt", text) == [("header-line", 1, 1, None)]
    assert benchlint.read("run.txt").concepts == ("sun", "sky")


def test_file_names_as_ids_are_one_cause():
    finding = only_finding("run.txt", GOOD_LINES.replace("a ", "a.jpg "), concepts=CONCEPTS, ids=["a", "-b"])
    assert finding.message == '1 id not in <ids>: "a.jpg"; the reference has "a", without the .jpg suffix'


def test_a_matrix_in_memory_is_checked_by_row_and_column():
    scores = np.array([[0.9, 0.2, 0.5], [0.1, np.nan, 0.3]])
    (finding,) = benchlint.check(scores, ids=["a", "b"], concepts=CONCEPTS, threshold=0.5).findings
    assert (finding.rule, finding.line, finding.column) == ("score-value", 2, 2)


@pytest.mark.parametrize(
    "header",
    ["id dog cat", "id dogScore dogDecision catScore catDecision", "track p_dog y_dog p_cat y_cat", "# file dog cat"],
)
def test_shards_merge_by_the_names_in_their_headers(header):
    turned = header.replace("dog", "?").replace("cat", "dog").replace("?", "cat")
    shards = [put("a.txt", f"{header}\na 0.9 1 0.2 0\n"), put("b.txt", f"{turned}\nb 0.9 1 0.2 0\n")]
    benchlint.convert(shards, "out.txt")
    assert benchlint.read("out.txt").scores.tolist() == [[0.9, 0.2], [0.2, 0.9]]
    fixes = [benchlint.check(name, concepts=["dog", "cat"]).findings[0].fix for name in shards]
    assert (fixes, benchlint.check("a.txt").findings[0].fix) == (["safe", None], None)


@pytest.mark.parametrize("line", ["img0 ERROR timeout", "img0 CUDA out of memory", "id s2 d2 s1 d1", "id d1 s1 d2 s2"])
def test_a_first_line_that_says_something_is_never_dropped(line):
    with pytest.raises(benchlint.InvalidRunError):
        benchlint.read(put("run.txt", f"{line}\na 0.9 1 0.2 0\n"), concepts=["dog", "cat"])
    assert "safe" not in [finding.fix for finding in benchlint.check("run.txt").findings]


WIDE_HEADER = "image_id a_score a_decision b_score b_decision\n"


@pytest.mark.parametrize("separator", [" ", "\t", ";"])
@pytest.mark.parametrize(
    ("rows", "first_score"),
    [
        ("x 1,234 1 987 0\ny 2.5 0 3.5 1\n", None),
        ("x 1.234 1 987 0\ny 2,5 0 3,5 1\n", None),
        ("x.1 1,234 1 987 0\ny 0,125 0 3 1\n", 1.234),
        ("x,1 1.234 1 987 0\ny 2.5 0 3 1\n", 1.234),
    ],
)
def test_a_mark_that_may_separate_thousands_is_never_guessed(rows, first_score, separator):
    name = put("run.txt", rows) if separator == " " else put("run.csv", (WIDE_HEADER + rows).replace(" ", separator))
    if first_score:
        assert benchlint.read(name).scores[0, 0] == first_score
    else:
        with pytest.raises(benchlint.InvalidRunError, match="thousands"):
            benchlint.read(name)


def test_every_one_of_many_faults_on_a_line_has_its_place():
    report = benchlint.check(put("run.txt", "a" + " nan 0" * 3129), max_findings=0, select=["score-value"])
    assert [finding.column for finding in report.findings] == list(range(3, 6 * 3129, 6))


@pytest.mark.parametrize("decision", ["2", "255", "256", "-1", str(2**64), "0.5", "null", "[1]", '"1"'])
def test_a_decision_out_of_bounds_is_found_among_plain_lines(decision):
    assert [it[0] for it in problems(f"{GOOD_LINES}z 0.9 1 0.2 0 0.5 {decision}\n")] == ["decision-value"]
