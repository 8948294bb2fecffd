"""Whom an answer is for: that changes which passages come first, what is added to them, and a model's wording."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from mathcite.agent.weighing.evidence import Evidence
from mathcite.errors import MathciteError
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.library import Library
from mathcite.sources.documents import Kind


class Audience(StrEnum):
    STUDENT = "student"
    EDUCATOR = "educator"
    RESEARCHER = "researcher"


_PREFERRED = {
    Audience.STUDENT: (Kind.DEFINITION, Kind.EXAMPLE, Kind.ANSWER),
    Audience.EDUCATOR: (Kind.THEOREM, Kind.EXAMPLE, Kind.EXERCISE),
    Audience.RESEARCHER: (Kind.THEOREM, Kind.PROOF),
}
# What goes with a statement, in the order that it is shown.
_COMPANIONS = {
    Audience.STUDENT: (Kind.EXAMPLE,),
    Audience.EDUCATOR: (Kind.PROOF, Kind.REMARK, Kind.EXAMPLE, Kind.EXERCISE),
    Audience.RESEARCHER: (Kind.PROOF, Kind.THEOREM),
}
_PREFERENCE = 0.5  # in rank: enough to settle a near tie, and never to pass a passage that is clearly better
_NEARBY = 4


def read_audience(name: str | None) -> Audience | None:
    try:
        return Audience(name.strip().lower()) if name else None
    except ValueError:
        raise MathciteError(f"the audience is one of {', '.join(Audience)}, not {name!r}") from None


def preferred(evidence: Sequence[Evidence], audience: Audience | None) -> list[Evidence]:
    kinds = _PREFERRED[audience] if audience else ()
    moved = [replace(item, rank=item.rank + _PREFERENCE * (item.hit.kind in kinds)) for item in evidence]
    return sorted(moved, key=lambda item: -item.rank)


def companions(statement: Hit, audience: Audience, library: Library) -> list[Hit]:
    """The example, proof or exercise that follows a statement, and for a researcher a result that it rests on."""
    if statement.kind not in (Kind.THEOREM, Kind.DEFINITION):
        return []
    links, following = library.links(statement.passage_id), []
    for hit in library.neighbours(statement.passage_id, after=_NEARBY)[1:]:
        if hit.kind in (Kind.THEOREM, Kind.DEFINITION):
            break
        following += [hit] if hit.kind != Kind.PROOF else []
    around = [*links.proof, *following, *(hit for hit in links.uses if hit.kind == Kind.THEOREM)]
    firsts = (next((hit for hit in around if hit.kind == kind), None) for kind in _COMPANIONS[audience])
    return [hit for hit in firsts if hit]
