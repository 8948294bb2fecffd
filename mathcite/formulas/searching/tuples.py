"""The terms under which a formula is indexed and searched for."""

import itertools
import unicodedata
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from mathcite.errors import FormulaError
from mathcite.formulas.canonical import canonical, is_commutative
from mathcite.formulas.formula import MAX_LENGTH, Formula, of_a_document, parse
from mathcite.formulas.keeping import kept
from mathcite.formulas.reading.layout import GAP
from mathcite.formulas.reading.tokens import tokenize
from mathcite.formulas.searching.fingerprints import fingerprints
from mathcite.formulas.searching.spelling import is_variable, is_wildcard, spell, token_of
from mathcite.formulas.searching.subformulas import BITS, subformula_terms
from mathcite.formulas.symbols import RELATIONS
from mathcite.formulas.tree import EMPTY, Node

# Raise it when the tuples of any formula change. Libraries then rebuild their index, as they do if hashes change.
SCHEME = f"5-{hash((1, (2, 3))) & BITS:x}"
_MAX_LOCATION = 8
_MAX_PATH = 3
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
    """The whole, and each run of four tokens. Within each, variables are told apart but not named."""
    # A variable counts as how far back it last was, if that is within the run.
    last: dict[str, int] = {}
    codes = list(map(_code, tokens))
    whole, second, third, fourth = codes.copy(), codes.copy(), codes.copy(), codes.copy()
    for place in [place for place, code in enumerate(codes) if not code]:
        whole[place] = back = place - last.get(tokens[place], place)
        last[tokens[place]] = place
        if 0 < back < 4:
            second[place], third[place], fourth[place] = back * (back < 2), back * (back < 3), back
    runs = [tuple(whole)]
    if len(tokens) > 4:
        runs += zip(codes, second[1:], third[2:], fourth[3:], strict=False)
    if not wildcards_as_variables and any(map(is_wildcard, last)):
        runs = [run for start, run in enumerate(runs[1:]) if not any(map(is_wildcard, tokens[start : start + 4]))]
    return tuple([f"{hash(run) & BITS:x}" for run in runs])


@kept
def _code(token: str) -> int:
    return 0 if is_variable(token) or is_wildcard(token) else crc32(token.encode())


def document_tuples(latex: str) -> Tuples:
    """The tuples of a formula in a document. One that can't be parsed still gives its tokens."""
    with suppress(FormulaError):
        return tuples(parse(latex, tex=True))
    tokens = [token for token in tokenize(latex[:MAX_LENGTH]) if not token[-1].isspace() and token not in ("{", "}")]
    return Tuples((*tokens, *(f"{a}|{b}|n" for a, b in itertools.pairwise(tokens))), tuple(tokens), readable=False)


def document_tokens(latex: str) -> tuple[str, ...]:
    """The `tokens` of its tuples, without the work of the rest."""
    return spell(formula.slt) if (formula := of_a_document(latex)) else document_tuples(latex).tokens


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


@kept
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
    _note(layout, "", "", "", found, last_seen)
    if "<wildcard>" in last_seen:
        found = [pair for pair in found if "<wildcard>" not in pair[0]]
    return [term for term, _ in found] + ["@".join(pair) for pair in found if len(pair[1]) < _MAX_LOCATION]


def _note(
    line: Node, path: str, location: str, parent: str, found: list[tuple[str, str]], last_seen: dict[str, str]
) -> None:
    """`parent` is the symbol that leads here. A location starts again after each relation."""
    items = line.children if GAP not in line.children else [item for item in line.children if item != GAP]
    left = len(items)
    for label, edges, rows, is_relation, kind in map(_drawn, items):
        if parent:
            found.append((f"{parent}|{label}|{path[-1]}", location[:-1]))
        if is_relation:
            location = ""
        left -= 1
        leaving = edges + "n" if left else edges
        if len(leaving) != 1:
            found.append((f"{label}|[{leaving[:4]}]" if leaving else f"{label}|!", location))
        if kind and label in last_seen and (route := _route(last_seen[label], path)):
            found += (f"{label}|{route}", location), (f"?{kind}|{route}", location)
        last_seen[label] = path
        if rows:
            for edge, branch in zip(edges, rows):  # noqa: B905
                _note(branch, path + edge, location + edge, label, found, last_seen)
        path, location, parent = path + "n", location[:_MAX_LOCATION] + "n", label


@kept
def _route(first: str, second: str) -> str:
    """The paths to two places of one symbol from where they part, unless they are far apart."""
    shortest = min(len(first), len(second))
    shared = shortest if second.startswith(first) else max(0, shortest - 2 * _MAX_LOCATION)
    if first[:shared] != second[:shared]:
        return ""
    while shared < shortest and first[shared] == second[shared]:
        shared += 1
    route = f"{first[shared:]},{second[shared:]}"
    return route if len(route) <= 2 * _MAX_LOCATION else ""


def operator_paths(tree: Node) -> tuple[str, ...]:
    """Paths from each leaf of a canonical tree up to its nearest ancestors, and the shape of each subtree.

    Variables have no names.
    """
    return _paths(tree)[0]


@kept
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
    shape = hash((crc32(label.encode()), *(sorted(shapes) if unordered else shapes)))
    return (*found, f"#{shape & BITS:x}"), tuple(paths), shape
