"""Reading tables as people save them."""

import csv
import datetime
import tracemalloc

import openpyxl
import pandas as pd
import pytest

import benchlint
from support import CONCEPTS, GOOD_LINES, RECORDS, cli, found, only_finding, put, records, text_of

CSV = "question_id,answer\n1,yes\n2,2\n3,t-shirt\n"
WIDE = "image_id,sky_score,sky_decision,sea_score,sea_decision,sun_score,sun_decision\n" + GOOD_LINES.replace(" ", ",")
LONG = (
    "image_id,concept,score,decision\na,sky,0.9,1\na,sea,0.2,0\n-b,sun,0.3,0\na,sun,0.5,1\n-b,sea,0.8,1\n-b,sky,0.1,0\n"
)
SAVINGS = {
    "plain": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "spaces": lambda text: text.replace(",", ", "),
    "capitals": lambda text: text.split("\n")[0].upper().replace("_", " ") + text[text.index("\n") :],
    "title": lambda text: "Results, final\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "unnamed columns": lambda text: "".join(f"{n or ''},{line},\n" for n, line in enumerate(text.splitlines())),
    "reversed": lambda text: "".join(",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines()),
    "joined": lambda text: text + "\ufeff" + text.splitlines()[0].upper(),
}


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("run.xlsx")
    return "run.xlsx"


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("table", [CSV, WIDE, LONG], ids=["vqa", "wide", "long"])
def test_a_saved_table_gives_the_clean_result(table, saving):
    concepts = None if table is CSV else CONCEPTS
    clean = benchlint.read(RECORDS if table is CSV else put("run.txt", GOOD_LINES), concepts=concepts)
    assert found("run.csv", SAVINGS[saving](table), concepts=concepts) == []
    assert benchlint.read("run.csv", concepts=concepts) == clean


def test_spaces_after_separators_are_no_part_of_concept_names():
    assert benchlint.read(put("run.csv", SAVINGS["spaces"](WIDE))).concepts == tuple(CONCEPTS)


def test_a_long_table_may_spell_a_concept_in_two_ways():
    assert benchlint.read(put("a.csv", LONG.replace("-b,sea", "-b,Sea "))) == benchlint.read(put("b.csv", LONG))


def test_a_space_belongs_to_the_answer_unless_the_header_has_one():
    assert benchlint.read(put("run.csv", "question_id,answer\n1, yes\n")).answers == [" yes"]


@pytest.mark.parametrize(
    ("rows", "rule", "place", "cause"),
    [
        ('1,a\n2,"yes\n3,no\n', "invalid-table", (3, 3), "never closed"),
        ('1,"a "b" c"\n', "invalid-table", (2, 3), "not doubled"),
        ('1,"yes\n2,no\n3,5"\n', "invalid-table", (2, 3), "swallow"),
        ('1,"a\nb"\n\n2,red, white\n', "invalid-table", (5, 7), "surplus"),
        ("1\n", "invalid-table", (2, 1), "1 cell"),
        ("2.62E+08,yes\n", "id-type", (2, 1), "rounded"),
        ("#NAME?,yes\n", "id-type", (2, 1), "spreadsheet"),
        (",yes\n", "id-type", (2, 1), "empty"),
        ('"1,000",yes\n', "id-type", (2, 1), "thousands"),
        ("1,11-Jul\n", "answer-type", (2, 3), "date"),
        ("1,#NAME?\n", "answer-type", (2, 3), "error"),
        ("", "empty-file", (1, 1), "no records"),
    ],
)
def test_what_is_ambiguous_names_its_cause(rows, rule, place, cause):
    finding = only_finding("run.csv", "question_id,answer\n" + rows)
    assert (finding.rule, (finding.line, finding.column), finding.fix) == (rule, place, None)
    assert cause in finding.message


@pytest.mark.parametrize(
    ("table", "rule", "cause"),
    [
        ("question_id,answer,\n1,red, white\n", "invalid-table", "surplus"),
        ("question_id,text\n1,a\n", "invalid-table", "--answer-key text"),
        ("question_id,answer,answer\n1,a,b\n", "invalid-table", "two columns"),
        ("1,yes\nquestion_id,answer\n2,no\n", "invalid-table", "above the header"),
        ('"question_id","answer"\n1,"yes\n2,no\n3,12"\n4,x\n', "invalid-table", "swallow"),
        ("question_id;answer\n262.000;yes\n", "id-type", "thousands"),
        (WIDE.replace("0.8", '"1,234"'), "score-value", "thousands"),
        ("1,yes\n2,no\n", "invalid-table", "no known header"),
        ("question_id,answer,prediction\n1,a,b\n", "ambiguous-answer", "--answer-key prediction"),
        (WIDE.replace("-b", "#NAME?"), "invalid-table", "formula"),
        (WIDE.replace("-b", "2.62E+08"), "invalid-table", "rounded"),
        (WIDE.replace("-b", "b c"), "invalid-table", "space"),
        (WIDE.replace("sun_decision", "note"), "invalid-table", '"sun_decision"'),
        (WIDE.replace("sun_", "moon_"), "concept-count", 'missing: "sun"; unknown: "moon"'),
        (WIDE.replace("0.8", ""), "score-value", '"sea" is empty'),
        (LONG.replace("a,sea,0.2,0\n", ""), "invalid-table", 'no row for 1 concept: "sea"'),
        (LONG + "c,sky,1,1\nc,sea,1,1\nc,snu,1,1\n", "invalid-table", 'only 1 of 3 images have the concept "snu"'),
        (LONG + "a,sea,0.7,0\n", "conflicting-id", "run.csv:3:1"),
        (LONG + "a,sea,0.2,0\n", "duplicate-id", "run.csv:3:1"),
        (LONG.replace("0.8,1", "0.8,2"), "decision-value", '"sea"'),
    ],
)
def test_faults_of_whole_tables(table, rule, cause):
    finding = only_finding("run.csv", table, concepts=CONCEPTS if "image_id" in table else None)
    assert (finding.rule, cause in finding.message) == (rule, True)


def test_pandas_reads_our_tables_and_we_read_its():
    run = records("", "000", "None", " a ", 'b, "c"', "two\nlines", "猫")
    benchlint.write(run, "ours.csv")
    frame = pd.read_csv("ours.csv", dtype={"answer": str}, keep_default_na=False)
    assert frame.to_dict("records") == run
    frame.to_csv("theirs.csv")
    frame.to_excel("theirs.xlsx")
    assert benchlint.read("theirs.csv").records() == benchlint.read("theirs.xlsx").records() == run
    benchlint.convert(put("run.txt", GOOD_LINES), "wide.csv", concepts=CONCEPTS)
    pd.read_csv("wide.csv").to_csv("theirs.csv")
    assert benchlint.read("theirs.csv") == benchlint.read("run.txt", concepts=CONCEPTS)


def test_a_workbook_as_people_type_it():
    name = workbook(
        ["Results"], [], [None, "Answer", "Question ID"], [None, "yes", 1], [], [None, 2, "2"], [None, None, 3.0]
    )
    assert benchlint.read(name).records() == records("yes", "2", "")


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (datetime.date(2026, 7, 11), "a date"),
        (1.5, "a number"),
        (True, "a truth value"),
        ("=1+1", "a formula"),
        ("#NAME?", "an error"),
        ("'-5", "guarding"),
    ],
)
def test_a_retyped_cell_is_named(value, kind):
    (finding,) = benchlint.check(workbook(["question_id", "answer"], [1, "yes"], [2, value])).findings
    assert (finding.rule, finding.line, finding.column, kind in finding.message) == ("answer-type", 3, 2, True)


def test_a_second_sheet_with_a_run_is_never_passed_over():
    with pd.ExcelWriter("run.xlsx") as book:
        pd.DataFrame(RECORDS[:2]).to_excel(book, sheet_name="gpu0")
        pd.DataFrame(RECORDS[2:]).to_excel(book, sheet_name="gpu1")
    assert benchlint.check("run.xlsx").findings[0].message == 'several sheets hold a run: "gpu0", "gpu1"'
    notes = benchlint.convert(["run.xlsx::gpu0", "run.xlsx::gpu1"], "out.json").notes
    assert (benchlint.read("out.json").records(), "unnamed column 1" in notes[0]) == (RECORDS, True)


def test_a_named_encoding_never_garbles_utf_8():
    assert found("run.csv", "question_id,answer\n1,café\n", encoding="cp1252") == [("encoding", 1, 1, None)]


def test_a_repeat_that_differs_in_another_column_has_no_safe_fix():
    table = "question_id,answer,gpu\n1,a,0\n1,a,0\n1,a,1\n"
    assert [it[3] for it in found("run.csv", table, select="duplicate-id")] == ["safe", "unsafe"]


def test_a_foreign_apostrophe_stays_and_ours_comes_off_after_pandas():
    assert benchlint.read(put("run.csv", "question_id,answer\n1,'-'\n")).answers == ["'-'"]
    run = records("-5", "'-'", "=1", "'twas")
    benchlint.write([*run, {"question_id": 9, "answer": "-'"}], "ours.csv")
    assert benchlint.read("ours.csv").answers[-1] == "-'"
    pd.read_csv("ours.csv")[:-1].to_csv("theirs.csv", index=False)
    assert benchlint.read("theirs.csv").records() == run


def test_a_repeated_pair_costs_one_row_not_one_record():
    rows = [f"a,c{number},0.5,1\n" for number in range(3000)] + ["a,c0,0.25,0\n"] * 30_000
    name = put("run.csv", "image_id,concept,score,decision\n" + "".join(rows))
    tracemalloc.start()
    first, last = (benchlint.read(name, on_conflict=keep) for keep in ("first", "last"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (first.scores[0, 0], last.scores[0, 0], peak < 50e6) == (0.5, 0.25, True)


def test_an_id_that_looks_like_an_error_is_text_in_a_workbook():
    benchlint.convert(put("run.txt", "#NAME? 0.5 1\n"), "run.xlsx")
    assert benchlint.read("run.xlsx").ids == ["#NAME?"]


def test_a_long_cell_is_read_and_the_callers_limit_stays():
    assert benchlint.read(put("run.csv", "question_id,answer\n1," + "x" * 200_000)).answers == ["x" * 200_000]
    assert csv.field_size_limit() == 131_072


@pytest.mark.parametrize(
    ("cells", "answers", "counts"),
    [
        (["['a']", '["it\'s"]'], ["a", "it's"], {"answer-type": 2}),
        (["['a']", "", "[2]"], ["a", "", "2"], {"answer-type": 2, "empty-answer": 1}),
        (["['a']", "b"], ["['a']", "b"], {"wrapped-answer": 1}),
        (["[1]", "[2]"], ["[1]", "[2]"], {}),
    ],
)
def test_answers_that_were_all_lists_of_one(cells, answers, counts):
    put("run.csv", pd.DataFrame(records(*cells)).to_csv(index=False))
    assert (benchlint.read("run.csv").answers, benchlint.check("run.csv").counts) == (answers, counts)


@pytest.mark.parametrize("name", ["run.csv", "run.xlsx"])
def test_texts_that_look_like_lists_come_back_from_our_own_tables(name):
    benchlint.write(records("['a']", "['b']"), name)
    assert benchlint.read(name).answers == ["['a']", "['b']"]


def test_a_surplus_cell_is_found_without_ids_too():
    put("run.csv", "question,gold,output,\nq1,1,1,400\nq2,d,d,\n")
    report = benchlint.check("run.csv", benchmark="chartqa", answer_key="output", truth_key="gold")
    assert report.counts == {"invalid-table": 1}
    with pytest.raises(benchlint.UsageError, match="a surplus cell"):
        benchlint.score(records("1", "d", first=0), put("truth.csv", "imgname,label,\na,1,400\nb,d,\n"))


@pytest.mark.parametrize("error", ["#N/A", "#NULL!", "#SPILL!", "#CALC!"])
def test_each_of_a_spreadsheets_errors_is_no_answer(error):
    assert found("run.csv", f'question_id,answer\n1,{error}\n2,"{error}"\n', select=["answer-type"]) == [
        ("answer-type", 2, 3, None)
    ]


@pytest.mark.parametrize("first", ["brain,[]", "brain,nan", "thyroid,none"])
def test_a_first_row_without_a_digit_is_not_lost_as_a_header(first):
    put("submission.csv", f"{first}\nlung,C003\nheart,C004\n")
    cli("check --fix submission.csv")
    assert first.partition(",")[0] in text_of("submission.csv")


def test_a_header_that_its_own_style_makes_part_of_a_title():
    put("run.csv", 'a, "title\nmore\nquestion_id, answer, answer\n1, a, b\n')
    assert benchlint.check("run.csv").counts == {"invalid-table": 1}


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        ('q1,"a,x\nq2,b,x\nq3,c",x\n', {"invalid-table": 1}),
        ('"q1,a,x\nq2,b,x\nsize 5",c,x\n', {"invalid-table": 1}),
        ('q1,"Well, yes\nred, white, blue\nso, 3",x\n', {}),
    ],
)
def test_stray_quotes_in_a_table_without_ids(rows, counts):
    put("run.csv", f"question,output,gold\n{rows}")
    options = {"benchmark": "chartqa", "answer_key": "output", "truth_key": "gold", "select": ["invalid-table"]}
    assert benchlint.check("run.csv", **options).counts == counts
