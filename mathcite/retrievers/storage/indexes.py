"""The indexes of one library, and how they catch up with its catalogue after any write or any crash."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import numpy as np
from filelock import FileLock

from mathcite.errors import MathciteError
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.searching import tuples
from mathcite.progress import progress_bar
from mathcite.retrievers.embedding.embedders import DEFAULT_EMBEDDER, Vectors, default_embedder, load_embedder
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, Stored, digest_of, embedded_text
from mathcite.retrievers.storage.failures import IndexFailure
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.storage.token_cache import TokenCache
from mathcite.retrievers.storage.tuple_index import TupleIndex
from mathcite.retrievers.storage.vector_store import VectorStore
from mathcite.retrievers.words import phrases, said, words_of

_SCHEME = f"tuples {tuples.SCHEME}, fields 2"
WORD_FIELDS = ("title", "topics", "words", "question", "phrases", "symbols")
_IN_PASSAGES = ("layout", "paths", "values")
_IN_FORMULAS = (*_IN_PASSAGES, "shapes", "subformulas", "tokens")
_HAS_VECTOR = "EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND v.embedder = ?)"
_EMBEDDING_BATCH = 128
_READ_WHOLE, _MOST_OVERSAMPLED = 5000, 20


def _passage_fields(passage: Stored) -> dict[str, Sequence[str]]:
    found = [tuples.document_tuples(span.source) for part in (passage.title, passage.text) for span in delimited(part)]
    tags = json.loads(passage.tags)
    title, words = words_of(f"{passage.title} {passage.heading}"), words_of(passage.text)
    return {
        "collections": [passage.collection],
        "kinds": [passage.kind],
        "tags": [tag.casefold() for tag in tags],
        "title": title,
        "topics": words_of(" ".join(tags)),
        "words": words,
        "question": words_of(passage.question),
        "phrases": phrases(title) + phrases(words),
        "symbols": said(token for formula in found for token in formula.tokens),
        **{name: [term for formula in found for term in getattr(formula, name)] for name in _IN_PASSAGES},
    }


class Indexes:
    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        """`catalogue` is for reading. Each method that writes is given the writer's, and needs the library's lock."""
        self.passages = TupleIndex(folder / "tuples" / "passages", (*WORD_FIELDS, *_IN_PASSAGES))
        self.formulas = TupleIndex(folder / "tuples" / "formulas", _IN_FORMULAS, stored=_IN_FORMULAS)
        self._store = VectorStore(folder / "vectors")
        self.tokens = TokenCache(folder)
        self._catalogue = catalogue
        self._store_locks = threading.RLock(), FileLock(folder / "vectors.lock")
        self._tuples_seen = self._store_seen = ""

    def close(self) -> None:
        with self._store_locks[0]:
            self._store.close()
        self.passages.refresh()
        self.formulas.refresh()

    @property
    def embedder(self) -> str:
        return self._catalogue.get("embedder") or DEFAULT_EMBEDDER

    def refresh(self) -> None:
        """See what has been written since the last search, by this process or another."""
        if (generation := self._catalogue.get("tuples generation")) != self._tuples_seen:
            self.passages.refresh()
            self.formulas.refresh()
            self._tuples_seen = generation

    @contextmanager
    def using_store(self) -> Iterator[VectorStore]:
        with self._store_locks[0], self._store_locks[1]:
            if (generation := self._catalogue.get("store generation")) != self._store_seen:
                self._store.close()
                self._store_seen = generation
            yield self._store

    def has_vectors(self) -> bool:
        return bool(self._catalogue.rows("SELECT 1 FROM vectors WHERE embedder = ? LIMIT 1", self.embedder))

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> list[int]:
        """The store knows only collections. Under another filter, few passages are read whole and many oversampled."""
        if scope == Scope(scope.collections):
            return self._nearest_in_store(vector, limit, scope.collections)
        count = self.passages.size(scope)
        if count <= _READ_WHOLE:
            numbers, vectors = self.vectors(self.passages.members(scope, count + 1))
            return [numbers[place] for place in np.argsort(-vectors @ vector)[:limit]] if numbers else []
        wider = limit * min(_MOST_OVERSAMPLED, self.passages.size(Scope(scope.collections)) // count)
        near = self._nearest_in_store(vector, wider, scope.collections)
        return self.passages.members(replace(scope, ids=tuple(near)), len(near)) if near else []

    def _nearest_in_store(self, vector: Vectors, limit: int, collections: Sequence[str]) -> list[int]:
        if self._catalogue.get("store is being written"):
            return []  # the other signals' candidates still get their cosines, from the catalogue
        try:
            with self.using_store() as store:
                return store.nearest(vector, limit, collections or self._catalogue.collections())
        except IndexFailure as error:
            raise MathciteError(f"the vector store can't be read ({error}): `mathcite doctor` rebuilds it") from error

    def vectors(self, ids: list[int]) -> tuple[list[int], Vectors]:
        """Those of the passages that have a vector, and their vectors."""
        sql = (
            f"SELECT p.id, v.vector FROM passages p JOIN vectors v USING (digest) WHERE v.embedder = ? AND p.id {AMONG}"
        )
        rows = self._catalogue.rows(sql, self.embedder, ids)
        flat = np.frombuffer(b"".join(row[1] for row in rows), np.float32)
        return [row[0] for row in rows], flat.reshape(len(rows), -1) if rows else flat

    def are_behind(self) -> bool:
        catalogue = self._catalogue
        return bool(
            self.tuples_are_lost()
            or self._store_is_lost()
            or catalogue.rows("SELECT 1 FROM removed LIMIT 1")
            or catalogue.rows(
                "SELECT 1 FROM passages WHERE id > ? LIMIT 1", int(catalogue.get("passages indexed") or 0)
            )
            or catalogue.get("vectors are waiting")
        )

    def tuples_are_lost(self) -> bool:
        return self._catalogue.get("scheme") != _SCHEME or not (self.passages.is_sound() and self.formulas.is_sound())

    def _store_is_lost(self) -> bool:
        # A kill during Chroma's flush can damage it with no sign, so any write that didn't finish condemns it.
        missing = not self._store.folder.exists() and self._catalogue.rows(
            "SELECT 1 FROM passages WHERE in_store LIMIT 1"
        )
        return bool(missing or self._catalogue.get("store is being written"))

    def condemn_tuples(self, catalogue: Catalogue) -> None:
        catalogue.set("scheme", "")

    def condemn_store(self, catalogue: Catalogue) -> None:
        catalogue.set("store is being written", "yes")

    def update_tuples(self, catalogue: Catalogue, progress: bool) -> None:
        if self.tuples_are_lost():
            self.condemn_tuples(catalogue)
            for name, index in (("passages", self.passages), ("formulas", self.formulas)):
                catalogue.set(f"{name} indexed", 0)
                index.clear()
        if catalogue.drop_unused():
            self.tokens.keep_only(catalogue.path)
        passages_done, formulas_done = (int(catalogue.get(f"{name} indexed")) for name in ("passages", "formulas"))
        faults: list[tuple[bool, str | None, int]] = []

        def new_passages() -> Iterator[list[Stored]]:
            with progress_bar(progress, "Indexing", catalogue.count("p.id > ?", passages_done), "passages") as bar:
                for page in catalogue.pages(after=passages_done):
                    yield page
                    bar.update(len(page))

        def removed(place: str) -> list[int]:
            return [row[0] for row in catalogue.rows("SELECT id FROM removed WHERE place = ?", place)]

        # Both are written together, so that each formula is parsed once, while its tuples are still cached.
        with (
            self.formulas.writing(formulas_done, removed("formulas")) as add_formula,
            self.passages.writing(passages_done, removed("passages")) as add_passage,
        ):
            for page in new_passages():
                for passage in page:
                    add_passage(passage.id, _passage_fields(passage))
                last = catalogue.rows(
                    f"SELECT max(formula) FROM occurrences WHERE passage {AMONG}", [p.id for p in page]
                )
                sql = "SELECT id, collection, latex FROM formulas WHERE id > ? AND id <= ? ORDER BY id"
                for formulas_done, collection, latex in catalogue.rows(sql, formulas_done, last[0][0] or 0):  # noqa: B020
                    found = tuples.document_tuples(latex)
                    fields = {name: getattr(found, name) for name in _IN_FORMULAS}
                    add_formula(formulas_done, {"collections": [collection], **fields})
                    if found.unknown_command or not found.readable:
                        faults.append((not found.readable, found.unknown_command, formulas_done))
                passages_done = page[-1].id
        with catalogue.transaction():
            for fault in faults:
                catalogue.rows("UPDATE formulas SET unread = ?, unknown_command = ? WHERE id = ?", *fault)
            catalogue.rows("DELETE FROM removed WHERE place != 'vectors'")
            catalogue.set("passages indexed", passages_done)
            catalogue.set("formulas indexed", formulas_done)
            catalogue.set("scheme", _SCHEME)
            catalogue.set("tuples generation", uuid4())

    def change_embedder(self, catalogue: Catalogue, name: str) -> None:
        load_embedder(name)  # a wrong name must fail before anything is changed
        with catalogue.transaction():
            catalogue.set("embedder", name)
            catalogue.set("embedder is changing", "yes")
            self.condemn_store(catalogue)

    def _embedded(self, texts: list[str], name: str) -> Vectors:
        if name != DEFAULT_EMBEDDER:
            return load_embedder(name).embed(texts)
        vectors = default_embedder().embed(texts, tokens := dict[str, bytes]())
        self.tokens.put({digest_of(text): own for text, own in tokens.items()}, evict=False)
        return vectors

    def embed(self, catalogue: Catalogue, progress: bool) -> None:
        """Compute the vectors that are wanted and missing. Each batch is kept, so an interrupted run resumes."""
        name = self.embedder
        missing = (f"NOT p.in_store AND f.wants_vectors AND NOT {_HAS_VECTOR}", name)
        with progress_bar(progress, "Embedding", catalogue.count(*missing), "passages") as bar:
            for page in catalogue.pages(*missing):
                for start in range(0, len(page), _EMBEDDING_BATCH):
                    batch = page[start : start + _EMBEDDING_BATCH]
                    vectors = self._embedded([embedded_text(p.title, p.heading, p.text) for p in batch], name)
                    with catalogue.transaction():
                        for passage, vector in zip(batch, vectors, strict=True):
                            catalogue.rows(
                                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", passage.digest, name, vector.tobytes()
                            )
                        catalogue.set("embedder", name)
                        catalogue.set("vectors are waiting", "yes")
                    bar.update(len(batch))
        catalogue.set("embedder is changing", "")

    def update_store(self, catalogue: Catalogue, progress: bool) -> None:
        """Make Chroma hold exactly the vectors that the catalogue has."""
        waiting = (f"NOT p.in_store AND {_HAS_VECTOR}", self.embedder)
        with self.using_store() as store:
            if self._store_is_lost():
                store.clear()
                catalogue.rows("UPDATE passages SET in_store = 0 WHERE in_store")
                catalogue.rows("DELETE FROM removed WHERE place = 'vectors'")
            removed = catalogue.rows(
                "SELECT collection, json_group_array(id) FROM removed WHERE place = 'vectors' GROUP BY 1"
            )
            total = catalogue.count(*waiting)
            catalogue.set("store is being written", "yes" if removed or total else "")
            for collection, ids in removed:
                store.remove(collection, json.loads(ids))
            with progress_bar(progress, "Storing vectors", total, "passages") as bar:
                for page in catalogue.pages(*waiting):
                    by_collection = defaultdict(list)
                    for passage in page:
                        by_collection[passage.collection].append(passage.id)
                    for collection, ids in by_collection.items():
                        store.add(collection, *self.vectors(ids))
                        catalogue.rows(f"UPDATE passages SET in_store = 1 WHERE id {AMONG}", ids)
                    bar.update(len(page))
            store.close()
            with catalogue.transaction():
                catalogue.rows("DELETE FROM removed WHERE place = 'vectors'")
                catalogue.set("store generation", uuid4())
                catalogue.set("store is being written", "")
                catalogue.set("vectors are waiting", "")
