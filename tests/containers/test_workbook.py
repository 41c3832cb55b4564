"""Workbooks as other programs write them, spelt out as XML where no library here would write it so."""

import random
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from benchlint.containers.workbook import worksheets
from benchlint.containers.workbook.grid import WIDEST_GAP
from benchlint.containers.workbook.writer import workbook_bytes
from benchlint.core import limits
from benchlint.core.errors import UnreadableError
from support import ROOT, only_finding, process, put, records, text_of

SAMPLES = ROOT / "tests/data/workbooks"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"
UNCALCULATED = "a formula with no saved result"


def parts(rows, strings="", settings="", number_format="General"):
    """Style 1 has the number format, and style 2 is a built-in date."""
    return {
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">'
        f'<sheets><sheet name="run" r:id="a"/></sheets>{settings}</workbook>',
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        f'<Relationship Id="a" Type="{LINKS}/worksheet" Target="worksheets/sheet1.xml"/>'
        f'<Relationship Id="b" Type="{LINKS}/sharedStrings" Target="/xl/sharedStrings.xml"/>'
        f'<Relationship Id="c" Type="{LINKS}/styles" Target="styles.xml"/></Relationships>',
        "xl/sharedStrings.xml": f'<sst xmlns="{MAIN}">{strings}</sst>',
        "xl/styles.xml": f'<styleSheet xmlns="{MAIN}">'
        f'<numFmts><numFmt numFmtId="164" formatCode={quoteattr(number_format)}/></numFmts>'
        '<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        SHEET: f'<worksheet xmlns="{MAIN}"><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>',
    }


def packed(members, method=zipfile.ZIP_DEFLATED):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for path, text in members.items():
            archive.writestr(zipfile.ZipInfo(path), text, method)
    return content.getvalue()


def rows_of(content):
    (sheet,) = worksheets("run.xlsx", content, None)
    return list(sheet.rows())


def read_cell(cell, **more):
    """Its text, and its kind if it is retyped."""
    (row,) = rows_of(packed(parts(f"<row>{cell}<c><v>1</v></c></row>", **more)))
    return row[0], getattr(row[0], "kind", None)


def inline(text, reference=None):
    place = f' r="{reference}"' if reference else ""
    return f'<c{place} t="inlineStr"><is><t>{text}</t></is></c>'


HEADER = inline("question_id") + inline("answer")
RECORD = "<c><v>1</v></c>" + inline("yes")
RUN = f"<row>{HEADER}</row><row>{RECORD}</row>"


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("escapes", ["_x0041_", "a_x000D_b", "ax005F_b", "line\r\nbreak", " pad ", "\x01"]),
        ("strict-ooxml", ["a", "b"]),
        ("surrogate-pair", ["ok 😀"]),
        ("text-like-an-escape", ["img_x1080_", "a_xD83D_b"]),
        ("whole-numbers-as-doubles", ["yes", "3"]),
    ],
)
def test_workbooks_from_other_programs(name, answers):
    assert benchlint.read(SAMPLES / f"{name}.xlsx").records() == records(*answers)


def test_the_placeholder_of_xlsxwriter_is_no_answer():
    findings = benchlint.check(SAMPLES / "formula-placeholder.xlsx").findings
    assert [(it.rule, it.line, it.column) for it in findings] == [("answer-type", 2, 2), ("answer-type", 4, 2)]
    assert findings[1].message.endswith(f'{UNCALCULATED}: "=5"')


@pytest.mark.parametrize(
    ("cell", "asks_to_calculate", "expected"),
    [
        ("<c><f>1+1</f></c>", "0", ("=1+1", UNCALCULATED)),
        ("<c><f>1+1</f><v/></c>", "0", ("=1+1", UNCALCULATED)),
        ('<c t="str"><f>A9</f></c>', "0", ("=A9", UNCALCULATED)),
        ('<c><f t="shared" si="0"/></c>', "0", ("=", UNCALCULATED)),
        ("<c><f>5</f><v>0</v></c>", "1", ("=5", UNCALCULATED)),
        ('<c t="str"><f>A9</f><v/></c>', "true", ("=A9", UNCALCULATED)),
        ("<c><f>5</f><v>5</v></c>", "1", ("5", None)),
        ("<c><v>0</v></c>", "1", ("0", None)),
        ("<c><f>1-1</f><v>0</v></c>", "0", ("0", None)),
        ('<c t="str"><f>A9</f><v/></c>', "0", ("", None)),
        ('<c t="str"><f>A9</f><v>a_x000D_</v></c>', "0", ("a\r", None)),
        ('<c t="e"><f>mc2</f><v>#NAME?</v></c>', "0", ("#NAME?", "an error")),
        ('<c t="b"><f>1=2</f><v>0</v></c>', "0", ("False", "a truth value")),
    ],
)
def test_a_formula_counts_only_with_a_result(cell, asks_to_calculate, expected):
    assert read_cell(cell, settings=f'<calcPr fullCalcOnLoad="{asks_to_calculate}"/>') == expected


@pytest.mark.parametrize(("engine", "expected"), [("124519", ("=5", UNCALCULATED)), ("191029", ("0", None))])
def test_manual_calculation_hides_no_placeholder(engine, expected):
    settings = f'<calcPr calcId="{engine}" calcMode="manual" calcOnSave="0"/>'
    assert read_cell("<c><f>5</f><v>0</v></c>", settings=settings) == expected


def test_every_cell_of_an_array_formula_waits_for_its_result():
    zero = "<c><v>0</v></c>"
    first = '<c><f t="array" ref="B1:C2">E1:F2</f><v>0</v></c>'
    rows = f"<row>{zero}{first}{zero * 2}</row>" + f"<row>{zero * 4}</row>" * 2
    waiting = ["0", "=E1:F2", "=E1:F2", "0"]
    assert rows_of(packed(parts(rows, settings='<calcPr fullCalcOnLoad="1"/>'))) == [waiting, waiting, ["0"] * 4]
    assert rows_of(packed(parts(rows))) == [["0"] * 4] * 3


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("_x0000__x000d__x001F__x009d_", "\0\r\x1f\x9d"),
        ("_xFFFE__xFFFF_", "\ufffe\uffff"),
        ("_x005F_x000D_", "_x000D_"),
        ("_x005F_x005F_x0041_", "_x005F_x0041_"),
        ("_xd83d__xde00_", "😀"),
        ("_xD83D__xD83D__xDE00_", "_xD83D_😀"),
        ("_xDE00__xD83D_", "_xDE00__xD83D_"),
        ("img_x1080_ _x0041_ _X000D_ x005F_", "img_x1080_ _x0041_ _X000D_ x005F_"),
    ],
)
def test_escapes_are_decoded_once_in_every_kind_of_string(stored, text):
    plain = f"<t>{stored}</t>"
    rich = f"<r><rPr><b/></rPr>{plain}</r><r><t/></r><rPh><t>guide</t></rPh>"
    for string in (plain, rich):
        assert read_cell(f'<c t="inlineStr"><is>{string}</is></c>') == (text, None)
        assert read_cell('<c t="s"><v>0</v></c>', strings=f"<si>{string}</si>") == (text, None)


@given(st.lists(st.sampled_from(["_", "x", "_x", "000D", "005F", "1080", "_xD83D_", "_xDE00_", "\r", "\0", "😀"])))
def test_text_that_looks_like_escapes_comes_back_whole(pieces):
    row = ["".join(pieces), "end"]
    assert rows_of(workbook_bytes([row], 1)) == [row]


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        ("1.0", "General", ("1", None)),
        ("-3.0", "0", ("-3", None)),
        ("0.0", "@", ("0", None)),
        ("2.62148E8", "GENERAL", ("262148000", None)),
        ("999999999999999", "General", ("999999999999999", None)),
        ("9007199254740993", "General", ("9007199254740993", "a number")),
        ("1e+22", "General", ("1e+22", "a number")),
        ("-0.0", "General", ("-0.0", "a number")),
        ("0.10000000000000001", "General", ("0.1", "a number")),
        ("7.0", "000", ("7", "a number")),
        ("7", '[Red]0 "days"\\s', ("7", "a number")),
        ("46214", "[$-409]d\\-mmm", ("2026-07-11 00:00:00", "a date")),
        ("1", "yyyy", ("1900-01-01 00:00:00", "a date")),
        ("0.5", "[h]", ("12:00:00", "a date")),
        ("1e300", "yyyy", ("1e300", "a date")),
    ],
)
def test_numbers(value, number_format, expected):
    assert read_cell(f'<c s="1"><v>{value}</v></c>', number_format=number_format) == expected


def test_dates_of_the_strict_dialect_and_the_1904_calendar():
    assert read_cell('<c t="d"><v>2026-07-11</v></c>') == ("2026-07-11", "a date")
    assert read_cell('<c s="2"><v>1</v></c>', settings='<workbookPr date1904="1"/>')[0] == "1904-01-02 00:00:00"


def test_whole_scores_and_the_sign_of_zero_survive():
    scores = [-0.0, 0.0, 1.0, -2.0, 999999999999999.0, 1e15, 1e22, 5e-324]
    benchlint.convert(put("run.txt", "a " + " ".join(f"{score} 1" for score in scores) + "\n"), "run.xlsx")
    benchlint.convert("run.xlsx", "back.txt")
    assert [float(cell).hex() for cell in text_of("back.txt").split()[1::2]] == [score.hex() for score in scores]


def test_prefixes_indentation_utf_16_and_the_cuts_between_chunks_do_not_count(monkeypatch):
    members = parts(RUN)
    prefixed = members[SHEET].replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x")
    members[SHEET] = prefixed.replace("><", ">\n <").encode("utf-16")
    for size in (1, 7, 100):
        monkeypatch.setattr("benchlint.containers.workbook.parts.CHUNK_BYTES", size)
        assert rows_of(packed(members)) == [["question_id", "answer"], ["1", "yes"]]


def test_formatted_empty_cells_add_no_rows_and_no_columns():
    rows = f'<row>{HEADER}<c r="XFD1" s="1"/></row><row><c><v>1</v></c></row><row r="1048576"><c s="1"/></row>'
    (sheet,) = worksheets("run.xlsx", packed(parts(rows)), None)
    sheet.take_header(0, next(sheet.rows()))
    assert list(sheet.rows()) == [["question_id", "answer"], ["1", ""]]


def test_a_far_cell_is_cheap_and_keeps_its_place():
    header = f"<row>{inline('question_id')}{inline('answer', 'XFD1')}</row>"
    content = packed(parts(header + '<row r="1048576"><c><v>1</v></c><c r="XFD1048576"><v>1.5</v></c></row>'))
    assert sum(map(len, rows_of(content))) == 4
    assert len(rows_of(content)) == WIDEST_GAP + 2
    finding = only_finding("run.xlsx", content)
    assert (finding.rule, finding.line, finding.column) == ("answer-type", 1_048_576, 16_384)


@given(st.sets(st.tuples(st.integers(1, 400), st.integers(1, 400)), max_size=12))
def test_every_scattered_cell_is_read_and_placed(places):
    rows = ""
    for line in sorted({line for line, _ in places}):
        cells = [inline(f"{line} {column}") if (line, column) in places else "<c/>" for column in range(1, 401)]
        rows += f'<row r="{line}">{"".join(cells)}</row>'
    (sheet,) = worksheets("run.xlsx", packed(parts(rows)), None)
    assert list(sheet.rows()) == list(sheet.rows())
    found = {}
    for row_index, row in enumerate(sheet.rows()):
        for column_index, text in enumerate(row):
            if text:
                place = sheet.place(row_index, column_index)
                found[place.line, place.column] = text
    assert found == {(line, column): f"{line} {column}" for line, column in places}


def test_reading_from_threads_leaves_the_warnings_filters_alone():
    before = list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(rows_of, [(SAMPLES / "escapes.xlsx").read_bytes()] * 64))
    assert results == [results[0]] * 64
    assert warnings.filters == before


def test_reading_needs_no_openpyxl():
    put("openpyxl.py", "raise ImportError")  # `python -m` looks in this folder first
    put("run.xlsx", packed(parts(RUN)))
    assert process("check run.xlsx").code == 0


def damage_in(members):
    finding = only_finding("run.xlsx", packed(members))
    assert finding.rule == "invalid-table"
    assert finding.message.startswith("the workbook is damaged")
    return finding.message


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("<row>", "mismatched tag"),
        ('<row r="2"/>', "row 2 is out of order"),
        (f"<row>{inline('a', 'A3')}{inline('b', 'A3')}</row>", "cell A3 is out of order"),
        ('<row><c r="AAAA3"/></row>', "no column"),
        ('<row><c t="s"><v>0</v></c></row>', "shared string 0 is missing"),
        ('<row><c t="s"><v>-1</v></c></row>', "shared string -1 is missing"),
        ('<row><c s="9"><v>1</v></c></row>', "style 9 is missing"),
        ('<row><c t="q"><v>1</v></c></row>', "type 'q'"),
        ("<row><c><v>1_0</v></c></row>", "no number"),
        (f"<row>{inline('&word;')}</row>", "undefined entity"),
    ],
)
def test_a_damaged_row_is_named(row, cause):
    assert cause in damage_in(parts(RUN + row))


@pytest.mark.parametrize("path", [SHEET, "xl/_rels/workbook.xml.rels"])
def test_a_missing_part_is_named(path):
    members = parts(RUN)
    del members[path]
    assert f"{path} is missing" in damage_in(members)


@pytest.mark.parametrize("path", parts(""))
def test_a_part_that_is_cut_off_is_damage(path):
    members = parts(RUN)
    members[path] = members[path].rpartition("</")[0]
    assert "no element found" in damage_in(members)


@pytest.mark.parametrize("path", parts(""))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("doctype", ['<!DOCTYPE a [<!ENTITY word "yes">]>', '<!DOCTYPE a SYSTEM "words.dtd">'])
def test_a_dtd_is_refused_in_every_part(path, encoding, doctype):
    members = parts(RUN)
    members[path] = (doctype + members[path]).encode(encoding)
    assert "DTD" in damage_in(members)


def test_an_endless_row_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**20)
    assert "over 1 MiB" in damage_in(parts(f"{RUN}<row>{inline('a' * 2**21)}</row>"))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_changed_byte_is_noticed_or_changes_nothing(method):
    content = packed(parts(RUN), method)
    for position in random.Random(0).sample(range(len(content)), 300):
        changed = bytearray(content)
        changed[position] ^= 1
        try:
            rows = rows_of(bytes(changed))
        except UnreadableError:
            continue
        assert rows == rows_of(content)
