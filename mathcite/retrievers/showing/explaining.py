"""A passage as a hit, with what shows why it was found."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from mathcite.errors import FormulaError
from mathcite.formulas.canonical import canonical
from mathcite.formulas.formula import parse
from mathcite.formulas.printing import symbol_latex, to_latex
from mathcite.formulas.searching import alignment, locating
from mathcite.formulas.searching.spelling import as_latex, is_wildcard, token_of
from mathcite.formulas.tree import Node
from mathcite.retrievers.hits import Hit, Likeness, Location, Match
from mathcite.retrievers.ranking.formula_search import Candidate
from mathcite.retrievers.ranking.likeness import document_trees
from mathcite.retrievers.showing.snippets import marked, snippet
from mathcite.retrievers.storage.catalogue import Stored
from mathcite.sources.documents import Kind

_WORTH_MARKING = 0.5  # of the query's formula
_Place = tuple[int, int] | None


def location(passage: Stored) -> Location:
    return Location(passage.path, passage.line, heading=passage.heading or None)


def plain_hit(passage: Stored, keywords: Collection[str] = (), formula: str | None = None) -> Hit:
    shown = snippet(passage.text, keywords, formula)
    return Hit(
        passage_id=passage.key,
        document_id=passage.record_id or passage.path,
        collection=passage.collection,
        kind=Kind(passage.kind),
        score=0.0,
        title=passage.title,
        text=passage.text,
        snippet=shown,
        formula=formula,
        url=passage.url,
        credit=passage.credit,
        location=location(passage),
        tags=tuple(json.loads(passage.tags)),
        marked=shown,
    )


def explained(hit: Hit, keywords: Collection[str], found: Candidate | None) -> Hit:
    match, place = _match(found) if found else (None, None)
    boxed = locating.boxed(found.latex, *place) if found and place else None
    return replace(hit, match=match, marked=marked(hit.snippet, keywords, hit.formula, boxed))


def _match(found: Candidate) -> tuple[Match | None, _Place]:
    """The strongest thing that can be said of the formula, and where in its LaTeX."""
    latex, tokens, wanted = found.latex, found.stored["tokens"], found.wanted

    def at(
        place: _Place, likeness: Likeness, wildcards: dict[str, str], renaming: dict[str, str]
    ) -> tuple[Match, _Place]:
        changed = {ours: theirs for ours, theirs in renaming.items() if ours != theirs}
        likeness = Likeness.RENAMED if changed and likeness == Likeness.SAME else likeness
        conditions = found.confirmed.conditions if found.confirmed and likeness == Likeness.EQUAL else ()
        return Match(likeness, latex[slice(*place)] if place else latex, wildcards, changed, conditions), place

    if occurrence := wanted.occurrence(tokens):
        filled = {name: as_latex(value) for name, value in occurrence.filled.items()}
        return at(
            locating.locate(latex, tokens, occurrence.start, occurrence.end),
            Likeness.SAME,
            {name[1:]: value for name, value in filled.items() if is_wildcard(name)},
            {symbol_latex(name): value for name, value in filled.items() if not is_wildcard(name)},
        )
    if found.signals["equal_renamed"] and not found.confirmed:
        found.confirm(is_thorough=False)
    if (equal := found.confirmed) and wanted.is_all(equal.ours):
        renaming = {to_latex(ours): to_latex(theirs) for ours, theirs in equal.renaming.items()}
        return at(_place_of(equal.theirs, latex), Likeness.EQUAL, {}, renaming)
    layout, operators = wanted.align(latex)
    if operators.filled is not None and operators.root and wanted.has_wildcards:
        stands_for = {node: to_latex(own) for node, own in operators.filled.items()}
        return at(
            _place_of(operators.root, latex),
            Likeness.SAME,
            {node.text: value for node, value in stands_for.items() if node.kind == "wildcard"},
            {to_latex(node): value for node, value in stands_for.items() if node.kind != "wildcard"},
        )
    if equal:
        return at(_place_of(equal.theirs, latex), Likeness.SIMILAR, {}, {})
    if max(layout.recall, operators.recall) < _WORTH_MARKING:
        return None, None
    is_better = operators.root and operators.recall > layout.recall + 0.2
    place = _place_of(operators.root, latex) if is_better and operators.root else _located(layout, latex)
    return at(place, Likeness.SIMILAR, {}, {})


def _place_of(part: Node, latex: str) -> _Place:
    """Where a part of a formula's operator tree is drawn."""
    trees = document_trees(latex)
    if not (trees.layout and trees.opt) or part.size >= trees.opt.size:
        return locating.locate(latex, (), 0, 0)
    written = next(
        (node for node in trees.opt.walk() if node.kind == part.kind and canonical(node) == canonical(part)), part
    )
    with suppress(FormulaError):
        return _located(
            alignment.align(alignment.of_layout(parse(to_latex(written), tex=True).slt), trees.layout), latex
        )
    return None


def _located(layout: alignment.Alignment, latex: str) -> _Place:
    tree = document_trees(latex).layout
    drawn = {"fraction": r"\frac{", "root": r"\sqrt{"}
    symbols = [drawn.get(node.kind) or ("" if node.children else token_of(node)) for node in tree.nodes] if tree else []
    return locating.locate(latex, symbols, *layout.span)
