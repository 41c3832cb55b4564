"""Opening a path, standard input or a member of an archive as a stream of bytes."""

import glob
import os
import re
import sys
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from typing import IO, TYPE_CHECKING, cast

from benchlint.containers.rules import ENCODING, LIMIT
from benchlint.core import limits
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import listed

if TYPE_CHECKING:
    from zipfile import ZipFile

CHUNK_BYTES = 2**16
ZIP_MAGIC = b"PK\x03\x04"
PARQUET_MAGIC, ARROW_FILE_MAGIC, ARROW_STREAM_MAGIC = b"PAR1\x15", b"ARROW1\0", b"\xff\xff\xff\xff"
COLUMNAR_MAGICS = (PARQUET_MAGIC, ARROW_FILE_MAGIC, ARROW_STREAM_MAGIC)
XLS_MAGIC = b"\xd0\xcf\x11\xe0"
WORKBOOK_MEMBERS = {"_rels/.rels", "xl/workbook.xml", "META-INF/manifest.xml"}
"""An .xlsx or .ods file is an archive with one of these."""


def split_member(path: str) -> tuple[str, str | None]:
    """Split `archive.zip::member`, unless a file has that very name."""
    file, mark, member = path.rpartition("::")
    return (file, member) if mark and not os.path.lexists(path) else (path, None)


def content_suffix(name: str) -> str:
    return os.path.splitext(name.lower().removesuffix(".gz").removesuffix(".zip"))[1]


def without_suffixes(name: str) -> str:
    """Without that of its format and that of its compression, but with any other dots."""
    return re.sub(
        r"(?:\.(?:jsonl?|ndjson|txt|[ct]sv|xlsx?|ods|parquet|arrow|npy|gz|zip))+$", "", name, flags=re.IGNORECASE
    )


def files_named(path: str, suffixes: Collection[str]) -> list[str]:
    """A folder's data files, or a pattern's matches, by name. Any other path stands for itself."""
    if os.path.isdir(path):
        names = [name for name in os.listdir(path) if content_suffix(name) in suffixes and not name.startswith(".")]
        if not {"dataset_info.json", "dataset_dict.json"}.isdisjoint(names):
            names = _data_set_files(path, names)
        files = [os.path.join(path, name) for name in names]
    elif re.search(r"[*?[]", path) and not os.path.lexists(split_member(path)[0]):
        files = glob.glob(path, recursive=True)
    else:
        return [path]
    if not any(map(os.path.isfile, files)):
        raise UsageError(f"cannot read {path}: it {'holds no data file' if os.path.isdir(path) else 'matches no file'}")
    return sorted(filter(os.path.isfile, files))


def _data_set_files(folder: str, names: list[str]) -> list[str]:
    """`datasets` saves descriptions beside its Arrow files, and later the results of `map` and `filter`."""
    if "dataset_dict.json" in names:
        raise UsageError(f"{folder} holds a folder for each split; pass one of them")
    descriptions = ("dataset_info.json", "state.json")
    return [name for name in names if name not in descriptions and not name.startswith("cache-")]


class Source:
    """One input. `suffix`, `archived`, `workbook` and `size` are known once reading has begun."""

    def __init__(self, path: str, content: bytes | None = None) -> None:
        self.name = "<stdin>" if path == "-" else path
        self.suffix = content_suffix(path)
        self.archived = self.workbook = False
        self.members: list[str] = []
        self.size = self.position = 0
        """Of the file as it is stored, for progress."""
        self._path, self.member = split_member(path) if content is None else (path, None)
        """Of an archive; for a workbook, a sheet."""
        self._piped = content

    @property
    def is_plain_file(self) -> bool:
        return not self.archived and self._path != "-" and os.path.isfile(self._path)

    def begins_with(self, magics: tuple[bytes, ...]) -> bool:
        """For a plain file, without the limit on its size. A pipe is left alone."""
        if self.member is not None or not self.is_plain_file:
            return False
        with suppress(OSError), open(self._path, "rb") as file:
            self.size = os.fstat(file.fileno()).st_size
            return file.read(max(map(len, magics))).startswith(magics)
        return False

    def read(self) -> bytes:
        content = BytesIO()
        content.writelines(self.chunks())
        if self.archived and not self.workbook and content.getvalue().startswith((ZIP_MAGIC, XLS_MAGIC)):
            return self._packed_workbook(content.getvalue())
        return content.getvalue()

    def _packed_workbook(self, content: bytes) -> bytes:
        inner = Source(self.name, content)
        with inner._opened():
            if not inner.workbook:
                raise UsageError(f"{self.name} holds another archive; unpack it first")
        self.workbook, self.member = True, None
        return content

    def chunks(self) -> Generator[bytes, None, None]:
        with self._opened() as (stored, content):
            total = 0
            while chunk := content.read(CHUNK_BYTES):
                total, self.position = total + len(chunk), stored.tell()
                self._check_size(total, self.position)
                yield chunk

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        try:
            stored = self._open_stored()
        except OSError as error:
            raise UsageError(f"cannot read {self.name}: {(error.strerror or str(error)).lower()}") from None
        with ExitStack() as stack:
            stack.enter_context(stored)
            self.size = stored.seek(0, os.SEEK_END)
            self._check_size(self.size, self.size)
            stored.seek(0)
            magic = stored.read(4)
            stored.seek(0)
            if magic == XLS_MAGIC:
                self.workbook = True
            elif self.member is not None and magic != ZIP_MAGIC:
                raise UsageError(f"{self._path} is no .zip archive, so it has no member {self.member}")
            if magic == ZIP_MAGIC or magic.startswith(b"\x1f\x8b"):
                yield stored, stack.enter_context(self._unpacked(stored, zipped=magic.startswith(b"PK")))
            else:
                yield stored, stored

    def _open_stored(self) -> IO[bytes]:
        if self._piped is None:
            if self._path != "-" and os.path.isfile(self._path):
                return open(self._path, "rb")
            # A pipe can be read only once, and finding an error's place needs a second look.
            with open(sys.stdin.fileno() if self._path == "-" else self._path, "rb", closefd=self._path != "-") as pipe:
                content = BytesIO()
                while chunk := pipe.read(CHUNK_BYTES):
                    content.write(chunk)
                    self._check_size(content.tell(), content.tell())
                self._piped = content.getvalue()
        return BytesIO(self._piped)

    @contextmanager
    def _unpacked(self, stored: IO[bytes], *, zipped: bool) -> Iterator[IO[bytes]]:
        import gzip
        import lzma
        import zipfile

        self.archived = True
        try:
            if zipped:
                yield self._zip_member(zipfile.ZipFile(stored), stored)
            else:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stored))
        except (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            message = f"the archive is cut off, damaged or locked ({error})"
            raise UnreadableError(ENCODING, message, Place(self.name), "Copy or pack it again.") from None

    def _zip_member(self, archive: "ZipFile", stored: IO[bytes]) -> IO[bytes]:
        self.members = archive.namelist()
        names = [name for name in self.members if not name.endswith(("/", ".DS_Store"))]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if WORKBOOK_MEMBERS.intersection(names):
            self._check_size(sum(member.file_size for member in archive.infolist()), self.size)
            self.workbook = True
            stored.seek(0)
            return stored
        member = names[0] if self.member is None and len(names) == 1 else self.member
        if member is None or member not in names:
            raise UsageError(f"{self._path} holds {listed(names, 10)}; pick one with {self._path}::MEMBER")
        self._check_size(archive.getinfo(member).file_size, self.size)
        self.suffix = content_suffix(member)
        return archive.open(member)

    def _check_size(self, content: int, stored: int) -> None:
        """Both sizes may be those of a beginning, so that a bomb is stopped early."""
        if content > limits.FILE_BYTES:
            message = f"the content is larger than {limits.FILE_BYTES // 2**30} GiB"
            raise UnreadableError(LIMIT, message, Place(self.name))
        if content > limits.most_unpacked(stored):
            message = f"the archive unpacks to over {limits.ARCHIVE_RATIO} times its size"
            raise UnreadableError(LIMIT, message, Place(self.name), "If you trust it, unpack it first.")
