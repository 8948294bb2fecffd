"""A document's lines as headings, paragraphs and displays, without what is printed on every page."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from mathcite.formulas.symbols import RELATIONS
from mathcite.sources.leads import Lead, lead_in
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import Box
from mathcite.sources.pages.inline import OPERATORS, Guess, Habits, guesses
from mathcite.sources.pages.writing import NAMES, QUAD, SPACE, gap, is_letter, text_of, words

_EQUATION_NUMBER = re.compile(r"\(((?:[A-Z]\.?)?\d[\d.]*[a-z′']?|[∗*†⋆]+)\)")
BULLET = re.compile(r"(?:[∙•▶▷◦∘–⋆∗■]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]) ")
UNNUMBERED = ("references", "bibliography", "introduction", "exercises", "problems", "solutions", "acknowledgements")
CELL = 1.1  # ems, between the columns of a table
_CONTENTS = re.compile(r"(?:\. ?){6,}\d+$")


@dataclass(slots=True)
class Line:
    boxes: list[Box]
    text: str = ""
    size: float = 0.0
    number: str = ""  # of its equation

    def __post_init__(self) -> None:
        spaces = ["", *(" " * (gap(before, box) > SPACE) for before, box in pairwise(self.boxes))]
        self.text = "".join(space + box.text for space, box in zip(spaces, self.boxes, strict=True))
        self.size = Counter(round(box.size, 1) for box in self.boxes).most_common(1)[0][0]

    @property
    def left(self) -> float:
        return self.boxes[0].left

    @property
    def right(self) -> float:
        return self.boxes[-1].right

    @property
    def baseline(self) -> float:
        return self.boxes[0].baseline

    def share(self, style: Style) -> float:
        """Of its letters, those in this style."""
        letters = [box.style for box in self.boxes if is_letter(box)]
        return letters.count(style) / len(letters) if letters else 0.0


@dataclass(slots=True, eq=False)
class Block:
    lines: list[Line] = field(default_factory=list)
    is_display: bool = False
    heading_size: float = 0.0
    is_set_off: bool = False  # by more space than paragraphs have between them
    is_indented: bool = False


def lead_of(line: Line) -> Lead | None:
    """A "Theorem 3" that is set off by its type, or by having a line to itself."""
    if line.boxes[0].style in (Style.BOLD, Style.ITALIC) and (lead := lead_in(line.text)):
        return lead
    bold = next((place for place, box in enumerate(line.boxes) if box.style != Style.BOLD), 0)
    for text in (line.text, Line(line.boxes[:bold]).text if bold else ""):
        lead = lead_in(f"**{text}**{line.text[len(text) :]}")
        if lead and lead.end >= len(text) + 4 and (bold or line.text[-1] not in ".:" or not lead.number):
            return lead._replace(end=lead.end - 4)
    return None


def body_size(lines: list[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.boxes)
    return sizes.most_common(1)[0][0] if sizes else 10.0


def _columns(lines: list[Line]) -> Iterator[list[Line]]:
    """A column ends where the next line is well above the last."""
    column: list[Line] = []
    for line in lines:
        if column and line.baseline > column[-1].baseline + 5 * line.size:
            yield column
            column = []
        column.append(line)
    yield column


def _without_numbers(lines: list[Line]) -> list[Line]:
    """An equation's number stands far out at either end of a line, or on a line of its own."""
    kept: list[Line] = []
    has_contents = any(line.text.lower() in ("contents", "table of contents") for line in lines)
    for line in lines:
        boxes = line.boxes
        cuts = [place + 1 for place, pair in enumerate(pairwise(boxes)) if gap(*pair) > 0.9 * QUAD]
        is_math = any(box.style == Style.MATH or box.text == "=" for box in boxes)
        if kept and (found := _EQUATION_NUMBER.fullmatch(text_of(boxes))) and line.left > kept[-1].right - line.size:
            kept[-1].number = found[1]
        elif is_math and cuts and (found := _EQUATION_NUMBER.fullmatch(text_of(boxes[cuts[-1] :]))):
            kept.append(Line(boxes[: cuts[-1]], number=found[1]))
        elif (
            is_math
            and cuts
            and (found := _EQUATION_NUMBER.fullmatch(text_of(boxes[: cuts[0]])))
            and gap(*boxes[cuts[0] - 1 : cuts[0] + 1]) > 0.95
        ):
            kept.append(Line(boxes[cuts[0] :], number=found[1]))
        elif not (_CONTENTS.search(line.text) or (has_contents and cuts and text_of(boxes[cuts[-1] :]).isdigit())):
            kept.append(line)
    return kept


def blocks(lines: list[Line], body: float, habits: Habits) -> list[Block]:
    found: list[Block] = []
    for column in _columns(_without_numbers(lines)):
        prose = [line for line in column if sum(map(is_letter, line.boxes)) > 12 and line.size < 1.1 * body] or column
        if not prose:
            continue
        margin, edge = min(line.left for line in prose), max(line.right for line in prose)
        steps = (
            a.baseline - b.baseline for a, b in pairwise(column) if a.size == b.size == body and a.right > edge - body
        )
        leading = min((step for step in steps if 1.1 < step / body < 2.2), default=1.2 * body)
        before = None
        for line in column:
            block = Block([line], heading_size=_heading_size(line, body, edge))
            block.is_display = not block.heading_size and _is_display(line, before, margin, edge, habits, found[-1:])
            if before and _continues(found[-1], block, leading, edge):
                found[-1].lines.append(line)
            else:
                block.is_set_off = (
                    before is not None
                    and _space(before, line) > 0.85 * body
                    and before.baseline - line.baseline > 1.4 * leading
                )
                block.is_indented = line.left > margin + 0.6 * body
                found.append(block)
            before = line
    return found


def _space(before: Line, line: Line) -> float:
    return min(box.bottom for box in before.boxes) - max(box.top for box in line.boxes)


def _heading_size(line: Line, body: float, edge: float) -> float:
    letters = sum(map(is_letter, line.boxes))
    is_bold = line.share(Style.BOLD) == 1 and re.match(r"[A-Z\d][\d.]* \w", line.text) and not line.text.endswith(".")
    is_bold = (is_bold and line.text[0].isdigit()) or (line.share(Style.BOLD) == 1 and line.text.lower() in UNNUMBERED)
    is_large = line.size > 1.12 * body and 2 * letters > len(line.boxes)
    return line.size if letters > 2 and (is_large or (is_bold and line.right < edge - body)) else 0.0


def _is_display(line: Line, before: Line | None, margin: float, edge: float, habits: Habits, last: list[Block]) -> bool:
    groups = list(words(line.boxes))
    kinds = guesses(groups, habits)
    prose = sum(
        len(word) for word, kind in zip(groups, kinds, strict=True) if kind == Guess.TEXT and is_letter(word[0])
    )
    is_math = Guess.MATH in kinds or (not prose and any(box.text in "=+<>" for box in line.boxes))
    if line.number or not is_math or (BULLET.match(line.text) and line.text[0] not in "∗⋆∘"):
        return bool(line.number)
    indent, size = line.left - margin, line.size
    follows_display = bool(last) and last[0].is_display
    # The last line of a list's item may be all mathematics too, but starts where the text above it does.
    is_run_on = (
        before is not None and not follows_display and before.right > edge - size and _space(before, line) < 0.55 * size
    )
    is_centred = abs(indent - (edge - line.right)) < 3 * size and indent > 1.7 * size
    if is_run_on and not (is_centred and indent > 5 * size):
        return False
    starts_with_word = kinds[0] == Guess.TEXT and text_of(groups[0]) not in NAMES
    if not prose:
        return indent > 0.3 * size or line.right > edge - size or follows_display
    return (
        is_centred
        and edge - line.right > 1.7 * size
        and prose < 0.7 * len(line.boxes)
        and not (starts_with_word and indent < 4 * size)
    ) or (
        not starts_with_word
        and (indent > 3.5 * size or any(gap(*pair) > QUAD for pair in pairwise(line.boxes)))
        and prose < 0.8 * len(line.boxes)
    )


def _continues(block: Block, new: Block, leading: float, edge: float) -> bool:
    before, line = block.lines[-1], new.lines[0]
    size, drop = line.size, before.baseline - line.baseline
    if block.is_display != new.is_display or block.heading_size != new.heading_size:
        return False
    if block.is_display:
        is_broken = line.boxes[0].text in OPERATORS - set("|−") or before.boxes[-1].text in OPERATORS - {"|"}
        places = [{round(box.left) for box in each.boxes if box.text in RELATIONS} for each in (before, line)]
        return _space(before, line) < (1.6 if is_broken else 1.1 if places[0] & places[1] else 0.62) * size
    if block.heading_size:
        return 0 < drop < 1.5 * size and not line.text[0].isdigit()
    if abs(drop) < 0.5 * size:
        return True
    is_row = any(any(gap(*pair) > CELL for pair in pairwise(each.boxes[3:])) for each in (before, line))
    if is_row or before.text[-1] in "□■∎" or (line.boxes[0].style == Style.BOLD and lead_of(line)):
        return False
    is_apart = drop > 1.25 * leading and _space(before, line) > 0.55 * size
    is_ended = before.right < edge - 3 * size and before.text[-1] in ".:?!□"
    is_indented = line.left > before.left + 0.6 * size and not (
        len(block.lines) == 1 and (BULLET.match(before.text) or (before.right > edge - size and before.text[-1] != "."))
    )
    starts_item = BULLET.match(line.text) and (before.right < edge - size or before.text[-1] in ".:;,")
    return not (is_apart or is_ended or is_indented or starts_item or abs(before.size - size) > 0.08 * size or drop < 0)
