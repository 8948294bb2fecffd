"""`Library`: a folder of documents that can be added to and searched."""

import copy
import os
import sqlite3
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Self, Unpack

from filelock import FileLock, Timeout

from mathcite.errors import Forbidden, MathciteError, NotFound, Unavailable, Unwritable
from mathcite.formulas.finding.meanings import key_of
from mathcite.formulas.finding.prose import shorten
from mathcite.retrievers.adding import Adding
from mathcite.retrievers.back_ends import BackEnds
from mathcite.retrievers.completing import Completion, complete
from mathcite.retrievers.following.numbers import Reference, numbered
from mathcite.retrievers.following.symbols import Introduction
from mathcite.retrievers.hits import Hit, Holding, Links, Related, Report, Training
from mathcite.retrievers.indexes.checking import Checkup, check_up
from mathcite.retrievers.indexes.updating import Updater
from mathcite.retrievers.learning.associations import related
from mathcite.retrievers.people.classroom import Classroom
from mathcite.retrievers.people.database import Database
from mathcite.retrievers.query import MAX_QUERY_LENGTH, Query, formula_query, read_query
from mathcite.retrievers.ranking.cross_encoder import Reranker
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.searching import STARTER, Filters, Searcher, SearchOptions
from mathcite.retrievers.showing.explaining import plain_hit
from mathcite.retrievers.solutions import WORKED_KINDS, is_worked
from mathcite.retrievers.storage.backups import back_up
from mathcite.retrievers.storage.catalogue import Catalogue, embedded_text
from mathcite.retrievers.storage.failures import IndexFailure
from mathcite.retrievers.storage.passages import Stored
from mathcite.retrievers.storage.watched import Watched, leave_out, watch, watched_folders
from mathcite.settings import Settings, default_library
from mathcite.sources.files import web
from mathcite.sources.files.folders import Source, default_collection
from mathcite.sources.files.open_collections import open_collection
from mathcite.sources.reader import Reader, located, opening
from mathcite.tools.models import sentence_transformers

_FARTHEST = 10_000  # neighbours
_WRITERS_CACHE = 128  # megabytes: formulas go into their index at random places
STARTER_NOTES = Path(str(files("mathcite") / "starter"))


class Library:
    """A library in a folder, which is made if it is missing.

    With no folder it is the user's default library, which gets the starter notes on first use. `reranker` names a
    cross-encoder, which then reads the best few hits of every search. With `embedded`, the indexes are in the folder
    even if the settings name servers.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        embedder: str | None = None,
        reranker: str | None = None,
        progress: bool = False,
        embedded: bool = False,
    ) -> None:
        settings = replace(Settings(), opensearch_url=None, chroma_url=None) if embedded else Settings()
        self.folder = Path(folder or settings.library or default_library()).expanduser().resolve()
        self._progress = progress
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._catalogue = Catalogue(self.folder / "catalogue.sqlite")
        except (OSError, sqlite3.Error) as error:
            raise MathciteError(f"{self.folder}: can't be opened as a library ({error})") from None
        self._view: Library | None = None
        self._first_embedder: str | None = None  # for when an empty folder becomes a cluster's writer
        self._locks = threading.Lock(), FileLock(self.folder / "write.lock")
        with ExitStack() as opened:
            opened.callback(self._catalogue.close)
            self.back_ends = opened.enter_context(closing(BackEnds(self.folder, self._catalogue, settings)))
            self._indexes, reranker = self.back_ends.indexes, reranker or settings.reranker
            self.searcher = Searcher(self._indexes.source, self._indexes, Reranker(reranker) if reranker else None)
            self.tokens = self._indexes.tokens
            if self.back_ends.is_publishing:
                self._catch_up(embedder or settings.embedder)
            else:
                self._first_embedder = embedder or settings.embedder
            is_default = self.folder == default_library().resolve() and not self.back_ends.cluster
            if is_default and not self._catalogue.get("starter notes given"):
                self._give_starter_notes()
            opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.back_ends.close()
        self._catalogue.close()
        if self._view:
            self._view._catalogue.close()

    def without_solutions(self) -> Library:
        """The same library, in which nothing finds or leads to a worked solution. It closes with this one."""
        if self._view is None:
            view = copy.copy(self)
            view._catalogue = Catalogue(self.folder / "catalogue.sqlite")
            view._catalogue.hide(is_worked)
            passages = self.back_ends.passages(view._catalogue, hides_solutions=True)
            view.searcher = Searcher(passages, self._indexes, self.searcher.reranker, WORKED_KINDS)
            self._view = view._view = view
        return self._view

    def _updater(self, catalogue: Catalogue) -> Updater:
        return Updater(catalogue, self._indexes, self.back_ends.cluster, self._progress)

    def _catch_up(self, embedder: str | None) -> None:
        looking = self._updater(self._catalogue)
        if embedder and (embedder != looking.embedder or self._catalogue.get("embedder is changing")):
            with self._writing() as catalogue:
                self._updater(catalogue).change_embedder(embedder)
                self._updater(catalogue).update(embed=True)
            return
        try:
            # If the lock is held, its holder is the one who is catching up. A server may be up by the first search.
            with suppress(Timeout, Unavailable):
                if looking.is_behind():
                    with self._locks[1].acquire(timeout=0), self._writing() as catalogue:
                        self._updater(catalogue).update(embed=False)
        except Unwritable:  # on a full disk it must still open, to be searched and to have things removed
            if looking.tuples_are_lost():
                raise

    def _give_starter_notes(self) -> None:
        self.add(STARTER_NOTES, STARTER)
        with self._writing() as catalogue:
            catalogue.set("starter notes given", "yes")

    @contextmanager
    def _writing(self, take_over: bool = False) -> Iterator[Catalogue]:
        with self._locks[0]:
            try:
                self._locks[1].acquire(timeout=1)
            except Timeout:
                if self._progress:
                    print("Waiting for another program to finish writing to this library.", file=sys.stderr)
                self._locks[1].acquire()
            try:
                with closing(Catalogue(self._catalogue.path, _WRITERS_CACHE)) as catalogue:
                    if cluster := self.back_ends.cluster:
                        cluster.take_turn(catalogue, Classroom(Database(self.folder), "").is_hints_only(), take_over)
                    if self._first_embedder and not catalogue.get("embedder"):
                        self._updater(catalogue).change_embedder(self._first_embedder)
                    yield catalogue
            except (sqlite3.DatabaseError, IndexFailure) as error:
                cause = str(error.args[0]).partition("\n")[0]
                raise Unwritable(f"{self.folder}: can't be written to ({cause}). What it had is kept") from error
            finally:
                self._locks[1].release()

    def doctor(self, rebuild: bool = False) -> Checkup:
        """Check both indexes against the catalogue, and rebuild one that is wrong or, with `rebuild`, both."""
        with self._writing(take_over=rebuild) as catalogue:
            return check_up(self._updater(catalogue), rebuild)

    def backup(self, folder: str | os.PathLike[str]) -> None:
        """Into a new folder, which is a library that builds its indexes when it is first opened."""
        if not self.back_ends.is_writer:
            raise Forbidden("this folder only reads a cluster: back up the writer's")
        back_up(self.folder, Path(folder).expanduser().resolve())

    def train(self) -> Training:
        """Learn vectors for the library's words and formula tuples, and keep them if held-out queries rank better.

        Others may search and add meanwhile, since nothing is written until the end.
        """
        if self.back_ends.only_reads():
            raise Forbidden("this folder only reads a cluster: train the writer's")
        sentence_transformers("training")
        from mathcite.retrievers.learning.training import train

        try:
            space, training = train(self._catalogue, self._indexes, self._progress)
        except (sqlite3.DatabaseError, IndexFailure) as error:  # its trial writes to the temporary folder
            raise MathciteError(f"training stopped ({error.args[0]}). The library is as it was") from error
        if training.switched:
            with self._writing() as catalogue:
                self._updater(catalogue).change_space(space)
        return training

    def forget_training(self) -> None:
        with self._writing() as catalogue:
            self._updater(catalogue).change_space(None)

    def add(
        self,
        path: str | os.PathLike[str],
        collection: str | None = None,
        vectors: bool = True,
        *,
        recognise: bool | None = None,
    ) -> Report:
        """Read a file, a folder, an archive or an http(s) address. Unchanged files are skipped, changed ones replaced,
        deleted ones dropped.

        New files join `collection`, by default the folder's name. What can't be read is in `Report.problems`. The
        image-to-text model reads scans, and a picture or video that is added by itself; with `recognise=True` it reads
        every page, picture and video, and with `False` none.
        """
        name = os.fspath(path)
        if not name or (collection is not None and not collection.strip()):
            raise MathciteError("the path and the collection's name can't be empty")
        name = located(name)
        is_address = web.is_address(name)
        report = Report(collection or (web.host_of(name) if is_address else default_collection(Path(name))))
        with opening(name, report.tell, recognise, self._progress) as source:
            adding = Adding(web.public(name) if is_address else name, report, collection is not None, vectors)
            is_watched = os.path.isdir(name) and Path(name) != STARTER_NOTES.resolve()
            return self._take_in(source, adding, recognise, is_watched)

    def folders(self) -> list[str]:
        """Those that have been added, and not removed."""
        return list(watched_folders(self._catalogue)) if self.back_ends.is_writer else []

    def follow(self, folder: str) -> Report:
        """Add one of `folders` again as it was added, less the files that have since been removed from the library."""
        if not (how := watched_folders(self._catalogue).get(folder)):
            raise NotFound(f"{folder}: this folder is not in the library")
        report = Report(how.collection)
        if not (os.path.isdir(folder) and os.listdir(folder)):  # so looks a disk that is not mounted
            return report
        with opening(folder, report.tell, how.recognise, self._progress) as source:
            adding = Adding(folder, report, False, how.vectors, frozenset(how.left_out))
            return self._take_in(source, adding, how.recognise)

    def download(
        self, name: str, collection: str | None = None, vectors: bool = True, *, mirror: str | None = None
    ) -> Report:
        """Fetch an open collection, such as `planetmath`, and add it. Doing so again follows its changes."""
        wanted = open_collection(name)
        report = Report(collection or wanted.name, licence=wanted.licence)
        with wanted.fetched(mirror or Settings().mirror, report.tell, self._progress) as source:
            return self._take_in(source, Adding(wanted.via, report, collection is not None, vectors), False)

    def _take_in(self, source: Source, adding: Adding, recognise: bool | None, is_watched: bool = False) -> Report:
        with self._writing() as catalogue:
            read = adding.read(source, Reader(source, recognise, self._progress), catalogue, self._progress)
            self._updater(catalogue).update(embed=adding.vectors)
            report = adding.report
            report.documents, report.passages, report.formulas, report.unread_formulas = catalogue.tally(read)
            report.notes += [*catalogue.not_understood(read), *source.skipped]
            if is_watched:
                watch(catalogue, adding.name, Watched(report.collection, adding.vectors, recognise))
        return report

    def remove(self, target: str | os.PathLike[str]) -> int:
        """Take out what was added by this path or address, or else the collection of that name. Returns how many
        documents went."""
        name = os.fspath(target)
        added = web.public(name) if web.is_address(name) else str(Path(name).expanduser().resolve())
        with self._writing() as catalogue:
            paths = list(catalogue.files_under(added)) if name else []
            paths = [added] if web.is_address(name) and added in paths else paths
            if not (paths := paths or catalogue.files_of(name.rstrip("/"))):
                raise NotFound(f"{name}: the library has no such file, folder or collection")
            return self._remove(catalogue, paths)

    def remove_files(self, paths: list[str]) -> int:
        """By the names that `holdings` gives them."""
        with self._writing() as catalogue:
            return self._remove(catalogue, paths)

    def _remove(self, catalogue: Catalogue, paths: list[str]) -> int:
        leave_out(catalogue, paths)
        documents = catalogue.remove(paths)
        self._updater(catalogue).update(embed=False)
        return documents

    def collections(self) -> list[str]:
        return self.searcher.passages.collections()

    def holdings(self, collection: str | None = None) -> list[Holding]:
        """The collections, or the files of one."""
        self.searcher.scope({"collections": None if collection is None else [collection]})
        return self.searcher.passages.holdings(collection)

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

    def complete(self, typed: str, k: int = 8) -> list[Completion]:
        """Formulas and names that could finish what is being typed."""
        self._indexes.refresh()
        return complete(typed, k, self.searcher.passages, self._indexes)

    def related(self, text: str, k: int = 8, **filters: Unpack[Filters]) -> Related:
        """The likely subjects of some words or a formula, and the words and formulas that go with it. The library must
        have been trained."""
        return related(read_query(text), k, self._indexes, self.searcher, filters)

    @property
    def is_trained(self) -> bool:
        return bool(self.searcher.passages.state().space_generation)

    def _passage(self, passage_id: str) -> Stored:
        if own := self.searcher.passages.by_key(passage_id):
            return own
        raise NotFound(f"the library has no passage with the id {passage_id!r}")

    def similar(self, passage_id: str, k: int = 10, **options: Unpack[SearchOptions]) -> list[Hit]:
        """More passages like this one."""
        own = self._passage(passage_id)
        query = read_query(shorten(embedded_text(own.title, own.heading, own.text), MAX_QUERY_LENGTH - 1))
        return self.searcher.search(query, k, SIGNALS, options, but=own)

    def links(self, passage_id: str) -> Links:
        """A theorem's proof or a proof's theorem, what it refers to, and where it is used."""
        return self.searcher.structure.links(self._passage(passage_id))

    def numbered(self, reference: Reference, **filters: Unpack[Filters]) -> list[list[Hit]]:
        """The passages of each thing that has this printed number."""
        found = numbered(reference, self.searcher.passages, self.searcher.structure, self.searcher.scope(filters))
        return [list(map(plain_hit, passages)) for passages in found]

    def meanings(self, symbol: str, passage_id: str | None = None, **filters: Unpack[Filters]) -> list[Introduction]:
        """What a symbol stands for in a passage or, with none, the commonest things that it stands for."""
        if passage_id is None:
            return self.searcher.symbols.commonest(symbol, self.searcher.scope(filters))
        return self.searcher.symbols.at(self._passage(passage_id), [key_of(symbol)])

    def picture(self, passage_id: str) -> bytes:
        """As PNG, the page or frame that a passage's formulas were rebuilt from or recognised in."""
        from mathcite.sources.pages.pictures import as_png

        own = self._passage(passage_id)
        if data := self.searcher.passages.original(own):
            return as_png(data, own.page)
        raise NotFound(f"the passage {passage_id} was not read from a PDF or a picture")

    def neighbours(self, passage_id: str, before: int = 0, after: int = 0) -> list[Hit]:
        """A passage with those around it in its document, in order. Empty if the library has no such passage."""
        if not (own := self.searcher.passages.by_key(passage_id)):
            return []
        ids = range(own.id - min(before, _FARTHEST), own.id + min(after, _FARTHEST) + 1)
        return list(map(plain_hit, self.searcher.passages.by_ids(ids, own.document)))
