"""What there is to read at a path or an address: a file, a folder or an archive."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mathcite.errors import MathciteError
from mathcite.sources.documents import Document, Note, Problem, Unreadable
from mathcite.sources.files.archives import ARCHIVES, unpack
from mathcite.sources.files.formats import FORMATS, PICTURES, VIDEO, XML, format_of, xml_format

Complain = Callable[[Problem], None]
# The rest of a Stack Exchange dump is several times the size of its posts.
_UNUSED_TABLES = re.compile(r"(?:^|/)(?:PostHistory|Votes|Comments|Badges)\.xml$")
_NOT_CONTENT = re.compile(r"licen[cs]e|copying(\.\w+)?$|~\$", re.IGNORECASE)  # `~$a.docx` is Word's lock


class SourceFile(NamedTuple):
    path: Path  # where to read it now
    name: str  # the path to cite; for a member of an archive, the archive's path and then the member's
    format: str


class Source(NamedTuple):
    root: Path  # nothing outside it is read
    files: list[SourceFile]
    skipped: list[Note]
    is_one_file: bool = False  # whose parts, if it has any, are read with it
    publish: Callable[[SourceFile, Document], None] | None = None  # gives a document its public address


def default_collection(path: Path) -> str:
    """A folder's or an archive's name. A file of records is a collection too; any other file joins its folder's."""
    if path.is_dir():
        return path.name or "library"
    endings = [ending for ending in (*ARCHIVES, ".jsonl", ".ndjson", ".jsonl.gz") if path.name.lower().endswith(ending)]
    return (path.name[: -len(endings[0])] if endings else path.parent.name) or "library"


@contextmanager
def open_source(path: Path, complain: Complain, *, pictures: bool = False, cited_as: str = "") -> Iterator[Source]:
    """A folder's pictures and videos are mostly figures, so they are read only with `pictures`."""
    name = cited_as or str(path)
    if not path.exists():
        raise MathciteError(f"{name}: no such file or folder")
    if path.is_dir():
        yield folder_source(path, name, complain, pictures)
    elif path.name.lower().endswith(ARCHIVES):
        with TemporaryDirectory() as scratch:
            try:
                unpack(path, Path(scratch).resolve(), lambda member: not _UNUSED_TABLES.search(member))
            except Unreadable as error:
                raise MathciteError(f"{name}: {error}") from None
            yield folder_source(Path(scratch).resolve(), name, complain, pictures)
    else:
        try:
            reader = _reader_of(path)
        except Unreadable as error:
            complain(Problem(name, str(error)))
            yield Source(path.parent, [], [], is_one_file=True)
            return
        if reader is None:
            known = "PreTeXt, CNXML, XHTML, MediaWiki and Posts.xml" if format_of(path.name) else ", ".join(FORMATS)
            raise MathciteError(f"{name}: there is no reader for this kind of file (there are for {known})")
        yield Source(path.parent, [SourceFile(path, name, reader)], [], is_one_file=True)


def _reader_of(path: Path) -> str | None:
    reader = format_of(path.name)
    return xml_format(path) if reader == XML else reader


def folder_source(root: Path, cited_as: str, complain: Complain, pictures: bool = False) -> Source:
    source = Source(root, [], [])
    for folder, subfolders, names in os.walk(root, onerror=lambda e: complain(Problem(e.filename, e.strerror or ""))):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX", "node_modules")))
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        for name in sorted(name for name in [*names, *links] if not name.startswith(".")):
            path = Path(folder, name)
            cited = f"{cited_as.rstrip('/')}/{path.relative_to(root)}"
            printable = os.fsencode(cited).decode(errors="replace")
            try:
                if reason := _reason_to_skip(path, pictures):
                    source.skipped.append(Note(printable, reason))
                elif cited != printable:
                    raise Unreadable("its name is not UTF-8; rename it")
                elif path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                    raise Unreadable("it links to a file outside the folder; add that file itself")
                elif reader := _reader_of(path):
                    source.files.append(SourceFile(path, cited, reader))
                else:
                    source.skipped.append(Note(printable, "XML of a kind that has no reader"))
            except Unreadable as error:
                complain(Problem(printable, str(error)))
    return source


def _reason_to_skip(path: Path, pictures: bool) -> str:
    reader = format_of(path.name)
    if path.is_symlink() and path.is_dir():
        return "a link to a folder; add that folder itself"
    if path.name.lower().endswith(ARCHIVES):
        return "an archive; add it by itself"
    if reader in (PICTURES, VIDEO) and not pictures:
        return "a picture or a video; --recognise reads those"
    if _NOT_CONTENT.match(path.name):
        return "a licence or a lock file"
    return "" if reader else "a format that has no reader"
