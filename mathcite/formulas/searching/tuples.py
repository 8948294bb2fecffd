"""The terms under which a formula is indexed and searched for."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence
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
from mathcite.formulas.searching.subformulas import subformulas
from mathcite.formulas.symbols import RELATIONS
from mathcite.formulas.tree import EMPTY, Node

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
    drawn = (tuple(layout_tuples(formula.slt)), tokens, tuple(shapes(tokens)))
    unknown = (node.text for node in formula.slt.walk() if node.kind == "unknown")
    command = next(unknown, None) if "<merror" in formula.mathml else None
    if formula.opt is None:
        return Tuples(*drawn, unknown_command=command)
    tree = canonical(formula.opt)
    terms = tuple(term for found in subformulas(tree) for term in found.terms)
    return Tuples(*drawn, tuple(operator_paths(tree)), terms, tuple(fingerprints(formula.opt)), True, command)


def shapes(tokens: Sequence[str], wildcards_as_variables: bool = False) -> Iterator[str]:
    """The whole, and each run of a few tokens. Within each, variables are told apart but not named."""
    runs = (tokens[start : start + _RUN] for start in range(len(tokens) - _RUN + 1) if len(tokens) > _RUN)
    for run in (tokens, *runs):
        if wildcards_as_variables or not any(map(is_wildcard, run)):
            yield f"{crc32(' '.join(numbered(run)).encode()):x}"


@lru_cache(maxsize=20_000)
def document_tuples(latex: str) -> Tuples:
    """The tuples of a formula in a document. One that can't be parsed still gives its tokens."""
    with suppress(FormulaError):
        return tuples(parse(latex, tex=True))
    tokens = [token for token in tokenize(latex[:MAX_LENGTH]) if not token[-1].isspace() and token not in ("{", "}")]
    return Tuples((*tokens, *(f"{a}|{b}|n" for a, b in itertools.pairwise(tokens))), tuple(tokens), readable=False)


def _label(item: Node) -> str:
    if item.kind == "letter":
        return unicodedata.normalize("NFKC", item.text)  # the font is not the symbol
    return token_of(item) or f"<{item.kind}>"


def branches(item: Node) -> tuple[Node, list[tuple[str, Node]]]:
    """A symbol, and the rows that hang from it."""
    if item.kind == "script":
        base, lines = branches(item.children[0])
        return base, lines + [pair for pair in zip("ba", item.children[1:], strict=True) if pair[1] != EMPTY]
    if item.kind == "table":
        return item, [("e", cell) for line in item.children for cell in line.children if cell != EMPTY]
    rows = zip(_BRANCHES.get(item.kind, ""), item.children, strict=False)
    return item, [pair for pair in rows if pair[1] != EMPTY]


def layout_tuples(layout: Node) -> list[str]:
    """Symbol pairs, terminal, compound and repeated symbols, each also with its location."""
    found: list[str] = []
    last_seen: dict[str, str] = {}

    def note(term: str, location: str) -> None:
        if "<wildcard>" not in term:
            found.append(term)
            if len(location) < _MAX_LOCATION:
                found.append(f"{term}@{location}")

    def visit(line: Node, path: str, location: str, parent: str) -> None:
        """`parent` is the symbol that leads here. A location starts again after each relation."""
        items = [branches(item) for item in line.children if item.kind != "gap"]
        for place, (symbol, lines) in enumerate(items):
            label = "<wildcard>" if symbol.kind == "wildcard" else _label(symbol)
            if parent:
                note(f"{parent}|{label}|{path[-1]}", location[:-1])
            if symbol.text in RELATIONS:
                location = ""
            edges = "".join(edge for edge, _ in lines) + "n" * (place + 1 < len(items))
            if len(edges) != 1:
                note(f"{label}|[{edges[:4]}]" if edges else f"{label}|!", location)
            if label in last_seen and symbol.kind in ("letter", "number", "name"):
                if route := _route(last_seen[label], path):
                    note(f"{label}|{route}", location)
                    note(f"?{symbol.kind}|{route}", location)
            last_seen[label] = path
            for edge, branch in lines:
                visit(branch, path + edge, location + edge, label)
            path, location, parent = path + "n", location[:_MAX_LOCATION] + "n", label

    visit(layout, "", "", "")
    return found


def _route(first: str, second: str) -> str:
    """The paths to two places of one symbol from where they part, unless they are far apart."""
    shared = max(0, min(len(first), len(second)) - 2 * _MAX_LOCATION)
    if first[:shared] != second[:shared]:
        return ""
    while shared < min(len(first), len(second)) and first[shared] == second[shared]:
        shared += 1
    route = f"{first[shared:]},{second[shared:]}"
    return route if len(route) <= 2 * _MAX_LOCATION else ""


def operator_paths(tree: Node) -> list[str]:
    """Paths from each leaf of a canonical tree up to its nearest ancestors, and the shape of each subtree.

    Variables have no names.
    """
    found: list[str] = []

    def visit(node: Node) -> tuple[list[tuple[str, int]], int]:
        label = "V" if node.kind == "variable" else node.text or node.kind
        if not node.children:
            return [] if node.kind in ("wildcard", "blank") else [(label, 0)], crc32(label.encode())
        unordered = node.kind == "multiply" or is_commutative(node)
        paths, shapes = [], []
        for place, child in enumerate(node.children):
            below, shape = visit(child)
            step = label if unordered or len(node.children) == 1 else f"{label}{min(place, 3)}"
            if not below and child.children:  # operators far from any leaf start paths of their own
                below = [(child.text or child.kind, 0)]
            paths += [(f"{path}/{step}", length + 1) for path, length in below]
            shapes.append(shape)
        shape = crc32(f"{label}{sorted(shapes) if unordered else shapes}".encode())
        found.extend(path for path, _ in paths)
        found.append(f"#{shape:x}")
        return [path for path in paths if path[1] < _MAX_PATH], shape

    visit(tree)
    return found
