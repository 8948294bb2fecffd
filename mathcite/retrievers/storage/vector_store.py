"""Chroma, with one Chroma collection for each of the library's: a metadata filter would cost more than the search."""

import hashlib
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.storage.failures import reported

_BATCH = 5000  # Chroma refuses more than 5,461


class VectorStore:
    """Not safe for two processes at once.

    The library holds a lock around each use, and closes it after others write.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._client: Any = None
        self._collections: dict[str, Any] = {}

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
        self._client, self._collections = None, {}

    def clear(self) -> None:
        self.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _open(self) -> Any:
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient as Shared

        try:
            return chromadb.PersistentClient(self.folder, chromadb.config.Settings(anonymized_telemetry=False))
        except Exception:
            # Chroma keeps the system that failed to start, and would hand it to every later client of this folder.
            Shared._identifier_to_system.pop(str(self.folder), None)
            Shared._identifier_to_refcount.pop(str(self.folder), None)
            raise

    def _collection(self, name: str) -> Any:
        if self._client is None:
            self._client = self._open()
        if name not in self._collections:
            self._collections[name] = self._client.get_or_create_collection(
                "c" + hashlib.sha256(name.encode()).hexdigest()[:32],  # Chroma allows few characters in a name
                configuration={"hnsw": {"space": "ip", "ef_search": 200}},
                embedding_function=None,
            )
        return self._collections[name]

    @reported()
    def add(self, collection: str, ids: Sequence[int], vectors: Vectors) -> None:
        for start in range(0, len(ids), _BATCH):
            batch = slice(start, start + _BATCH)
            self._collection(collection).upsert(ids=list(map(str, ids[batch])), embeddings=vectors[batch])

    @reported()
    def remove(self, collection: str, ids: Sequence[int]) -> None:
        for start in range(0, len(ids), _BATCH):
            self._collection(collection).delete(ids=list(map(str, ids[start : start + _BATCH])))

    def ids(self, collection: str) -> list[int]:
        own = self._collection(collection)
        pages = (own.get(include=[], limit=_BATCH, offset=start)["ids"] for start in range(0, own.count(), _BATCH))
        return [int(number) for page in pages for number in page]

    def vectors(self, collection: str, ids: Sequence[int]) -> Vectors:
        reply = self._collection(collection).get(list(map(str, ids)), include=["embeddings"])
        by_id = dict(zip(reply["ids"], reply["embeddings"], strict=True))
        return np.array([by_id[str(number)] for number in ids], np.float32)

    @reported()
    def nearest(self, vector: Vectors, limit: int, collections: Sequence[str]) -> list[int]:
        replies = [
            self._collection(name).query(vector[None], n_results=limit, include=["distances"]) for name in collections
        ]
        found = chain.from_iterable(zip(reply["distances"][0], reply["ids"][0], strict=True) for reply in replies)
        return [int(number) for _, number in sorted(found)[:limit]]
