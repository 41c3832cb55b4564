"""Writing a file so that it is either wholly new or wholly as it was."""

import os
import re
import signal
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO, IOBase
from typing import IO

from benchlint.containers.source import content_suffix, split_member
from benchlint.core import limits
from benchlint.core.errors import UsageError
from benchlint.core.options import StrPath, as_path
from benchlint.core.wording import encodable, printable

Target = StrPath | IO[bytes]
ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)
MOST_LINKS = 40
MOUNT_TABLE = "/proc/self/mountinfo"
NETWORK_FILE_SYSTEMS = (b"nfs", b"cifs", b"smb")


def refuse_overwriting(target: object, inputs: Iterable[object]) -> None:
    path = as_path(target)
    if path is None or not os.path.isfile(path):
        return
    for given in filter(None, map(as_path, inputs)):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.stat(0 if given == "-" else split_member(given)[0])):
                raise UsageError(f"{path} is one of the inputs; write to another file")


def write_bytes(target: Target, chunks: Iterable[bytes], member: str | None = None) -> None:
    """Write to a stream, or atomically to a path. A name in .gz or .zip is compressed; a zip holds `member`."""
    if not isinstance(target, str | os.PathLike):
        _write_to_stream(target, "", chunks)
        return
    path = os.fspath(target)
    name = f"{member}.zip" if member and path.lower().endswith(".zip") else os.path.basename(path)
    with _failure_explained(path), _opened(path) as file:
        _write_to_stream(file, name, chunks)


class WatchedFile:
    """A file to edit in place. Make this before reading it, so that nobody's later writes are lost."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stamp = _stamp(path)

    def replace(self, content: bytes) -> None:
        """Atomically, unless the file has changed or another program is writing it."""
        with _failure_explained(self._path), _replacing(self._path, last_look=self._require_unchanged) as file:
            file.write(content)

    def _require_unchanged(self) -> None:
        if self._stamp is None:
            raise UsageError(f"{self._path} is no plain file, and was left as it is")
        # In this order, a writer that leaves between the two looks is still seen by the second.
        if _has_writer(self._path):
            raise UsageError(f"{self._path} is open for writing in another program, and was left as it is")
        if _stamp(self._path) != self._stamp:
            raise UsageError(f"{self._path} changed while it was being fixed, and was left as it is")


def _stamp(path: str) -> tuple[int, ...] | None:
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _has_writer(path: str) -> bool:
    """Linux grants a read lease only while nobody has the file open for writing. False if we cannot tell."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with open(path, "rb") as file:  # closing it ends the lease
            # A writer that arrives meanwhile is announced with SIGIO, which kills. SIGURG does nothing.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            return fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_RDLCK
    except BlockingIOError:
        # NFS and SMB give the same answer whenever the server has not delegated the file to us.
        return not _file_system(path).startswith(NETWORK_FILE_SYSTEMS)
    except OSError:  # the file is not ours, or its file system has no leases
        return False


def _file_system(path: str) -> bytes:
    """The type of the file system that holds a path, if Linux tells."""
    with suppress(OSError), open(MOUNT_TABLE, "rb") as mounts:
        device = os.stat(path).st_dev
        wanted = b"%d:%d" % (os.major(device), os.minor(device))
        for mount in mounts:
            fields = mount.split()
            if fields[2] == wanted:
                return fields[fields.index(b"-") + 1]
    return b""


@contextmanager
def _failure_explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None


def _write_to_stream(stream: IO[bytes], name: str, chunks: Iterable[bytes]) -> None:
    """Exactly, except to a terminal, which would obey the control characters of a run."""
    if not is_terminal(stream):
        _write_packed(stream, name, chunks)
        return
    content = BytesIO()
    _write_packed(content, name, chunks)
    try:
        text = content.getvalue().decode()
    except UnicodeDecodeError:
        raise UsageError("a terminal cannot show binary output; write to a file or a pipe") from None
    stream.write(printable(text, keep="\t\n").encode())


def is_terminal(stream: object) -> bool:
    """On Windows, NUL also claims to be one, but it has no size."""
    if not isinstance(stream, IOBase) or not stream.isatty():
        return False
    try:
        os.get_terminal_size(stream.fileno())
    except ValueError:  # Windows tells the size of standard streams only
        return str(getattr(stream, "name", "")).lower() != os.devnull
    except OSError:
        return False
    return True


def _write_packed(file: IO[bytes], name: str, chunks: Iterable[bytes]) -> None:
    stem, suffix = os.path.splitext(name)
    if suffix.lower() in (".gz", ".zip") and stem.lower().endswith(".xlsx"):
        raise UsageError(f"a workbook is compressed already; write {stem}")
    if content_suffix(name) in (".xls", ".ods", ".arrow"):
        raise UsageError(f"{content_suffix(name)} files can be read, but not written; write .xlsx or .parquet")
    if suffix.lower() == ".gz":
        file.writelines(_gzipped(chunks))
    elif suffix.lower() == ".zip":
        write_zip(file, [(encodable(stem), b"".join(chunks))])
    else:
        file.writelines(chunks)


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A chunk is stored as it is where the file would otherwise unpack past the limit, and be refused as a bomb."""
    unpacked = stored = 0
    for chunk in chunks:
        unpacked += len(chunk)
        member = zlib.compress(chunk, 6 if unpacked <= limits.most_unpacked(stored) else 0, wbits=31)
        stored += len(member)
        yield member


def write_zip(file: IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Without time stamps, so that equal content gives equal bytes."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

    with ZipFile(file, "w") as archive:
        for name, content in members:
            is_large = len(content) > limits.ARCHIVE_BYTES // 2
            is_like_bomb = is_large and len(content) > limits.ARCHIVE_RATIO // 2 * len(zlib.compress(content))
            archive.writestr(ZipInfo(name, ZIP_EPOCH), content, ZIP_STORED if is_like_bomb else ZIP_DEFLATED)


@contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    descriptor = _descriptor_named(path)
    if descriptor is not None:
        # As the shell opened it: opening the name again would erase what `>>` is meant to keep.
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:  # such as /dev/null or a pipe, which must stay what it is
            yield device
    else:
        with _replacing(path) as draft:
            yield draft


def _descriptor_named(path: str) -> int | None:
    """The open file that a name such as /dev/stdout, /dev/fd/3 or /proc/self/fd/3 stands for."""
    folders = {os.path.realpath(folder) for folder in ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")}
    for _ in range(MOST_LINKS):
        folder, name = os.path.split(path)
        if re.fullmatch("[0-9]{1,9}", name) and os.path.realpath(folder) in folders:
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextmanager
def _replacing(path: str, last_look: Callable[[], None] | None = None) -> Iterator[IO[bytes]]:
    """A draft that takes the path's place once it is whole, unless `last_look` raises."""
    real = os.path.realpath(path)
    old = os.stat(real) if os.path.lexists(real) else None
    if old and is_read_only(real):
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
        if last_look:
            last_look()
        os.replace(draft, real)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def is_read_only(path: str) -> bool:
    """Root has access to everything, so the mode is asked too."""
    return not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))
