"""Sections cut into passages: at each "Theorem." or "Proof.", then between paragraphs, then between sentences."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out, sentences
from mathcite.formulas.reading.macros import SOFT_BREAK
from mathcite.sources.documents import Kind, Passage, Role, count_lines, trail
from mathcite.sources.leads import NUMBERED, Lead, lead_in
from mathcite.sources.marks import take_marks

# About what the embedder reads before it truncates.
MAX_CHARACTERS = 1100
_ROLES = frozenset(Role)
_POSTS = (Kind.QUESTION, Kind.ANSWER)
_BREAK = rf"\n[ \t{SOFT_BREAK}]*\n|\Z"
_ITEM = re.compile(r"(\d{1,3})[.)]\s")
_PARAGRAPH = re.compile(rf"\S.*?(?={_BREAK})", re.DOTALL)
_PARAGRAPH_OR_ITEM = re.compile(rf"\S.*?(?={_BREAK}|\n ?{_ITEM.pattern})", re.DOTALL)
# "[4, Theorem 2]" and "Theorem 2 of [4]" are another work's.
_MENTION = re.compile(rf"\[[^\[\]]{{0,60}}\]|(?P<own>{NUMBERED.pattern})(?!\.\d| (?:of|in) [\[A-Z])")


def split(sections: Iterable[Passage], limit: int = MAX_CHARACTERS) -> list[Passage]:
    """Each passage gets the place where it starts, and the names marked in it or just before it."""
    passages: list[Passage] = []
    names: list[tuple[Role, str]] = []
    for section in sections:
        text, marks = take_marks(section.text)
        marks.reverse()
        is_in_code = False
        line, page, seconds, counted, first = section.line, section.page, section.seconds, 0, len(passages)
        for start, end, lead, continues in _ranges(replace(section, text=text), limit, _turns(marks)):
            own = _tidied(text[start:end])
            # A listing that is cut is closed and opened again, or what follows it would be taken for code.
            was_in_code, is_in_code = is_in_code, is_in_code != bool(own.count("```") % 2)
            own = "```\n" * was_in_code + own + "\n```" * is_in_code
            if not re.search(r"[^\W_]|\$", own):
                continue
            while marks and marks[-1][0] <= start:
                offset, what, value = marks.pop()
                if what == "line":
                    line, counted = int(value), offset
                elif what == "page":
                    page = int(value)
                elif what == "seconds":
                    seconds = float(value)
                else:
                    names.append((Role(what), value))
            line, counted = line and line + count_lines(text[counted:start]), start
            inside = []
            while marks and marks[-1][0] < end + (marks[-1][1] != Role.LINK):
                inside.append(marks.pop())
            names += [(Role(what), value) for _, what, value in inside if what in _ROLES]
            marks += [each for each in reversed(inside) if each[1] not in _ROLES]
            continues = continues and len(passages) > first
            if not continues:
                names += [(Role.NUMBER, lead.number), (Role.PROVES, lead.proves)]
            if not any(role == Role.LINK for role, _ in names):
                mentioned = (found["own"] for found in _MENTION.finditer(own))
                names += [(Role.LINK, " ".join(name.split())) for name in mentioned if name and name != lead.number]
            heading, named = trail(section.heading, lead.name), tuple(dict.fromkeys(n for n in names if n[1]))
            passages.append(
                Passage(own, line, lead.kind, heading, lead.number, page, seconds, section.origin, continues, named)
            )
            names = []
        if len(passages) > first or not section.number:  # an empty slide's number is not the next one's
            names += [(Role(what), value) for _, what, value in reversed(marks) if what in _ROLES]
        if len(passages) > first:
            passages[-1], names = replace(passages[-1], names=(*passages[-1].names, *names)), []
    return passages


def _tidied(text: str) -> str:
    if SOFT_BREAK in text:
        text = re.sub(f"[ \t]*{SOFT_BREAK}[ \t{SOFT_BREAK}]*", " ", text)
    return re.sub("\n\n\n+", "\n\n", "\n".join([line.rstrip(" \t") for line in text.split("\n")])).strip()


def _turns(marks: list[tuple[int, str, str]]) -> list[int]:
    """The offset at which each page starts, from marks that are in reverse."""
    return sorted({value: offset for offset, what, value in marks if what == "page"}.values())


def _ranges(section: Passage, limit: int, turns: list[int]) -> Iterator[tuple[int, int, Lead, bool]]:
    """Where each passage starts and ends, what it is part of, and whether an earlier one is part of that too."""
    text = section.text
    masked = blank_out(text, delimited(text), "$")
    start = end = -1
    whole = current = Lead(section.kind, "", section.number)
    continues, count = False, 0
    is_solutions = section.kind == Kind.PROOF and section.heading.lower().endswith("solutions")
    is_sheet = (section.kind == Kind.EXERCISE or is_solutions) and not section.number
    for paragraph in (_PARAGRAPH_OR_ITEM if is_sheet else _PARAGRAPH).finditer(masked):
        opening = text[paragraph.start() : paragraph.start() + 200]
        lead = lead_in(opening) if current.kind not in _POSTS else None
        is_sheet = is_sheet and not (lead and lead.kind == Kind.EXERCISE)
        if is_sheet and (item := _ITEM.match(opening)):
            count = count + 1 if item[1] == "1" else int(item[1])  # Markdown counts a list that is all ones
            lead = (
                Lead(Kind.PROOF, proves=f"Exercise {count}")
                if is_solutions
                else Lead(Kind.EXERCISE, "", f"Exercise {count}")
            )
        if lead:
            if start >= 0:
                yield start, end, current, continues
            name = lead.name or (current.name if lead.kind == Kind.PROOF else "")
            current = lead._replace(name=name, number=lead.number or whole.number_for(lead.kind))
            start, continues = -1, False
        for begin, stop in _pieces(text, masked, *paragraph.span(), limit):
            # A display belongs to the words that lead up to it, and a last few words to the rest: both
            # stretch a passage.
            leads_on = masked[begin] == "$" and text[end - 1 : end] != "." and end - start < limit
            is_tail = len(text) - begin < limit // 5
            # A passage is cited by the page that it starts on, so it runs onto the next only to end a paragraph.
            is_overleaf = bisect(turns, start) != bisect(turns, begin)
            if start >= 0 and (is_overleaf or (stop - start > limit and not (leads_on or is_tail))):
                yield start, end, current, continues
                start, continues = -1, True
            start, end = begin if start < 0 else start, stop
    if start >= 0:
        yield start, end, current, continues


def _pieces(text: str, masked: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """A paragraph, or if it is too long its sentences, or failing that runs of its words."""
    if end - start <= limit:
        yield start, end
        return
    for begin, stop in sentences(text[start:end]):
        begin, stop = start + begin, start + stop
        while stop - begin > 6 * limit or len(masked[begin:stop].replace("$", "")) > 2 * limit:
            cut = masked.find(" ", begin + limit, stop)
            if cut < 0:
                break
            yield begin, cut
            begin = cut + 1
        yield begin, stop
