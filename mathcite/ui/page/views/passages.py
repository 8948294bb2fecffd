"""Hits, citations, and a passage among its neighbours."""

from collections.abc import Collection
from dataclasses import replace
from html import escape
from pathlib import PurePath

from mathcite.agent.serving.desk import InContext
from mathcite.formulas.searching.locating import boxed, whole
from mathcite.retrievers.hits import Hit, Links
from mathcite.retrievers.people.notes import MAX_NOTE, OWN_NOTES, PassageNote
from mathcite.retrievers.showing.snippets import marked
from mathcite.retrievers.showing.sources import (
    label,
    match_in_words,
    meanings_in_words,
    position,
    standing,
    web_address,
)
from mathcite.sources.documents import Origin
from mathcite.ui.page.views.markup import button, fold, highlighted, rendered, typed


def title(hit: Hit) -> str:
    return rendered(label(replace(hit, document_id=PurePath(hit.document_id).name)), inline=True)


def _outward(address: str, text: str) -> str:
    return f'<a href="{escape(address)}" target="_blank" rel="noreferrer">{text}</a>'


def _whence(hit: Hit, opener: str | None = "Read around it") -> str:
    own = hit.location
    where = [hit.collection, PurePath(own.path).name + position(own.line, own.page, own.seconds), hit.kind]
    facts = [] if hit.collection == OWN_NOTES else [*where, hit.credit, standing(hit)]
    parts = [escape(fact) for fact in facts if fact]
    parts += [_outward(address, "Go to the source")] if (address := web_address(hit)) else []
    if hit.origin != Origin.WRITTEN:
        parts.append(_outward(f"/v1/passages/{hit.passage_id}/picture", "See the original page"))
    parts += [button(opener, passage=hit.passage_id)] if opener else []
    return f'<p class="whence">{" · ".join(parts)}</p>'


def citation(number: int, hit: Hit, anchor: str, keywords: Collection[str]) -> str:
    """A fold that opens on the whole passage."""
    place = whole(hit.formula) if hit.formula and hit.signals.formula > 0.15 else None
    text = marked(hit.text, keywords, hit.formula, boxed(hit.formula or "", *place) if place else None)
    inside = f'<div class="passage">{highlighted(text, hit.formula)}{_whence(hit)}</div>'
    return fold(f"[{number}] {title(hit)}", inside, id=anchor)


def listed(hit: Hit) -> str:
    remarks = [match_in_words(hit), meanings_in_words(hit)]
    remarks += [hit.entailment.reason] if hit.entailment and hit.entailment.entails else []
    said = "".join(f'<p class="remark">{rendered(remark, inline=True)}</p>' for remark in remarks if remark)
    text = highlighted(hit.marked, hit.formula)
    return f'<li class="hit"><h3>{title(hit)}</h3>{text}{said}{_whence(hit, "Open the passage")}</li>'


def note(own: PassageNote, remover: str) -> str:
    return f'<li class="note"><span class="said">{typed(own.text)}</span> {remover}</li>'


def in_context(found: InContext, links: Links) -> str:
    own = found.passage
    groups = {
        "Proves": [links.statement] if links.statement else [],
        "Proof": links.proof[:1],
        "Uses": links.uses[:10],
        "Used by": links.used_by[:10],
    }
    leads = "".join(
        f"<h3>{name}</h3><ul>"
        + "".join(f"<li>{title(hit)} {button('Open', passage=hit.passage_id)}</li>" for hit in hits)
        + "</ul>"
        for name, hits in groups.items()
        if hits
    )
    before, after = ("".join(rendered(hit.text) for hit in side) for side in (found.before, found.after))
    notes = "".join(note(each, button("Delete", unnote=each.id, name="Delete this note")) for each in found.notes)
    return f"""<h2>{title(own)}</h2>{_whence(own, None)}
<div class="around">{before}</div><div class="passage here">{rendered(own.text)}</div><div class="around">{after}</div>
{leads}<h3>Your notes</h3><ul class="bare">{notes}</ul>
<form data-note="{escape(own.passage_id)}"><textarea name="text" aria-label="A note on this passage" required
maxlength="{MAX_NOTE}" placeholder="Only you see it, and your searches find it."></textarea>
<button class="solid">Keep the note</button></form>"""
