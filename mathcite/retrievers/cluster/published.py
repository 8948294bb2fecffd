"""`Passages`, from what the writer has published: all that a process with no catalogue needs in order to answer."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from mathcite.errors import Forbidden, MathciteError, Unavailable
from mathcite.formulas.finding.meanings import Meaning
from mathcite.retrievers.cluster.cluster import Cluster, keyword
from mathcite.retrievers.cluster.opensearch_index import Json, OpenSearchIndex, within
from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.hits import Holding
from mathcite.retrievers.indexes.entries import SCHEME
from mathcite.retrievers.indexes.vector_store import VectorStore
from mathcite.retrievers.solutions import is_worked
from mathcite.retrievers.storage.passages import Said, State, Stored
from mathcite.retrievers.storage.scope import Scope

_MOST_BUCKETS = 60_000  # OpenSearch refuses more than 65,535


class Published:
    def __init__(self, cluster: Cluster, index: OpenSearchIndex, store: VectorStore, hides_solutions: bool) -> None:
        self._cluster, self._index, self._store, self._hides_solutions = cluster, index, store, hides_solutions

    def state(self) -> State:
        if not (notice := self._cluster.notice()):
            return State()
        if not notice.get("scheme"):
            raise Unavailable(f"the cluster {self._cluster.name} is being built by its writer")
        if notice["scheme"] != SCHEME:
            raise Unavailable(f"the cluster {self._cluster.name} was written by another version of mathcite")
        state = State(*notice["state"])
        if state.has_vectors and not self._store.place:
            raise MathciteError("this library's vectors are in a Chroma server: set MATHCITE_CHROMA_URL")
        return state

    def collections(self) -> list[str]:
        return list(self._cluster.notice().get("collections", []))

    def holdings(self, collection: str | None) -> list[Holding]:
        if collection is not None:
            raise Forbidden("only the library's writer can list its files")
        counted = {"terms": {"field": "collections", "size": _MOST_BUCKETS // 2, "order": {"_key": "asc"}}}
        found = self._index.aggregate({"each": {**counted, "aggs": {"opening": {"filter": {"term": {"opens": True}}}}}})
        state = self.state()
        with self._store.using(lambda: state) as store:
            return [
                Holding(name, each["opening"]["doc_count"], count, count - (state.has_vectors and store.count(name)))
                for each in found["each"]["buckets"]
                for name, count in [(each["key"], each["doc_count"])]
            ]

    def _shown(self, hits: list[Json]) -> list[tuple[Stored, Json]]:
        found = ((Stored(*hit["_source"]["content"]["passage"]), hit["_source"]["content"]) for hit in hits)
        return [
            (own, content)
            for own, content in found
            if not (self._hides_solutions and is_worked(own.kind, own.path, own.title, own.heading, own.text))
        ]

    def _fetched(self, ids: Iterable[int]) -> list[tuple[Stored, Json]]:
        return self._shown(self._index.sources(sorted(set(ids)), "content"))

    def _where(self, limit: int, *filters: Json) -> list[tuple[Stored, Json]]:
        hidden = [{"term": {"worked": True}}] * self._hides_solutions
        query = {"bool": {"filter": filters, "must_not": hidden}}
        reply = self._index.find({"query": query, "size": limit, "sort": ["id"], "_source": ["content"]})
        return self._shown(reply["hits"]["hits"])

    def by_ids(self, ids: Iterable[int], document: int | None = None) -> list[Stored]:
        if document is None:
            return [own for own, _ in self._fetched(ids)]
        wanted = list(ids)
        return [own for own, _ in self._where(len(wanted), {"terms": {"id": wanted}}, {"term": {"document": document}})]

    def by_key(self, key: str) -> Stored | None:
        return next((own for own, _ in self._where(1, {"term": {"key": key}})), None) if key.isascii() else None

    def named(self, name: str, role: str, scope: Scope, limit: int, document: int | None = None) -> list[Stored]:
        filters = [{"term": {"named": keyword(role, name)}}, *within(Scope(scope.collections, scope.kinds))]
        filters += [] if document is None else [{"term": {"document": document}}]
        return [own for own, _ in self._where(limit, *filters)]

    def names(self, ids: Iterable[int], roles: Collection[str]) -> list[str]:
        named = (name for _, content in self._fetched(ids) for role, name in content["names"] if role in roles)
        return list(dict.fromkeys(named))

    @staticmethod
    def _said(found: list[tuple[Stored, Json]], symbols: Collection[str]) -> list[Said]:
        return [
            Said(own.id, own.document, Meaning(*meaning))
            for own, content in found
            for meaning in content["meanings"]
            if meaning[0] in symbols
        ]

    def meanings(self, ids: Iterable[int], symbols: Collection[str]) -> list[Said]:
        return self._said(self._fetched(ids), symbols)

    def meanings_of(self, symbol: str, scope: Scope, limit: int) -> list[Said]:
        filters = {"term": {"introduces": keyword(symbol)}}, *within(Scope(scope.collections, scope.kinds))
        return self._said(self._where(limit, *filters), [symbol])[:limit]

    def occurrences(self, formulas: Iterable[int], limit: int, among: Collection[int] = ()) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        every, step = list(formulas), _MOST_BUCKETS // (limit + 1)
        for some in (every[start : start + step] for start in range(0, len(every), step)):
            first = {"terms": {"field": "id", "size": limit, "shard_size": limit, "order": {"_key": "asc"}}}
            each = {"terms": {"field": "formulas", "include": some, "size": len(some)}, "aggs": {"first": first}}
            query = {"bool": {"filter": [{"terms": {"formulas": some}}, *within(Scope(ids=tuple(among)))]}}
            for bucket in self._index.aggregate({"each": each}, query)["each"]["buckets"]:
                found[bucket["key"]] = [passage["key"] for passage in bucket["first"]["buckets"]]
        return found

    def formulas_in(self, ids: Iterable[int]) -> list[int]:
        wanted = list(ids)
        body = {"query": {"terms": {"id": wanted}}, "size": len(wanted), "stored_fields": "_none_"}
        hits = self._index.find({**body, "docvalue_fields": ["formulas"]})["hits"]["hits"]
        return list({formula for hit in hits for formula in hit.get("fields", {}).get("formulas", ())})

    def vectors(self, ids: Sequence[int], collections: Collection[str]) -> tuple[list[int], Vectors]:
        with self._store.using(self.state) as store:
            found = {number: own for name in collections for number, own in store.vectors(name, ids).items()}
        return list(found), np.array(list(found.values()), np.float32)

    def space(self) -> bytes | None:
        return self._cluster.space()

    def original(self, passage: Stored) -> bytes | None:
        raise Forbidden("only the library's writer has the pages and pictures that passages were read from")
