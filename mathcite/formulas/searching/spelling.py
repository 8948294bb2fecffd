"""A layout tree spelt out as a line of tokens, which is the same however its LaTeX was written."""

from collections.abc import Iterable

from mathcite.formulas.keeping import kept
from mathcite.formulas.printing import symbol_latex
from mathcite.formulas.reading.tokens import join
from mathcite.formulas.tree import EMPTY, Node

SCRIPTS = ("_{", "^{")
_ACCENTS = {"bar": "overline", **{name: name for name in "hat tilde vec dot ddot check underline".split()}}
_TABLE, _END_TABLE = r"\begin{matrix}", r"\end{matrix}"
OPENERS = frozenset({*SCRIPTS, "{", r"\frac{", r"\sqrt{", r"\sqrt[", _TABLE, *(rf"\{a}{{" for a in _ACCENTS.values())})
DIVIDERS = frozenset({"}{", "]{", r"\atop", "&", r"\\"})
CLOSERS = frozenset({"}", _END_TABLE})
_FIXED_LETTERS = frozenset("πℕℤℚℝℂℵ")


def spell(layout: Node) -> tuple[str, ...]:
    """No token has a space in it. Punctuation that ends the sentence is left out."""
    tokens: list[str] = []
    _spell(layout, tokens)
    while len(tokens) > 1 and tokens[-1] in (".", ",", ";"):
        tokens.pop()
    return tuple(tokens)


@kept
def _spelt(item: Node) -> tuple[str, ...]:
    tokens: list[str] = []
    _spell(item, tokens)
    return tuple(tokens)


def _spell(item: Node, tokens: list[str]) -> None:
    kind, parts = item.kind, item.children
    if not parts:
        if token := token_of(item):
            tokens.append(token)
    elif kind == "row":
        for part in parts:
            if part.kind in ("letter", "number"):
                tokens.append(part.text)
            else:
                tokens += _spelt(part)
    elif kind == "script":
        _spell(parts[0], tokens)
        for opener, script in zip(SCRIPTS, parts[1:], strict=True):
            if script != EMPTY:
                _enclose(tokens, opener, script)
    elif kind == "table":
        for number, line in enumerate(parts):
            for place, cell in enumerate(line.children):
                tokens.append("&" if place else r"\\" if number else _TABLE)
                _spell(cell, tokens)
        tokens.append(_END_TABLE)
    elif kind == "root":
        if parts[1] == EMPTY:
            _enclose(tokens, r"\sqrt{", parts[0])
        else:
            _enclose(tokens, r"\sqrt[", parts[1], "]{", parts[0])
    elif kind == "accent":
        _enclose(tokens, rf"\{_ACCENTS.get(item.text, 'hat')}{{", parts[0])
    else:
        opener, divider = (r"\frac{", "}{") if kind == "fraction" else ("{", r"\atop")
        _enclose(tokens, opener, parts[0], divider, parts[1])


def _enclose(tokens: list[str], *pieces: str | Node) -> None:
    for piece in pieces:
        if isinstance(piece, str):
            tokens.append(piece)
        else:
            _spell(piece, tokens)
    tokens.append("}")


def token_of(symbol: Node) -> str:
    if symbol.kind == "wildcard":
        return "?" + symbol.text
    if symbol.kind == "unknown":  # `\Spec` is somebody's macro for `\operatorname{Spec}`
        return "".join(symbol.text.split()).strip("\\{}")
    if symbol.kind == "text":
        return "~" + "~".join(symbol.text.split())
    return "\\" + symbol.text if symbol.text in ("{", "}", "&", "%", "#", "$") else "".join(symbol.text.split())


def is_variable(token: str) -> bool:
    return len(token) == 1 and token.isalpha() and token not in _FIXED_LETTERS


def is_wildcard(token: str) -> bool:
    return token[0] == "?" and len(token) > 1


def as_latex(tokens: Iterable[str]) -> str:
    return join(
        rf"\text{{{token.replace('~', ' ')} }}"
        if token[0] == "~"
        else token
        if token[0] == "\\"
        else symbol_latex(token)
        for token in tokens
    )
