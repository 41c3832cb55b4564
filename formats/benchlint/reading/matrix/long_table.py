"""Reading a run from a table with a row for each pair of image and concept."""

from array import array
from functools import partial
from operator import itemgetter

import numpy as np

from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.sheet import Row, column_name
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Place
from benchlint.core.texts import Coded, Integers
from benchlint.core.wording import counted, listed, quoted
from benchlint.reading.matrix.concepts import concept_order
from benchlint.reading.matrix.fields import LONG_COLUMNS
from benchlint.reading.matrix.rows import CellReader, Cells
from benchlint.reading.matrix.tables import TableLocator, TableReader
from benchlint.rules.ids import CONFLICTING_ID, DUPLICATE_ID
from benchlint.schema.items import Items, Locator


class LongReader(TableReader):
    def read(self) -> Items:
        table, id_column = self._table, self._id_column
        self._columns = [id_column, *map(self._find, LONG_COLUMNS)]
        self._use(self._columns, self._columns[2])
        self._reader = CellReader(self._schema, self._notation, self._findings)
        self._images, self._concepts = Coded(), Coded()
        self._scores, self._decisions = array("d"), array("b")
        self._unreadable: list[int] = []
        for first, rows in table.blocks(id_column, self._findings):
            self._read_block(first, rows)
        self._guard.note_removed(table.sheet.name, self._findings)
        format_name = "csv-long" if table.sheet.format == "csv" else table.sheet.format
        if not table.size:
            return Items([], {}, Locator(table.sheet.name), format_name, whole=table.whole)
        found, concepts = self._unified_concepts()
        order, names = concept_order(found, self._demand, table.header_place(self._columns[1]))
        in_order, labels = np.argsort(order)[concepts], [found[position] for position in order]
        records, cells = self._records(in_order, labels, self._first_of_each_pair(in_order, len(order)))
        ids = [self._images.texts[image] for image in self._images.codes[records].tolist()]
        columns = {self._schema.prediction: self._predictions(cells)}
        locator = TableLocator(table, id_column, id_column, records.tolist())
        return Items(ids, columns, locator, format_name, whole=table.whole, concept_count=len(order), concepts=names)

    def _read_block(self, first: int, rows: list[Row]) -> None:
        ids, concepts, scores, decisions = (list(map(itemgetter(column), rows)) for column in self._columns)
        self._images.extend(self._ids(ids, first))
        self._concepts.extend(self._guard.off(concepts))

        def label(index: int) -> str:
            return quoted(concepts[index])

        def place(column: int, index: int) -> Place:
            return self._table.place(first + index, self._columns[column])

        score_values, bad_scores = self._reader.scores(Cells(scores, label, partial(place, 2)))
        decision_values, bad_decisions = self._reader.decisions(Cells(decisions, label, partial(place, 3)))
        self._scores.fromlist(score_values)
        self._decisions.fromlist(decision_values)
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
        strays = kept[2 * np.bincount(unified, rows) < images]
        if len(strays):
            stray = int(strays[0])
            message = f"only {rows[stray]:,} of {counted(images, 'image')} have the concept {quoted(spellings[stray])}"
            place = self._table.place(int(np.argmax(codes == stray)), self._columns[1])
            raise UnreadableError(INVALID_TABLE, message, place, "Give every image a row for every concept.")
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
            row, id_column = int(repeats[index]), self._id_column
            image = quoted(self._images.texts[self._images.codes[row]])
            concept = quoted(self._concepts.texts[self._concepts.codes[row]])
            earlier = self._table.place(int(firsts[index]), id_column)
            return f"id {image} with concept {concept} {relation} {earlier}", self._table.place(row, id_column)

        same, differing = np.flatnonzero(is_same).tolist(), np.flatnonzero(~is_same).tolist()
        self._findings.add_each(DUPLICATE_ID, same, partial(describe, "repeats"), fix="safe")
        conflict = partial(describe, "has another prediction at")
        self._findings.add_each(CONFLICTING_ID, differing, conflict, harmless=bool(self._settings.on_conflict))
        if self._settings.on_conflict == "last":
            scores[firsts], decisions[firsts] = scores[repeats], decisions[repeats]

    def _records(
        self, concepts: Integers, names: list[str], firsts: Integers
    ) -> tuple[Integers, list[Integers | None]]:
        """The first row of each image, and the rows of its concepts in order, or None if some lack."""
        by_image = np.split(firsts, np.bincount(self._images.codes[firsts]).cumsum()[:-1])
        if self._table.whole and None not in self._images.texts:
            lacking = [rows for rows in by_image if len(rows) < len(names)]
            self._findings.add_each(INVALID_TABLE, lacking, partial(self._describe_lack, concepts, names))
        starts = np.array([rows.min() for rows in by_image])
        return starts, [rows if len(rows) == len(names) else None for rows in by_image]

    def _describe_lack(self, concepts: Integers, names: list[str], rows: Integers) -> tuple[str, Place]:
        present = set(concepts[rows].tolist())
        missing = [name for code, name in enumerate(names) if code not in present]
        image = quoted(self._images.texts[self._images.codes[rows[0]]])
        place = self._table.place(int(rows.min()), self._id_column)
        return f"image {image} has no row for {counted(len(missing), 'concept')}: {listed(missing)}", place

    def _predictions(self, records: list[Integers | None]) -> list[object]:
        scores, decisions = np.frombuffer(self._scores), np.frombuffer(self._decisions, np.int8)
        unreadable = np.zeros(len(scores), np.bool_)
        unreadable[self._unreadable] = True
        return [
            None if rows is None or unreadable[rows].any() else scores[rows].tobytes() + decisions[rows].tobytes()
            for rows in records
        ]
