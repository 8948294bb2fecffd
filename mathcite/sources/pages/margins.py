"""What is on a page but not in its running text: heads, feet, page numbers, a talk's side bars, and footnotes."""

import re
from collections import Counter

from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import Box
from mathcite.sources.pages.paragraphs import Line, body_size
from mathcite.sources.pages.writing import is_letter, text_of


def furniture(pages: dict[int, list[Line]], is_slides: bool) -> set[int]:
    """The `id` of each running head, footer and page number."""
    edges: list[tuple[int, Line]] = []
    for number, lines in pages.items():
        if lines:
            top, bottom = max(line.baseline for line in lines), min(line.baseline for line in lines)
            edges += [
                (number, line) for line in lines if min(top - line.baseline, line.baseline - bottom) < 0.6 * line.size
            ]
    body = body_size([line for lines in pages.values() for line in lines])

    def keys(number: int, line: Line) -> set[tuple[object, ...]]:
        """It repeats if it has the same words at the same height, or a number that rises with the page's."""
        height = round(line.baseline / 3)
        counts = re.findall(r"^\d{1,4}\b(?!\.)|(?<![\d.])\b\d{1,4}$", line.text) if not is_slides else []
        return {(height, re.sub(r"\d+", "", line.text)), *((height, int(count) - number) for count in counts)}

    repeats = Counter(key for number, line in edges for key in keys(number, line))
    found = {
        id(line)
        for number, line in edges
        if line.size < (0.9 if is_slides else 1.1) * body
        and (
            max(repeats[key] for key in keys(number, line)) >= min(3, max(2, sum(map(bool, pages.values())) - 1))
            or re.fullmatch(r"\d{1,4}(?: ?/ ?\d+)?|[ivxl]+", line.text)
        )
    }
    if is_slides and len(pages) > 3:
        small = [line for lines in pages.values() for line in lines if line.size < 0.8 * body]
        places = Counter((line.text, round(line.left), round(line.baseline)) for line in small)
        found |= {
            id(line) for line in small if places[line.text, round(line.left), round(line.baseline)] > 0.7 * len(pages)
        }
    heights = {(number, round(line.baseline)) for number, line in edges if id(line) in found}
    return found | {id(line) for number, line in edges if (number, round(line.baseline)) in heights}


def without_footnotes(lines: list[Line], body: float) -> tuple[list[Line], list[list[Line]]]:
    """The running text, less the marks that lead to the footnotes; and each footnote, less its own."""
    text: list[Line] = []
    notes: dict[str, list[Line]] = {}
    current: list[Line] = []
    for line in lines:
        is_small = line.size < 0.93 * body
        raised = next((at for at, box in enumerate(line.boxes) if box.size > 0.9 * line.size), 0)
        mark = text_of(line.boxes[:raised]) if is_small and line.baseline > line.boxes[raised].baseline + 1 else ""
        if re.fullmatch(r"\d{1,3}|[∗*†‡§¶]+", mark):
            current = notes[mark] = [Line(line.boxes[raised:])]
        elif current and is_small and 0 < current[-1].baseline - line.baseline < 4 * body:
            current.append(line)
        else:
            current = []
            text.append(line)
    for mark in notes:
        _drop_mark([box for line in text for box in line.boxes if text_of(box.above) == mark])
    return text, list(notes.values())


def _drop_mark(bearers: list[Box]) -> None:
    """On a word or a full stop it is no exponent. On a formula it may be, unless nothing else has it."""
    sure = [box for box in bearers if (is_letter(box) and box.style == Style.ROMAN) or box.text in ".,;:!?”"]
    for box in sure[:1] or bearers * (len(bearers) == 1):
        box.above = []
