"""What every container of records gives: batches of columns, and the place of any value."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from benchlint.containers.document import Document
from benchlint.core.findings import Edit, Findings, Place, Span

if TYPE_CHECKING:
    from benchlint.core.texts import Integers

Keys = tuple[str, ...]
HOLDER_KEYS = ("annotations", "questions", "data")
"""Under which the organisers' files keep their records."""


class Lists(NamedTuple):
    """A column of lists: the length of each, and all their items in a row."""

    sizes: list[int]
    items: list[object]
    picks: "Integers | None" = None
    """If given, `items` has each distinct item once, and these are the positions there of the items in a row."""

    @classmethod
    def of(cls, lists: Sequence[list[object]]) -> "Lists":
        return cls(list(map(len, lists)), [item for items in lists for item in items])


class Gap(Enum):
    """Stands in a column for a value that is not there."""

    ABSENT = "the record has no such key"
    REPORTED = "the value is unreadable, and has its finding already"


ABSENT, REPORTED = Gap.ABSENT, Gap.REPORTED


@dataclass(frozen=True)
class Numeral:
    """A number with a point or an exponent, as it is spelt: 262000000.0 is exact, and 2.62E+08 was rounded."""

    spelling: str


@dataclass(frozen=True)
class RetypedCell:
    """A cell that a spreadsheet has turned into something other than text."""

    text: str
    kind: str


class Batch(ABC):
    """Some consecutive records. A dot in a key reaches into a nested record."""

    def __init__(self, first: int, size: int, keys: Keys) -> None:
        self.first, self.size, self.keys = first, size, keys
        self._columns: dict[str, list[object]] = {}

    @abstractmethod
    def _values(self, key: str) -> list[object]: ...

    def column(self, key: str) -> list[object]:
        if key not in self._columns:
            self._columns[key] = self._values(key)
        return self._columns[key]

    def key_sets(self) -> Mapping[Keys, Sequence[int]]:
        """The keys that the records have, each set with the indexes of its records."""
        return {self.keys: range(self.size)}

    def peek(self, key: str) -> list[object]:
        """A column that is no part of the format, so that nothing in it is reported."""
        return self.column(key)

    def spelt(self, key: str) -> list[object]:
        """The column with a Numeral for each float."""
        return [Numeral(repr(value)) if type(value) is float else value for value in self.column(key)]

    def record(self, index: int) -> object:
        """What stands where a record should be, for a message."""
        return {}

    def lists(self, key: str) -> Lists | None:
        """None unless every value is a list."""
        column = self.column(key)
        lists = [value for value in column if type(value) is list] if type(column[0]) is list else []
        return Lists.of(lists) if len(lists) == len(column) else None


class Container(ABC):
    """Records in a file or in memory. It knows keys, places and edits, but no benchmark."""

    name: str
    format: str
    head: Sequence[Mapping[str, object]] = ()
    """The first two records."""
    metadata: Mapping[str, object] = {}
    """What stands beside the records, once they have been read."""
    has_keys = True
    """False for a mapping, whose ids stand under no key."""
    first_id: object = None
    """Of a mapping."""
    may_be_mapping = False
    """Of a run whose format is one object, from ids to answers."""
    has_preamble = False
    """The first record holds only metadata, as MMF writes it. It is not in `head`."""
    has_header = False
    """Every record has the same keys."""
    whole = True
    """False once part of the file could not be read."""
    notes: Sequence[str] = ()
    """What was passed over in opening it."""

    @abstractmethod
    def batches(self, keys: Keys, findings: Findings) -> Iterator[Batch]:
        """`keys` are those that will be asked for: the id's, even if there is none, the value's, and any others."""

    @property
    def first_record(self) -> Mapping[str, object]:
        return self.head[0] if self.head else {}

    def find(self, key: str) -> str | None:
        """The key as the first record spells it."""
        return None if reach(self.first_record, key) is ABSENT else key

    def holds_cells(self, key: str) -> bool:
        """Whether values under this key are text whatever they stand for, as in CSV."""
        return False

    def place(self, index: int, key: str | None = None) -> Place:
        """Of a value, or with no key, of the record."""
        return Place(self.name, index + 1)

    def key_place(self, index: int, key: str) -> Place:
        return self.place(index, key)

    def other_content(self, index: int, used: Collection[str]) -> object:
        """What a record says beyond these keys, in a form that can be compared."""
        return None


class TextContainer(Container):
    """One that may lie in a text file, where it can be edited."""

    @property
    @abstractmethod
    def document(self) -> Document | None: ...

    @abstractmethod
    def span(self, index: int) -> Span: ...

    @abstractmethod
    def replacement(self, index: int, key: str, value: object) -> Edit: ...


def reach(value: object, key: str) -> object:
    """The value under a key. In a list, a number picks an item, and any other key reaches into each."""
    if isinstance(value, list):
        number, dot, inner = key.partition(".")
        if number.isdecimal() and len(number) < 10:
            item = value[int(number)] if int(number) < len(value) else ABSENT
            return reach(item, inner) if dot else item
        return [reach(item, key) for item in value]
    if not isinstance(value, Mapping):
        return REPORTED if value is REPORTED else ABSENT
    if key in value:
        return value[key]
    outer, dot, inner = key.partition(".")
    return reach(value[outer], inner) if dot and outer in value else ABSENT
