"""Runs of boxes. A page draws the glyphs of each part of a formula one after another, so a part is always a run."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from mathcite.sources.pages.glyphs import Box

SMALLER = 0.92  # a script's size, at most, against its base's


def largest(boxes: Sequence[Box]) -> Box:
    return max(boxes, key=lambda box: round(box.size, 1))


def run_end(boxes: list[Box], start: int, step: int, belongs: Callable[[Box], bool]) -> int:
    """The place of the first box, going from `start` by `step`, that doesn't belong."""
    while 0 <= start < len(boxes) and belongs(boxes[start]):
        start += step
    return start


def extent(boxes: Sequence[Box]) -> tuple[float, float]:
    return min(box.left for box in boxes), max(box.right for box in boxes)


def starts_line(before: Box, box: Box) -> bool:
    size = max(before.size, box.size)
    return abs(box.baseline - before.baseline) > 0.5 * size or box.left < before.left - size


def lines_of(boxes: list[Box]) -> list[list[Box]]:
    lines = [boxes[:1]] if boxes else []
    for before, box in pairwise(boxes):
        if starts_line(before, box):
            lines.append([])
        lines[-1].append(box)
    return lines


def interleaved(lines: list[list[Box]]) -> list[list[Box]]:
    """For a page that draws its words first and its formulas after: each in its place, and the lines from the top."""
    merged: list[tuple[Box, list[Box]]] = []
    for line in sorted(lines, key=lambda line: (-round(largest(line).size), -len(line))):
        own = largest(line)
        near = (
            boxes
            for main, boxes in merged
            if abs(main.baseline - own.baseline) < (0.3 if own.size > SMALLER * main.size else 0.6) * main.size
        )
        if (boxes := next(near, None)) is None:
            merged.append((own, list(line)))
        else:
            boxes += line
    merged.sort(key=lambda pair: -pair[0].baseline)
    return [sorted(boxes, key=lambda box: box.left) for _, boxes in merged]
