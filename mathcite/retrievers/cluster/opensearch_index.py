"""A tuple index in OpenSearch."""

import itertools
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson

from mathcite.errors import Unavailable
from mathcite.retrievers.cluster.cluster import CONTENTS, Cluster
from mathcite.retrievers.cluster.server import WRITING_SECONDS, Refused
from mathcite.retrievers.indexes.bags import Record
from mathcite.retrievers.indexes.entries import FILTERS, PASSAGES, Entry, Layout, Term, lengths_in
from mathcite.retrievers.indexes.tuple_index import Terms, TupleIndex, Writer
from mathcite.retrievers.storage.scope import EVERYWHERE, Scope

Json = dict[str, Any]
_BULK_BYTES = 8 * 2**20
_PAGE, _MOST_HITS, _MOST_IDS = 10_000, 100_000, 1_000_000
_BUSY = 429
_LONGEST_TERM = 8000  # characters: Lucene refuses a term of 32,766 bytes


def within(scope: Scope) -> list[Json]:
    return [{"terms": {name: values}} for name, values in scope.filters.items()]


class OpenSearchIndex(TupleIndex):
    def __init__(self, cluster: Cluster, layout: Layout) -> None:
        super().__init__(layout)
        self._cluster, self._server, self._path = cluster, cluster.server, f"/{cluster.name}-{layout.name}"
        self._routes: list[str] = []

    def refresh(self) -> None:
        self._routes = []
        super().refresh()

    def is_sound(self) -> bool:
        return self._server.if_found("GET", f"{self._path}/_settings") is not None

    def damage(self) -> str | None:
        status = self._server.call("GET", f"/_cluster/health{self._path}")["status"]
        return "has a shard that no node holds" if status == "red" else None

    def clear(self) -> None:
        self.refresh()
        layout = self.layout
        properties: Json = {
            "id": {"type": "long"},
            "bag": {"type": "binary"},
            "about": {"type": "keyword", "index": False, "doc_values": False},
            **{name: {"type": "keyword", "ignore_above": _LONGEST_TERM} for name in FILTERS},
            **{name: {"type": "text", "analyzer": "given", "index_options": "freqs"} for name in layout.fields},
            **{f"{name}_length": {"type": "integer", "index": False} for name in layout.bagged},
            **(CONTENTS if layout == PASSAGES else {}),
        }
        settings = {
            "number_of_shards": self._cluster.shards,
            **self._cluster.replicas,
            "refresh_interval": -1,  # until a commit
            "max_result_window": _MOST_HITS,
            "max_terms_count": _MOST_IDS,
            "analysis": {
                "tokenizer": {"given": {"type": "whitespace", "max_token_length": _LONGEST_TERM}},
                "analyzer": {"given": {"tokenizer": "given"}},
            },
        }
        mappings = {"dynamic": "strict", "properties": properties, "_source": {"includes": ["bag", "about", "content"]}}
        self._server.if_found("DELETE", self._path, seconds=WRITING_SECONDS)
        self._server.call("PUT", self._path, {"settings": settings, "mappings": mappings}, WRITING_SECONDS)

    @contextmanager
    def writing(self, after: int, removed: Sequence[int]) -> Iterator[Writer]:
        """An entry replaces the one with its id, so nothing past `after` need be deleted first."""
        self._bulk(b'{"delete":{"_id":"%d"}}\n' % number for number in removed)
        yield self

    def add(self, entries: Sequence[Entry]) -> None:
        self._bulk(b'{"index":{"_id":"%d"}}\n%b\n' % (entry.id, self._source(entry)) for entry in entries)

    def commit(self) -> None:
        shards = self._server.call("POST", f"{self._path}/_refresh", seconds=WRITING_SECONDS)["_shards"]
        if shards["failed"]:
            raise Unavailable(f"{self._server.name} couldn't refresh {shards['failed']} shards")

    def _source(self, entry: Entry) -> bytes:
        lengths = lengths_in(entry.bag, self.layout) if self.layout.needs_mean_lengths else ()
        return orjson.dumps(
            {
                "id": entry.id,
                "bag": b64encode(entry.bag).decode(),
                "about": entry.about,
                **entry.filters,
                **dict(zip(self.layout.fields, entry.texts, strict=True)),
                **{f"{name}_length": length for name, length in lengths},
                **(entry.published or {}),
            }
        )

    def _bulk(self, actions: Iterable[bytes]) -> None:
        batch, size = [], 0
        for action in actions:
            batch.append(action)
            if (size := size + len(action)) > _BULK_BYTES or len(batch) == _PAGE:
                self._send(batch)
                batch, size = [], 0
        if batch:
            self._send(batch)

    def _send(self, actions: list[bytes]) -> None:
        """A bulk request succeeds though its actions fail. Those that the server was too busy for are sent again."""
        path = f"{self._path}/_bulk?filter_path=items.*.status,items.*.error"
        for attempt in itertools.count():
            try:
                items = self._server.call("POST", path, b"".join(actions), WRITING_SECONDS)["items"]
                outcomes = [outcome for item in items for outcome in item.values()]
            except Refused as error:
                if error.status != _BUSY:
                    raise
                outcomes = [{"status": _BUSY}] * len(actions)
            for outcome in outcomes:
                if "error" in outcome and outcome["status"] != _BUSY:
                    raise Unavailable(f"{self._server.name} refused an entry ({outcome['error'].get('reason')})")
            actions = [action for action, outcome in zip(actions, outcomes, strict=True) if outcome["status"] == _BUSY]
            if not actions:
                return
            self._server.pause(attempt)

    def _missing(self) -> None:
        """Until there is a writer, the library is empty."""
        if self._cluster.notice().get("scheme"):
            raise Unavailable(f"{self._server.name} has lost {self._path[1:]}: run `mathcite doctor` on the writer")

    def find(self, body: Json) -> Json:
        """A shard that doesn't answer is an error, and not a shorter list."""
        path = f"{self._path}/_search?allow_partial_search_results=false"
        if reply := self._server.if_found("POST", path, {"track_total_hits": False, **body}):
            return dict(reply)
        self._missing()
        return {"hits": {"hits": [], "total": {"value": 0}}, "aggregations": defaultdict(lambda: defaultdict(list))}

    def _documents(self, path: str, body: Json) -> list[Json]:
        found: list[Json] = self._server.call("POST", f"{self._path}/{path}", body)["docs"]
        if error := next((each["error"] for each in found if "error" in each), None):
            if error["type"] != "index_not_found_exception":
                raise Unavailable(f"{self._server.name} can't read {self._path[1:]} ({error.get('reason')})")
            self._missing()
        return [each for each in found if each.get("found")]

    def sources(self, ids: Iterable[int], fields: str) -> list[Json]:
        wanted = list(map(str, ids))
        return self._documents(f"_mget?realtime=false&_source_includes={fields}", {"ids": wanted}) if wanted else []

    def _top(self, query: Json, limit: int, **more: object) -> list[int]:
        # From doc values, since even `_id` would unpack each hit's stored fields.
        body = {"query": query, "size": min(limit, _MOST_HITS), "stored_fields": "_none_", "docvalue_fields": ["id"]}
        return [hit["fields"]["id"][0] for hit in self.find(body | more)["hits"]["hits"]]

    def ids(self) -> Iterator[int]:
        page = [0]
        while page := self._top({"range": {"id": {"gt": page[-1]}}}, _PAGE, sort=["id"]):
            yield from page

    def members(self, scope: Scope, limit: int) -> list[int]:
        return self._top({"bool": {"filter": within(scope)}}, limit)

    def count(self, scope: Scope, term: Term | None = None) -> int:
        query = {"bool": {"filter": within(scope) + ([{"term": dict([term])}] if term else [])}}
        return int(self.find({"query": query, "size": 0, "track_total_hits": True})["hits"]["total"]["value"])

    def _a_route_to_each_shard(self) -> list[str]:
        if not self._routes and (every := self._server.if_found("GET", f"{self._path}/_search_shards")):
            routes: dict[int, str] = {}
            for route in itertools.takewhile(lambda _: len(routes) < len(every["shards"]), map(str, itertools.count())):
                shard = self._server.call("GET", f"{self._path}/_search_shards?routing={route}")["shards"][0][0]
                routes[shard["shard"]] = route
            self._routes = list(routes.values())
        return self._routes

    def look_up(self, terms: Sequence[Term]) -> list[int]:
        """The term vectors of a made-up document give one shard's counts without a search, so each shard is asked."""
        made_up: dict[str, list[str]] = defaultdict(list)
        for field, term in terms:
            made_up[field].append(term)
        asked = {"doc": {field: " ".join(own) for field, own in made_up.items()}, "term_statistics": True}
        asked |= dict.fromkeys(("field_statistics", "positions", "offsets", "payloads"), False)
        documents = [{**asked, "routing": route} for route in self._a_route_to_each_shard()]
        counts: Counter[Term] = Counter()
        for shard in self._documents("_mtermvectors", {"docs": documents}) if documents and self.size() else ():
            for field, found in shard["term_vectors"].items():
                counts.update({(field, term): about.get("doc_freq", 0) for term, about in found["terms"].items()})
        return [counts[term] for term in terms]

    def best(self, terms: Terms, limit: int, scope: Scope = EVERYWHERE, prefix: Term | None = None) -> list[int]:
        clauses = [{"term": {field: {"value": term, "boost": weight}}} for (field, term), weight in terms.items()]
        if prefix:
            clauses.append({"prefix": {prefix[0]: {"value": prefix[1], "rewrite": "top_terms_20"}}})
        return self._top({"bool": {"should": clauses, "minimum_should_match": 1, "filter": within(scope)}}, limit)

    def records(self, ids: Sequence[int]) -> list[Record]:
        found = self.sources(ids, "bag,about")
        return [(int(each["_id"]), b64decode(each["_source"]["bag"]), each["_source"]["about"]) for each in found]

    def aggregate(self, aggregations: Json, query: Json | None = None) -> Json:
        body = {"size": 0, "aggs": aggregations, "query": query or {"match_all": {}}}
        found: Json = self.find(body)["aggregations"]
        return found
