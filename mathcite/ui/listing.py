"""Hits and measures as the terminal shows them."""

from typing import TYPE_CHECKING

from mathcite.retrievers.hits import Hit, Links
from mathcite.retrievers.showing.sources import label, match_in_words, meanings_in_words, place, standing

if TYPE_CHECKING:
    from mathcite.retrievers.evaluation.measures import Evaluation

_SHOWN_DUPLICATES = 3


def _named(hit: Hit) -> str:
    return f"{label(hit)} ({place(hit.location, hit.collection)}, id {hit.passage_id})"


def links_entry(links: Links) -> str:
    proved = [links.statement] if links.statement else []
    groups = {"Proves": proved, "Proof": links.proof[:1], "Uses": links.uses, "Used by": links.used_by}
    lists = ["\n  ".join([f"{name}:", *map(_named, hits)]) for name, hits in groups.items() if hits]
    return "\n".join(lists) or "It has no proof or statement in the library, and no links lead to it or from it."


def hit_entry(rank: int, hit: Hit, explain: bool) -> str:
    lines = [f"{rank}. {_named(hit)}", hit.marked, *filter(None, (match_in_words(hit), meanings_in_words(hit)))]
    if hit.entailment:
        lines.append(hit.entailment.reason)
    if facts := standing(hit):
        lines.append(f"({facts[0].upper()}{facts[1:]}.)")
    if hit.duplicates:
        more = len(hit.duplicates) - _SHOWN_DUPLICATES
        places = ", ".join(map(place, hit.duplicates[:_SHOWN_DUPLICATES]))
        lines.append(f"Also in {places}{f' and {more} more' if more > 0 else ''}.")
    if explain:
        shares = sorted(hit.shares.items(), key=lambda item: -abs(item[1]))
        lines.append(f"Score {hit.score:.2f} = " + ", ".join(f"{name} {share:+.2f}" for name, share in shares))
    return "\n   ".join(lines)


def measures_table(result: "Evaluation") -> str:
    """The measures, and how they change without each signal."""
    lines = [f"queries  {result.queries}", *(f"{name:8} {value:.3f}" for name, value in result.measures.items())]
    lines += ["", f"{'without':15}" + "".join(f"{name:>10}" for name in result.measures)]
    for signal, measures in result.without.items():
        changes = (value - result.measures[name] for name, value in measures.items())
        lines.append(f"{signal:15}" + "".join(f"{change:+z10.3f}" for change in changes))
    return "\n".join(lines)
