"""How the indexes catch up with the catalogue, after any write or any crash."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING
from uuid import uuid4

from mathcite.progress import progress_bar
from mathcite.retrievers.embedding.embedders import DEFAULT_EMBEDDER, Vectors, default_embedder, load_embedder
from mathcite.retrievers.embedding.gpu import on_a_gpu
from mathcite.retrievers.indexes.entries import SCHEME, Batch, entries
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.indexes.vector_store import BATCH
from mathcite.retrievers.learning.space import Space
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, digest_of, embedded_text
from mathcite.retrievers.storage.catalogued import Catalogued
from mathcite.tools.pool import in_order, processes_for

if TYPE_CHECKING:
    from mathcite.retrievers.cluster.cluster import Cluster

_HAS_VECTOR = "EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND v.embedder = ?)"
_INDEXED_TOGETHER, _EMBEDDED_TOGETHER, _EMBEDDED_TOGETHER_ON_A_GPU = 200, 128, 2048
_SECONDS_BETWEEN_COMMITS = 120


@dataclass(frozen=True)
class Updater:
    """Whatever writes needs the writer's catalogue, and the library's lock."""

    catalogue: Catalogue
    indexes: Indexes
    cluster: Cluster | None
    progress: bool

    @property
    def embedder(self) -> str:
        return self.catalogue.get("embedder") or DEFAULT_EMBEDDER

    @property
    def _scheme(self) -> str:
        return f"{SCHEME}, in the cluster {self.cluster.name}" if self.cluster else SCHEME

    def _indexed(self, table: str) -> int:
        return int(self.catalogue.get(f"{table} indexed") or 0)

    def is_behind(self) -> bool:
        return bool(
            (self.cluster and not self.cluster.is_in_step(self.catalogue, self.cluster.notice()))
            or self.tuples_are_lost()
            or self._store_is_lost()
            or self.catalogue.rows("SELECT 1 FROM removed LIMIT 1")
            or self.catalogue.rows("SELECT 1 FROM passages WHERE id > ? LIMIT 1", self._indexed("passages"))
            or self.catalogue.get("vectors are waiting")
        )

    def tuples_are_lost(self) -> bool:
        indexes = self.indexes.passages, self.indexes.formulas
        return self.catalogue.get("scheme") != self._scheme or not all(index.is_sound() for index in indexes)

    def _store_is_lost(self) -> bool:
        if self.catalogue.get("store is being written"):
            return True
        store, is_filled = self.indexes.store, self.catalogue.rows("SELECT 1 FROM passages WHERE in_store LIMIT 1")
        return bool(is_filled) and (
            self.catalogue.get("store place") != store.place or not store.exists(self.catalogue.get("library id"))
        )

    def condemn_tuples(self) -> None:
        self.catalogue.set("scheme", "")

    def condemn_store(self) -> None:
        self.catalogue.set("store is being written", "yes")

    def _publish(self) -> None:
        if self.cluster:
            self.cluster.publish(self.catalogue, self.indexes.store.place)

    def update(self, embed: bool) -> None:
        self.update_tuples()
        if embed:
            self.embed()
        self.update_store()

    def _batches(self) -> Iterator[Batch]:
        catalogue, last_formula = self.catalogue, self._indexed("formulas")
        for page in catalogue.pages(after=self._indexed("passages"), size=_INDEXED_TOGETHER):
            first = catalogue.rows("SELECT min(id) FROM passages WHERE document = ?", page[0].document)[0][0]
            openings = {first, *(b.id for a, b in pairwise(page) if a.document != b.document)}
            sql = """SELECT id, collection, latex FROM formulas
                WHERE id > ? AND id <= (SELECT max(+formula) FROM occurrences WHERE passage BETWEEN ? AND ?)
                ORDER BY id"""
            formulas = catalogue.rows(sql, last_formula, page[0].id, page[-1].id)
            last_formula = formulas[-1][0] if formulas else last_formula
            yield Batch(page, openings, formulas)

    def update_tuples(self) -> None:
        catalogue, indexes = self.catalogue, (self.indexes.passages, self.indexes.formulas)
        if self.tuples_are_lost():
            self.condemn_tuples()
            self._publish()
            for index in indexes:
                catalogue.set(f"{index.layout.name} indexed", 0)
                index.clear()
        if catalogue.drop_unused():
            self.indexes.tokens.keep_only(catalogue.path)
        done = {index.layout.name: self._indexed(index.layout.name) for index in indexes}
        total, faults = catalogue.count("p.id > ?", done["passages"]), list[tuple[bool, str | None, int]]()

        def removed(place: str) -> list[int]:
            return [row[0] for row in catalogue.rows("SELECT id FROM removed WHERE place = ?", place)]

        def commit() -> float:
            formulas.commit()
            passages.commit()
            with catalogue.transaction():
                while faults:
                    catalogue.rows("UPDATE formulas SET unread = ?, unknown_command = ? WHERE id = ?", *faults.pop())
                catalogue.rows("DELETE FROM removed WHERE place != 'vectors'")
                for name, last in done.items():
                    catalogue.set(f"{name} indexed", last)
                catalogue.set("scheme", self._scheme)
                catalogue.set("tuples generation", uuid4())
            self._publish()
            return time.monotonic()

        with (
            self.indexes.formulas.writing(done["formulas"], removed("formulas")) as formulas,
            self.indexes.passages.writing(done["passages"], removed("passages")) as passages,
            progress_bar(self.progress, "Indexing", total, "passages") as bar,
            closing(in_order(entries, self._batches(), processes_for(total))) as batches,
        ):
            committed = time.monotonic()
            for made in batches:
                formulas.add(made.formulas)
                passages.add(self.cluster.with_contents(made.passages, catalogue) if self.cluster else made.passages)
                faults += made.faults
                done["passages"] = made.passages[-1].id
                done["formulas"] = made.formulas[-1].id if made.formulas else done["formulas"]
                bar.update(len(made.passages))
                if time.monotonic() - committed > _SECONDS_BETWEEN_COMMITS:
                    committed = commit()
            commit()

    def change_embedder(self, name: str) -> None:
        load_embedder(name)  # a wrong name must fail before anything is changed
        with self.catalogue.transaction():
            self.catalogue.set("embedder", name)
            self.catalogue.set("embedder is changing", "yes")
            self.condemn_store()
        self.update_store()

    def change_space(self, space: Space | None) -> None:
        with self.catalogue.transaction():
            self.catalogue.rows("DELETE FROM spaces")
            if space:
                self.catalogue.rows("INSERT INTO spaces VALUES (?)", space.packed())
            self.catalogue.set("space generation", uuid4() if space else "")
        self._publish()

    def _embedded(self, texts: list[str], name: str) -> Vectors:
        if name != DEFAULT_EMBEDDER or self.indexes.tokens.is_full():
            return load_embedder(name).embed(texts)
        vectors = default_embedder().embed(texts, tokens := dict[str, bytes]())
        self.indexes.tokens.put({digest_of(text): own for text, own in tokens.items()}, evict=False)
        return vectors

    def embed(self) -> None:
        """Compute the vectors that are wanted and missing. Each batch is kept, so an interrupted run resumes."""
        catalogue, name = self.catalogue, self.embedder
        missing = (f"NOT p.in_store AND f.wants_vectors AND NOT {_HAS_VECTOR}", name)
        total = catalogue.count(*missing)
        gpu = on_a_gpu(name, total)
        with progress_bar(self.progress, "Embedding", total, "passages") as bar:
            for page in catalogue.pages(*missing, size=_EMBEDDED_TOGETHER_ON_A_GPU if gpu else _EMBEDDED_TOGETHER):
                texts = [embedded_text(p.title, p.heading, p.text) for p in page]
                vectors = gpu.embed(texts) if gpu else self._embedded(texts, name)
                with catalogue.transaction():
                    for passage, vector in zip(page, vectors, strict=True):
                        sql = "INSERT OR IGNORE INTO vectors SELECT digest, ?, ? FROM passages WHERE id = ?"
                        catalogue.rows(sql, name, vector.tobytes(), passage.id)
                    catalogue.set("embedder", name)
                    catalogue.set("vectors are waiting", "yes")
                bar.update(len(page))
        catalogue.set("embedder is changing", "")

    def _waiting(self) -> Iterator[dict[str, list[int]]]:
        """By collection, the passages whose vectors the store lacks."""
        sql = (
            f"SELECT id, collection FROM passages p WHERE NOT in_store AND id > ? AND {_HAS_VECTOR} ORDER BY id LIMIT ?"
        )
        last = 0
        while page := self.catalogue.rows(sql, last, self.embedder, BATCH):
            by_collection = defaultdict(list)
            for last, collection in page:
                by_collection[collection].append(last)
            yield by_collection

    def update_store(self) -> None:
        """Make Chroma hold exactly the vectors that the catalogue has."""
        catalogue, source = self.catalogue, Catalogued(self.catalogue)
        if self.indexes.store.place:
            catalogue.identity()
        with self.indexes.store.using(source.state) as store:
            if self._store_is_lost():
                self.condemn_store()
                self._publish()
                store.clear()
                catalogue.rows("UPDATE passages SET in_store = 0 WHERE in_store")
                catalogue.rows("DELETE FROM removed WHERE place = 'vectors'")
            removed = catalogue.rows(
                "SELECT collection, json_group_array(id) FROM removed WHERE place = 'vectors' GROUP BY 1"
            )
            total = source.state().has_vectors and catalogue.count(f"NOT p.in_store AND {_HAS_VECTOR}", self.embedder)
            with catalogue.transaction():
                # A kill during Chroma's flush can damage it with no sign, so any write that didn't finish condemns it.
                catalogue.set("store is being written", "yes" if store.is_fragile and (removed or total) else "")
                catalogue.set("vectors are waiting", "yes" if total else "")
                catalogue.set("store place", store.place)
            for collection, ids in removed:
                store.remove(collection, json.loads(ids))
            with progress_bar(self.progress, "Storing vectors", total, "passages") as bar:
                for page in self._waiting() if total else ():
                    for collection, ids in page.items():
                        store.add(collection, *source.vectors(ids, [collection]))
                        catalogue.rows(f"UPDATE passages SET in_store = 1 WHERE id {AMONG}", ids)
                        bar.update(len(ids))
            if removed or total:
                store.close()
            with catalogue.transaction():
                catalogue.rows("DELETE FROM removed WHERE place = 'vectors'")
                if removed or total or not source.state().has_vectors:  # or readers would load it again for nothing
                    catalogue.set("store generation", uuid4())
                catalogue.set("store is being written", "")
                catalogue.set("vectors are waiting", "")
        self._publish()
