"""Where a whole query occurs in a formula's tokens, with its variables renamed and its wildcards filled."""

import itertools
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from mathcite.formulas.searching.spelling import CLOSERS, DIVIDERS, OPENERS, SCRIPTS, is_variable, is_wildcard
from mathcite.formulas.symbols import (
    CLOSING,
    CONNECTIVES,
    FUNCTIONS,
    IMPLICATIONS,
    OPENING,
    PRODUCTS,
    RELATIONS,
    SET_OPERATIONS,
    SIGNS,
)

_OPENING = OPENERS | (OPENING.keys() - {"{"}) | {r"\{"}
_CLOSING = CLOSERS | CLOSING | {r"\}"}
_STATEMENT = RELATIONS | IMPLICATIONS | {",", ";", ":"}
BINARY = SIGNS | _STATEMENT | SET_OPERATIONS | PRODUCTS | set("⋅×/÷")
_BARS = frozenset("|‖")
_OPENING_OR_BAR, _CLOSING_OR_BAR = _OPENING | _BARS, _CLOSING | _BARS
_BEFORE_A_SIGN = _OPENING_OR_BAR | DIVIDERS | _STATEMENT
_AROUND_A_WHOLE = _OPENING | _CLOSING | DIVIDERS | _BARS
_AROUND_A_SUM = _AROUND_A_WHOLE | _STATEMENT | SIGNS | {""}
_BETWEEN_STATEMENTS = _STATEMENT | DIVIDERS | {*CONNECTIVES.values(), ".", "∧", "∨"} - {"mod"}
_FIXED = frozenset({("d", "letter"), ("e", "^{"), ("Γ", "("), ("ζ", "(")})
_MAX_STEPS = 4000

Filled = dict[str, tuple[str, ...]]


class Occurrence(NamedTuple):
    start: int
    end: int
    filled: Filled  # what each variable and wildcard of the query stands for

    @property
    def is_verbatim(self) -> bool:
        return all(is_wildcard(name) or value == (name,) for name, value in self.filled.items())


def occurrence(query: Sequence[str], tokens: Sequence[str]) -> Occurrence | None:
    """One with the query's own letters if there is one, and the whole formula rather than a part."""
    fixed = [token for token in query if not (is_variable(token) or is_wildcard(token))]
    rest = iter(tokens)
    if len(tokens) < len(query) or not all(token in rest for token in fixed):  # they must come in this order
        return None
    found = _Search(query, tokens).occurrences()
    return max(found, key=lambda place: (place.is_verbatim, place.end - place.start), default=None)


def _separates(token: str, brackets: Set[str]) -> bool:
    return token[:1] in ("", "~") or token in brackets or token in _BETWEEN_STATEMENTS


def _is_fixed(tokens: Sequence[str], at: int) -> bool:
    """Whether a letter is a symbol of its own here, as the d of dx is, and not a variable."""
    following = tokens[at + 1] if at + 1 < len(tokens) else ""
    return (tokens[at], "letter" if is_variable(following) else following) in _FIXED


class _Search:
    def __init__(self, query: Sequence[str], tokens: Sequence[str]) -> None:
        self._query, self._tokens, self._steps = query, tuple(tokens), _MAX_STEPS
        depths = itertools.accumulate((token in _OPENING) - (token in _CLOSING) for token in query)
        outermost = {token for token, depth in zip(query, depths, strict=True) if not depth}
        self._is_statement = bool(outermost & _STATEMENT)
        self._is_sum = bool(outermost & SIGNS)

    def occurrences(self) -> Iterator[Occurrence]:
        for start in range(len(self._tokens) - len(self._query) + 1):
            if self._may_follow(start):
                for end, filled in self._from(0, start, {}):
                    if self._may_precede(end):
                        yield Occurrence(start, end, filled)
                        break

    def _may_follow(self, start: int) -> bool:
        """Whether what comes before leaves the query a subexpression: `x + y` is none of `2x + y`."""
        before = self._tokens[start - 1] if start else ""
        if self._is_statement:
            return _separates(before, _OPENING)
        return not self._is_sum or self._query[0] in SIGNS or before == "+" or _separates(before, _OPENING_OR_BAR)

    def _may_precede(self, end: int) -> bool:
        after = self._tokens[end] if end < len(self._tokens) else ""
        if self._is_statement:
            return _separates(after, _CLOSING)
        if self._is_sum:
            return after in SIGNS or _separates(after, _CLOSING_OR_BAR)
        if after in SCRIPTS:  # it would be on the last symbol alone
            is_one_unit = len(self._query) == 1 or self._query[-1] in _CLOSING
            return after == "^{" and is_one_unit and not is_wildcard(self._query[-1])
        # A function without brackets takes the letters that follow.
        is_open = self._query[0] in FUNCTIONS and self._query[-1] not in _CLOSING
        return not (is_open and is_variable(after) and after != "d")

    def _from(self, place: int, at: int, filled: Filled) -> Iterator[tuple[int, Filled]]:
        query, tokens = self._query, self._tokens
        while place < len(query):
            self._steps -= 1
            if at >= len(tokens) or self._steps < 0:
                return
            wanted = query[place]
            if wanted in filled:
                if tokens[at : at + len(filled[wanted])] != filled[wanted]:
                    return
                at += len(filled[wanted]) - 1
            elif is_wildcard(wanted):
                for end in self._ends(place, at)[::-1] if len(filled) < 200 else ():
                    yield from self._from(place + 1, end, {**filled, wanted: tokens[at:end]})
                return
            elif is_variable(wanted):
                own = (tokens[at],)
                if not is_variable(tokens[at]) or any(own == v for k, v in filled.items() if is_variable(k)):
                    return
                if wanted != tokens[at] and (_is_fixed(query, place) or _is_fixed(tokens, at)):
                    return
                filled = {**filled, wanted: own}
            elif wanted != tokens[at]:
                return
            place, at = place + 1, at + 1
        yield at, filled

    def _ends(self, place: int, start: int) -> list[int]:
        """Where a subexpression that starts here can end, if it is to stand where the wildcard does."""
        tokens = self._tokens
        before, after = (self._query[n] if 0 <= n < len(self._query) else "" for n in (place - 1, place + 1))
        opens = not start or tokens[start - 1] in _BEFORE_A_SIGN
        if tokens[start] in SCRIPTS or (tokens[start] in BINARY and not (opens and tokens[start] in SIGNS)):
            return []
        is_enclosed = before in _AROUND_A_WHOLE and after in _AROUND_A_WHOLE
        takes_sums = before in _AROUND_A_SUM and after in _AROUND_A_SUM
        ends, depth, bars, follows_operand = [], 0, 0, False
        for at in range(start, len(tokens)):
            token = tokens[at]
            is_outermost = not (depth or bars)
            if (not depth and token in _CLOSING) or (
                is_outermost
                and (
                    token in DIVIDERS
                    or (token in _STATEMENT and not is_enclosed)
                    or (token in SIGNS and not takes_sums)
                    or (after in SCRIPTS and at > start and token not in (*SCRIPTS, "(", "′"))
                )
            ):
                break
            depth += (token in _OPENING) - (token in _CLOSING)
            if token not in _BARS:
                follows_operand = token not in BINARY and token not in _OPENING and token not in FUNCTIONS
            elif follows_operand and bars:
                bars -= 1
            else:
                bars, follows_operand = bars + 1, False
            if not (depth or bars) and follows_operand:
                ends.append(at + 1)
        self._steps -= len(ends)
        return ends
