"""One library's indexes in OpenSearch: which folder writes them, and what it tells those who only read."""

import base64
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import orjson

from mathcite.errors import Forbidden, MathciteError, Unavailable
from mathcite.retrievers.cluster.server import WRITING_SECONDS, Refused, Server
from mathcite.retrievers.indexes.entries import SCHEME, Entry, Place
from mathcite.retrievers.solutions import is_worked
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, digest_of
from mathcite.retrievers.storage.catalogued import Catalogued
from mathcite.retrievers.storage.passages import State
from mathcite.settings import Settings

_KEYWORDS = {"type": "keyword", "doc_values": False}
# What a passage's entry has besides its terms, so that a reader needs no catalogue.
CONTENTS = {
    "content": {"type": "object", "enabled": False},
    "key": _KEYWORDS,
    "named": _KEYWORDS,
    "introduces": _KEYWORDS,
    "formulas": {"type": "long"},
    "document": {"type": "long"},
    "opens": {"type": "boolean"},
    "worked": {"type": "boolean"},
}


def keyword(*parts: str) -> str:
    """Short, whatever a document calls its things."""
    return digest_of(*parts).hex()


def _turn_of(catalogue: Catalogue) -> int:
    return int(catalogue.get("cluster turn") or 0)


def _whole_number(name: str, text: str, least: int) -> int:
    if not re.fullmatch(r"\d{1,4}", text, re.ASCII) or int(text) < least:
        raise MathciteError(f"MATHCITE_{name} must be a whole number, at least {least}")
    return int(text)


class Cluster:
    def __init__(self, url: str, settings: Settings) -> None:
        self.server, self.name = Server("OpenSearch", url), settings.cluster_name
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", self.name):
            raise MathciteError("MATHCITE_CLUSTER_NAME can have only small letters, digits, - and _")
        self.shards = _whole_number("SHARDS", settings.shards, 1)
        # As many as there are nodes for, so that a cluster of one is healthy.
        self.replicas = {"auto_expand_replicas": f"0-{_whole_number('REPLICAS', settings.replicas, 0)}"}
        self._notices = f"/{self.name}-notice"

    def _found(self) -> dict[str, Any]:
        return self.server.if_found("GET", f"{self._notices}/_doc/library") or {}

    def notice(self) -> dict[str, Any]:
        """What the writer last published. It is empty until a folder has become the writer."""
        return dict(self._found().get("_source", {}))

    def announce(self, **changes: object) -> None:
        self.server.call("POST", f"{self._notices}/_update/library?retry_on_conflict=5", {"doc": changes})

    def objection(self, catalogue: Catalogue, notice: dict[str, Any]) -> str | None:
        """Why this folder is not the writer."""
        if notice and notice["library"] != catalogue.get("library id"):
            return (
                f"the cluster {self.name} is written by another library's folder, and can only be read from here. "
                "For a library of its own, set MATHCITE_CLUSTER_NAME"
            )
        if notice and notice["turn"] > _turn_of(catalogue):
            return (
                f"this folder is an older copy of the one that writes the cluster {self.name}. "
                "To make it the writer, and undo the changes since, run `mathcite doctor --rebuild`"
            )
        return None

    def is_in_step(self, catalogue: Catalogue, notice: dict[str, Any]) -> bool:
        """The catalogue counts a turn first, so it may be one ahead."""
        return bool(notice) and _turn_of(catalogue) - notice["turn"] in (0, 1)

    def take_turn(self, catalogue: Catalogue, hints_only: bool, take_over: bool) -> None:
        """Before each write. Both sides count the turns, so that either can tell that it has missed one."""
        found, own = self._found(), _turn_of(catalogue)
        notice = found.get("_source", {})
        if objection := self.objection(catalogue, notice):
            if not (take_over and notice["library"] == catalogue.get("library id")):
                raise Forbidden(objection)
        if self.is_in_step(catalogue, notice):
            turn = notice["turn"] + 1
        else:
            catalogue.set("scheme", "")
            turn = max(own, notice.get("turn", 0)) + 2  # so that no other cluster of this library is in step
        catalogue.set("cluster turn", turn)
        mine = {**notice, "library": catalogue.identity(), "turn": turn, "hints_only": hints_only}
        if not self.server.if_found("GET", self._notices):
            made = {"settings": self.replicas, "mappings": {"enabled": False}}
            self.server.call("PUT", self._notices, made, WRITING_SECONDS)
        unchanged = f"if_seq_no={found['_seq_no']}&if_primary_term={found['_primary_term']}" if notice else ""
        try:
            self.server.call("PUT", f"{self._notices}/_doc/library?{unchanged or 'op_type=create'}", mine)
        except Refused as error:
            raise (
                Unavailable("another program has just written to the cluster") if error.status == 409 else error
            ) from None

    def space(self) -> bytes | None:
        found = self.server.if_found("GET", f"{self._notices}/_doc/space")
        return base64.b64decode(found["_source"]["data"]) or None if found else None

    def publish(self, catalogue: Catalogue, store_place: str) -> None:
        state = Catalogued(catalogue).state()
        if state.space_generation != State(*self.notice().get("state", ())).space_generation:
            data = base64.b64encode(Catalogued(catalogue).space() or b"").decode()
            self.server.call("PUT", f"{self._notices}/_doc/space", {"data": data}, WRITING_SECONDS)
        is_served = bool(store_place) and catalogue.get("store place") == store_place
        self.announce(
            scheme=SCHEME if catalogue.get("scheme") else "",
            state=list(state._replace(has_vectors=state.has_vectors and is_served)),
            collections=catalogue.collections(),
        )

    def with_contents(self, entries: Sequence[Entry], catalogue: Catalogue) -> list[Entry]:
        ids = [entry.id for entry in entries]

        def by_passage(columns: str, table: str) -> dict[int, list[list[Any]]]:
            found = defaultdict(list)
            for passage, *row in catalogue.rows(f"SELECT passage, {columns} FROM {table} WHERE passage {AMONG}", ids):
                found[passage].append(row)
            return found

        names, formulas = by_passage("role, name", "names"), by_passage("formula", "occurrences")
        meanings = by_passage("symbol, latex, phrase, start, is_stated", "meanings")
        return [
            entry._replace(
                published={
                    "content": {"passage": list(own), "names": names[own.id], "meanings": meanings[own.id]},
                    "key": own.key,
                    "named": [keyword(*name) for name in names[own.id]],
                    "introduces": [keyword(meaning[0]) for meaning in meanings[own.id]],
                    "formulas": [formula for (formula,) in formulas[own.id]],
                    "document": own.document,
                    "opens": Place(*orjson.loads(entry.about)).is_opening,
                    "worked": is_worked(own.kind, own.path, own.title, own.heading, own.text),
                }
            )
            for entry, own in zip(entries, Catalogued(catalogue).by_ids(ids), strict=True)
        ]
