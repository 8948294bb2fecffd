"""`Library`: a folder of documents that can be added to and searched."""

import os
import sqlite3
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Self, Unpack

from filelock import FileLock, Timeout

from mathcite.errors import MathciteError
from mathcite.formulas.finding.prose import shorten
from mathcite.retrievers.hits import Hit, Holding, Report
from mathcite.retrievers.query import MAX_QUERY_LENGTH, Query, formula_query, read_query
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.searching import STARTER, Searcher, SearchOptions
from mathcite.retrievers.showing.explaining import plain_hit
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, embedded_text
from mathcite.retrievers.storage.indexes import Indexes, progress_bar
from mathcite.settings import Settings, default_library
from mathcite.sources.documents import Problem, Unreadable
from mathcite.sources.files import Source, default_collection, open_source
from mathcite.sources.reader import Reader

STARTER_NOTES = Path(str(files("mathcite") / "starter"))


class Library:
    """A library in a folder, which is made if it is missing.

    With no folder it is the user's default library, which gets the starter notes on first use. `reranker` names a
    cross-encoder, which then reads the best few hits of every search.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        embedder: str | None = None,
        reranker: str | None = None,
        progress: bool = False,
    ) -> None:
        settings = Settings()
        self.folder = Path(folder or settings.library or default_library()).expanduser().resolve()
        self._progress = progress
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._catalogue = Catalogue(self.folder / "catalogue.sqlite")
        except (OSError, sqlite3.Error) as error:
            raise MathciteError(f"{self.folder}: can't be opened as a library ({error})") from None
        self._indexes = Indexes(self.folder, self._catalogue)
        self.searcher = Searcher(self._catalogue, self._indexes, reranker or settings.reranker)
        self._locks = threading.Lock(), FileLock(self.folder / "write.lock")
        try:
            self._catch_up(embedder or settings.embedder)
            if self.folder == default_library().resolve() and not self._catalogue.get("starter notes given"):
                self._give_starter_notes()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._indexes.close()
        self._catalogue.close()

    def _catch_up(self, embedder: str | None) -> None:
        if embedder and embedder != self._indexes.embedder:
            with self._writing() as catalogue:
                self._indexes.change_embedder(catalogue, embedder)
                self._indexes.update_store(catalogue, self._progress)
                self._update(catalogue, embed=True)
        elif self._indexes.are_behind():
            # If the lock is held, its holder is the one who is catching up.
            with suppress(Timeout), self._locks[1].acquire(timeout=0), self._writing() as catalogue:
                self._update(catalogue, embed=False)

    def _give_starter_notes(self) -> None:
        self.add(STARTER_NOTES, STARTER)
        with self._writing() as catalogue:
            catalogue.set("starter notes given", "yes")

    @contextmanager
    def _writing(self) -> Iterator[Catalogue]:
        with self._locks[0]:
            try:
                self._locks[1].acquire(timeout=1)
            except Timeout:
                if self._progress:
                    print("Waiting for another program to finish writing to this library.", file=sys.stderr)
                self._locks[1].acquire()
            try:
                with closing(Catalogue(self.folder / "catalogue.sqlite")) as catalogue:
                    yield catalogue
            except sqlite3.OperationalError as error:
                raise MathciteError(f"{self.folder}: can't be written to ({error})") from error
            finally:
                self._locks[1].release()

    def _update(self, catalogue: Catalogue, embed: bool) -> None:
        self._indexes.update_tuples(catalogue, self._progress)
        if embed:
            self._indexes.embed(catalogue, self._progress)
        self._indexes.update_store(catalogue, self._progress)

    def add(self, path: str | os.PathLike[str], collection: str | None = None, vectors: bool = True) -> Report:
        """Read a file, a folder or an archive. Unchanged files are skipped, changed ones replaced, deleted ones
        dropped.

        New files join `collection`, by default the folder's name. Files that can't be read are in `Report.problems`.
        """
        if not os.fspath(path) or (collection is not None and not collection.strip()):
            raise MathciteError("the path and the collection's name can't be empty")
        target = Path(path).expanduser()
        target = target.resolve() if target.exists() else target
        report = Report(collection or default_collection(target))
        with open_source(target, report.problems.append) as source, self._writing() as catalogue:
            known = catalogue.files_under(str(target))
            if not (source.files or known or report.problems):
                raise MathciteError(f"{path}: there is no Markdown, text, LaTeX or JSON Lines file in it")
            if (
                collection is None
                and len(earlier := {name for name, _ in known.values()}) == 1
                and len(known) == len(source.files)
            ):
                report.collection = earlier.pop()
            read = self._read(source, catalogue, known, report, collection is not None, vectors)
            present = {file.name for file in source.files}
            gone = [name for name in known if name not in present and _is_gone(name, target)]
            gone += [name for name in catalogue.copies_of(read) if name not in gone and _is_deleted(name)]  # moved here
            catalogue.remove(gone)
            if vectors:
                catalogue.rows(f"UPDATE files SET wants_vectors = 1 WHERE path {AMONG}", list(present))
            self._update(catalogue, embed=vectors)
            report.documents, report.passages, report.formulas, report.unread_formulas = catalogue.tally(read)
            report.removed_files, report.unsupported_files = len(gone), source.skipped
        return report

    def _read(
        self,
        source: Source,
        catalogue: Catalogue,
        known: dict[str, tuple[str, str]],
        report: Report,
        moves: bool,
        vectors: bool,
    ) -> list[str]:
        reader, read = Reader(source.root), []
        with progress_bar(self._progress, "Reading", len(source.files), "files") as bar:
            for file in source.files:
                collection = known[file.name][0] if file.name in known and not moves else report.collection
                try:
                    fingerprint = reader.fingerprint(file)
                    if known.get(file.name) == (collection, fingerprint):
                        report.unchanged_files += 1
                    else:
                        catalogue.put(
                            file.name, collection, fingerprint, vectors, reader.documents(file, report.problems.append)
                        )
                        read.append(file.name)
                except Unreadable as error:
                    report.problems.append(Problem(file.name, str(error)))
                bar.update()
        return read

    def remove(self, target: str | os.PathLike[str]) -> int:
        """Take out a file, folder or archive, or else the collection of that name. Returns how many documents went."""
        name = os.fspath(target)
        with self._writing() as catalogue:
            paths = list(catalogue.files_under(str(Path(name).expanduser().resolve()))) if name else []
            paths = paths or catalogue.files_of(name.rstrip("/"))
            if not paths:
                raise MathciteError(f"{name}: the library has no such file, folder or collection")
            documents = catalogue.remove(paths)
            self._update(catalogue, embed=False)
        return documents

    def holdings(self, collection: str | None = None) -> list[Holding]:
        """The collections, or the files of one."""
        self.searcher.scope({"collections": None if collection is None else [collection]})
        return self._catalogue.holdings(collection)

    def search(
        self, query: str | Query, k: int = 10, using: Collection[str] = SIGNALS, **options: Unpack[SearchOptions]
    ) -> list[Hit]:
        """The `k` passages that best match words, formulas, or both."""
        return self.searcher.search(read_query(query) if isinstance(query, str) else query, k, using, options)

    def search_formulas(
        self, latex: str, k: int = 10, context: str = "", **options: Unpack[SearchOptions]
    ) -> list[Hit]:
        """The passages with the formulas most like this one. `?a` stands for anything; `context` is words about it."""
        return self.searcher.search(formula_query(latex, context), k, SIGNALS, options, needs_formula=True)

    def similar(self, passage_id: str, k: int = 10, **options: Unpack[SearchOptions]) -> list[Hit]:
        """More passages like this one."""
        for own in self._catalogue.passages("p.key = ?", passage_id):
            query = read_query(shorten(embedded_text(own.title, own.heading, own.text), MAX_QUERY_LENGTH - 1))
            return self.searcher.search(query, k, SIGNALS, options, but=own)
        raise MathciteError(f"the library has no passage with the id {passage_id!r}")

    def neighbours(self, passage_id: str, before: int = 0, after: int = 0) -> list[Hit]:
        """A passage with those around it in its document, in order. Empty if the library has no such passage."""
        for own in self._catalogue.passages("p.key = ?", passage_id):
            around = self._catalogue.passages(
                "p.id BETWEEN ? AND ? AND p.document = ? ORDER BY p.id", own.id - before, own.id + after, own.document
            )
            return [plain_hit(passage) for passage in around]
        return []


def _is_gone(name: str, target: Path) -> bool:
    """Whether a file that a folder no longer lists was deleted. It may be hidden, or in an archive added by itself."""
    return not target.is_dir() or _is_deleted(name)


def _is_deleted(name: str) -> bool:
    try:
        os.lstat(name)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
