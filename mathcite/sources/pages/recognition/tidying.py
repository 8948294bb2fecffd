"""What a model wrote, as LaTeX that a person could edit."""

import re
from collections.abc import Iterator

from mathcite.formulas.reading.tokens import Stream, join, tokenize
from mathcite.formulas.symbols import NAMED_OPERATORS

_DELIMITED = re.compile(
    r"```\w*\n(.*?)```|\$\$(.*?)\$\$|(?<!\\)\$(.*?)\$|(?<!\\)\\\[(.*?)\\\]|\\\((.*?)\\\)|`(.*?)`", re.S
)
_WRAPPED = re.compile(r"\\begin\{(array|aligned|align\*?|equation\*?|matrix|gathered)\}(?:\{[lcr|]*\})?(.*)\\end\{\1\}")
# Two letters are more often a product, and so are some of three.
_NAMES = sorted({name for name in NAMED_OPERATORS if len(name) > 2} - {"dim", "deg", "hom"} | {"ln"}, key=len)[::-1]
_BARE_NAME = re.compile(rf"(\\(?:text\w*|math[a-z]+|operatorname\*?)\{{[^{{}}]*\}}|\\[a-zA-Z]+)|({'|'.join(_NAMES)})")
_SENTENCE_END = re.compile(r"(?:(?<!\\)\\[,;:! ]|\\q?quad|~)*[.,;]?$")
_TEXTS = {r"\text", r"\textrm", r"\textit", r"\textbf", r"\mbox"}
_UNSEEN = set(r"{ } ^ _ \left \right \limits \, \; \! \quad \mathbb \mathrm \mathcal \mathbf \text".split())
_PARTS = dict.fromkeys(r"= i j ! : ; \le \leq \ge \geq \approx".split(), 2)
_PARTS |= dict.fromkeys(r"\div \ldots \cdots \dots \equiv".split(), 3)


def _is_open(latex: str) -> bool:
    return latex.count("{") > latex.count("}")


def undelimited(reply: str) -> str:
    # Inside braces, they belong to a `\text` of the formula itself.
    while (found := _DELIMITED.search(reply)) and not _is_open(reply[: found.start()]):
        reply = found[found.lastindex or 0]
    return reply.strip()


def _unspaced(latex: str) -> Iterator[str]:
    stream = Stream(tokenize(latex))
    while token := stream.take():
        if token in _TEXTS:
            yield from (token, "{", "".join(stream.argument()), "}")
        elif not token.isspace():
            yield token


def _unwrapped(latex: str) -> str:
    """Without an environment that holds only one line."""
    found = _WRAPPED.fullmatch(latex)
    if not found or r"\\" in (inner := re.sub(r"(?:\\\\|&)+$", "", found[2])) or r"\end" in inner:
        return latex
    cells = [Stream(tokenize(cell)) for cell in inner.split("&") if cell]
    return join(token for cell in cells for token in _unbraced(cell))


def _unbraced(stream: Stream) -> list[str]:
    whole = stream.rest[::-1]
    inner = stream.argument()
    return whole if stream or inner == whole else _unbraced(Stream(inner))


def tidied(written: str) -> str:
    latex = _unwrapped(join(_unspaced(written)))
    if r"\begin" not in latex:
        latex = re.sub(r"(?<!\\)&+", r"\\quad ", latex)
    return latex if latex.endswith(("right.", "..")) else _SENTENCE_END.sub("", latex)


def with_commands(latex: str) -> str:
    """For the model of handwriting, which spells functions and dots out, and takes a times sign for a letter."""
    latex = re.sub(r"(?<=\d)x(?=\d)", r"\\times ", latex)
    latex = _BARE_NAME.sub(lambda found: found[1] or f"\\{found[2]} ", latex)
    return re.sub(r"(?:\\cdot\b\s*){3,}", r"\\cdots ", re.sub(r"\.{3,}", r"\\ldots ", latex))


def marks(latex: str) -> tuple[int, int]:
    """The fewest and the most separate marks that it is usually written with."""
    fewest = most = 0
    for token in tokenize(latex):
        if token[1:] in NAMED_OPERATORS:  # often joined up
            fewest, most = fewest + 1, most + len(token) - 1 + token.count("i")
        elif token.strip() and token not in _UNSEEN:
            fewest, most = fewest + _PARTS.get(token, 1) - (token in "ij"), most + _PARTS.get(token, 1)
    return fewest, most
