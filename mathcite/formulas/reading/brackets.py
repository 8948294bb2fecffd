"""The strict reading of a claim: its brackets close, and it is mathematics rather than code."""

from mathcite.errors import FormulaError
from mathcite.formulas.reading.tidy import TEXT_COMMANDS
from mathcite.formulas.reading.tokens import tokenize
from mathcite.formulas.tree import MAX_DEPTH

_CLOSERS = {"(": (")", "]"), "[": ("]", ")"), r"\{": (r"\}",), r"\left": (r"\right",)}
_ALL_CLOSERS = frozenset(closer for closers in _CLOSERS.values() for closer in closers)


def check_braces(source: str) -> None:
    """Refuse unbalanced braces, and nesting past the limit, before anything recurses."""
    opened: list[int] = []
    offset = nesting = 0
    for token in tokenize(source):
        if token == "{":
            opened.append(offset)
        elif token == "}":
            if not opened:
                raise FormulaError("this brace closes nothing", source, offset)
            opened.pop()
        nesting = max(0, nesting + (token in "([") - (token in ")]"))
        if len(opened) + nesting > MAX_DEPTH:
            raise FormulaError(f"brackets are nested more than {MAX_DEPTH} deep", source, offset)
        offset += len(token)
    if opened:
        raise FormulaError("this brace is never closed", source, opened[-1])


def check_brackets(latex: str) -> None:
    opened: list[tuple[str, int]] = []
    offset, previous, in_text, last_comma = 0, "", False, -1
    for token in tokenize(latex):
        if token in TEXT_COMMANDS or in_text:
            in_text = token != "}"
        elif previous in (r"\left", r"\right"):
            pass
        elif token in _CLOSERS:
            opened.append((token, offset))
        elif token in _ALL_CLOSERS:
            if not opened:
                raise FormulaError("this bracket closes nothing", latex, offset)
            opener, start = opened.pop()
            # Only an interval closes with the other kind of bracket.
            if token not in _CLOSERS[opener][: 2 if last_comma > start else 1]:
                raise FormulaError(f"this bracket is closed by {token}", latex, start)
        elif token in ",;":
            last_comma = offset
        elif token in "'\"`" and previous in ("(", "["):
            raise FormulaError("a quotation mark is not mathematics", latex, offset)
        offset += len(token)
        previous = previous if token.isspace() else token
    if opened:
        raise FormulaError("this bracket is never closed", latex, opened[-1][1])
