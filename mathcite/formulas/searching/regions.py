"""Which symbols lie in which regions of a formula as it is drawn: XY-PHOC's pyramid of strips."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mathcite.formulas.keeping import kept
from mathcite.formulas.searching.spelling import CLOSERS, DIVIDERS, OPENERS, SCRIPTS
from mathcite.formulas.tree import MAX_DEPTH

Regions = Mapping[str, int]  # for each symbol, a bit for each region that it touches
UNDRAWN = frozenset({*SCRIPTS, *CLOSERS, *DIVIDERS, "{", r"\begin{matrix}"})
_STRUCTURE = UNDRAWN | OPENERS
_LEVELS = 5  # the formula is cut into 1, 2, … this many strips, each way
_SMALLER, _SHIFT = 0.7, 0.5  # of a script or a numerator


class Placed(NamedTuple):
    symbol: str
    left: float
    right: float
    height: float  # of its middle, above the baseline's


def symbols(tokens: Sequence[str]) -> list[str]:
    """Those that leave ink. A fraction's is its bar."""
    return [token for token in tokens if token not in UNDRAWN]


def characters(tokens: Sequence[str]) -> list[str]:
    """What is left, in order of code, when all structure is lost: a script may have run into the number before it."""
    return sorted("".join([token for token in tokens if token not in _STRUCTURE]))


def _rows(tokens: Iterator[str], size: float, depth: int = 0) -> list[tuple[list[Placed], float]]:
    """The parts of one group, each set from its own origin, with its width."""
    rows: list[tuple[list[Placed], float]] = []
    placed: list[Placed] = []
    at = scripts_at = 0.0
    for token in tokens:
        if token in CLOSERS:
            break
        if token in DIVIDERS and token != "&":
            rows.append((placed, at))
            placed, at, scripts_at = [], 0.0, 0.0
        elif token in OPENERS and depth < 2 * MAX_DEPTH:  # the tokens of what can't be parsed may never close
            is_script, is_stack = token in SCRIPTS, token in (r"\frac{", "{")
            inner = _rows(tokens, size * (_SMALLER if is_script or is_stack else 1), depth + 1)
            start, width = scripts_at if is_script else at, max(size / 2, *(own for _, own in inner))
            for number, (row, own) in enumerate(inner):
                lines = (1 if token == "^{" else -1) if is_script else len(inner) - 1 - 2 * number
                x, y = start + (width - own) / 2, lines * size * _SHIFT
                placed += [Placed(symbol, left + x, right + x, height + y) for symbol, left, right, height in row]
            if token not in UNDRAWN:
                placed.append(Placed(token, start, start + width, 0.0 if is_stack else size * _SHIFT))
            at = max(at, start + width)
            scripts_at = scripts_at if is_script else at
        else:
            placed += [Placed(token, at, at + size, 0.0)] * (token != "&")
            at = scripts_at = at + size
    return [*rows, (placed, at)]


@kept
def _strips(first: int, last: int) -> int:
    """Of a span that is given in sixtieths, which every level divides."""
    bits = 0
    for level in range(1, _LEVELS + 1):
        bits = bits << level | (2 << last * level // 60) - (1 << first * level // 60)
    return bits


@kept
def regions(tokens: tuple[str, ...]) -> Regions:
    placed = [each for row, _ in _rows(iter(tokens), 1.0) for each in row]
    if not placed:
        return {}
    width = max(each.right for each in placed)
    low, high = min(each.height for each in placed) - _SHIFT, max(each.height for each in placed) + _SHIFT
    found: dict[str, int] = {}
    for symbol, left, right, height in placed:
        across = _strips(int(60 * left / width + 0.01), max(0, int(60 * right / width - 0.01)))
        level = int(60 * (height - low) / (high - low))
        found[symbol] = found.get(symbol, 0) | across << 16 | _strips(level, level)
    return found


def overlap(first: Regions, second: Regions) -> float:
    """The cosine of the two, as vectors of bits."""
    shared = sum([(bits & second[symbol]).bit_count() for symbol, bits in first.items() if symbol in second])
    return shared and shared / math.sqrt(math.prod(sum(map(int.bit_count, own.values())) for own in (first, second)))
