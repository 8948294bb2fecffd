"""Sections cut into passages: at each "Theorem." or "Proof.", then between paragraphs, then between sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out, sentences
from mathcite.formulas.reading.macros import SOFT_BREAK
from mathcite.sources.documents import KIND_BY_NAME, Kind, Passage, count_lines, trail

# About what the embedder reads before it truncates.
MAX_CHARACTERS = 1100
_LEAD_IN = re.compile(
    r"(?P<mark>\*{0,3}|_{0,2})(?P<word>[A-Z][a-z]+)(?: [\d.]*\d\w?)?\*{0,2}(?: \((?P<name>[^()\n]{1,80})\))?"
    r"(?P<stop>[.:]?)(?P<end>[*_]{0,3})(?P<late>[.:]?)\s*"
)
_POSTS = (Kind.QUESTION, Kind.ANSWER)
_PARAGRAPH = re.compile(rf"\S.*?(?=\n[ \t{SOFT_BREAK}]*\n|\Z)", re.DOTALL)


def lead_in(paragraph: str) -> tuple[Kind, str, int] | None:
    """For a paragraph that opens like `**Theorem 2 (Rolle).**`: its kind, its name, and where the rest starts."""
    found = _LEAD_IN.match(paragraph)
    if not found or found["word"].lower() not in KIND_BY_NAME:
        return None
    if not (
        found["stop"] or found["late"] or (found["mark"] and found[0].count(found["mark"][0]) > len(found["mark"]))
    ):
        return None
    return KIND_BY_NAME[found["word"].lower()], found["name"] or "", found.end()


def split(sections: Iterable[Passage], limit: int = MAX_CHARACTERS) -> list[Passage]:
    passages = []
    for section in sections:
        line, counted = section.line, 0
        for start, end, kind, name in _ranges(section, limit):
            line, counted = line + count_lines(section.text[counted:start]), start
            text = _tidied(section.text[start:end])
            if re.search(r"[^\W_]|\$", text):
                passages.append(replace(section, text=text, line=line, kind=kind, heading=trail(section.heading, name)))
    return passages


def _tidied(text: str) -> str:
    text = re.sub(f"[ \t]*{SOFT_BREAK}[ \t{SOFT_BREAK}]*", " ", text)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?<![ \t])[ \t]++\n", "\n", text)).strip()


def _ranges(section: Passage, limit: int) -> Iterator[tuple[int, int, Kind, str]]:
    text = section.text
    masked = blank_out(text, delimited(text), "$")
    start = end = -1
    kind, name = section.kind, ""
    for paragraph in _PARAGRAPH.finditer(masked):
        lead = lead_in(text[paragraph.start() : paragraph.start() + 200]) if kind not in _POSTS else None
        if lead:
            if start >= 0:
                yield start, end, kind, name
            start, kind, name = -1, lead[0], lead[1] or (name if lead[0] == Kind.PROOF else "")
        for begin, stop in _pieces(text, masked, *paragraph.span(), limit):
            # A display belongs to the words that lead up to it, and a last few words to the rest: both
            # stretch a passage.
            leads_on = masked[begin] == "$" and text[end - 1 : end] != "." and end - start < limit
            is_tail = len(text) - begin < limit // 5
            if start >= 0 and stop - start > limit and not (leads_on or is_tail):
                yield start, end, kind, name
                start = -1
            start, end = begin if start < 0 else start, stop
    if start >= 0:
        yield start, end, kind, name


def _pieces(text: str, masked: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """A paragraph, or if it is too long its sentences, or failing that runs of its words."""
    if end - start <= limit:
        yield start, end
        return
    for begin, stop in sentences(text[start:end]):
        begin, stop = start + begin, start + stop
        while len(masked[begin : begin + 3 * limit][: stop - begin].replace("$", "")) > 2 * limit:
            cut = masked.find(" ", begin + limit, stop)
            if cut < 0:
                break
            yield begin, cut
            begin = cut + 1
        yield begin, stop
