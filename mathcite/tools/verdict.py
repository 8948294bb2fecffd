"""What the checker says."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum


class Relation(StrEnum):
    EQUIVALENT = "equivalent"
    IMPLIES = "implies"
    IMPLIED_BY = "implied_by"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Verdict:
    relation: Relation
    proved: bool = False  # by an exact method, and not by agreement at sample points
    conditions: tuple[str, ...] = ()  # LaTeX: where two expressions with different domains agree
    counterexample: Mapping[str, str] | None = None  # a LaTeX value for each variable
    reason: str = ""

    def _repr_markdown_(self) -> str:
        return f"**{self.relation}**: {self.reason}"

    def because(self, reason: str) -> Verdict:
        return replace(self, reason=reason)


def unknown(reason: str) -> Verdict:
    return Verdict(Relation.UNKNOWN, reason=reason)


def provided(needed: Iterable[str]) -> str:
    listed = " and ".join(f"${condition}$" for condition in needed)
    return listed and f", provided that {listed}"
