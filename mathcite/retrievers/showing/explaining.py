"""A passage as a hit, with what shows why it was found."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace

from mathcite.formulas.canonical import canonical
from mathcite.formulas.printing import symbol_latex, to_latex
from mathcite.formulas.searching import alignment, locating
from mathcite.formulas.searching.patterns import BINARY
from mathcite.formulas.searching.spelling import as_latex, is_wildcard, token_of
from mathcite.formulas.tree import Node
from mathcite.retrievers.hits import Entailment, Hit, Likeness, Location, Match
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.formula_search import Candidate
from mathcite.retrievers.ranking.likeness import document_trees
from mathcite.retrievers.showing.snippets import marked, snippet
from mathcite.retrievers.storage.passages import Stored
from mathcite.sources.documents import UNASSERTED, Kind, Origin

_WORTH_MARKING = 0.5  # of the query's formula
_Place = tuple[int, int] | None


def location(passage: Stored) -> Location:
    return Location(
        passage.path,
        passage.line or None,
        passage.page,
        passage.seconds,
        passage.heading or None,
        passage.number or None,
    )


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
        origin=Origin(passage.origin),
        votes=passage.votes,
        accepted=bool(passage.accepted),
    )


def explained(hit: Hit, keywords: Collection[str], found: Candidate | None) -> Hit:
    match, place = _match(found) if found else (None, None)
    boxed = locating.boxed(found.latex, *place) if found and place else None
    return replace(hit, match=match, marked=marked(hit.snippet, keywords, hit.formula, boxed))


def entailment(hit: Hit, query: Query) -> Entailment:
    from mathcite.tools.entailment import support

    trees = [found.formula.opt for found in query.formulas if found.formula and found.formula.opt]
    if not trees:
        return Entailment(False, "The query has no formula whose meaning is known.")
    found = None if hit.kind in UNASSERTED else support(max(trees, key=lambda tree: tree.size), hit.text)
    if found is None:
        return Entailment(False, "No formula that it states matches the query's, side by side.")
    said = "It states the query's formula" if found.states_it else "It equates the query's expression to something"
    reason = ", ".join(filter(None, (said, found.in_words()))) + "."
    return Entailment(found.states_it, reason, found.formula.source, dict(found.substitution), found.conditions)


def _match(found: Candidate) -> tuple[Match | None, _Place]:
    """The strongest thing that can be said of the formula, and where in its LaTeX."""
    latex, tokens, wanted = found.latex, found.tokens, found.wanted
    if occurrence := wanted.occurrence(tokens):
        place = locating.locate(latex, tokens, occurrence.start, occurrence.end)
        filled = {name: as_latex(value) for name, value in occurrence.filled.items()}
        wildcards = {name[1:]: value for name, value in filled.items() if is_wildcard(name)}
        renaming = _changed({symbol_latex(name): value for name, value in filled.items() if not is_wildcard(name)})
        part = latex[slice(*place)] if place else latex
        return Match(Likeness.RENAMED if renaming else Likeness.SAME, part, wildcards, renaming), place
    layout, operators = wanted.align(latex)
    if operators.root and operators.filled is not None and wanted.fits(operators):  # in another order
        wildcards = {node.text: to_latex(own) for node, own in operators.filled.items() if node.kind == "wildcard"}
        renaming = _renaming({node: own for node, own in operators.filled.items() if node.kind != "wildcard"})
        if wildcards or (wanted.trees.opt and canonical(wanted.trees.opt).size == operators.root.size):
            part, place = _written(operators.root, latex)
            likeness = Likeness.EQUAL if not wildcards else Likeness.RENAMED if renaming else Likeness.SAME
            return Match(likeness, part, wildcards, renaming), place
    if found.signals["equal_renamed"] and not found.confirmed:
        found.confirm(is_thorough=False)
    if equal := found.confirmed:
        part, place = _written(equal.theirs, latex)
        if equal.ours == wanted.trees.opt:
            return Match(Likeness.EQUAL, part, {}, _renaming(equal.renaming), equal.conditions), place
        return Match(Likeness.SIMILAR, part), place
    if max(layout.recall, operators.recall) < _WORTH_MARKING:
        return None, None
    if operators.root and operators.recall > layout.recall + 0.2:
        part, place = _written(operators.root, latex)
        return Match(Likeness.SIMILAR, part), place
    place = _located(layout, latex)
    return Match(Likeness.SIMILAR, latex[slice(*place)] if place else latex), place


def _changed(renaming: dict[str, str]) -> dict[str, str]:
    return {ours: theirs for ours, theirs in renaming.items() if ours != theirs}


def _renaming(nodes: dict[Node, Node]) -> dict[str, str]:
    return _changed({to_latex(ours): to_latex(theirs) for ours, theirs in nodes.items()})


def _written(part: Node, latex: str) -> tuple[str, _Place]:
    """A part of a formula's operator tree as the formula writes it, and where; or, failing that, printed afresh."""
    trees, goal = document_trees(latex), canonical(part, False)

    def places() -> Iterator[_Place]:
        yield locating.whole(latex)
        yield from locating.sides(latex)
        if trees.opt and trees.layout:
            own = next((n for n in trees.opt.walk() if n.kind == part.kind and canonical(n, False) == goal), part)
            if drawn := document_trees(to_latex(own)).layout:
                yield _located(alignment.align(drawn, trees.layout), latex)

    for place in filter(None, places()):
        if (tree := document_trees(latex[slice(*place)]).opt) and canonical(tree, False) == goal:
            return latex[slice(*place)], place
    return to_latex(part), None


def _located(layout: alignment.Alignment, latex: str) -> _Place:
    tree = document_trees(latex).layout
    drawn = {"fraction": r"\frac{", "root": r"\sqrt{"}
    symbols = [drawn.get(node.kind) or ("" if node.children else token_of(node)) for node in tree.nodes] if tree else []
    first, last = layout.span
    while last - first > 1 and symbols[last - 1] in BINARY:
        last -= 1
    return locating.locate(latex, symbols, first + (last - first > 1 and symbols[first] in BINARY - {"−"}), last)
