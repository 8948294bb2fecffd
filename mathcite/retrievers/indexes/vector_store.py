"""Chroma, with one Chroma collection for each of the library's: a metadata filter would cost more than the search."""

import hashlib
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from filelock import FileLock

from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.storage.failures import reported
from mathcite.retrievers.storage.passages import State

BATCH = 5000  # Chroma refuses more than 5,461, and writes out all its ids after each
CONFIGURATION = {"hnsw": {"space": "ip", "ef_search": 200}}


def name_in_chroma(collection: str) -> str:
    return "c" + hashlib.sha256(collection.encode()).hexdigest()[:32]  # it allows few characters in a name


class VectorStore(ABC):
    place: str  # as the catalogue records it
    is_fragile: bool  # whether a write that is cut short can damage it
    batch = BATCH

    @abstractmethod
    def _call(self, collection: str, verb: str, **arguments: Any) -> Any:
        """Chroma's own method of that name."""

    @abstractmethod
    @contextmanager
    def using(self, state: Callable[[], State]) -> Iterator[Self]:
        """Around every use."""

    @abstractmethod
    def exists(self, library: str) -> bool: ...

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def _batches(self, ids: Sequence[int]) -> Iterator[tuple[slice, list[str]]]:
        for start in range(0, len(ids), self.batch):
            yield (batch := slice(start, start + self.batch)), list(map(str, ids[batch]))

    def add(self, collection: str, ids: Sequence[int], vectors: Vectors) -> None:
        for batch, names in self._batches(ids):
            self._call(collection, "upsert", ids=names, embeddings=vectors[batch])

    def remove(self, collection: str, ids: Sequence[int]) -> None:
        for _, names in self._batches(ids):
            self._call(collection, "delete", ids=names)

    def count(self, collection: str) -> int:
        return int(self._call(collection, "count"))

    def ids(self, collection: str) -> list[int]:
        starts = range(0, self.count(collection), BATCH)
        pages = (self._call(collection, "get", include=[], limit=BATCH, offset=start)["ids"] for start in starts)
        return [int(number) for page in pages for number in page]

    def vectors(self, collection: str, ids: Sequence[int]) -> dict[int, Vectors]:
        """Of those that it has."""
        found: dict[int, Vectors] = {}
        for _, names in self._batches(ids):
            reply = self._call(collection, "get", ids=names, include=["embeddings"])
            found.update(zip(map(int, reply["ids"]), np.array(reply["embeddings"], np.float32), strict=True))
        return found

    def nearest(self, vector: Vectors, limit: int, collections: Sequence[str]) -> list[int]:
        replies = [
            self._call(name, "query", query_embeddings=vector[None], n_results=limit, include=["distances"])
            for name in collections
        ]
        found = chain.from_iterable(zip(reply["distances"][0], reply["ids"][0], strict=True) for reply in replies)
        return [int(number) for _, number in sorted(found)[:limit]]


class EmbeddedStore(VectorStore):
    """Chroma in a folder is not safe for two processes at once, and goes stale when another writes."""

    place, is_fragile = "", True

    def __init__(self, folder: Path) -> None:
        self._folder, self._generation = folder, ""
        self._locks = threading.RLock(), FileLock(folder.with_suffix(".lock"))
        self._client: Any = None
        self._collections: dict[str, Any] = {}

    @contextmanager
    def using(self, state: Callable[[], State]) -> Iterator[Self]:
        with self._locks[0], self._locks[1]:
            if (generation := state().store_generation) != self._generation:
                self.close()
                self._generation = generation
            yield self

    def exists(self, library: str) -> bool:
        return self._folder.exists()

    def close(self) -> None:
        with self._locks[0]:
            if self._client is not None:
                self._client.close()
            self._client, self._collections = None, {}

    def clear(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _open(self) -> Any:
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient as Shared

        try:
            return chromadb.PersistentClient(self._folder, chromadb.config.Settings(anonymized_telemetry=False))
        except Exception:
            # Chroma keeps the system that failed to start, and would hand it to every later client of this folder.
            Shared._identifier_to_system.pop(str(self._folder), None)
            Shared._identifier_to_refcount.pop(str(self._folder), None)
            raise

    @reported()
    def _call(self, collection: str, verb: str, **arguments: Any) -> Any:
        if self._client is None:
            self._client = self._open()
        if collection not in self._collections:
            self._collections[collection] = self._client.get_or_create_collection(
                name_in_chroma(collection), configuration=CONFIGURATION, embedding_function=None
            )
        return getattr(self._collections[collection], verb)(**arguments)


_stores: WeakValueDictionary[Path, EmbeddedStore] = WeakValueDictionary()
_opening = threading.Lock()


def embedded_store(folder: Path) -> EmbeddedStore:
    """One for each folder: Chroma's clients of a folder share one engine, which closes only when they all do."""
    with _opening:
        return _stores.setdefault(folder, EmbeddedStore(folder))
