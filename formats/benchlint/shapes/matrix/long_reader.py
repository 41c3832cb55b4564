"""Reading a table with a row for each pair of image and concept into a run."""

from array import array
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from benchlint.containers.guard import table_guard
from benchlint.containers.table import Row, Table, column_name
from benchlint.core import rules
from benchlint.core.coded import Coded, Integers
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.runs import Locator, Reading
from benchlint.core.wording import counted, listed, quoted
from benchlint.shapes.matrix import table_columns
from benchlint.shapes.matrix.run import ImageClefRun
from benchlint.shapes.matrix.values import Cells, read_decisions, read_scores


class LongReader:
    def __init__(self, table: Table, job: Job, findings: Findings) -> None:
        self._table, self._job, self._findings = table, job, findings
        names = (table_columns.id_column_name(job), *table_columns.LONG_COLUMNS)
        self._columns = [table_columns.find_column(table, name) for name in names]
        table.refuse_records_above(self._columns[2])
        self._guard = table_guard(table, job)
        self._notation = table_columns.notation_of(table)
        self._images, self._concepts = Coded(), Coded()
        self._scores, self._decisions = array("d"), array("b")
        self._unreadable: list[int] = []

    def read(self) -> Reading[ImageClefRun]:
        table, id_column = self._table, self._columns[0]
        self._findings.left_out += table_columns.other_columns(table, self._columns)
        for first, rows in table.blocks(id_column, self._findings):
            self._read_block(first, rows)
        self._guard.note_removed(table.sheet.name, self._job)
        format_name = "csv-long" if table.sheet.format == "csv" else table.sheet.format
        if not table.size:
            return Reading(ImageClefRun([], [], 0), format_name, Locator(lambda *_: table.header_place()), table.whole)
        found, concepts = self._unified_concepts()
        order, names = table_columns.concept_order(found, self._job, table.header_place(self._columns[1]))
        in_order, labels = np.argsort(order)[concepts], [found[position] for position in order]
        records, cells = self._records(in_order, labels, self._first_of_each_pair(in_order, len(order)))
        ids = [self._images.texts[image] for image in self._images.codes[records].tolist()]
        run = ImageClefRun(ids, self._predictions(cells), len(order), names)
        locator = Locator(lambda index, _: table.place(int(records[index]), id_column))
        return Reading(run, format_name, locator, table.whole, ids.count(None))

    def _read_block(self, first: int, rows: list[Row]) -> None:
        table, findings, (id_column, concept, score, decision) = self._table, self._findings, self._columns
        ids = list(map(itemgetter(id_column), rows))
        self._images.extend(table_columns.image_ids(table, ids, first, id_column, self._guard, findings))
        concepts = self._guard.off(list(map(itemgetter(concept), rows)))
        self._concepts.extend(concepts)

        def cells(column: int) -> Cells:
            texts = list(map(itemgetter(column), rows))
            return Cells(texts, lambda n: quoted(concepts[n]), lambda n: table.place(first + n, column))

        scores, bad_scores = read_scores(cells(score), findings, self._notation)
        decisions, bad_decisions = read_decisions(cells(decision), findings)
        self._scores.fromlist(scores)
        self._decisions.fromlist(decisions)
        self._unreadable += (first + index for index in (*bad_scores, *bad_decisions))

    def _unified_concepts(self) -> tuple[list[str], Integers]:
        """The concepts, and each row's among them.

        Spellings that differ in case or spacing are one concept, unless they have rows enough for two.
        """
        spellings, codes, images = self._concepts.texts, self._concepts.codes, len(self._images.texts)
        rows = np.bincount(codes)
        alike: dict[str, list[int]] = {}
        for code, spelling in enumerate(spellings):
            alike.setdefault(column_name(spelling), []).append(code)
        meant = np.arange(len(spellings))
        for group in alike.values():
            if rows[group].sum() <= images:
                meant[group] = max(group, key=rows.__getitem__)
        kept, unified = np.unique(meant, return_inverse=True)
        for stray in kept[2 * np.bincount(unified, rows) < images].tolist():
            message = f"only {rows[stray]:,} of {counted(images, 'image')} have the concept {quoted(spellings[stray])}"
            place = self._table.place(int(np.argmax(codes == stray)), self._columns[1])
            raise UnreadableError(rules.INVALID_TABLE, message, place, "Give every image a row for every concept.")
        return [spellings[code] for code in kept.tolist()], unified.astype(np.intc)[codes]

    def _first_of_each_pair(self, concepts: Integers, width: int) -> Integers:
        """Rows by image and concept, without the repeats of a pair, which are reported."""
        pairs = self._images.codes * np.int64(width) + concepts
        rows = np.argsort(pairs, kind="stable")
        is_first = np.append(True, pairs[rows[1:]] != pairs[rows[:-1]])
        firsts = rows[is_first]
        repeats = np.sort(rows[~is_first])
        if len(repeats):
            self._report_repeats(repeats, firsts[np.searchsorted(pairs[firsts], pairs[repeats])])
        return np.asarray(firsts)

    def _report_repeats(self, repeats: Integers, firsts: Integers) -> None:
        scores, decisions = np.frombuffer(self._scores, np.int64), np.frombuffer(self._decisions, np.int8)
        is_same = (scores[repeats] == scores[firsts]) & (decisions[repeats] == decisions[firsts])

        def describe(relation: str, index: int) -> tuple[str, Place]:
            row, id_column = int(repeats[index]), self._columns[0]
            image = quoted(self._images.texts[self._images.codes[row]])
            concept = quoted(self._concepts.texts[self._concepts.codes[row]])
            earlier = self._table.place(int(firsts[index]), id_column)
            return f"id {image} with concept {concept} {relation} {earlier}", self._table.place(row, id_column)

        same, differing = np.flatnonzero(is_same).tolist(), np.flatnonzero(~is_same).tolist()
        self._findings.add_each(rules.DUPLICATE_ID, same, partial(describe, "repeats"), fix="safe")
        conflict = partial(describe, "has another prediction at")
        self._findings.add_each(rules.CONFLICTING_ID, differing, conflict, harmless=bool(self._job.on_conflict))
        if self._job.on_conflict == "last":
            scores[firsts], decisions[firsts] = scores[repeats], decisions[repeats]

    def _records(
        self, concepts: Integers, names: list[str], firsts: Integers
    ) -> tuple[Integers, list[Integers | None]]:
        """The first row of each image, and the rows of its concepts in order, or None if some lack."""
        by_image = np.split(firsts, np.bincount(self._images.codes[firsts]).cumsum()[:-1])
        if self._table.whole and None not in self._images.texts:
            lacking = [rows for rows in by_image if len(rows) < len(names)]
            self._findings.add_each(rules.INVALID_TABLE, lacking, partial(self._describe_lack, concepts, names))
        starts = np.array([rows.min() for rows in by_image])
        return starts, [rows if len(rows) == len(names) else None for rows in by_image]

    def _describe_lack(self, concepts: Integers, names: list[str], rows: Integers) -> tuple[str, Place]:
        present = set(concepts[rows].tolist())
        missing = [name for code, name in enumerate(names) if code not in present]
        image = quoted(self._images.texts[self._images.codes[rows[0]]])
        place = self._table.place(int(rows.min()), self._columns[0])
        return f"image {image} has no row for {counted(len(missing), 'concept')}: {listed(missing)}", place

    def _predictions(self, records: list[Integers | None]) -> list[Any]:
        scores, decisions = np.frombuffer(self._scores), np.frombuffer(self._decisions, np.int8)
        unreadable = np.zeros(len(scores), np.bool_)
        unreadable[self._unreadable] = True
        return [
            None if rows is None or unreadable[rows].any() else scores[rows].tobytes() + decisions[rows].tobytes()
            for rows in records
        ]
