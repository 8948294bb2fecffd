"""Pair the brackets and bars of a writing line, so that the grammar sees each bracketed part as one item."""

from collections.abc import Sequence

from mathcite.formulas.symbols import BARS, CLOSING, IMPLICATIONS, OPENING, RELATIONS
from mathcite.formulas.tree import EMPTY, Node


class NoMeaning(Exception):
    """Some part of the layout has no known meaning."""


_STARTS_NOTHING = RELATIONS | IMPLICATIONS | set(",;:⋅×/.)!")
_ENDS_OPERAND = frozenset("!′…∞∅%")
_NOT_BETWEEN_BARS = (RELATIONS | IMPLICATIONS | {"and", "or", "∧", "∨", "if"}) - {"→"}
_MAX_PAIRING_STEPS = 2000


def core(item: Node) -> Node:
    """An item without its scripts."""
    while item.kind == "script":
        item = item.children[0]
    return item


def sign(item: Node) -> str:
    """The symbol that an item is, scripts aside, or nothing."""
    while item.kind == "script":
        item = item.children[0]
    return item.text if item.kind == "symbol" else ""


def _fenced(brackets: str, inner: Sequence[Node], closer: Node) -> Node:
    if closer.kind == "script":  # a script on the closing bracket belongs to the whole
        return Node("script", "", (_fenced(brackets, inner, closer.children[0]), *closer.children[1:]))
    return Node("group", brackets, tuple(inner))


def group(items: Sequence[Node]) -> list[Node]:
    levels: list[list[Node]] = [[]]
    openers: list[str] = []
    for item in items:
        if item.kind in ("letter", "number"):
            levels[-1].append(item)
            continue
        symbol = sign(item)
        if symbol in OPENING and item.kind == "symbol":
            openers.append(symbol)
            levels.append([])
        elif symbol in CLOSING:
            if not openers:
                raise NoMeaning
            inner = _pair_bars(levels.pop())
            levels[-1].append(_fenced(openers.pop() + symbol, inner, item))
        elif item.kind == "table" and openers[-1:] == ["{"] and not levels[-1]:
            openers.pop()
            levels.pop()
            levels[-1].append(Node("group", "{", (item,)))
        else:
            levels[-1].append(item)
    if openers:
        raise NoMeaning
    return _pair_bars(levels[0])


def _pair_bars(items: list[Node]) -> list[Node]:
    """A bar opens, closes, or stands alone (divides, given, evaluated at). Take the reading with fewest alone."""
    places = [place for place, item in enumerate(items) if item.kind in ("symbol", "script") and sign(item) in BARS]
    if not places:
        return items
    steps = [_MAX_PAIRING_STEPS]
    for alone in range(len(places) % 2, len(places) + 1, 2):
        roles = _assign(items, places, [], [], alone, steps)
        if roles is not None:
            break
    else:
        raise NoMeaning
    role_at = dict(zip(places, roles, strict=True))
    levels: list[list[Node]] = [[]]
    for place, item in enumerate(items):
        role = role_at.get(place)
        if role == "open":
            levels.append([])
        elif role == "close":
            inner, bars = levels.pop(), sign(item) * 2
            if bars == "||" and len(inner) == 1 and (inner[0].kind, inner[0].text) == ("group", "||"):
                inner, bars = list(inner[0].children), "‖‖"
            levels[-1].append(_fenced(bars, inner, item))
        elif role and item.kind == "symbol":
            levels[-1].append(Node("symbol", "∣" if item.text == "|" else "∥"))
        else:
            levels[-1].append(item)
    return levels[0]


def _assign(
    items: list[Node], places: list[int], roles: list[str], opened: list[int], alone: int, steps: list[int]
) -> list[str] | None:
    steps[0] -= 1
    if steps[0] < 0 or len(places) > 200:
        raise NoMeaning
    if len(roles) == len(places):
        return None if opened or alone else roles
    place = places[len(roles)]
    item, before, after = items[place], items[place - 1] if place else EMPTY, items[place + 1 : place + 2]
    if sign(before) in BARS:
        after_operand = roles[-1] == "close"
    else:
        after_operand = place > 0 and (not sign(before) or sign(before) in _ENDS_OPERAND)
        after_operand |= sign(before) == "⋅" and bool(opened) and opened[-1] == place - 2
    before_operand = bool(after) and (sign(after[0]) not in _STARTS_NOTHING or sign(after[0]) == "⋅" != sign(before))
    options = []
    closes = after_operand and opened and sign(items[opened[-1]]) == sign(item)
    if closes and not any(sign(inner) in _NOT_BETWEEN_BARS for inner in items[opened[-1] : place]):
        options.append(("close", opened[:-1], alone))
    if alone and after_operand and not opened and (before_operand or item.kind == "script"):
        options.append(("alone", opened, alone - 1))
    if before_operand and item.kind == "symbol":
        options.append(("open", [*opened, place], alone))
    for role, still_open, still_alone in options:
        if found := _assign(items, places, [*roles, role], still_open, still_alone, steps):
            return found
    return None


def split(items: Sequence[Node], separators: str | Sequence[str] = ",") -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for item in items:
        if item.kind == "symbol" and item.text in separators:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts
