"""Hand each file to its format's reader.

A reader is a module with `read(job)`, which gives documents. It may also have `needs(tree, path)`, the other files
that bear on how it reads one, and `parts(tree, path)`, the files that a main file takes in.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from types import ModuleType

from mathcite.errors import FormulaError
from mathcite.sources.documents import Document, Kind, Note, Problem, Role, Unreadable
from mathcite.sources.files import web
from mathcite.sources.files.folders import Complain, Source, SourceFile, open_source
from mathcite.sources.files.opening import MAX_BINARY_BYTES, opened
from mathcite.sources.files.tree import Job, Tree
from mathcite.sources.pages.recognition.recogniser import Recogniser

VERSION = "3"  # raise it when any file would be read differently: `add` then reads every file again
_PROOF_OF = re.compile(r"(?:\w+ )?(?:proof|derivation) (?:of|that|for) (?:the )?(.+)", re.IGNORECASE)
_RECOGNISED = " recognised"
_STREAMED = ("text.records", "markup.posts", "markup.wiki_export", "pages.video")


def _module(file: SourceFile) -> ModuleType:
    return import_module(f"mathcite.sources.{file.format}")


def _digest(_: Tree | None, path: Path, is_streamed: bool = False) -> bytes:
    with opened(path):  # for its errors: a packed file is hashed as it lies
        size = path.stat().st_size
    if size > MAX_BINARY_BYTES and not is_streamed:
        return str(size).encode()  # its reader will refuse it
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


class Reader:
    """Reads the files of one source, and nothing outside it. `recognise` is as for `Library.add`."""

    def __init__(self, source: Source, recognise: bool | None = None, progress: bool = False) -> None:
        self._source, self._tree = source, Tree(source)
        self._recogniser = Recogniser(recognise, progress)
        self.files = [*source.files, *(self._parts(source.files[0]) if source.is_one_file and source.files else ())]

    def _related(self, file: SourceFile, how: str) -> Iterable[Path]:
        related = getattr(_module(file), how, None)
        return related(self._tree, file.path) if related else ()

    def _parts(self, main: SourceFile) -> list[SourceFile]:
        folder = main.name.removesuffix(main.path.name)
        return [
            SourceFile(path, folder + os.path.relpath(path, self._tree.root), main.format)
            for path in self._related(main, "parts")
            if path != main.path
        ]

    def fingerprint(self, file: SourceFile) -> str:
        """Changes when the file, what it takes from others, or the way it is read does."""
        digest = hashlib.blake2b(VERSION.encode() + _digest(None, file.path, file.format in _STREAMED), digest_size=16)
        for path in self._related(file, "needs"):
            with suppress(Unreadable):
                digest.update(self._tree.once(_digest, path))
        is_recognised = self._recogniser.reads_everything and file.format == "pages.pdf"
        return digest.hexdigest() + _RECOGNISED * is_recognised

    @staticmethod
    def is_fresh(fingerprint: str, earlier: str) -> bool:
        """What the model has read on request is not read again without it."""
        return earlier in (fingerprint, fingerprint + _RECOGNISED)

    def documents(self, file: SourceFile, complain: Complain) -> Iterator[Document]:
        if not file.path.stat().st_size:
            complain(Note(file.name, "it is empty"))
            return
        try:
            for document in _module(file).read(Job(file.path, file.name, self._tree, complain, self._recogniser)):
                if self._source.publish:
                    self._source.publish(file, document)
                yield _named(document, PurePosixPath(document.member or file.path.as_posix()))
        except FormulaError as error:
            raise Unreadable(error.problem) from None
        except RecursionError:
            raise Unreadable("it is nested too deeply") from None


def opening(name: str, complain: Complain, recognise: bool | None, progress: bool) -> AbstractContextManager[Source]:
    """`name` is an address, or an absolute path."""
    if web.is_address(name):
        return web.open_address(name, complain, pictures=bool(recognise), progress=progress)
    return open_source(Path(name), complain, pictures=bool(recognise))


def located(name: str | os.PathLike[str]) -> str:
    """An address as it is, and a path in full if there is anything at it."""
    path = Path(name).expanduser()
    return os.fspath(name) if web.is_address(name) else str(path.resolve() if path.exists() else path)


def read_all(
    name: str | os.PathLike[str], complain: Complain, recognise: bool | None = None, progress: bool = False
) -> Iterator[tuple[str, Document]]:
    """Each document at a path or an address, with the name that it would be cited by."""
    with opening(located(name), complain, recognise, progress) as source:
        reader = Reader(source, recognise, progress)
        for file in reader.files:
            try:
                for document in reader.documents(file, complain):
                    yield "/".join(filter(None, (file.name, document.member))), document
            except Unreadable as error:
                complain(Problem(file.name, str(error)))
        for note in source.skipped:
            complain(note)


def _named(document: Document, path: PurePosixPath) -> Document:
    """With the names by which links lead to it, on its first passage that says anything."""
    page = path.stem if document.record_id is None else document.title
    passages = [
        replace(passage, names=tuple((role, page + name if name[0] == "#" else name) for role, name in passage.names))
        if passage.names
        else passage
        for passage in document.passages
    ]
    first = next((place for place, passage in enumerate(passages) if passage.kind != Kind.METADATA), None)
    if first is not None and passages[first].kind not in (Kind.QUESTION, Kind.ANSWER):
        own = [page, f"{path.parent.name}/{page}"] if document.record_id is None else []
        names = [(Role.LABEL, name) for name in dict.fromkeys([*own, document.title]) if name]
        names += [(Role.PROVES, proved[1])] if (proved := _PROOF_OF.fullmatch(document.title)) else []
        passages[first] = replace(passages[first], names=(*passages[first].names, *names))
    document.passages = passages
    return document
