"""Formulas between `$`, `$$`, `\\(`, `\\[` and in environments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mathcite.formulas.reading.typed import MATH_WORDS

_DISPLAYS = "equation|align|alignat|flalign|eqnarray|gather|multline|displaymath|math"
_TABLES = "[pbvBV]?matrix|cases|array|aligned|split"
# The commonest by far, whole: on one line, with no text box, and with no look of a price.
_PLAIN = r"\$(?<!\d\$)(?![\s\d.])(?P<plain>(?:[^$\n\\b]++|\\(?!text)[^$\n]|b(?!ox))++)(?<!\s)\$"
_OPENER = (
    rf"{_PLAIN}|\$\$?|\\[(\[]|\\begin\s*\{{(?P<display>(?:{_DISPLAYS})\*?)\}}(?:\{{\d+\}})?"
    rf"|\\begin\{{(?P<table>{_TABLES})\}}|\\."
)
_IN_TEX = re.compile(_OPENER, re.DOTALL)
# Each alternative starts with a literal, which lets the search skip to the next of those.
_IN_MARKDOWN = re.compile(r"`(?<!``)`*+|" + _OPENER, re.DOTALL)
_CLOSERS = {r"\(": r"\)", r"\[": r"\]"}
_TO_DOLLAR = re.compile(r"(?:[^$\\]++|\\.)*+\$", re.DOTALL)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_SPACED_WORD = re.compile(r"(?<=\s)[a-zA-Z]{2,}(?=[\s,.;:!?)]|$)")
_MAX_NESTED_DOLLARS = 40
_LONGEST_KEPT = 8000  # characters


class Span(NamedTuple):
    """A formula in prose. `start` and `end` bound its `source`; the outer pair takes in its delimiters."""

    source: str
    start: int
    end: int
    outer_start: int
    outer_end: int
    display: bool = False


def delimited(prose: str, *, tex: bool = False) -> Iterator[Span]:
    """In TeX every `$` is a delimiter; elsewhere there are also prices and code."""
    return iter(_kept(prose)) if len(prose) <= _LONGEST_KEPT and not tex else _scan(prose, tex)


@lru_cache(maxsize=512)
def _kept(prose: str) -> tuple[Span, ...]:
    """Storing, indexing and showing a passage each ask several times."""
    return tuple(_scan(prose, False))


def _scan(prose: str, tex: bool) -> Iterator[Span]:
    openers, at = _IN_TEX if tex else _IN_MARKDOWN, 0
    exhausted: set[str] = set()  # closers with no further occurrence, so that the scan stays linear
    while opener := openers.search(prose, at):
        at, mark = opener.end(), opener[0]
        if opener.lastgroup == "plain":
            yield Span(mark[1:-1], at - len(mark) + 1, at - 1, at - len(mark), at, False)
            continue
        name = opener.lastindex and opener[opener.lastindex]
        closer = rf"\end{{{name}}}" if name else _CLOSERS.get(mark, mark)
        if closer in exhausted or (mark[0] == "\\" and closer == mark):
            continue
        end = _closing_dollar(prose, at) if mark == "$" else prose.find(closer, at)
        if end < 0:
            exhausted.add(closer)
            continue
        inner = prose[at:end]
        if mark[0] == "`":
            at = end + len(closer) if len(mark) > 2 or not (_BLANK_LINE.search(inner) or "''" in inner) else at
            continue
        if "\n" in inner and mark in ("$", r"\(") and _BLANK_LINE.search(inner):
            continue
        if mark == "$" and not tex and _is_price(prose, opener.start(), end):
            continue
        after = end + len(closer)
        if opener["table"]:
            yield Span(prose[opener.start() : after], opener.start(), after, opener.start(), after, True)
        elif source := inner.strip():
            start = at + len(inner) - len(inner.lstrip())
            display = mark not in ("$", r"\(") and name != "math"
            yield Span(source, start, start + len(source), opener.start(), after, display)
        at = after


def _closing_dollar(prose: str, start: int) -> int:
    """The next `$` that isn't inside a text box of the same formula."""
    first = found = _TO_DOLLAR.match(prose, start)
    for _ in range(_MAX_NESTED_DOLLARS):
        if not found:
            break
        inner = prose[start : found.end()]
        if "{" not in inner or inner.count("{") - inner.count(r"\{") <= inner.count("}") - inner.count(r"\}"):
            return found.end() - 1
        if "\\text" not in inner and "box" not in inner:
            break
        found = _TO_DOLLAR.match(prose, found.end())
    return first.end() - 1 if first else -1


def _is_price(prose: str, opening: int, closing: int) -> bool:
    inner = prose[opening + 1 : closing]
    follows_digit = prose[opening - 1 : opening].isdigit()
    if "\\" in inner or not (follows_digit or inner[0] in " ." or inner[0].isdigit()):
        return False
    words = [word for word in _SPACED_WORD.findall(inner) if word not in MATH_WORDS - {"and", "or", "for", "in", "if"}]
    if follows_digit and inner[0] in " ,.;)":  # 5$ or 10$
        return bool(words) or inner[-1].isdigit()
    if not re.match(r" ?\.?\d", inner):
        return False
    opens_another = (
        inner[-1] in " \t\n(-–/" and not inner[0].isspace() and prose[closing + 1 : closing + 2].strip() != ""
    )
    if prose[closing + 1 : closing + 2].isdigit() and (opens_another or words or inner[-1] in "+,"):
        return True
    if opens_another:
        return bool(words) or re.fullmatch(r"[\d,.]+[,.;:!?]\s+\(?", inner) is not None
    return sum(map(len, words)) > 3 and not re.search("[=^_]", inner)


def without_punctuation(latex: str) -> str:
    """On one line, and less what ends the sentence. The dot of `\\right.` and the comma of `\\,` are not that."""
    tokens = re.findall(r"\\right ?\.|\\.|.", " ".join(latex.split()))
    while tokens and tokens[-1] in (" ", ".", ",", ";", "\\", "\\ ", "\\,", "\\;", "\\:", "\\!"):
        tokens.pop()
    return "".join(tokens)
