"""Formulas that a user keeps by name."""

from dataclasses import dataclass

from mathcite.errors import MathciteError, NotFound
from mathcite.retrievers.people.database import Database
from mathcite.retrievers.people.text import MAX_NAME, tidied
from mathcite.retrievers.query import formula_query

MOST_CARDS = 1000


@dataclass(frozen=True, slots=True)
class Card:
    name: str
    latex: str


@dataclass(frozen=True)
class Cards:
    database: Database
    learner: str

    def keep(self, name: str, latex: str) -> Card:
        card = Card(tidied(name, "a card's name", MAX_NAME), formula_query(latex).formulas[0].span.source)
        kept = {each.name: each for each in self.all()}
        if kept.get(card.name, card) != card:
            raise MathciteError(f"another card is named {card.name!r}: choose a new name, or delete that one")
        if len(kept) >= MOST_CARDS:
            raise MathciteError(f"at most {MOST_CARDS:,} cards can be kept: delete some")
        self.database.rows("INSERT OR IGNORE INTO cards VALUES (?, ?, ?)", self.learner, card.name, card.latex)
        return card

    def all(self) -> list[Card]:
        sql = "SELECT name, latex FROM cards WHERE learner = ? ORDER BY name COLLATE NOCASE"
        return [Card(*row) for row in self.database.rows(sql, self.learner)]

    def delete(self, name: str) -> None:
        if not self.database.rows("DELETE FROM cards WHERE learner = ? AND name = ? RETURNING 1", self.learner, name):
            raise NotFound(f"you have no card named {name!r}")
