"""`Passages`, from the catalogue."""

import json
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from mathcite.formulas.finding.meanings import Meaning
from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.hits import Holding
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue
from mathcite.retrievers.storage.passages import Said, State, Stored
from mathcite.retrievers.storage.scope import Scope

_IN_SCOPE = f"(? OR +p.collection {AMONG}) AND (? OR +p.kind {AMONG})"
_MEANINGS = """SELECT p.id, p.document, m.symbol, m.latex, m.phrase, m.start, m.is_stated
    FROM meanings m JOIN passages p ON p.id = m.passage"""
_STATE = (
    "library id",
    "embedder",
    "tuples generation",
    "store generation",
    "store is being written",
    "vectors are waiting",
    "space generation",
)


def _in_scope(scope: Scope) -> tuple[object, ...]:
    return not scope.collections, list(scope.collections), not scope.kinds, list(scope.kinds)


class Catalogued:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def state(self) -> State:
        known = dict(self._catalogue.rows(f"SELECT key, value FROM meta WHERE key {AMONG}", list(_STATE)))
        library, embedder, tuples, store, writing, waiting, space = (known.get(key, "") for key in _STATE)
        has_vectors = self._catalogue.rows("SELECT 1 FROM vectors WHERE embedder = ? LIMIT 1", embedder)
        return State(library, embedder, bool(has_vectors), tuples, store, bool(writing), bool(waiting), space)

    def collections(self) -> list[str]:
        return self._catalogue.collections()

    def holdings(self, collection: str | None) -> list[Holding]:
        sql = f"""SELECT f.{"collection" if collection is None else "path"}, count(DISTINCT d.id), count(p.id),
            count(p.id) - coalesce(sum(p.in_store), 0)
            FROM files f LEFT JOIN documents d ON d.file = f.id LEFT JOIN passages p ON p.document = d.id
            WHERE ?1 IS NULL OR f.collection = ?1 GROUP BY 1 ORDER BY 1"""
        return [Holding(*row) for row in self._catalogue.rows(sql, collection)]

    def by_ids(self, ids: Iterable[int], document: int | None = None) -> list[Stored]:
        condition = f"p.id {AMONG} AND coalesce(+p.document = ?, 1) ORDER BY p.id"
        return self._catalogue.passages(condition, list(ids), document)

    def by_key(self, key: str) -> Stored | None:
        return next(iter(self._catalogue.passages("p.key = ?", key)), None)

    def named(self, name: str, role: str, scope: Scope, limit: int, document: int | None = None) -> list[Stored]:
        condition = f"""p.id IN (SELECT passage FROM names WHERE name = ? AND role = ?)
            AND coalesce(+p.document = ?, 1) AND {_IN_SCOPE} ORDER BY p.id LIMIT ?"""
        return self._catalogue.passages(condition, name, role, document, *_in_scope(scope), limit)

    def names(self, ids: Iterable[int], roles: Collection[str]) -> list[str]:
        sql = f"SELECT DISTINCT name FROM names WHERE passage {AMONG} AND role {AMONG}"
        return [row[0] for row in self._catalogue.rows(sql, list(ids), list(roles))]

    def _said(self, condition: str, *values: object) -> list[Said]:
        rows = self._catalogue.rows(f"{_MEANINGS} WHERE {condition}", *values)
        return [Said(passage, document, Meaning(*meaning)) for passage, document, *meaning in rows]

    def meanings(self, ids: Iterable[int], symbols: Collection[str]) -> list[Said]:
        return self._said(f"m.passage {AMONG} AND +m.symbol {AMONG}", list(ids), list(symbols))

    def meanings_of(self, symbol: str, scope: Scope, limit: int) -> list[Said]:
        return self._said(f"m.symbol = ? AND {_IN_SCOPE} ORDER BY m.passage LIMIT ?", symbol, *_in_scope(scope), limit)

    def occurrences(self, formulas: Iterable[int], limit: int, among: Collection[int] = ()) -> dict[int, list[int]]:
        sql = f"""SELECT json_group_array(json_array(f.value, json((SELECT json_group_array(passage) FROM (
            SELECT passage FROM occurrences WHERE formula = f.value AND (? OR +passage {AMONG}) LIMIT ?)))))
            FROM json_each(?) f"""
        ((found,),) = self._catalogue.rows(sql, not among, list(among), limit, list(formulas))
        return {formula: passages for formula, passages in json.loads(found) if passages}

    def formulas_in(self, ids: Iterable[int]) -> list[int]:
        sql = f"SELECT DISTINCT formula FROM occurrences WHERE passage {AMONG}"
        return [row[0] for row in self._catalogue.rows(sql, list(ids))]

    def vectors(self, ids: Sequence[int], collections: Collection[str]) -> tuple[list[int], Vectors]:
        sql = f"""SELECT p.id, v.vector FROM main.passages p JOIN vectors v USING (digest)
            WHERE v.embedder = (SELECT value FROM meta WHERE key = 'embedder') AND p.id {AMONG}"""
        rows = self._catalogue.rows(sql, list(ids))
        flat = np.frombuffer(b"".join([row[1] for row in rows]), np.float32)
        return [row[0] for row in rows], flat.reshape(len(rows), -1) if rows else flat

    def space(self) -> bytes | None:
        return next((data for (data,) in self._catalogue.rows("SELECT data FROM spaces")), None)

    def original(self, passage: Stored) -> bytes | None:
        sql = "SELECT data FROM originals WHERE document = ? AND seconds IS ?"
        return next((data for (data,) in self._catalogue.rows(sql, passage.document, passage.seconds)), None)
