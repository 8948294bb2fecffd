"""Whether two numbers are the same, allowing for the rounding that people do as they go."""

from enum import Enum, auto

from flint import acb, fmpq

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported, number_node
from mathcite.formulas.tree import Node, build
from mathcite.tools.checking.setting import Setting


class Agreement(Enum):
    EXACT = auto()
    ROUNDED = auto()  # correctly, to the places shown
    NEAR = auto()  # cut short, or worked out from rounded numbers
    APART = auto()


def approximately(node: Node) -> complex | None:
    try:
        value: complex = Setting([node]).at({}, lambda evaluator: complex(acb(evaluator.value(node))))
    except Uncertain, Undefined, Unsupported, OverflowError:
        return None
    return value


def places(node: Node) -> int | None:
    """How many decimal places a plain number shows."""
    if node.kind == "negate" or node.text in ("truncated", "degrees"):
        return places(node.children[0])
    if node.kind == "divide" and node.children[1] == Node("number", "100") and "." in node.children[0].text:
        return len(node.children[0].text.partition(".")[2]) + 2  # a percentage
    return len(node.text.partition(".")[2]) if node.kind == "number" else None


def _in_base(node: Node, base: int) -> Node:
    digits = [int(digit) for digit in node.text] if node.kind == "number" and node.text.isdigit() else []
    if digits and max(digits) < base and len(digits) < 100:
        return number_node(sum(digit * base**place for place, digit in enumerate(reversed(digits))))
    return node.map(lambda child: _in_base(child, base))


def agree_in(base: int, left: Node, right: Node) -> bool:
    """Whether they are equal if either is written in this base, or, if one is less than it, modulo it."""
    a, b = exact(left), exact(right)
    if a is None or b is None or ((a - b).q == 1 and (a - b).p % base == 0 and min(abs(a), abs(b)) < base):
        return True
    return bool({a, exact(_in_base(left, base))} & {b, exact(_in_base(right, base))})


def _terminates(node: Node) -> bool:
    value = exact(node)
    return value is not None and 10**12 % value.q == 0


def _leeway(node: Node, other: Node) -> float:
    """How far the value moves if each decimal that may have been rounded is one out in its last place."""
    base, total = approximately(node), 0.0
    for part in {part for part in node.walk() if part.kind == "number" and "." in part.text}:
        shown = part.text.partition(".")[2]
        if len(shown) > 2 or shown in ("33", "67", "66") or not _terminates(other):
            last = Node("number", "0." + "1".rjust(len(shown), "0"))
            moved = approximately(node.substitute({part: build("add", part, last)}))
            total += abs(moved - base) if moved is not None and base is not None else 0
    return total


def rounding(value: Node, shown: Node) -> Agreement:
    """Of two numbers that are known not to be equal."""
    a, b, count = approximately(value), approximately(shown), places(shown)
    if a is None or b is None:
        return Agreement.APART
    difference = exact(build("add", value, build("negate", shown)))
    if count is not None and count < 300 and shown.text != "degrees":
        gap = abs(difference) if difference is not None else fmpq(*min(abs(a - b), 1.0).as_integer_ratio())
        if count and gap * 10**count <= fmpq(1, 2):
            return Agreement.ROUNDED
        if count and gap * 10**count < 1 and abs(b) < abs(a):
            return Agreement.NEAR
    leeway = (_leeway(value, shown) if places(value) is None else 0) + (_leeway(shown, value) if count is None else 0)
    return Agreement.NEAR if abs(a - b) < leeway else Agreement.APART
