"""What a symbol stands for in a passage, by what that passage, its theorem or its section says."""

import re
from collections import defaultdict
from dataclasses import dataclass

from mathcite.formulas.finding.meanings import Meaning, key_of, symbols_in
from mathcite.retrievers.following.structure import Structure
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.showing.explaining import plain_hit
from mathcite.retrievers.storage.passages import Passages, Said, Stored
from mathcite.retrievers.storage.scope import Scope
from mathcite.sources.documents import Kind, headings_in

_LOOK_BACK = 12  # passages
_COMMONEST, _MOST_COUNTED = 3, 5000
_ARTICLE = re.compile(r"\b(?:the|an?) ")


@dataclass(frozen=True, slots=True)
class Introduction:
    latex: str
    meaning: str  # Markdown
    hit: Hit  # the passage that says so
    start: int  # where in its text


class Symbols:
    def __init__(self, passages: Passages, structure: Structure) -> None:
        self._passages, self._structure = passages, structure

    def _in_force(self, passage: Stored) -> list[Stored]:
        """The passages whose notation holds here, nearest first. A theorem's, a proof's or an example's is its own."""
        earlier = self._passages.by_ids(range(passage.id - _LOOK_BACK, passage.id + 1), passage.document)[::-1]
        own = next((place + 1 for place, each in enumerate(earlier) if not each.continues), len(earlier))
        statement = self._structure.statement(passage)
        stated = self._structure.whole(statement)[::-1] if statement else []
        around = [each for each in earlier[own:] if each.kind == Kind.TEXT and _is_under(passage.heading, each.heading)]
        return [*earlier[:own], *stated, *around]

    def _found(self, passage: Stored, symbols: list[str], offset: int) -> list[tuple[Meaning, Stored]]:
        passages = self._in_force(passage)
        places = {each.id: place for place, each in reversed(list(enumerate(passages)))}

        def distance(said: Said) -> tuple[int, bool, int]:
            start = said.meaning.start
            return (
                places[said.passage],
                not said.meaning.is_stated,
                abs(start - offset) if said.passage == passage.id else -start,
            )

        found = sorted(self._passages.meanings(places, symbols), key=distance, reverse=True)
        nearest = {said.meaning.symbol: (said.meaning, passages[places[said.passage]]) for said in found}
        return [nearest[symbol] for symbol in symbols if symbol in nearest]

    def at(self, passage: Stored, symbols: list[str]) -> list[Introduction]:
        return [_introduction(*found) for found in self._found(passage, symbols, 0)]

    def of_formula(self, passage: Stored, latex: str | None) -> dict[str, str]:
        found = self._found(passage, symbols_in(latex), passage.text.find(latex)) if latex else []
        return {meaning.latex: meaning.phrase for meaning, _ in found}

    def commonest(self, symbol: str, scope: Scope) -> list[Introduction]:
        alike = defaultdict(list)
        for said in self._passages.meanings_of(key_of(symbol), scope, _MOST_COUNTED):
            alike[_ARTICLE.sub("", said.meaning.phrase.lower())].append(said)

        def rarity(own: list[Said]) -> tuple[int, int]:
            return -len({said.document for said in own}), -sum(said.meaning.is_stated for said in own)

        firsts = [own[0] for own in sorted(alike.values(), key=rarity)[:_COMMONEST]]
        return [_introduction(said.meaning, own) for said in firsts for own in self._passages.by_ids([said.passage])]


def _introduction(meaning: Meaning, passage: Stored) -> Introduction:
    return Introduction(meaning.latex, meaning.phrase, plain_hit(passage), meaning.start)


def _is_under(heading: str, outer: str) -> bool:
    trail = headings_in(outer) if outer else []
    return headings_in(heading)[: len(trail)] == trail
