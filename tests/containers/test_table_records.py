from benchlint.containers.base import REPORTED, RetypedCell
from benchlint.containers.document import Document
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.records import TableRecords
from benchlint.containers.table.sheet import Guard, candidate_tables
from benchlint.core.findings import Findings
from support import only_finding


def test_cells_come_unguarded_or_marked_and_have_places():
    text = b'Image,The Answer\na_1.jpg,\'=1\n\na_2.jpg,11-Jul\na_3.jpg,"x\na_4.jpg,y"\n'
    table = next(candidate_tables(CsvSheet(Document("a.csv", text), ","))).settled()
    container, findings = TableRecords(table, Guard(True)), Findings("a.csv")
    keys = container.find("image"), container.find("the_answer")
    (batch,) = container.batches(keys, findings)
    assert batch.column("The Answer") == ["=1", RetypedCell("11-Jul", "a date"), REPORTED]
    assert (findings.counts, str(container.place(1, "The Answer"))) == ({"invalid-table": 1}, "a.csv:4:9")


def test_a_header_whose_quotes_break_after_a_space():
    finding = only_finding("run.csv", 'question_id,answer, "a"b\n1,yes,x\n')
    assert (finding.rule, finding.line, "header" in finding.message) == ("invalid-table", 1, True)
