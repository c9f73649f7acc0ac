"""The files that paths name: themselves, and those in folders and zip archives."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from tieout.contracts.errors import TieoutError
from tieout.ingest import limits
from tieout.ingest.limits import megabytes
from tieout.ingest.reading import File, Rejected, Warned

UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError)
"""What opening or reading a File can raise."""

_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")

Found = File | Rejected | Warned


class Archives:
    """Keeps open only the archive last read at each depth: a folder may hold thousands."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[File, IO[bytes], zipfile.ZipFile]] = {}

    def get(self, file: File, depth: int) -> zipfile.ZipFile:
        if depth in self._open and self._open[depth][0] is not file:
            self._open.pop(depth)[1].close()
        if depth not in self._open:
            stream = file.open() if depth == 1 else io.BytesIO(file.read())
            try:
                self._open[depth] = file, stream, zipfile.ZipFile(stream)
            except BaseException:
                stream.close()
                raise
        return self._open[depth][2]

    def member(self, file: File, depth: int, member: zipfile.ZipInfo) -> IO[bytes]:
        return self.get(file, depth).open(member)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()


def cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error) if isinstance(error, TieoutError) else f"the archive is damaged or of a kind not read ({error})"


def find_files(paths: Iterable[Path], ours: Collection[Path], archives: Archives) -> Iterator[Found]:
    """In a fixed order. `ours` are the corpus's own files, which may lie in a folder that is being ingested."""
    seen: set[Path] = set()
    for given in paths:
        if given.resolve() in seen:
            yield Warned(_name(given), "it was given twice, and is read once")
            continue
        found = False
        for path in _walk(given, seen, ours):
            found = True
            yield from [path] if isinstance(path, Rejected | Warned) else _from_disk(path, archives)
        if not found:
            yield Rejected(_name(given), "the folder holds no files")


def _name(path: Path) -> str:
    """A name on disk need not be valid text."""
    return os.fsencode(path).decode("utf-8", "replace")


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith((".duckdb.index", ".duckdb.originals")) or name in _LITTER


def _walk(path: Path, seen: set[Path], ours: Collection[Path]) -> Iterator[Path | Rejected | Warned]:
    real = Path(os.path.realpath(path))
    if real in seen:
        yield Warned(_name(path), "it was given twice, and is read once")
        return
    seen.add(real)
    if not path.is_dir():
        yield path
        return
    try:
        children = sorted(path.iterdir())
    except OSError as error:
        yield Rejected(_name(path), cause(error))
        return
    for child in children:
        if not _is_litter(child.name) and real / child.name not in ours:
            yield from _walk(child, seen, ours)


def _from_disk(path: Path, archives: Archives) -> Iterator[Found]:
    try:
        size = path.stat().st_size
    except OSError as error:
        yield Rejected(_name(path), cause(error))
        return
    if not path.is_file():
        yield Rejected(_name(path), "it is a pipe or a device, not a file. Save it to a file first")
        return
    file = File(_name(path), size, lambda: path.open("rb"), _name(path.resolve()))
    yield from _unpacked(file, archives, 1, [limits.ARCHIVE_BYTES])


def check_expansion(archive: zipfile.ZipFile, packed: int, most: int) -> int:
    """The size that it says it expands to, beyond which zipfile never reads."""
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if len(members) > limits.ARCHIVE_FILES:
        raise TieoutError(f"it holds {len(members):,} files, over the limit of {limits.ARCHIVE_FILES:,}")
    if size > most:
        raise TieoutError(f"it expands to {megabytes(size)}, over the limit of {megabytes(most)}")
    if size > max(limits.ARCHIVE_SMALL, packed * limits.ARCHIVE_RATIO):
        raise TieoutError(f"it expands to {megabytes(size)}, over the limit of {limits.ARCHIVE_RATIO} times its size")
    return size


def _unpacked(file: File, archives: Archives, depth: int, room: list[int]) -> Iterator[Found]:
    """Members are read in place and never written to disk, so their names can do no harm."""
    if file.suffix != ".zip":
        yield file
        return
    try:
        if depth > limits.ARCHIVE_DEPTH:
            raise TieoutError(f"archives are nested more than the limit of {limits.ARCHIVE_DEPTH} deep")
        if depth > 1 and file.size > limits.DOCUMENT_BYTES:
            raise TieoutError(f"an archive inside another is over the limit of {megabytes(limits.DOCUMENT_BYTES)}")
        archive = archives.get(file, depth)
        if depth == 1:
            room[0] = min(room[0], max(limits.ARCHIVE_SMALL, file.size * limits.ARCHIVE_RATIO))
        room[0] -= check_expansion(archive, file.size, limits.ARCHIVE_BYTES if depth == 1 else room[0])
    except (TieoutError, *UNREADABLE) as error:
        yield Rejected(file.name, cause(error))
        return
    members = [
        member
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not any(_is_litter(part) for part in member.filename.split("/") if part.strip("."))
    ]
    if not members:
        yield Rejected(file.name, "the archive holds no files")
    for member in members:
        name = f"{file.name}/{member.filename}"
        if member.flag_bits & 1:
            yield Rejected(name, "it is locked with a password. Unpack the archive first")
        else:
            opener = partial(archives.member, file, depth, member)
            inner = File(name, member.file_size, opener, f"{file.path}/{member.filename}")
            yield from _unpacked(inner, archives, depth + 1, room)
