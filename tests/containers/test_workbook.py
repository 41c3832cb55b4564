"""Workbooks as other programs write them, spelt out as XML where no library here would write it so."""

import gzip
import random
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from xml.sax.saxutils import quoteattr

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from benchlint.containers.table import workbook
from benchlint.containers.table.workbook import FORMATTED, GUARDED, UNCALCULATED, Workbook
from benchlint.containers.table.workbook_writer import workbook_bytes
from benchlint.core.errors import UnreadableError
from benchlint.reading.opening import Expectation, Fit, open_input
from support import ROOT, cli, only_finding, process, put, records, text_of

SAMPLES = ROOT / "tests/data/workbooks"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"


def parts(rows, strings="", settings="", number_format="General"):
    """Style 1 has the number format, and style 2 is a built-in date."""
    return {
        "_rels/.rels": f'<Relationships><Relationship Id="a" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        "</Relationships>",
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
    return [row for sheet in Workbook("run.xlsx", content, None).sheets for row in sheet.rows()]


def read_cell(cell, **more):
    """Its text, and its kind if it is retyped."""
    cell = cell.replace("<c", '<c r="A1"', 1)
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
        ("text-like-an-escape", ["img\u1080", "a\ufffdb"]),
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
        ('<c><f t="shared" si="0">A9&amp;B9</f></c>', "0", ("=A9&B9", UNCALCULATED)),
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


@pytest.mark.parametrize("formula", ['<c r="C3"><f t="array" ref="C3:D4">E1:F2</f>', "<c><f>5</f>"])
def test_placeholders_that_cannot_be_placed_refuse_the_workbook(formula):
    rows = f"{RUN}<row>{formula}<v>0</v></c></row>"
    finding = only_finding("run.xlsx", packed(parts(rows, settings='<calcPr fullCalcOnLoad="1"/>')))
    assert "never calculated" in finding.message
    assert rows_of(packed(parts(rows)))[2][-1] == "0"


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("_x0000__x000d__x001F__x009d_", "\0\r\x1f\x9d"),
        ("_xFFFE__xFFFF_", "\ufffe\uffff"),
        ("_x005F_x000D_", "_x000D_"),
        ("_x005F_x005F_x005F_x0041_", "_x005F_x0041_"),
        ("_xd83d__xde00_", "😀"),
        ("_x0041_ _X000D_ x005F_", "A _X000D_ x005F_"),
    ],
)
def test_escapes_are_decoded_once_in_every_kind_of_string(stored, text):
    plain = f"<t>{stored}</t>"
    rich = f"<r><rPr><b/></rPr>{plain}</r><r><t/></r><rPh><t>guide</t></rPh>"
    for string in (plain, rich):
        assert read_cell(f'<c t="inlineStr"><is>{string}</is></c>') == (text, None)
        assert read_cell('<c t="s"><v>0</v></c>', strings=f"<si>{string}</si>") == (text, None)


@given(
    st.lists(
        st.sampled_from(["_", "x", "_x", "000D", "005F", "1080", "_xD83D_", "_xDE00_", "\r", "\0", "😀", *" \n\t\xa0"])
    )
)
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
        ("1000000000000001", "General", ("1000000000000001", "a number")),
        ("9007199254740993", "General", ("9007199254740992", FORMATTED)),
        ("1e+22", "General", ("1e+22", FORMATTED)),
        ("-0.0", "General", ("-0.0", "a number")),
        ("0.10000000000000001", "General", ("0.1", "a number")),
        ("7.0", "000", ("7", FORMATTED)),
        ("7", '[Red]0 "days"\\s', ("7", FORMATTED)),
        ("46214", "[$-409]d\\-mmm", ("2026-07-11", "a date")),
        ("1", "yyyy", ("1900-01-01", "a date")),
        ("0.5", "[h]", ("12:00:00", "a date")),
        ("1e300", "yyyy", ("1e+300", FORMATTED)),
    ],
)
def test_numbers(value, number_format, expected):
    assert read_cell(f'<c s="1"><v>{value}</v></c>', number_format=number_format) == expected


def test_dates_of_the_strict_dialect_and_the_1904_calendar():
    assert read_cell('<c t="d"><v>2026-07-11</v></c>') == ("2026-07-11", "a date")
    assert read_cell('<c s="2"><v>1</v></c>', settings='<workbookPr date1904="1"/>')[0] == "1904-01-02"


def test_whole_scores_and_the_sign_of_zero_survive():
    scores = [-0.0, 0.0, 1.0, -2.0, 999999999999999.0, 1e15, 1e22, 5e-324]
    benchlint.convert(put("run.txt", "a " + " ".join(f"{score} 1" for score in scores) + "\n"), "run.xlsx")
    benchlint.convert("run.xlsx", "back.txt")
    assert [float(cell).hex() for cell in text_of("back.txt").split()[1::2]] == [score.hex() for score in scores]


def test_prefixes_and_indentation_hide_no_formula():
    members = parts(RUN + '<row r="3"><c r="B3"><f>5</f></c></row>')
    prefixed = members[SHEET].replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x")
    members[SHEET] = prefixed.replace("><", ">\n <")
    assert rows_of(packed(members)) == [["question_id", "answer"], ["1", "yes"], ["", "=5"]]


def test_formatted_empty_cells_add_no_rows_and_no_columns():
    rows = f'<row>{HEADER}<c r="XFD1" s="1"/></row><row><c><v>1</v></c></row><row r="1048576"><c s="1"/></row>'
    (sheet,) = Workbook("run.xlsx", packed(parts(rows)), None).sheets
    sheet.take_header(0, next(sheet.rows()))
    assert list(sheet.rows()) == [["question_id", "answer"], ["1", ""]]


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1048576", "Z1048576", "XFD6000"])
def test_a_far_cell_is_refused_before_memory_is_set_aside(corner, monkeypatch):
    monkeypatch.setattr(workbook.CalamineWorkbook, "get_sheet_by_name", None)
    finding = only_finding("run.xlsx", packed(parts(f"{RUN}<row>{inline('note', corner)}</row>")))
    assert (finding.rule, "nearly all empty" in finding.message) == ("limit", True)


def test_a_text_that_is_repeated_past_the_limit_is_refused():
    strings = f"<si><t>{'a' * 30_000}</t></si><si><t>b</t></si>"
    row = '<row><c t="s"><v>{}</v></c></row>'
    assert only_finding("run.xlsx", packed(parts(row.format(0) * 5000, strings))).rule == "limit"
    assert len(rows_of(packed(parts(row.format(0) + row.format(1) * 5000, strings)))) == 5001


def test_a_table_away_from_the_corner_keeps_its_places():
    header = f'<row r="3">{inline("question_id", "C3")}{inline("answer", "BA3")}</row>'
    content = packed(parts(header + '<row r="900"><c r="C900"><v>1</v></c><c r="BA900" t="b"><v>1</v></c></row>'))
    finding = only_finding("run.xlsx", content)
    assert (finding.rule, finding.line, finding.column) == ("answer-type", 900, 53)


def saved(edit=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save("run.xlsx")
    return "run.xlsx"


def table(*answers):
    return [["question_id", "answer"], *enumerate(answers, 1)]


def notes_on(path):
    expectation = Expectation(
        ["question_id"], lambda table: Fit.GOOD if "answer" in table.names else Fit.NONE, lambda rows: None, bool
    )
    return open_input(path, path, expectation).content.notes


def test_a_format_or_a_formula_marks_only_its_own_cell():
    def formatted(book):
        book["run"]["A2"].number_format = "000"
        book["sums"]["B2"].number_format = "0%"

    path = saved(formatted, run=table(3, 0), sums=[[], [1, 0.5], [1, "=1+1"], ["=2"]])
    assert benchlint.read(path).records() == records("3", "0")


def test_a_format_on_a_cell_without_a_place_marks_every_number():
    (row,) = rows_of(packed(parts('<row><c s="1"><v>7</v></c><c><v>8</v></c></row>', number_format="000")))
    assert [cell.kind for cell in row] == [FORMATTED] * 2


def test_a_guard_from_a_csv_is_marked():
    (finding,) = benchlint.check(saved(run=table("'=1", "'tis"))).findings
    assert GUARDED in finding.message


def test_a_hidden_sheet_is_read_only_by_name():
    path = saved(lambda book: setattr(book["old"], "sheet_state", "hidden"), new=table("fresh"), old=table("stale"))
    assert benchlint.read(path).records() == records("fresh")
    assert benchlint.read(f"{path}::old").records() == records("stale")
    assert 'not hidden sheet "old"' in notes_on(path)[0]
    assert notes_on(f"{path}::old") == []


def test_a_second_sheet_is_named_if_it_holds_anything():
    assert notes_on(saved(run=table("a"), empty=[])) == []
    (note,) = notes_on(saved(run=table("a"), more=[[2, "b"]], empty=[]))
    assert 'read sheet "run", and not sheet "more" (' in note


def test_merged_cells_repeat_their_value():
    path = saved(lambda book: book["run"].merge_cells("B2:B4"), run=table("yes", None, None, "no"))
    assert benchlint.read(path).records() == records("yes", "yes", "yes", "no")


def test_overlapping_merges_are_damage():
    members = parts(RUN)
    merges = "<mergeCells>" + '<mergeCell ref="A1:XFD1048576"/>' * 3 + "</mergeCells>"
    members[SHEET] = members[SHEET].replace("</sheetData>", "</sheetData>" + merges)
    assert "overlap" in damage_in(members)


def test_the_workbook_part_may_have_any_name():
    members = {
        path.replace("workbook", "b2"): text.replace("workbook.xml", "b2.xml") for path, text in parts(RUN).items()
    }
    assert benchlint.read(put("run.xlsx", packed(members))).records() == records("yes")


def test_xls_where_any_number_may_be_formatted():
    content = (SAMPLES / "excel-97.xls").read_bytes()
    for path in (put("run.xls", content), "run.xls::run", put("run.xls.gz", gzip.compress(content))):
        assert benchlint.read(path).records() == records("yes", "é 2")
    (finding,) = benchlint.check("run.xls::priced").findings
    assert finding.message.endswith(f'{FORMATTED}: "12"')


def ods(answer_cell):
    with zipfile.ZipFile(SAMPLES / "libreoffice.ods") as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    written = b'office:value-type="string" calcext:value-type="string"><text:p>no<'
    members["content.xml"] = members["content.xml"].replace(written, answer_cell.encode() + b"><text:p>2<")
    return put("run.ods", packed(members))


def test_ods():
    assert benchlint.read(SAMPLES / "libreoffice.ods").records() == records("yes", "no")
    assert benchlint.read(ods('office:value-type="float" office:value="2"')).records() == records("yes", "2")
    assert benchlint.check(ods('office:value-type="currency" office:value="2"')).counts == {"answer-type": 1}
    assert benchlint.check(ods('table:number-rows-spanned="2"')).counts == {"invalid-table": 1}


@pytest.mark.parametrize("name", ["out.xls", "out.ods", "out.arrow"])
def test_formats_that_are_only_read_are_not_written(name):
    done = cli(f"convert {put('run.json', records('a'))} -o {name} --to csv")
    assert (done.code, "not written" in done.err) == (2, True)


def test_a_panic_is_a_finding(monkeypatch):
    def panic(*arguments, **options):
        raise type("PanicException", (BaseException,), {})("index out of bounds")

    monkeypatch.setattr(workbook.CalamineWorkbook, "get_sheet_by_name", panic)
    assert "index out of bounds" in damage_in(parts(RUN))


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


@pytest.mark.parametrize("cell", ['<c t="s"><v>0</v></c>', '<c t="q"><v>1</v></c>', inline("&word;")])
def test_a_damaged_cell_is_a_finding(cell):
    assert damage_in(parts(f"{RUN}<row>{cell}</row>"))


@pytest.mark.parametrize("path", [SHEET, "xl/_rels/workbook.xml.rels"])
def test_a_missing_part_is_damage(path):
    members = parts(RUN)
    del members[path]
    assert damage_in(members)


@pytest.mark.parametrize("path", parts(""))
def test_a_part_that_is_cut_off_is_damage(path):
    members = parts(RUN)
    members[path] = members[path][:-40]
    assert damage_in(members)


def test_an_entity_is_never_expanded():
    members = parts(f"{RUN}<row>{inline('&word;')}</row>")
    members[SHEET] = '<!DOCTYPE a [<!ENTITY word "yes">]>' + members[SHEET]
    assert "entity" in damage_in(members)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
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
