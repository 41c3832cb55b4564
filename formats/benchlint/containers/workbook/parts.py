"""The XML parts inside a workbook, parsed a piece at a time.

A tag is spelt `namespace}name`. Callers look only at its end, so the Transitional and the Strict dialect read alike.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile

from benchlint.core import limits

CHUNK_BYTES = 2**15


class Part:
    def __init__(self, archive: ZipFile, path: str) -> None:
        self._archive = archive
        self._path = path
        self.size = archive.getinfo(path).file_size
        self.position = 0

    def elements(self, depth: int = 1) -> Iterator[Element]:
        """The root's children, or at depth 2 its grandchildren. Each is whole, and is not kept."""
        builder = TreeBuilder()
        # Inside an element of our own, the tree can be reached while it grows, with no Python call for each tag.
        document = builder.start("document", {})
        parser = _parser(builder)
        unfinished_bytes = 0
        with self._archive.open(self._path) as stream:
            while True:
                chunk = stream.read(CHUNK_BYTES)
                is_last = not chunk
                parser.Parse(chunk, is_last)
                self.position = stream.tell()
                finished = _take_finished(document, depth + 1, is_open=not is_last)
                unfinished_bytes = 0 if finished else unfinished_bytes + len(chunk)
                if unfinished_bytes > limits.RECORD_BYTES:
                    raise ValueError(f"an element of {self._path} is over {limits.RECORD_BYTES // 2**20} MiB long")
                yield from finished
                if is_last:
                    return


def _parser(builder: TreeBuilder) -> expat.XMLParserType:
    parser = expat.ParserCreate(namespace_separator="}")
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _refuse_doctype
    return parser


def _refuse_doctype(*declaration: object) -> None:
    """Entities can be declared nowhere else, so none can expand or name another file."""
    raise ValueError("its XML declares a DTD, which no workbook may")


def _take_finished(parent: Element, depth: int, *, is_open: bool) -> list[Element]:
    """Cut out the elements this far below. In an open element, the last child may still be growing."""
    growing = parent[-1:] if is_open else []
    closed = parent[: len(parent) - len(growing)]
    parent[:] = growing
    if depth == 1:
        return closed
    finished: list[Element] = []
    for child in closed:
        finished += _take_finished(child, depth - 1, is_open=False)
    for child in growing:
        finished += _take_finished(child, depth - 1, is_open=True)
    return finished
