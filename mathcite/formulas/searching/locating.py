"""From a run of a formula's symbols back to the LaTeX that draws it."""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache
from unicodedata import normalize

from rapidfuzz.distance import Indel

from mathcite.formulas.formula import of_a_document
from mathcite.formulas.reading.tokens import is_word_command, tokenize
from mathcite.formulas.searching.spelling import spell
from mathcite.formulas.symbols import RELATIONS

_DEEPER = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
# A command that draws around its arguments has no symbol by itself.
_AROUND = {"frac": r"\frac{", "dfrac": r"\frac{", "tfrac": r"\frac{", "sqrt": r"\sqrt{", "binom": "(", "begin": ""}
_MAX_LENGTH = 2000


@lru_cache(maxsize=2048)
def _drawn(token: str) -> str:
    if token[1:] in _AROUND:
        return _AROUND[token[1:]]
    if (drawn := _tokens(token)) is not None:
        return "".join(drawn)
    return "" if is_word_command(token) else token


def _tokens(latex: str) -> tuple[str, ...] | None:
    return spell(formula.slt) if (formula := of_a_document(latex)) else None


def boxed(latex: str, start: int, end: int) -> str:
    return rf"{latex[:start]}{{\boxed{{{latex[start:end]}}}}}{latex[end:]}"


def locate(latex: str, symbols: Sequence[str], first: int, last: int) -> tuple[int, int] | None:
    """The smallest piece of the LaTeX with `symbols[first:last]` in it that can be boxed without changing the rest."""
    if last - first < len(symbols) and len(latex) <= _MAX_LENGTH:
        source = tokenize(latex)
        # A font is a command in the source and a character in the symbols.
        drawn, symbols = ([normalize("NFKC", glyphs) for glyphs in line] for line in (map(_drawn, source), symbols))
        owners = [place for place, glyphs in enumerate(drawn) for _ in glyphs]
        low, high = (sum(map(len, symbols[:edge])) for edge in (first, last))
        blocks = Indel.opcodes("".join(symbols), "".join(drawn)).as_matching_blocks()
        places = [owners[b + n] for a, b, size in blocks for n in range(size) if low <= a + n < high]
        if places:
            offsets = [0, *itertools.accumulate(map(len, source))]
            start, end = (offsets[edge] for edge in _widened(source, min(places), max(places) + 1))
            if _can_be_boxed(latex[start:end]) and _tokens(boxed(latex, start, end)) == _tokens(latex):
                return start, end
    return whole(latex)


def whole(latex: str) -> tuple[int, int] | None:
    return (0, len(latex)) if _can_be_boxed(latex) else None


def sides(latex: str) -> Iterator[tuple[int, int]]:
    """Where the pieces between the relations and commas are, at the formula's outermost level."""
    start = at = depth = 0
    for token in [*tokenize(latex), "="] if len(latex) <= _MAX_LENGTH else ():
        depth += _DEEPER.get(token, 0) + (token in "([") - (token in ")]")
        if not depth and (token in ",;" or _drawn(token) in RELATIONS):
            piece = latex[start:at].rstrip(" .\n")
            if piece.strip() and _can_be_boxed(piece):
                yield start + len(piece) - len(piece.lstrip()), start + len(piece)
            start = at + len(token)
        at += len(token)


def _can_be_boxed(latex: str) -> bool:
    """Not across the cells or lines of an alignment."""
    depth = 0
    for token in tokenize(latex):
        depth += (token == r"\begin") - (token == r"\end")
        if token in (r"\tag", "%") or (not depth and token in ("&", r"\\")):
            return False
    return _tokens(latex) is not None


def _widened(source: list[str], start: int, end: int) -> tuple[int, int]:
    """Out to whole groups, with the commands and scripts that they belong to."""
    depths = [0, *itertools.accumulate(_DEEPER.get(token, 0) for token in source)]
    start -= start > 0 and source[start - 1].lower().startswith((r"\left", r"\big")) and _drawn(source[start - 1]) == ""
    level = min(depths[start : end + 1])
    is_inside = depths[start] > level
    while start and (depths[start] > level or (is_inside and source[start] in "{^_") or source[start] in "^_"):
        start -= 1
    while end < len(source) and (depths[end] > level or source[end - 1] in (r"\right", r"\end") or source[end] == "{"):
        if (
            source[end] == "{"
            and depths[end] == level
            and not (is_word_command(source[end - 1]) or source[end - 1] == "}")
        ):
            break
        end += 1
    return start, end
