"""Matrices, cases and binomial coefficients: what stands in several lines between tall brackets."""

from itertools import pairwise

from mathcite.formulas.symbols import OPENING
from mathcite.sources.pages.glyphs import Box
from mathcite.sources.pages.runs import extent, interleaved, largest, lines_of, run_end, starts_line
from mathcite.sources.pages.writing import QUAD, built, gap, latex_of

_TABLES = {"()": "pmatrix", "[]": "bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", "{}": "Bmatrix", "{": "cases"}


def with_tables(boxes: list[Box]) -> list[Box]:
    """The innermost are done first."""
    for place in reversed(range(len(boxes))):
        opening = boxes[place]
        if not (opening.is_tall and (opening.text in OPENING or opening.text in "|‖")):
            continue

        def is_inside(box: Box, opening: Box = opening) -> bool:
            is_twin = (
                box.is_tall
                and abs(box.top - opening.top) + abs(box.bottom - opening.bottom) < 1
                and box.text not in OPENING
            )
            is_twin = is_twin and box.text in ")]}|‖⟩⌋⌉"
            return (
                not is_twin
                and box.left > opening.centre
                and opening.bottom - 0.2 * box.size < box.baseline < opening.top
            )

        end = run_end(boxes, place + 1, 1, is_inside)
        lines = lines_of(boxes[place + 1 : end])
        closing = (
            boxes[end]
            if end < len(boxes)
            and boxes[end].is_tall
            and boxes[end].left > opening.left
            and not starts_line(opening, boxes[end])
            else None
        )
        if not closing and len(lines) > 2 and abs(lines[-1][0].baseline - opening.baseline) < 0.15 * opening.size:
            end -= len(lines.pop())  # what follows the cases, on the formula's own line
        name = _TABLES.get(opening.text + (closing.text if closing else ""))
        if name and len(interleaved(lines)) > 1:
            whole = built(_table(name, interleaved(lines), opening), boxes[place : end + bool(closing)], opening)
            whole.below, whole.above = (closing.below, closing.above) if closing else ([], [])
            boxes[place : end + bool(closing)] = [whole]
    return boxes


def _table(name: str, lines: list[list[Box]], opening: Box) -> str:
    size = largest(lines[0]).size
    is_small = size < 0.8 * opening.size
    cells: list[list[list[Box]]] = []
    for line in lines:
        cells.append([[line[0]]])
        for before, box in pairwise(line):
            if gap(before, box) > (0.33 if is_small else 0.75 * QUAD):
                cells[-1].append([])
            cells[-1][-1].append(box)
    # A column of two is set closer than a binomial coefficient, unless that is in small type.
    is_binomial = is_small or lines[0][0].baseline - lines[1][0].baseline > 1.28 * size
    columns: list[list[float]] = []  # a cell may be empty, so they are found from the cells of all the lines
    for left, right in sorted(extent(cell) for row in cells for cell in row):
        if columns and left < columns[-1][1]:
            columns[-1][1] = max(right, columns[-1][1])
        else:
            columns.append([left, right])
    if name == "pmatrix" and len(lines) == 2 and len(columns) == 1 and is_binomial:
        return rf"\binom{{{latex_of(lines[0])}}}{{{latex_of(lines[1])}}}"
    rows = []
    for row in cells:
        slots = ([box for cell in row if left <= extent(cell)[0] <= right for box in cell] for left, right in columns)
        rows.append(" & ".join(map(latex_of, slots)).removesuffix(" & " * (name == "cases")))
    return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"
