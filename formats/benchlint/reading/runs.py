"""Reading a run by its plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from benchlint.containers.base import REPORTED, Batch, Container
from benchlint.containers.memory import ColumnBatch
from benchlint.containers.source import content_suffix
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.records import TableRecords
from benchlint.core.findings import Findings
from benchlint.core.wording import quoted
from benchlint.reading.driver import ColumnReader, read_items
from benchlint.reading.gates import refuse_packed_answers
from benchlint.reading.identify import Plan
from benchlint.reading.keys import FileKeys
from benchlint.reading.opening import Content
from benchlint.reading.shelf import References
from benchlint.rules.keys import MISSING_KEY, KeyReview
from benchlint.rules.lines import CsvLayout
from benchlint.schema.annotations import list_in
from benchlint.schema.items import IdKind, Items


class Shard(NamedTuple):
    """One input, as it was read."""

    items: Items
    suspects: Sequence[str] = ()
    """Other keys that may hold the model's output, whatever their names."""
    has_unknown_keys: bool = False
    aside: Findings | None = None
    """What is wrong with what it carries. That matters only if it serves as the truth."""


def read_run(plan: Plan, content: Content, references: References, findings: Findings) -> Shard:
    if plan.keys is None or not isinstance(content, Container):
        from benchlint.reading.matrix.runs import read_matrix

        return Shard(read_matrix(content, references, findings))
    sheet = content.table.sheet if isinstance(content, TableRecords) else None
    if (
        plan.benchmark.upload.container != "csv"
        or not isinstance(content, TableRecords)
        or not isinstance(sheet, CsvSheet)
    ):
        return _read_records(plan, plan.keys, content, findings)
    if content_suffix(content.name) == ".tsv" and not content.table.implied:
        content.format = "tsv"
        return _read_records(plan, plan.keys, content, findings)
    content.guard.enabled = False  # the organisers would take it for a part of the id
    shard = _read_records(plan, plan.keys, content, findings)
    CsvLayout(content.table, sheet, plan.benchmark.schema.required_keys, findings).report()
    return shard


def _read_records(plan: Plan, keys: FileKeys, container: Container, findings: Findings) -> Shard:
    schema, settings, is_harness = plan.benchmark.schema, plan.settings, plan.harness is not None
    if is_harness and isinstance(container, TableRecords):
        container.is_by_program = True
    if plan.benchmark.upload.container == "mapping" and not container.has_keys:
        container.may_be_mapping, container.format = True, "mapping"
    carried = [key for each in keys.carried.values() for key in each if keys.expects_context]
    review = KeyReview(
        container,
        schema,
        keys.fields,
        carried,
        may_be_truth=keys.may_be_truth,
        lacks_truth=settings.is_scoring and settings.truth is None and not settings.truth_key,
        is_default=plan.benchmark is settings.catalog.default and not settings.benchmark,
    )
    review.require_columns()
    aside = Findings(container.name, cap=1)
    own = {}
    for column, key in keys.fields.items():
        # What may be the truth is not judged as an answer.
        is_quiet = column is schema.prediction and review.begins_with_rival()
        own[column] = ColumnReader(column, (key,), container, aside if is_quiet else findings, is_lenient=is_harness)
    others = [ColumnReader(column, each, container, aside, is_lenient=True) for column, each in keys.carried.items()]

    def after_batch(batch: Batch) -> None:
        review.follow(batch, sorted({index for reader in own.values() for index in reader.absent}), findings)

    items = read_items(container, [*own.values(), *others], findings, after_batch, watched=review.keys_to_watch())
    review.report(findings, are_unknown_keys_expected=is_harness)
    if keys.id_kind is IdKind.POSITION and not (settings.truth_key or plan.benchmark.goes_by_row):
        remedy = "`benchlint convert` with --questions writes the run under its ids."
        findings.add(MISSING_KEY, f"no record has the key {quoted(schema.id.name)}", remedy=remedy, harmless=True)
    if review.rival():
        items = items.with_predictions([None] * len(items))
    elif _may_spell_lists(plan, container):
        items = items.with_predictions(_without_brackets(items.predictions, own[schema.prediction]))
        if is_harness and not plan.settings.answer_key:
            refuse_packed_answers(items, findings)
    return Shard(replace(items, id_kind=keys.id_kind), review.suspects(), review.has_unknown_keys, aside)


def _may_spell_lists(plan: Plan, container: Container) -> bool:
    """A plain run that is no table is scored as a server would, letter for letter."""
    if plan.harness:
        return plan.harness.lists_answers
    is_foreign_table = isinstance(container, TableRecords) and not container.table.sheet.looks_ours
    return is_foreign_table and plan.benchmark.schema.prediction.base is str


def _without_brackets(answers: list[object], reader: ColumnReader) -> list[object]:
    """If every cell is like ['yes'], the answers were lists before they were saved as a table, and count as such."""
    lists: list[object] = []
    for answer in answers:
        items = list_in(answer) if isinstance(answer, str) else None
        if answer and items is None:
            return answers
        if answer:
            lists.append(items)
        else:
            lists.append(REPORTED if answer is None else "")
    if not any(isinstance(items, list) and str in map(type, items) for items in lists):  # [12] was read off a page
        return answers
    return reader.read(ColumnBatch(0, len(lists), (reader.key,), lambda _: lists))
