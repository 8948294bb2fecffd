"""What rules make of the glyphs over and under them: fractions, roots, lines and braces."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from mathcite.sources.pages.composing import composed
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import AXIS, Box, Rule
from mathcite.sources.pages.runs import SMALLER, extent, largest, run_end
from mathcite.sources.pages.scripts import as_row
from mathcite.sources.pages.writing import built, latex_of

MAX_RULES = 600  # past that, a page is a drawing


def rebuilt(glyphs: list[Box], rules: list[Rule]) -> list[Box]:
    """The boxes that stand on the page's lines."""
    boxes = composed(glyphs)
    rules = sorted(rules, key=lambda rule: rule.right - rule.left)[:MAX_RULES]
    done = _end_marks(rules, boxes)
    for place, rule in enumerate(rules):
        # Of rules that are as wide and close together, one is a fraction's bar and the others are overlines in it.
        twins = [
            other
            for other in rules[place : place + 20]
            if abs(other.left - rule.left) + abs(other.right - rule.right) < 1.5
            and abs(other.height - rule.height) < 14
        ]
        for twin in twins if len(twins) > 1 else ():
            floor = max((other.height for other in twins if other.height < twin.height), default=-math.inf)
            if twin not in done and _apply(twin, boxes, [partial(_overline, floor=floor, clearance=0.2)]):
                done.add(twin)
        if rule not in done and not _apply(rule, boxes, (_fraction, _overline)):
            _underline(rule, boxes)
    return as_row(_with_braces(boxes))


def _with_braces(boxes: list[Box]) -> list[Box]:
    """A brace is four tips, with what is over it drawn before them and what is under it after."""
    for place in reversed(
        [place for place in range(len(boxes)) if [box.text for box in boxes[place : place + 4]] == ["⏟"] * 4]
    ):
        tips = boxes[place : place + 4]
        (left, right), level, size = extent(tips), tips[0].top, tips[0].size

        def is_beside(
            box: Box, side: int, left: float = left, right: float = right, level: float = level, size: float = size
        ) -> bool:
            return (
                left - 2 * size * (box.size < SMALLER * size)
                < box.centre
                < right + 2 * size * (box.size < SMALLER * size)
                and 0 < (box.baseline - level) * side < 2.2 * size
            )

        start, end = (
            run_end(boxes, place - 1, -1, partial(is_beside, side=1)) + 1,
            run_end(boxes, place + 4, 1, partial(is_beside, side=-1)),
        )
        over, under = boxes[start:place], boxes[place + 4 : end]
        is_over = bool(under) and (not over or largest(over).size < SMALLER * largest(under).size)
        inner, label = (under, over) if is_over else (over, under)
        latex = (
            rf"\{'over' if is_over else 'under'}brace{{{_latex(inner)}}}{'^' if is_over else '_'}{{{_latex(label)}}}"
        )
        boxes[start:end] = [built(latex, boxes[start:end], largest(inner))] if inner else []
    return [box for box in boxes if box.text != "⏟"]


def _end_marks(rules: list[Rule], boxes: list[Box]) -> set[Rule]:
    """amsthm draws the square that ends a proof with rules. Each becomes a glyph, and its rules are returned."""
    small = [rule for rule in rules if 4 < rule.right - rule.left < 10]
    used: set[Rule] = set()
    for low, high in product(small, small):
        side = low.right - low.left
        if abs(low.left - high.left) > 0.1 or not 0.85 < (high.height - low.height) / side < 1.25:
            continue
        if any(low.left < box.centre < low.right and low.height - side < box.baseline < high.height for box in boxes):
            continue
        earlier = [
            at for at, box in enumerate(boxes) if box.left < low.left and -1 < box.baseline - low.height < 7 * side
        ]
        if earlier:
            last = boxes[earlier[-1]]
            mark = Box("□", Style.ROMAN, low.left, low.right, last.baseline, last.size, last.top, last.bottom)
            boxes.insert(earlier[-1] + 1, mark)
            used |= {low, high}
    return used


def _latex(boxes: list[Box]) -> str:
    return latex_of(as_row(boxes))


def _apply(rule: Rule, boxes: list[Box], shapes: Sequence[Callable[[Rule, list[Box], int], bool]]) -> bool:
    left, right, height = rule
    for place, box in enumerate(boxes):
        if box.text == "√" and abs(box.right - left) < 0.3 * box.size and abs(box.top - height) < 0.3 * box.size:
            _root(rule, boxes, place)
            return True
    inside = [
        place
        for place, box in enumerate(boxes)
        if left - 1 < box.left and box.centre < right and box.top - 0.2 * box.size < height < box.top + 1.2 * box.size
    ]
    return any(shape(rule, boxes, place) for shape in shapes for place in inside if place - 1 not in inside)


def _part(rule: Rule, boxes: list[Box], start: int, step: int, onwards: bool = False) -> list[Box]:
    """The run that hangs together over the rule (going back, unless `onwards`) or under it (going on)."""
    part: list[Box] = []
    reach = 0.0

    def belongs(box: Box) -> bool:
        nonlocal reach
        near, far = (
            (box.bottom - rule.height, box.top - rule.height)
            if step < 0
            else (rule.height - box.top, rule.height - box.bottom)
        )
        is_small = bool(part) and box.size < SMALLER * largest(part).size
        allowed = max(reach + (0.35 if is_small else 0.05) * box.size, (0.75 if part else 1.3) * box.size)
        if not (
            rule.left - 0.15 * box.size < box.left and box.centre < rule.right and -0.1 * box.size < near < allowed
        ):
            return False
        part.append(box)
        reach = max(reach, far)
        return True

    run_end(boxes, start, 1 if onwards else step, belongs)
    return part if onwards else part[::step]


def _fraction(rule: Rule, boxes: list[Box], place: int) -> bool:
    above, below = _part(rule, boxes, place - 1, -1), _part(rule, boxes, place, 1)
    start, end = place - len(above), place + len(below)
    if below and not above:  # a browser draws the denominator first
        above = _part(rule, boxes, end, -1, onwards=True)
        end += len(above)
    if not (above and below):
        return False
    size, spans = largest(above + below).size, (extent(above), extent(below))
    is_centred = all(abs(left + right - rule.left - rule.right) < 0.7 * size for left, right in spans)
    if not is_centred or max(right - left for left, right in spans) < rule.right - rule.left - 0.6 * size:
        return False
    # Its size is that of a neighbour with the same axis. Parts that crowd the bar are a size smaller than the line.
    neighbours = [
        box.size
        for box in boxes[max(0, start - 6) : start] + boxes[end : end + 4]
        if abs(box.baseline + AXIS * box.size - rule.height) < 0.05 * box.size
        and box.size > 0.95 * size
        and not box.is_tall
    ]
    is_crowded = largest(above).baseline - rule.height < 0.35 * size
    size = max(neighbours, default=size / 0.7 if is_crowded else size)
    whole = built(rf"\frac{{{_latex(above)}}}{{{_latex(below)}}}", above + below, above[0])
    whole.left, whole.right = rule.left - 0.1 * size, rule.right + 0.1 * size
    whole.baseline, whole.size = rule.height - AXIS * size, size
    boxes[start:end] = [whole]
    return True


def _overline(rule: Rule, boxes: list[Box], place: int, floor: float = -math.inf, clearance: float = 0.3) -> bool:
    under = [box for box in _part(rule, boxes, place, 1) if box.baseline > floor]
    if not under:
        return False
    main, (left, right) = largest(under), extent(under)
    fits = abs(left - rule.left) + abs(right - rule.right) < 0.5 * main.size
    if fits := fits and rule.height - max(box.top for box in under) < clearance * main.size:
        boxes[place : place + len(under)] = [built(rf"\overline{{{_latex(under)}}}", under, main)]
        boxes[place].top = rule.height
    return fits


def _underline(rule: Rule, boxes: list[Box]) -> None:
    """Only under mathematics: underlined words are just words."""
    over = [
        at
        for at, box in enumerate(boxes)
        if rule.left - 1 < box.left and box.centre < rule.right and 0 < box.bottom - rule.height < 0.3 * box.size
    ]
    if over and (inner := _part(rule, boxes, over[-1], -1)) and largest(inner).style == Style.MATH:
        start = over[-1] + 1 - len(inner)
        end = run_end(
            boxes,
            over[-1] + 1,
            1,
            lambda box: box.centre < rule.right and 0 < box.baseline - rule.height < 3 * box.size,
        )
        inner = boxes[start:end]
        if abs(extent(inner)[0] - rule.left) + abs(extent(inner)[1] - rule.right) < 0.7 * largest(inner).size:
            boxes[start:end] = [built(rf"\underline{{{_latex(inner)}}}", inner, largest(inner))]


def _root(rule: Rule, boxes: list[Box], place: int) -> None:
    sign = boxes[place]

    def is_under(box: Box) -> bool:
        return rule.left - 1 < box.centre < rule.right and sign.bottom - 1 < box.baseline < rule.height

    def is_index(box: Box) -> bool:
        is_raised = sign.bottom + 0.25 * (sign.top - sign.bottom) < box.baseline < sign.top
        return box.size < 0.75 * sign.size and is_raised and sign.left - 2 * sign.size < box.left < sign.right

    end, start = run_end(boxes, place + 1, 1, is_under), run_end(boxes, place - 1, -1, is_index) + 1
    if start < place and boxes[place - 1].right < sign.left + 0.2 * sign.size:
        start = place  # a script of what comes before
    if inner := boxes[place + 1 : end]:
        index = f"[{_latex(boxes[start:place])}]" * (start < place)
        main = largest(inner)
        boxes[start:end] = [built(rf"\sqrt{index}{{{_latex(inner)}}}", boxes[start:end], main)]
        boxes[start].right = rule.right
