"""What there is to read at a path: a file, a folder or an archive."""

import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO

from mathcite.errors import MathciteError
from mathcite.sources.documents import Problem, Unreadable

FORMATS = {
    ".md": "markdown", ".markdown": "markdown", ".txt": "text", ".text": "text", ".tex": "latex", ".ltx": "latex",
    ".jsonl": "records", ".ndjson": "records", ".jsonl.gz": "records",
}  # fmt: skip
MAX_FILE_BYTES = 50 * 2**20  # JSON Lines, which are streamed, have this limit on each line
MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES = 4 * 2**30, 500_000
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class SourceFile(NamedTuple):
    path: Path  # where to read it now
    name: str  # the path to cite; for a member of an archive, the archive's path and then the member's
    format: str


class Source(NamedTuple):
    root: Path  # nothing outside it is read
    files: list[SourceFile]
    skipped: int  # files in formats that have no reader


def format_of(name: str) -> str | None:
    return next((kind for ending, kind in FORMATS.items() if name.lower().endswith(ending)), None)


def default_collection(path: Path) -> str:
    """A folder's or an archive's name. A file of records is a collection too; any other file joins its folder's."""
    if path.is_dir():
        return path.name or "library"
    endings = [
        ending for ending in (*_ARCHIVES, ".jsonl", ".ndjson", ".jsonl.gz") if path.name.lower().endswith(ending)
    ]
    return (path.name[: -len(endings[0])] if endings else path.parent.name) or "library"


@contextmanager
def open_source(path: Path, complain: Callable[[Problem], None]) -> Iterator[Source]:
    if not path.exists():
        raise MathciteError(f"{path}: no such file or folder")
    if path.is_dir():
        yield _folder(path, path, complain)
    elif path.name.lower().endswith(_ARCHIVES):
        with TemporaryDirectory() as folder:
            _unpack(path, Path(folder).resolve())
            yield _folder(Path(folder).resolve(), path, complain)
    elif kind := format_of(path.name):
        yield Source(path.parent, [SourceFile(path, str(path), kind)], 0)
    else:
        raise MathciteError(f"{path}: there is no reader for this kind of file (there are for {', '.join(FORMATS)})")


def _folder(root: Path, cited_as: Path, complain: Callable[[Problem], None]) -> Source:
    files, skipped = [], 0
    for folder, subfolders, names in os.walk(root, onerror=lambda e: complain(Problem(e.filename, e.strerror or ""))):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX", "node_modules")))
        for name in sorted(name for name in names if not name.startswith(".")):
            path, kind = Path(folder, name), format_of(name)
            cited = str(cited_as / path.relative_to(root))
            if kind is None or name.lower().startswith(("license", "licence")):
                skipped += 1
            elif cited != (printable := os.fsencode(cited).decode(errors="replace")):
                complain(Problem(printable, "its name is not UTF-8; rename it"))
            elif path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                complain(Problem(cited, "it links to a file outside the folder; add that file itself"))
            else:
                files.append(SourceFile(path, cited, kind))
    return Source(root, files, skipped)


def _unpack(archive: Path, folder: Path) -> None:
    def admit(count: int, size: int) -> None:
        if count > MAX_ARCHIVE_FILES or size > MAX_ARCHIVE_BYTES:
            raise MathciteError(f"{archive}: an archive can hold at most {MAX_ARCHIVE_FILES:,} files and 4 GiB")

    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                admit(len(zipped.infolist()), sum(member.file_size for member in zipped.infolist()))
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tar:
                size = 0
                for count, member in enumerate(tar, 1):
                    admit(count, size := size + member.size)
                    if member.isfile():
                        tar.extract(member, folder, filter="data")
    except (*_DAMAGED, RuntimeError) as error:
        raise MathciteError(
            f"{archive}: the archive can't be unpacked ({str(error).splitlines()[0].rstrip(':')})"
        ) from None


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        if path.exists() and not path.is_file():
            raise Unreadable("it is not an ordinary file")
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text; save it as UTF-8") from None
    except _DAMAGED as error:
        raise Unreadable(str(getattr(error, "strerror", None) or error).lower()) from None


def _checked(text: str, what: str) -> str:
    if len(text) > MAX_FILE_BYTES:
        raise Unreadable(f"{what} is larger than {MAX_FILE_BYTES >> 20} MiB")
    if "\0" in text:
        raise Unreadable("it is not UTF-8 text; save it as UTF-8")
    return text.replace("\v", " ").replace("\f", " ")


def read_text(path: Path) -> str:
    with _opened(path) as file:
        return _checked(file.read(MAX_FILE_BYTES + 1), "it")


def read_lines(path: Path) -> Iterator[str]:
    with _opened(path) as file:
        while line := file.readline(MAX_FILE_BYTES + 1):
            yield _checked(line, "one of its lines")
