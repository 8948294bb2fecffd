"""The vectors in a Chroma server, by its HTTP API: Chroma's own client would wait for ever for one that has hung."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from mathcite.errors import Unavailable
from mathcite.retrievers.cluster.server import READING_SECONDS, WRITING_SECONDS, Server
from mathcite.retrievers.indexes.vector_store import CONFIGURATION, VectorStore, name_in_chroma
from mathcite.retrievers.storage.passages import State

_COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"
_LISTED = 100
_OF_NO_COLLECTION = {"count": 0, "get": {"ids": [], "embeddings": []}, "query": {"ids": [[]], "distances": [[]]}}


class ServedStore(VectorStore):
    """Its collections' names start with the library's id, so that libraries can share a server."""

    place, is_fragile = "server", False
    batch = 2000  # a request can have 40 MB

    def __init__(self, url: str) -> None:
        self._server, self._state = Server("Chroma", url), State()
        self._ids: dict[str, str] = {}

    @contextmanager
    def using(self, state: Callable[[], State]) -> Iterator[Self]:
        if (now := state()) != self._state:
            self._state, self._ids = now, {}
        yield self

    def _names(self, library: str) -> list[str]:
        pages = (
            self._server.call("GET", f"{_COLLECTIONS}?limit={_LISTED}&offset={start}")
            for start in itertools.count(0, _LISTED)
        )
        names = (each["name"] for page in itertools.takewhile(bool, pages) for each in page)
        return [name for name in names if name.startswith(f"{library}-")]

    def exists(self, library: str) -> bool:
        return bool(self._names(library))

    def clear(self) -> None:
        self.close()
        for name in self._names(self._state.library):
            self._server.if_found("DELETE", f"{_COLLECTIONS}/{name}", seconds=WRITING_SECONDS)

    def close(self) -> None:
        self._ids = {}

    def _id(self, collection: str, create: bool) -> str | None:
        ids, name = self._ids, f"{self._state.library}-{name_in_chroma(collection)}"
        if collection not in ids:
            made = {"name": name, "configuration": CONFIGURATION, "get_or_create": True}
            found = (
                self._server.call("POST", _COLLECTIONS, made)
                if create
                else self._server.if_found("GET", f"{_COLLECTIONS}/{name}")
            )
            if found:
                ids[collection] = found["id"]
        return ids.get(collection)

    def _call(self, collection: str, verb: str, **arguments: Any) -> Any:
        is_read = verb in _OF_NO_COLLECTION
        if not (own := self._id(collection, create=verb == "upsert")):  # it may have been added without vectors
            if verb in ("query", "get") and not (
                self._ids or self._state.vectors_are_waiting or self.exists(self._state.library)
            ):
                raise Unavailable(
                    f"{self._server.name} lacks the library's vectors: run `mathcite doctor` on the writer"
                )
            return _OF_NO_COLLECTION.get(verb)
        method, seconds = "GET" if verb == "count" else "POST", READING_SECONDS if is_read else WRITING_SECONDS
        try:
            return self._server.call(method, f"{_COLLECTIONS}/{own}/{verb}", arguments or None, seconds)
        except Unavailable:
            self.close()  # the server may come back with other ids
            raise
