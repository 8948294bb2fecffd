"""`Library`: a folder of documents that can be added to and searched."""

import json
import os
import sqlite3
import sys
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from mathcite.errors import MathciteError
from mathcite.formulas.formula import parse
from mathcite.retrievers.embedders import DEFAULT_EMBEDDER
from mathcite.retrievers.hits import Hit, Holding, Location, Report, Signals
from mathcite.retrievers.query import Query, read_query
from mathcite.retrievers.ranking import SIGNALS, Ranked, Ranker
from mathcite.retrievers.reranking import Closeness, closeness
from mathcite.retrievers.snippets import snippet
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, Stored
from mathcite.retrievers.storage.indexes import Indexes, progress_bar
from mathcite.settings import Settings, default_library
from mathcite.sources.documents import Kind, Problem, Unreadable
from mathcite.sources.files import Source, default_collection, open_source
from mathcite.sources.reader import Reader

MAX_HITS = 1000
STARTER = "starter"
STARTER_NOTES = Path(str(files("mathcite") / "starter"))
_STARTER_DISCOUNT = 0.8  # the user's own material outranks the starter notes


class Library:
    """A library in a folder, which is made if it is missing.

    With no folder it is the user's default library, which gets the starter notes on first use.
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, *, embedder: str | None = None, progress: bool = False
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
        self._ranker = Ranker(self._catalogue, self._indexes)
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
        self._chosen(None if collection is None else [collection])
        return self._catalogue.holdings(collection)

    def _chosen(self, collections: Iterable[str] | None) -> list[str] | None:
        chosen = [collections] if isinstance(collections, str) else list(collections or ())
        if not chosen:
            return None
        existing = self._catalogue.collections()
        for name in chosen:
            if name not in existing:
                raise MathciteError(
                    f"there is no collection named {name!r} (the library has: {', '.join(existing) or 'none'})"
                )
        return None if set(chosen) == set(existing) else chosen

    def search(
        self,
        query: str | Query,
        k: int = 10,
        using: Collection[str] = SIGNALS,
        *,
        collections: Iterable[str] | None = None,
    ) -> list[Hit]:
        """The `k` passages that best match words, formulas, or both."""
        query = read_query(query) if isinstance(query, str) else query
        return self._hits(self._rank(query, k, using, collections), k, query)

    def search_formulas(
        self, latex: str, k: int = 10, context: str = "", *, collections: Iterable[str] | None = None
    ) -> list[Hit]:
        """The passages with the formulas most like this one. `?a` stands for anything; `context` is words about it."""
        query = read_query(f"{context.replace('$', ' ')} ${parse(latex).latex}$")
        ranked = [found for found in self._rank(query, k, SIGNALS, collections) if found.formula]
        return self._hits(ranked, k, query)

    def _rank(self, query: Query, k: int, using: Collection[str], collections: Iterable[str] | None) -> list[Ranked]:
        using = [using] if isinstance(using, str) else using
        if not 1 <= k <= MAX_HITS:
            raise MathciteError(f"k must be from 1 to {MAX_HITS}")
        if not using or set(using) - set(SIGNALS):
            raise MathciteError(f"`using` takes any of {', '.join(SIGNALS)}")
        self._indexes.refresh()
        ranked = self._ranker.rank(query, k, using, self._chosen(collections))
        # An index may be a moment behind the catalogue, so what has gone from that is dropped here.
        sql = f"SELECT id, collection = ? FROM passages WHERE id {AMONG}"
        is_starter = dict(self._catalogue.rows(sql, STARTER, [found.id for found in ranked]))
        ranked = [
            found._replace(score=found.score - abs(found.score) * (1 - _STARTER_DISCOUNT))
            if is_starter[found.id]
            else found
            for found in ranked
            if found.id in is_starter
        ]
        return sorted(ranked, key=lambda found: -found.score)

    def _hits(self, ranked: list[Ranked], k: int, query: Query) -> list[Hit]:
        stored = {p.id: p for p in self._catalogue.passages(f"p.id {AMONG}", [found.id for found in ranked[:k]])}
        return [_hit(stored[found.id], found, query.keywords) for found in ranked[:k] if found.id in stored]

    def keywords(self, query: Query, collections: Iterable[str] | None = None) -> dict[str, tuple[float, bool]]:
        """Each keyword as it is searched for: how rare it is, and whether the library has it at all."""
        index, chosen = self._indexes.passages, self._chosen(collections)
        return {
            stem: (
                index.rarity("words", stem, chosen),
                any(index.frequency(f, stem, chosen) for f in ("words", "title")),
            )
            for stem in self._ranker.keywords(query)
        }

    def closeness(self, query: Query, hits: Sequence[Hit]) -> list[Closeness]:
        """Empty for a library with no vectors, which never needs a model."""
        if not (hits and self._indexes.has_vectors()):
            return []
        return closeness(query, hits, has_cosines=self._indexes.embedder == DEFAULT_EMBEDDER)

    def neighbours(self, passage_id: str, before: int = 0, after: int = 0) -> list[Hit]:
        """A passage with those around it in its document, in order. Empty if the library has no such passage."""
        for own in self._catalogue.passages("p.key = ?", passage_id):
            around = self._catalogue.passages(
                "p.id BETWEEN ? AND ? AND p.document = ? ORDER BY p.id", own.id - before, own.id + after, own.document
            )
            return [_hit(passage, Ranked(passage.id, 0.0, Signals(), None), ()) for passage in around]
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


def _hit(passage: Stored, found: Ranked, keywords: Sequence[str]) -> Hit:
    return Hit(
        passage_id=passage.key,
        document_id=passage.record_id or passage.path,
        collection=passage.collection,
        kind=Kind(passage.kind),
        score=found.score,
        title=passage.title,
        text=passage.text,
        snippet=snippet(passage.text, keywords, found.formula),
        formula=found.formula,
        url=passage.url,
        credit=passage.credit,
        location=Location(passage.path, passage.line, heading=passage.heading or None),
        tags=tuple(json.loads(passage.tags)),
        signals=found.signals,
    )
