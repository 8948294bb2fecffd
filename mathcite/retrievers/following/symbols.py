"""What a symbol stands for in a passage, by what that passage, its theorem or its section says."""

from dataclasses import dataclass

from mathcite.formulas.finding.meanings import key_of, symbols_in
from mathcite.retrievers.following.structure import Structure
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.showing.explaining import plain_hit
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, Stored
from mathcite.retrievers.storage.scope import Scope
from mathcite.sources.documents import Kind, headings_in

_LOOK_BACK = 12  # passages
_COMMONEST = 3


@dataclass(frozen=True, slots=True)
class Introduction:
    latex: str
    meaning: str  # Markdown
    hit: Hit  # the passage that says so
    start: int  # where in its text


class Symbols:
    def __init__(self, catalogue: Catalogue, structure: Structure) -> None:
        self._catalogue, self._structure = catalogue, structure

    def _in_force(self, passage: Stored) -> list[Stored]:
        """The passages whose notation holds here, nearest first. A theorem's, a proof's or an example's is its own."""
        earlier = self._catalogue.passages(
            "p.document = ? AND p.id BETWEEN ? AND ? ORDER BY p.id DESC",
            passage.document,
            passage.id - _LOOK_BACK,
            passage.id,
        )
        own = next((place + 1 for place, each in enumerate(earlier) if not each.continues), len(earlier))
        statement = self._structure.statement(passage)
        stated = self._structure.whole(statement)[::-1] if statement else []
        around = [each for each in earlier[own:] if each.kind == Kind.TEXT and _is_under(passage.heading, each.heading)]
        return [*earlier[:own], *stated, *around]

    def _found(self, passage: Stored, symbols: list[str], offset: int) -> list[tuple[str, str, Stored, int]]:
        passages = self._in_force(passage)
        places = {each.id: place for place, each in reversed(list(enumerate(passages)))}
        sql = (
            f"SELECT passage, symbol, latex, phrase, is_stated, start FROM meanings "
            f"WHERE passage {AMONG} AND +symbol {AMONG}"
        )

        def distance(row: tuple[int, str, str, str, bool, int]) -> tuple[int, bool, int]:
            return places[row[0]], not row[4], abs(row[5] - offset) if row[0] == passage.id else -row[5]

        nearest = {
            row[1]: row for row in sorted(self._catalogue.rows(sql, list(places), symbols), key=distance, reverse=True)
        }
        return [
            (row[2], row[3], passages[places[row[0]]], row[5]) for symbol in symbols if (row := nearest.get(symbol))
        ]

    def at(self, passage: Stored, symbols: list[str]) -> list[Introduction]:
        return [
            Introduction(latex, phrase, plain_hit(own), start)
            for latex, phrase, own, start in self._found(passage, symbols, 0)
        ]

    def of_formula(self, passage: Stored, latex: str | None) -> dict[str, str]:
        found = self._found(passage, symbols_in(latex), passage.text.find(latex)) if latex else []
        return {symbol: phrase for symbol, phrase, _, _ in found}

    def commonest(self, symbol: str, scope: Scope) -> list[Introduction]:
        sql = f"""SELECT min(m.passage), m.latex, m.phrase, m.start FROM meanings m JOIN passages p ON p.id = m.passage
            WHERE m.symbol = ?1 AND (?2 = '[]' OR p.collection {AMONG.replace("?", "?2")})
            AND (?3 = '[]' OR p.kind {AMONG.replace("?", "?3")})
            GROUP BY replace(replace(replace(' ' || lower(m.phrase), ' the ', ' '), ' an ', ' '), ' a ', ' ')
            ORDER BY count(DISTINCT p.document) DESC, sum(m.is_stated) DESC, 1 LIMIT {_COMMONEST}"""
        rows = self._catalogue.rows(sql, key_of(symbol), list(scope.collections), list(scope.kinds))
        return [
            Introduction(latex, phrase, plain_hit(passage), start)
            for number, latex, phrase, start in rows
            for passage in self._catalogue.passages("p.id = ?", number)
        ]


def _is_under(heading: str, outer: str) -> bool:
    trail = headings_in(outer) if outer else []
    return headings_in(heading)[: len(trail)] == trail
