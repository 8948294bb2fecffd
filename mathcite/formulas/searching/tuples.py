"""The terms under which a formula is indexed and searched for."""

import itertools
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from mathcite.errors import FormulaError
from mathcite.formulas.canonical import canonical, is_commutative
from mathcite.formulas.formula import MAX_LENGTH, Formula, parse
from mathcite.formulas.reading.tokens import tokenize
from mathcite.formulas.searching.fingerprints import fingerprints
from mathcite.formulas.searching.spelling import is_wildcard, numbered, spell, token_of
from mathcite.formulas.searching.subformulas import subformula_terms
from mathcite.formulas.symbols import RELATIONS
from mathcite.formulas.tree import EMPTY, KEPT_SUBTREES, Node

SCHEME = "4"  # raise it when the tuples of any formula change: libraries then rebuild their index
_MAX_LOCATION = 8
_MAX_PATH = 3
_RUN = 4
# Relations between symbols: next, above, below, over, under, within, element.
_BRANCHES = {"fraction": "ou", "stack": "ou", "root": "wa", "accent": "w"}


class Tuples(NamedTuple):
    layout: tuple[str, ...]  # from the layout tree; plain tokens if there is none
    tokens: tuple[str, ...]
    shapes: tuple[str, ...] = ()  # runs of tokens with the variables unnamed
    # From the operator tree, if there is one:
    paths: tuple[str, ...] = ()
    subformulas: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    readable: bool = True
    unknown_command: str | None = None  # the first that has no definition


def tuples(formula: Formula) -> Tuples:
    tokens = spell(formula.slt)
    drawn = (tuple(layout_tuples(formula.slt)), tokens, shapes(tokens))
    unknown = (node.text for node in formula.slt.walk() if node.kind == "unknown")
    command = next(unknown, None) if "<merror" in formula.mathml else None
    if formula.opt is None:
        return Tuples(*drawn, unknown_command=command)
    tree = canonical(formula.opt)
    return Tuples(*drawn, operator_paths(tree), subformula_terms(tree), tuple(fingerprints(formula.opt)), True, command)


def shapes(tokens: tuple[str, ...], wildcards_as_variables: bool = False) -> tuple[str, ...]:
    """The whole, and each run of a few tokens. Within each, variables are told apart but not named."""
    runs = [tokens, *zip(*[tokens[start:] for start in range(_RUN)], strict=False)] if len(tokens) > _RUN else [tokens]
    if not wildcards_as_variables and "?" in "".join(tokens):
        runs = [run for run in runs if not any(map(is_wildcard, run))]
    return tuple(map(_shape, runs))


@lru_cache(KEPT_SUBTREES)
def _shape(run: tuple[str, ...]) -> str:
    return f"{crc32(' '.join(numbered(run)).encode()):x}"


def document_tuples(latex: str) -> Tuples:
    """The tuples of a formula in a document. One that can't be parsed still gives its tokens."""
    with suppress(FormulaError):
        return tuples(parse(latex, tex=True))
    tokens = [token for token in tokenize(latex[:MAX_LENGTH]) if not token[-1].isspace() and token not in ("{", "}")]
    return Tuples((*tokens, *(f"{a}|{b}|n" for a, b in itertools.pairwise(tokens))), tuple(tokens), readable=False)


def _label(item: Node) -> str:
    if item.kind == "letter":
        return unicodedata.normalize("NFKC", item.text)  # the font is not the symbol
    if item.kind == "wildcard":
        return "<wildcard>"
    return token_of(item) or f"<{item.kind}>"


def branches(item: Node) -> tuple[Node, list[tuple[str, Node]]]:
    """A symbol, and the rows that hang from it."""
    if not item.children:
        return item, []
    if item.kind == "script":
        base, lines = branches(item.children[0])
        return base, lines + [pair for pair in zip("ba", item.children[1:], strict=True) if pair[1] != EMPTY]
    if item.kind == "table":
        return item, [("e", cell) for line in item.children for cell in line.children if cell != EMPTY]
    rows = zip(_BRANCHES.get(item.kind, ""), item.children, strict=False)
    return item, [pair for pair in rows if pair[1] != EMPTY]


@lru_cache(KEPT_SUBTREES)
def _drawn(item: Node) -> tuple[str, str, tuple[Node, ...], bool, str]:
    """Its label, its edges and their rows, whether it is a relation, and its kind if a repeat of it is noted."""
    symbol, lines = branches(item)
    edges, rows = "".join([edge for edge, _ in lines]), tuple([branch for _, branch in lines])
    kind = symbol.kind if symbol.kind in ("letter", "number", "name") else ""
    return _label(symbol), edges, rows, symbol.text in RELATIONS, kind


def layout_tuples(layout: Node) -> list[str]:
    """Symbol pairs, terminal, compound and repeated symbols, each also with its location."""
    found: list[tuple[str, str]] = []
    last_seen: dict[str, str] = {}

    def visit(line: Node, path: str, location: str, parent: str) -> None:
        """`parent` is the symbol that leads here. A location starts again after each relation."""
        items = [_drawn(item) for item in line.children if item.kind != "gap"]
        for place, (label, edges, rows, is_relation, kind) in enumerate(items, 1):
            if parent:
                found.append((f"{parent}|{label}|{path[-1]}", location[:-1]))
            if is_relation:
                location = ""
            leaving = edges + "n" if place < len(items) else edges
            if len(leaving) != 1:
                found.append((f"{label}|[{leaving[:4]}]" if leaving else f"{label}|!", location))
            if kind and label in last_seen and (route := _route(last_seen[label], path)):
                found.extend(((f"{label}|{route}", location), (f"?{kind}|{route}", location)))
            last_seen[label] = path
            if rows:
                for edge, branch in zip(edges, rows, strict=True):
                    visit(branch, path + edge, location + edge, label)
            path, location, parent = path + "n", location[:_MAX_LOCATION] + "n", label

    visit(layout, "", "", "")
    if "<wildcard>" in last_seen:
        found = [pair for pair in found if "<wildcard>" not in pair[0]]
    return [term for term, _ in found] + [f"{term}@{at}" for term, at in found if len(at) < _MAX_LOCATION]


@lru_cache(KEPT_SUBTREES)
def _route(first: str, second: str) -> str:
    """The paths to two places of one symbol from where they part, unless they are far apart."""
    shared = max(0, min(len(first), len(second)) - 2 * _MAX_LOCATION)
    if first[:shared] != second[:shared]:
        return ""
    while shared < min(len(first), len(second)) and first[shared] == second[shared]:
        shared += 1
    route = f"{first[shared:]},{second[shared:]}"
    return route if len(route) <= 2 * _MAX_LOCATION else ""


def operator_paths(tree: Node) -> tuple[str, ...]:
    """Paths from each leaf of a canonical tree up to its nearest ancestors, and the shape of each subtree.

    Variables have no names.
    """
    return _paths(tree)[0]


@lru_cache(KEPT_SUBTREES)
def _paths(node: Node) -> tuple[tuple[str, ...], tuple[tuple[str, int], ...], int]:
    """All its terms; the paths that may go on upwards, with their lengths; and its shape."""
    label = "V" if node.kind == "variable" else node.text or node.kind
    if not node.children:
        return (), () if node.kind in ("wildcard", "blank") else ((label, 0),), crc32(label.encode())
    unordered = node.kind == "multiply" or is_commutative(node)
    found: list[str] = []
    paths, shapes = [], []
    for place, child in enumerate(node.children):
        terms, below, shape = _paths(child)
        step = label if unordered or len(node.children) == 1 else f"{label}{min(place, 3)}"
        if not below and child.children:  # operators far from any leaf start paths of their own
            below = ((child.text or child.kind, 0),)
        found += terms
        for path, length in below:
            found.append(longer := f"{path}/{step}")
            if length + 1 < _MAX_PATH:
                paths.append((longer, length + 1))
        shapes.append(shape)
    shape = crc32(f"{label}{sorted(shapes) if unordered else shapes}".encode())
    return (*found, f"#{shape:x}"), tuple(paths), shape
