"""A page's blocks, written into a draft: where its theorems start and end, its words, and its formulas."""

import re
from itertools import groupby, pairwise

from mathcite.formulas.symbols import RELATIONS
from mathcite.sources.documents import Kind, Role
from mathcite.sources.draft import FlowDraft
from mathcite.sources.leads import Lead
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import Box
from mathcite.sources.pages.inline import Habits, runs
from mathcite.sources.pages.paragraphs import BULLET, CELL, Block, Line, lead_of
from mathcite.sources.pages.writing import SPACE, gap, is_letter, latex_of, text_of

_STARS = {Style.BOLD: "**", Style.ITALIC: "*"}


class Typeset:
    def __init__(self, draft: FlowDraft) -> None:
        self._draft, self.habits = draft, Habits(False, False)
        self.vocabulary: set[str] = set()  # the hyphenated words that the document prints within a line
        self.marks_ends = False  # of its proofs, with a square
        self._open: Lead | None = None
        self._is_italic = False  # the open theorem's statement
        self._last: Block | None = None
        self.footnotes: list[list[Line]] = []  # which wait for the paragraph that the page's end broke

    def title(self, block: Block) -> str:
        return self._draft.taken(lambda: self._paragraph(block.lines, is_plain=True)).replace(" | ", " ")

    def heading(self, level: int, title: str, lead: Lead | None = None) -> None:
        self.end_paragraph()
        self._open = self._last = None
        self._draft.heading(level, title, lead)

    def end_paragraph(self) -> None:
        for lines in self.footnotes:
            self._draft.write(" (footnote: ")
            self._paragraph(lines, is_plain=False)
            self._draft.write(")")
        self.footnotes = []
        self._draft.paragraph()

    def write(self, block: Block) -> None:
        draft, last, first = self._draft, self._last, block.lines[0]
        self._last = block
        if block.is_display:
            for line in block.lines:
                draft.mark(Role.NUMBER, line.number and f"Equation {line.number}")
            draft.formula(re.sub(r"(?:\\quad)? ?□", "", _display(block.lines)), True)
            return
        lead = lead_of(first)
        lines = block.lines
        # A sentence goes on after a display, and on the next page.
        is_run_on = (
            last and not lead and not BULLET.match(first.text) and first.text[0].islower() and not block.is_set_off
        )
        if is_run_on:
            draft.write(" ")
        else:
            self.end_paragraph()
        if self._open and not is_run_on and (lead or self._ends_box(block, last)):
            draft.close()
            self._open = None
        if lead:
            rest = first.boxes[_boxes_in(first, lead.end) :]
            lines = [Line(rest), *lines[1:]] if rest else lines[1:]
            draft.open(lead.kind, lead.name, lead.number)
            draft.mark(Role.PROVES, lead.proves)
            self._open, self._is_italic = lead, _is_italic(lines)
        elif bullet := BULLET.match(first.text):
            label = bullet[0].strip()
            lines = [Line(first.boxes[_boxes_in(first, bullet.end()) :]), *lines[1:]]
            draft.item(label if label[-1] in ".)" else "")
        self._paragraph(lines, is_plain=_is_italic(lines))

    def _ends_box(self, block: Block, last: Block | None) -> bool:
        assert self._open
        if last and last.lines[-1].text[-1] in "□■∎":
            return True
        if self._is_italic:
            return not _is_italic(block.lines) and any(
                line.share(Style.ROMAN) > 0.7 and len(line.boxes) > 15 for line in block.lines
            )
        if self._open.kind == Kind.PROOF and self.marks_ends:
            return False
        may_go_on = last and (last.is_display or BULLET.match(last.lines[0].text)) and not block.is_indented
        return block.is_set_off and not may_go_on and not BULLET.match(block.lines[0].text)

    def _paragraph(self, lines: list[Line], is_plain: bool) -> None:
        draft, before = self._draft, None
        for boxes, is_formula in runs(self._joined(lines), self.habits):
            for style, group in [(Style.MATH, iter(boxes))] if is_formula else groupby(boxes, lambda box: box.style):
                if not (part := list(group)):
                    continue
                draft.write(_space(before, part[0]) if before else "")
                before = part[-1]
                if is_formula:
                    draft.formula(latex_of(part))
                elif style in _STARS and not is_plain:
                    with draft.emphasis(_STARS[style]):
                        draft.write(_prose(part))
                else:
                    draft.write(_prose(part))

    def _joined(self, lines: list[Line]) -> list[Box]:
        """With each word that a line's end has broken made whole."""
        boxes: list[Box] = []
        for before, line in zip([None, *lines], lines, strict=False):
            broken = before and re.search(r"[^\W\d]+-$", before.text)
            if broken and len(boxes) > 1 and is_letter(line.boxes[0]):
                whole = (broken[0] + re.split(r"\W", line.text)[0]).lower()
                if is_letter(boxes[-2]) and line.text[0].islower() and whole not in self.vocabulary:
                    boxes.pop()
                boxes[-1].right = line.left
            boxes += line.boxes
        return boxes[:-1] if boxes and boxes[-1].text in "□■∎" else boxes


def _boxes_in(line: Line, characters: int) -> int:
    wanted, count = len(line.text[:characters].replace(" ", "")), 0
    while wanted > 0 and count < len(line.boxes):
        wanted, count = wanted - len(line.boxes[count].text.replace(" ", "")), count + 1
    return count


def _is_italic(lines: list[Line]) -> bool:
    letters = [box.style for line in lines for box in line.boxes if is_letter(box)]
    return 2 * letters.count(Style.ITALIC) > len(letters) > 8


def _space(before: Box, box: Box) -> str:
    return " | " if gap(before, box) > CELL else " " * (gap(before, box) > SPACE)


def _prose(boxes: list[Box]) -> str:
    """What is raised follows a caret, unless it is an ordinal's ending."""
    spaces = ["", *(_space(before, box) for before, box in pairwise(boxes))]
    scripts = (re.sub(r"^(?!(?:st|nd|rd|th)$)(?=.)", "^", text_of(box.above + box.below)) for box in boxes)
    return "".join(space + box.text + script for space, box, script in zip(spaces, boxes, scripts, strict=True))


def _display(lines: list[Line]) -> str:
    if len(lines) == 1:
        return latex_of(lines[0].boxes)
    rows = []
    for line in lines:
        cut = next((place for place, box in enumerate(line.boxes) if box.text in RELATIONS), 0)
        rows.append(f"{latex_of(line.boxes[:cut])} &{latex_of(line.boxes[cut:])}")
    return r"\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}"
