"""Where `d` is a differential rather than a letter."""

from collections.abc import Sequence

from mathcite.formulas.meaning.grouping import core, group, sign
from mathcite.formulas.symbols import IMPLICATIONS, INTEGRALS, RELATIONS
from mathcite.formulas.tree import EMPTY, ONE, Node, row

_D = Node("letter", "d")


def _is_d(item: Node) -> bool:
    return core(item) == _D or sign(item) == "∂"


def _is_variable(item: Node) -> bool:
    return core(item).kind in ("letter", "accent") and core(item) != _D


def leibniz(fraction: Node) -> tuple[list[Node], list[tuple[Node, Node]]] | None:
    """For `d²y/dx²`: what follows the upper d, and each lower variable with the row that gives its order."""
    above, below = (line.children for line in fraction.children)
    if not above or not _is_d(above[0]) or not below or len(below) % 2:
        return None
    variables = []
    for d, variable in zip(below[::2], below[1::2], strict=True):
        if not _is_d(d) or not _is_variable(variable):
            return None
        order = d.children[2] if d.kind == "script" else EMPTY
        if variable.kind == "script" and variable.children[2] != EMPTY and above[0].kind == "script":
            base, index, order = variable.children
            variable = base if index == EMPTY else Node("script", "", (base, index, EMPTY))
        variables.append((variable, row(ONE) if order == EMPTY else order))
    return group(above[1:]), variables


def slashed_leibniz(items: Sequence[Node], at: int) -> tuple[Node, int] | None:
    """`dy/dx` or `d/dx` at this place, as a fraction, and how many items it takes."""
    if _is_d(items[at]):
        for slash in (at + 1, at + 2):
            if slash + 2 < len(items) and sign(items[slash]) == "/":
                fraction = Node("fraction", "", (row(*items[at:slash]), row(*items[slash + 1 : slash + 3])))
                if leibniz(fraction):
                    return fraction, slash + 3 - at
    return None


def find_differential(items: list[Node], start: int) -> int | None:
    """The place of the `d` that ends the integral whose integrand begins at `start`.

    A differential in a numerator is moved to after its fraction.
    """
    inner, place = 0, start
    while place < len(items):
        item, symbol = items[place], sign(items[place])
        if symbol in RELATIONS or symbol in IMPLICATIONS or symbol == ",":
            break
        if slashed := slashed_leibniz(items, place):
            place += slashed[1]
            continue
        if item.kind == "fraction" and not leibniz(item):
            above = item.children[0].children
            if len(above) >= 2 and above[-2] == _D and _is_variable(above[-1]):
                rest = above[:-3] if len(above) > 2 and sign(above[-3]) == "⋅" else above[:-2]
                items[place : place + 1] = [Node("fraction", "", (row(*rest or (ONE,)), item.children[1])), *above[-2:]]
        elif (
            item == _D and place + 1 < len(items) and (_is_variable(items[place + 1]) or items[place + 1].text == "()")
        ):
            if not inner and (_is_variable(items[place + 1]) or _D not in items[place + 1 :]):
                return place
            inner = max(0, inner - 1)
        inner += symbol in INTEGRALS
        place += 1
    return None
