"""A run of scores and decisions, from lines, a wide or a long table, or arrays. Each reader is imported on demand."""

from benchlint.containers.document import Document
from benchlint.containers.table.sheet import column_name
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings
from benchlint.core.wording import counted
from benchlint.reading.matrix.concepts import concept_demand, in_order, positions_by_name
from benchlint.reading.matrix.fields import LONG_COLUMNS
from benchlint.reading.matrix.labels import check_names
from benchlint.reading.opening import Array, Content
from benchlint.reading.shelf import References
from benchlint.rules.lines import UNKNOWN_CONCEPT_COUNT
from benchlint.schema.concepts import CONCEPT_COUNT
from benchlint.schema.items import Items, as_matrix


def read_matrix(content: Content, references: References, findings: Findings) -> Items:
    if references.concepts and references.truth:
        check_names(references.truth, references.concepts)  # so that a wrong truth is named before the run is blamed
    if isinstance(content, Document):
        from benchlint.reading.matrix.lines import read_lines

        return read_lines(content, references, findings)
    if isinstance(content, Array):
        from benchlint.reading.matrix.arrays import read_array

        return read_array(content.data, references, findings)
    if len(set(LONG_COLUMNS).intersection(map(column_name, content.first_record))) < 2:
        from benchlint.reading.matrix.tables import WideReader

        return WideReader(content, references, findings).read()
    from benchlint.reading.matrix.long_table import LongReader

    return LongReader(content, references, findings).read()


def with_concepts_of(first: Items, items: Items) -> Items:
    """For merging. Concepts are matched by name."""
    run, place = as_matrix(items), items.locator.place(0, "id")
    if (run.concepts is None) != (first.concepts is None):
        raise UsageError("only some of the runs name their concepts; pass --concepts to match them")
    if run.concept_count != first.concept_count:
        message = f"the run has {run.concept_count:,} concepts, but the first has {first.concept_count:,}"
        raise UnreadableError(CONCEPT_COUNT, message, place)
    order = positions_by_name(as_matrix(first).labels(), run.labels(), place)
    return items.with_predictions(in_order(run, order, first.concepts).predictions)


def review_concepts(items: Items, references: References, findings: Findings) -> None:
    if concept_demand(references):
        return
    findings.unchecked.append("concepts not checked: pass --concepts or --split")
    sizes = [split.concepts for split in references.benchmark.splits.values()]
    if sizes and items.concept_count not in sizes and not items.concepts and any(items.predictions):
        message = f"the run has {counted(items.concept_count, 'concept')}; the task has "
        findings.add(UNKNOWN_CONCEPT_COUNT, message + " or ".join(map(str, sizes)))


def decided(items: Items, references: References) -> Items:
    """With the decisions that the options ask for. An array was decided as it was read, in its own precision."""
    if items.format == "npy" or references.settings.given().isdisjoint(("decisions", "threshold", "top_k")):
        return items
    from benchlint.reading.matrix.arrays import decided_again

    return items.with_predictions(decided_again(as_matrix(items), references).predictions)
