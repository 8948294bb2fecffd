"""Formulas typed into a sentence with no delimiters."""

import itertools
import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from mathcite.formulas.finding.delimited import Span
from mathcite.formulas.reading.typed import MATH_WORDS, is_run_together
from mathcite.formulas.reading.unicode import SUBSCRIPTS, SUPERSCRIPTS
from mathcite.formulas.symbols import FUNCTIONS, GREEK

_ENGLISH = frozenset(
    "am an as at be by do go he hi id if in is it me my no of oh ok on or so to up us we vs eg ie im pls plz thx "
    "add all and any are ask big but can did due end far few fix for get got had has her hey him his how its ive law "
    "let lie low map may new non nor not now odd off old one our out own per put ran row run say see set she six "
    "sum ten the too top try two use via was way who why yes yet you th nd rd st "
    "etc iff pre sub co re wrt ode ivp lhs rhs eq eqn fn arc dot dp".split()
)
_OPERATOR = "-+−–*×·⋅/÷=<>≤≥≠≈≡≅~∼^∈∉⊂⊆∪∩∘→⇒⇔±"
_SIGN = re.compile(
    rf"[=<>^_+*×·⋅÷|‖±\\°{SUPERSCRIPTS}{SUBSCRIPTS}¼-¾←-⋿⟨⌈-⌋]|[\w)!] ?[-/] ?[\w(]|\w'*[(\[]|\)\(|\d[a-zπ]\b"
    r"|\b(?:\d+|[a-z])!|\)!|(?:sqrt|ln|sin|cos|tan|log)\d|\d[CP]\d|\[\[|\{\{|\b[a-z]'+(?![a-z])|-[a-z(]"
)
_OPERATORS_BY_NAME = FUNCTIONS - {"span", "rank", "End", "Re"} | {"sqrt", "cbrt", "lim", "int"}
_INTERVAL = re.compile(r"[\[(]-?\w+, ?-?[\w∞]+[\])]")
_CONSTANTS = frozenset({*GREEK, "inf", "infinity", "infty", "oo", "xy"})
_LETTERS = re.compile(r"\\?[a-zA-ZÀ-ÖØ-öø-ž]+")
_RELATION = re.compile("[=<>≤≥≠]")
_CHUNK = re.compile(r"\S+")
_NOT_MATH = re.compile(
    r"://|www\.|@|[$`€£]|^\d+([-/])\d+\1\d{2,4}$|^\(?[a-z]\)$|^[a-zA-Z]\.[a-zA-Z]\.?$|^\d{4}[-–]\d{2,4}$|^-{2,}$|\*\*$|^\*"
)


class _Kind(IntEnum):
    WORD = 0
    OPERAND = 1  # could be either: a number, a letter, `sin`
    OPERATOR = 2
    FORMULA = 3


class _Chunk(NamedTuple):
    text: str
    start: int
    kind: _Kind
    stops: bool  # punctuation follows it


def _is_mathematical(letters: re.Match[str]) -> bool:
    word, text = letters[0], letters.string
    before, after = text[: letters.start()], text[letters.end() :]
    if word[0] == "\\" or len(word) == 1 or re.search(r"[_^{]$", before) or after[:1] in ("_", "^"):
        return True
    if after[:1] == "(" and not after.startswith("(s)"):
        return len(word) < 6 or word in MATH_WORDS or (word.istitle() and after[1:2].isdigit())
    if before[-1:] == "(" and before[-2:-1].isalpha() and len(word) == 2:  # sin(at)
        return True
    if word.lower() in _ENGLISH:
        return re.search(r"[=+*^]", text) is not None and word.lower() not in ("is", "and", "the", "why")
    return (
        word in MATH_WORDS or is_run_together(word) or len(word) <= 3 or list(word) == sorted(set(word) - set("eiou"))
    )


def _classify(text: str) -> _Kind:
    if not text or (_NOT_MATH.search(text) and text != "*"):
        return _Kind.WORD
    if not text.strip(_OPERATOR + "|!%") or text == "mod":
        return _Kind.OPERATOR
    if re.search(r"[a-zA-Z]['’](?:s|t|d|m|ll|re|ve)$", text) and not re.search("[=+(]", text):
        return _Kind.WORD
    if not all(map(_is_mathematical, _LETTERS.finditer(text))):
        return _Kind.WORD
    if _SIGN.search(text) or (is_run_together(text) and text not in MATH_WORDS):
        return _Kind.FORMULA
    return _Kind.OPERAND


def _chunks(prose: str) -> list[_Chunk]:
    chunks = []
    for found in _CHUNK.finditer(prose):
        text = found[0].lstrip("\"“‘'")
        start = found.end() - len(text)
        trimmed = text if text.endswith(("...", "\\,", "\\;")) else text.rstrip('?.,;:"”')
        chunks.append(_Chunk(trimmed, start, _classify(trimmed), trimmed != text))
    return chunks


def _depth(text: str) -> int:
    return sum(map(text.count, "([{⟨")) - sum(map(text.count, ")]}⟩"))


def _joins(left: _Chunk, right: _Chunk, is_first: bool) -> bool:
    """Whether two neighbours outside any bracket belong to one formula."""
    if left.stops or right.kind == _Kind.WORD:
        return False
    if left.text[-1] in _OPERATOR or right.text[0] in _OPERATOR or _Kind.OPERATOR in (left.kind, right.kind):
        return True
    if left.text in _OPERATORS_BY_NAME or left.text[0] == "\\":
        return True
    if right.text in ("a", "I", "A") or left.text in ("I", "A"):
        return False
    starts_anew = right.text[0].isdigit() or re.match(r"[a-zA-Z]'*(\(\w\))?=", right.text) is not None
    return not (
        is_first and left.text.isalpha() and (starts_anew or left.text == "a" or right.text.startswith(left.text))
    )


def _starts_a_statement(prose: str, run: list[_Chunk], following: _Chunk) -> bool:
    """On a line of its own, after a whole one: `3x + 6 = 21` and then `3x = 15` is not `21 3x`."""
    last = run[-1]
    if "\n" not in prose[last.start : following.start] or last.text[-1] in _OPERATOR or _RELATION.match(following.text):
        return False
    line = prose[following.start : following.start + 200].partition("\n")[0]
    return bool(_RELATION.search(line) and _RELATION.search(prose, run[0].start, following.start))


def _continues(prose: str, run: list[_Chunk], following: _Chunk, depth: int) -> bool:
    last = run[-1]
    if "$" in following.text or "`" in following.text:
        return False
    if depth > 0:  # only a word of English ends a formula whose bracket is still open
        is_math = all(map(_is_mathematical, _LETTERS.finditer(following.text)))
        return is_math or following.text in ("or", "and") or "\\" in prose[run[0].start : following.start]
    if _starts_a_statement(prose, run, following):
        return False
    if last.stops and ">" in following.text and re.search(r"<[^>=]+$", last.text):  # <u, v>
        return True
    is_product = last.kind == _Kind.OPERATOR and following.text in ("an", "at", "as", "be", "by", "id")
    return is_product or _joins(last, following, len(run) == 1)


def bare(prose: str, lone: bool = False) -> Iterator[Span]:
    """With `lone`, a number or a letter by itself counts too."""
    run: list[_Chunk] = []
    depth = 0
    for chunk in _chunks(prose):
        if run and not _continues(prose, run, chunk, depth):
            yield from _span(prose, run, lone)
            run, depth = [], 0
        if run or chunk.kind != _Kind.WORD:
            run.append(chunk)
            depth += _depth(chunk.text)
    yield from _span(prose, run, lone)


def _span(prose: str, run: list[_Chunk], lone: bool) -> Iterator[Span]:
    while run and run[-1].kind == _Kind.OPERATOR and run[-1].text not in ("|", "!", "%"):
        run = run[:-1]
    while run and run[0].kind == _Kind.OPERATOR and run[0].text not in ("|", "-", "−", "±"):
        run = run[1:]
    applied = any(
        chunk.text in _OPERATORS_BY_NAME and (len(after.text) == 1 or not after.text.isalpha() or after.text in GREEK)
        for chunk, after in itertools.pairwise(run)
    )
    start, end = (run[0].start, run[-1].start + len(run[-1].text)) if run else (0, 0)
    operated = any(chunk.kind >= _Kind.OPERATOR for chunk in run[1:]) or (run and run[0].kind == _Kind.FORMULA)
    text = prose[start:end]
    is_article = text in ("a", "A", "I") and re.match(r" +(?!(?:and|is|if|in|when|to|for|of)\b)\w", prose[end:])
    is_lone = lone and text and not is_article and (len(text) == 1 or not text.isalpha() or text in _CONSTANTS)
    if not is_lone and (len(text) < 2 or not (applied or operated or _INTERVAL.fullmatch(text))):
        return
    # Brackets of the sentence itself: "(when x>0)". An unclosed one of the formula's is left for `parse` to report.
    if _depth(prose[start:end]) < 0 and prose[end - 1] == ")" and _depth(prose[max(0, start - 200) : start]) > 0:
        end -= 1
    elif _depth(prose[start:end]) > 0 and prose[start] == "(" and _depth(prose[end : end + 200]) < 0:
        start += 1
    yield Span(prose[start:end], start, end, start, end)
