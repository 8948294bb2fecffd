"""MIaS's terms: each subformula as it stands, with its variables unified, its constants unified, and both."""

from itertools import chain
from typing import NamedTuple
from zlib import crc32

from mathcite.formulas.canonical import is_commutative
from mathcite.formulas.keeping import kept
from mathcite.formulas.tree import Node

# Python's hash of whole numbers, unlike that of strings, is the same in every process. A term has this much of one.
BITS = 2**32 - 1
_DEEPER = 0.7
# What a match is worth, by the mark that starts its term.
WORTH = {"=": 1.0, "v": 0.8, "c": 0.5, "u": 0.4}


class Subformula(NamedTuple):
    weight: float  # more for a larger one, and less for a deeper one
    terms: tuple[str, ...]  # the most exact first


class _Hashes(NamedTuple):
    bare: int  # with neither names nor numbers, and first so that operands sort the same after a renaming
    unnamed: int
    unnumbered: int
    exact: int
    variables: tuple[str, ...]
    size: int
    is_whole: bool = True  # it has no wildcard
    own: tuple[str, ...] = ()  # its terms
    terms: tuple[str, ...] = ()  # with those of all its parts


def subformula_terms(tree: Node) -> tuple[str, ...]:
    """Of a canonical operator tree."""
    return _hashes(tree).terms


def subformulas(tree: Node, weight: float = 1.0) -> list[Subformula]:
    """The same terms, by the subformula that they are of."""
    found = [each for child in tree.children for each in subformulas(child, weight * _DEEPER)]
    hashes = _hashes(tree)
    return [*found, Subformula(weight * hashes.size, hashes.own)] if hashes.own else found


@kept
def _hashes(node: Node) -> _Hashes:
    label = crc32((node.text or node.kind).encode())
    if not node.children:
        if node.kind == "variable":
            return _Hashes(1, 1, label, label, (node.text,), 1)
        general = 2 if node.kind == "number" else label
        return _Hashes(general, label, general, label, (), 1, node.kind != "wildcard")
    parts = list(map(_hashes, node.children))
    if node.kind == "multiply" or is_commutative(node):
        parts.sort()
    bares, unnameds, unnumbereds, exacts, names, sizes, whole, _, below = zip(*parts, strict=True)
    bare, unnamed = hash((label, bares)), hash((label, unnameds))
    unnumbered, exact = hash((label, unnumbereds)), hash((label, exacts))
    variables, own, is_whole = (*chain(*names),), [], all(whole)
    if is_whole:
        own = [f"={exact & BITS:x}"] if bare == unnamed else [f"={exact & BITS:x}", f"c{unnumbered & BITS:x}"]
        if variables:
            pattern = (*map(variables.index, variables),)
            own.insert(1, f"v{hash((pattern, unnamed)) & BITS:x}")
            if bare != unnamed:
                own.append(f"u{hash((pattern, bare)) & BITS:x}")
    terms = (*chain(*below, own),)
    return _Hashes(bare, unnamed, unnumbered, exact, variables, 1 + sum(sizes), is_whole, (*own,), terms)
