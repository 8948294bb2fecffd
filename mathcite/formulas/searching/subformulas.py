"""MIaS's terms: each subformula as it stands, with its variables unified, its constants unified, and both."""

from typing import NamedTuple
from zlib import crc32

from mathcite.formulas.canonical import is_commutative
from mathcite.formulas.tree import Node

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


def subformulas(tree: Node) -> list[Subformula]:
    """Of a canonical operator tree."""
    found: list[Subformula] = []

    def visit(node: Node, weight: float) -> _Hashes:
        own = crc32((node.text or node.kind).encode())
        if not node.children:
            if node.kind == "variable":
                return _Hashes(1, 1, own, own, (node.text,), 1)
            general = 2 if node.kind == "number" else own
            return _Hashes(general, own, general, own, (), 1, node.kind != "wildcard")
        parts = [visit(child, weight * _DEEPER) for child in node.children]
        if node.kind == "multiply" or is_commutative(node):
            parts.sort()
        *columns, names, sizes, whole = zip(*parts, strict=True)
        bare, unnamed, unnumbered, exact = (crc32(b"%a" % (column,), own) for column in columns)
        variables, size = sum(names, ()), 1 + sum(sizes)
        if all(whole):
            first = {name: place for place, name in enumerate(dict.fromkeys(variables))}
            pattern = b"%a" % [first[name] for name in variables]
            terms = [f"={exact:x}", *[f"v{crc32(pattern, unnamed):x}"] * bool(variables)]
            if bare != unnamed:
                terms += [f"c{unnumbered:x}", *[f"u{crc32(pattern, bare):x}"] * bool(variables)]
            found.append(Subformula(weight * size, tuple(terms)))
        return _Hashes(bare, unnamed, unnumbered, exact, variables, size, all(whole))

    visit(tree, 1.0)
    return found
