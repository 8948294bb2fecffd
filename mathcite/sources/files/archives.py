"""Archives unpacked into a folder: only plain files, only inside it, and only so many."""

import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from mathcite.sources.documents import Unreadable
from mathcite.sources.files.opening import DAMAGED, most_unpacked

ARCHIVES = (".zip", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.zst", ".tzst")
MAX_FILES = 500_000


class Allowance:
    """Counts an archive's entries, by what their headers say, before they are unpacked."""

    def __init__(self, packed_bytes: int) -> None:
        self._limit = self._left = most_unpacked(packed_bytes)
        self._files = 0

    def admit(self, name: str, size: int) -> None:
        self._left, self._files = self._left - size, self._files + 1
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise Unreadable(f"it can't be unpacked: its entry {name!r} leads outside it")
        if self._files > MAX_FILES:
            raise Unreadable(f"it holds more than {MAX_FILES:,} files")
        if self._left < 0:
            raise Unreadable(f"it unpacks to more than {self._limit >> 20:,} MiB, the limit for its size")


def checked_zip(path: Path) -> zipfile.ZipFile:
    try:
        zipped, allowance = zipfile.ZipFile(path), Allowance(path.stat().st_size)
    except DAMAGED as error:
        raise Unreadable(f"it can't be unpacked ({error})") from None
    for member in zipped.infolist():
        allowance.admit(member.filename, member.file_size)
    return zipped


def unpack(archive: Path, folder: Path, is_wanted: Callable[[str], bool]) -> None:
    ending = archive.suffix.lower()
    try:
        {".zip": _unzip, ".7z": _un7z}.get(ending, _untar)(archive, folder, is_wanted)
    except (*DAMAGED, RuntimeError) as error:
        raise Unreadable(f"it can't be unpacked ({str(error).partition(chr(10))[0].rstrip(':')})") from None


def _unzip(archive: Path, folder: Path, is_wanted: Callable[[str], bool]) -> None:
    with checked_zip(archive) as zipped:
        zipped.extractall(folder, [name for name in zipped.namelist() if is_wanted(name)])


def _untar(archive: Path, folder: Path, is_wanted: Callable[[str], bool]) -> None:
    allowance = Allowance(archive.stat().st_size)
    with tarfile.open(archive) as tar:
        for member in tar:
            allowance.admit(member.name, member.size)
            if member.isfile() and is_wanted(member.name):
                tar.extract(member, folder, filter="data")


def _un7z(archive: Path, folder: Path, is_wanted: Callable[[str], bool]) -> None:
    import py7zr

    allowance = Allowance(archive.stat().st_size)
    try:
        with py7zr.SevenZipFile(archive) as packed:
            for entry in packed.list():
                allowance.admit(entry.filename, entry.uncompressed or 0)
            packed.extract(folder, [e.filename for e in packed.list() if e.is_file and is_wanted(e.filename)])
    except py7zr.PasswordRequired:
        raise Unreadable("it needs a password; unpack it first") from None
    except py7zr.exceptions.ArchiveError as error:
        raise Unreadable(f"it can't be unpacked ({error})") from None
