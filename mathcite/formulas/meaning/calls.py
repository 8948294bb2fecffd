"""Which letters are functions: `f(x+1)` is a call and `y(y+4)` a product, and only the whole formula tells."""

from mathcite.formulas.meaning.grouping import core, sign
from mathcite.formulas.tree import Node

_USUALLY_FUNCTIONS = frozenset("fghFGHPΓζφϕψΦΨχ𝔼ℙ𝒪𝒫")
_BRACKET = Node("symbol", "(")
_ALWAYS_FUNCTIONS = frozenset("OoΘΩ")


def called_letters(layout: Node) -> frozenset[str]:
    sure, likely, plain = set(), set(), set()
    nodes = layout.nodes
    for line in nodes if _BRACKET in nodes else ():
        if line.kind != "row":
            continue
        items = line.children
        for place, item in enumerate(items):
            if item.kind in ("symbol", "number"):
                continue
            letter = core(item)
            if letter.kind == "accent" and len(letter.children[0].children) == 1:
                letter = letter.children[0].children[0]
            if letter.kind != "letter":
                continue
            if place + 1 == len(items) or sign(items[place + 1]) != "(":
                if place + 1 == len(items) or sign(items[place + 1]) not in ("∘", ":", "∈"):
                    plain.add(letter.text if item.kind == "letter" and sign(items[place - 1]) != "∘" else "")
            elif _needs_no_brackets(items, place + 2) or letter.text in _ALWAYS_FUNCTIONS:
                sure.add(letter.text)
            elif letter.text in _USUALLY_FUNCTIONS or _is_family(item):
                likely.add(letter.text)
    # e and π are numbers, and so is a letter that is also used as one: 2x(3) + x.
    numbers = {letter for letter in plain if letter.isascii() and letter.islower()} - _USUALLY_FUNCTIONS
    return frozenset((sure - numbers - {"e", "i"}) | (likely - (plain & {"h", "g", "P"})))


def _is_family(item: Node) -> bool:
    """A capital with a letter below it, like the polynomials `T_n`."""
    below = item.children[1].children if item.kind == "script" else ()
    return core(item).text.isupper() and any(part.kind == "letter" for part in below)


def _needs_no_brackets(items: tuple[Node, ...], start: int) -> bool:
    """Whether the brackets hold one symbol or a list: nobody would bracket that in a product."""
    depth = 0
    for place in range(start, min(len(items), start + 100)):
        symbol = sign(items[place])
        if symbol == ")" and not depth:
            inner = items[start:place]
            return len(inner) == 1 and items[place].kind == "symbol" and core(inner[0]).kind in ("letter", "number")
        if symbol in (",", ";", "∣") and not depth:
            return True
        depth += (symbol in ("(", "[", "{", "⟨")) - (symbol in (")", "]", "}", "⟩"))
    return False
