"""Writing a file so that it is either wholly new or wholly as it was."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from benchlint.core.errors import UsageError
from benchlint.core.options import StrPath, as_path
from benchlint.files.source import split_member

Target = StrPath | IO[bytes]
ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)


def refuse_overwriting(target: object, inputs: Iterable[object]) -> None:
    path = as_path(target)
    if path is None or not os.path.isfile(path):
        return
    for given in filter(None, map(as_path, inputs)):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.stat(0 if given == "-" else split_member(given)[0])):
                raise UsageError(f"{path} is one of the inputs; write to another file")


def write_bytes(target: Target, chunks: Iterable[bytes], *, pack: bool = True) -> None:
    """Write to a stream, or atomically to a path. With `pack`, a name in .gz or .zip is compressed."""
    if not isinstance(target, str | os.PathLike):
        target.writelines(chunks)
        return
    path = os.fspath(target)
    try:
        with _replacing(path) as file:
            _write_packed(file, os.path.basename(path) if pack else "", chunks)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None


def _write_packed(file: IO[bytes], name: str, chunks: Iterable[bytes]) -> None:
    stem, suffix = os.path.splitext(name)
    if suffix.lower() in (".gz", ".zip") and stem.lower().endswith(".xlsx"):
        raise UsageError(f"a workbook is compressed already; write {stem}")
    if suffix.lower() == ".gz":
        from gzip import GzipFile

        with GzipFile("", "wb", 6, file, mtime=0) as packed:
            packed.writelines(chunks)
    elif suffix.lower() == ".zip":
        write_zip(file, [(stem, b"".join(chunks))])
    else:
        file.writelines(chunks)


def write_zip(file: IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Without time stamps, so that equal content gives equal bytes."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    with ZipFile(file, "w") as archive:
        for name, content in members:
            archive.writestr(ZipInfo(name, ZIP_EPOCH), content, ZIP_DEFLATED)


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:  # such as /dev/null or a pipe, which must stay what it is
            yield device
        return
    real = os.path.realpath(path)
    old = os.stat(real) if os.path.lexists(real) else None
    if old and not os.access(real, os.W_OK):
        raise PermissionError("the file is read-only")
    draft = os.path.join(os.path.dirname(real), f".benchlint-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            with suppress(AttributeError, OSError):  # not on Windows, and only root may give files away
                os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            os.chmod(draft, stat.S_IMODE(old.st_mode))
        os.replace(draft, real)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
