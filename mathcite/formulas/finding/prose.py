"""Running text as words and formulas: finding them, and cutting the text only between them."""

import itertools
import re
from collections.abc import Iterable, Iterator

from mathcite.formulas.finding import bare as undelimited
from mathcite.formulas.finding.delimited import Span, delimited

_SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\.[a-z]\.)(?<!\bcf\.)(?<!\bresp\.)\s+(?=[^a-z\s])|\n[ \t]*\n\s*"
)


def find_formulas(prose: str, *, bare: bool = True, lone: bool = False) -> list[Span]:
    """The formulas in running text, in order. Prices stay text.

    With `bare`, those typed with no delimiters are found too, and with `lone`, even a single letter or number.
    """
    spans = list(delimited(prose))
    if bare:
        rest = re.sub(r"`[^`\n]*`", lambda code: "`" * len(code[0]), blank_out(prose, spans, "$"))
        spans = sorted([*spans, *undelimited.bare(rest, lone)], key=lambda span: span.start)
    return spans


def blank_out(prose: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with each formula overwritten, so that every offset stays what it was."""
    parts, at = [], 0
    for span in spans:
        parts += [prose[at : span.outer_start], filler * (span.outer_end - span.outer_start)]
        at = span.outer_end
    return "".join(parts) + prose[at:]


def on_one_line(text: str) -> str:
    """With a comma where a line break alone parted two formulas."""
    for first, second in reversed(list(itertools.pairwise(find_formulas(text)))):
        if (gap := text[first.outer_end : second.outer_start]).isspace() and "\n" in gap:
            text = f"{text[: first.outer_end]}, {text[second.outer_start :]}"
    return " ".join(text.split())


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. None ends inside a formula."""
    spans = list(delimited(text))
    masked = list(blank_out(text, spans, "$"))
    for span in spans:
        if span.display and re.search(r"\.\s*(\\\\\s*)?(\\end\{\w+\})?$", span.source[-40:]):
            masked[span.outer_end - 1] = "."
    start = 0
    for gap in _SENTENCE_END.finditer("".join(masked)):
        if gap.start() > start:
            yield start, gap.start()
        start = gap.end()
    if text[start:].strip():
        yield start, len(text.rstrip())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words. A formula is kept whole or left out."""
    if len(text) <= limit:
        return text
    masked = blank_out(text, delimited(text), "$")[:limit]
    cut = max(masked.rfind(" "), masked.rfind("\n"), 0)
    return text[:cut].rstrip() + "…"
