"""Hits and measures as the terminal shows them."""

from typing import TYPE_CHECKING

from mathcite.retrievers.hits import Hit, Links, Related, Training
from mathcite.retrievers.showing.sources import label, match_in_words, meanings_in_words, place, standing
from mathcite.ui.account import count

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


def measures_table(result: Evaluation) -> str:
    """The measures, and how they change without each signal."""
    lines = [f"queries  {result.queries}", *(f"{name:8} {value:.3f}" for name, value in result.measures.items())]
    lines += ["", f"{'without':17}" + "".join(f"{name:>10}" for name in result.measures)]
    for signal, measures in result.without.items():
        changes = (value - result.measures[name] for name, value in measures.items())
        lines.append(f"{signal:17}" + "".join(f"{change:+z10.3f}" for change in changes))
    return "\n".join(lines)


def training_entry(training: Training) -> str:
    lines = [
        f"Learned {training.terms:,} terms and {training.subjects} subjects from {training.passages:,} passages.",
        "",
        "nDCG@10 on held-out queries, without the embedder's vectors:",
        f"{'':18}{'queries':>8}{'before':>8}{'after':>8}",
        *(f"{each.kind:18}{each.queries:8}{each.before:8.3f}{each.after:8.3f}" for each in training.comparisons),
        "",
    ]
    if not training.switched:
        return "\n".join([*lines, "That is no clear gain, so the library is as it was."])
    use = (
        f"They stand in for the embedder's, in the {count(training.without_vectors, 'passage')} without those."
        if training.without_vectors
        else "Every passage has the embedder's, which rank better, so these will stand in only for new passages'."
    )
    return "\n".join([*lines, f"Kept the learned vectors. {use}", "Try `mathcite related FORMULA`."])


def related_entry(found: Related) -> str:
    lines = [
        *(f"{'Or' if place else 'Subject':9}{subject.text}" for place, subject in enumerate(found.subjects)),
        *[f"{'Words':9}{', '.join(word.text for word in found.words)}"] * bool(found.words),
        *(f"{'' if place else 'Formulas':9}${formula.text}$" for place, formula in enumerate(found.formulas)),
    ]
    return "\n".join(lines) or "The training met none of these words or symbols."
