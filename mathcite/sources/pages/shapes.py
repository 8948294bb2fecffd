"""The two-dimensional parts of formulas, rebuilt from where their glyphs are: fractions, roots, limits,
scripts, tables.

A page draws the glyphs of each part one after another, so a part is always a run of the list, and only its ends have to
be found.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, product

from mathcite.formulas.symbols import INTEGRALS, ITERATED, OPENING, RELATIONS
from mathcite.sources.pages.composing import composed
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import AXIS, Box, Rule
from mathcite.sources.pages.writing import QUAD, built, gap, is_letter, latex_of

MAX_RULES = 600  # past that, a page is a drawing
_SMALLER = 0.92  # a script's size, at most, against its base's
_SHIFT = 0.09  # ems, by which a script at least leaves the baseline
_TABLES = {"()": "pmatrix", "[]": "bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", "{}": "Bmatrix", "{": "cases"}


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
        if rule not in done:
            _apply(rule, boxes, (_fraction, _overline))
    return _row(boxes)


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
            at for at, box in enumerate(boxes) if box.left < low.left and -1 < box.baseline - low.height < 3 * side
        ]
        if earlier:
            last = boxes[earlier[-1]]
            mark = Box("□", Style.ROMAN, low.left, low.right, last.baseline, last.size, last.top, last.bottom)
            boxes.insert(earlier[-1] + 1, mark)
            used |= {low, high}
    return used


def _row(boxes: list[Box]) -> list[Box]:
    return _with_tables(_with_scripts(_with_limits(boxes)))


def _latex(boxes: list[Box]) -> str:
    return latex_of(_row(boxes))


def _main(boxes: Sequence[Box]) -> Box:
    return max(boxes, key=lambda box: round(box.size, 1))


def _run(boxes: list[Box], start: int, step: int, belongs: Callable[[Box], bool]) -> int:
    """The place of the first box, going from `start` by `step`, that doesn't belong."""
    while 0 <= start < len(boxes) and belongs(boxes[start]):
        start += step
    return start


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


def _part(rule: Rule, boxes: list[Box], start: int, step: int) -> list[Box]:
    """The run that hangs together over the rule (going back) or under it (going on)."""
    part: list[Box] = []
    reach = 0.0

    def belongs(box: Box) -> bool:
        nonlocal reach
        near, far = (
            (box.bottom - rule.height, box.top - rule.height)
            if step < 0
            else (rule.height - box.top, rule.height - box.bottom)
        )
        is_small = bool(part) and box.size < _SMALLER * _main(part).size
        allowed = max(reach + (0.35 if is_small else 0.05) * box.size, (0.75 if part else 1.3) * box.size)
        if not (
            rule.left - 0.15 * box.size < box.left and box.centre < rule.right and -0.1 * box.size < near < allowed
        ):
            return False
        part.append(box)
        reach = max(reach, far)
        return True

    _run(boxes, start, step, belongs)
    return part[::step]


def _width(boxes: Sequence[Box]) -> tuple[float, float]:
    return min(box.left for box in boxes), max(box.right for box in boxes)


def _fraction(rule: Rule, boxes: list[Box], place: int) -> bool:
    above, below = _part(rule, boxes, place - 1, -1), _part(rule, boxes, place, 1)
    if not (above and below):
        return False
    size, spans = _main(above + below).size, (_width(above), _width(below))
    is_centred = all(abs(left + right - rule.left - rule.right) < 0.7 * size for left, right in spans)
    if not is_centred or max(right - left for left, right in spans) < rule.right - rule.left - 0.6 * size:
        return False
    start, end = place - len(above), place + len(below)
    # Its size is that of a neighbour with the same axis. Parts that crowd the bar are a size smaller than the line.
    neighbours = [
        box.size
        for box in boxes[max(0, start - 6) : start] + boxes[end : end + 4]
        if abs(box.baseline + AXIS * box.size - rule.height) < 0.05 * box.size
        and box.size > 0.95 * size
        and not box.is_tall
    ]
    is_crowded = _main(above).baseline - rule.height < 0.35 * size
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
    main, (left, right) = _main(under), _width(under)
    fits = abs(left - rule.left) + abs(right - rule.right) < 0.5 * main.size
    if fits := fits and rule.height - max(box.top for box in under) < clearance * main.size:
        boxes[place : place + len(under)] = [built(rf"\overline{{{_latex(under)}}}", under, main)]
        boxes[place].top = rule.height
    return fits


def _root(rule: Rule, boxes: list[Box], place: int) -> None:
    sign = boxes[place]

    def is_under(box: Box) -> bool:
        return rule.left - 1 < box.centre < rule.right and sign.bottom - 1 < box.baseline < rule.height

    def is_index(box: Box) -> bool:
        is_raised = sign.bottom + 0.25 * (sign.top - sign.bottom) < box.baseline < sign.top
        return box.size < 0.75 * sign.size and is_raised and sign.left - 2 * sign.size < box.left < sign.right

    end, start = _run(boxes, place + 1, 1, is_under), _run(boxes, place - 1, -1, is_index) + 1
    if start < place and boxes[place - 1].right < sign.left + 0.2 * sign.size:
        start = place  # a script of what comes before
    if inner := boxes[place + 1 : end]:
        index = f"[{_latex(boxes[start:place])}]" * (start < place)
        main = _main(inner)
        boxes[start:end] = [built(rf"\sqrt{index}{{{_latex(inner)}}}", boxes[start:end], main)]
        boxes[start].right = rule.right


def _with_limits(boxes: list[Box]) -> list[Box]:
    """Runs that are centred over or under a sign, or under a name such as lim, become its scripts."""
    row: list[Box] = []
    place = 0
    while place < len(boxes):
        base = boxes[place]
        row.append(base)
        place += 1
        is_name = is_letter(base) and base.text in "mxnpft"
        if not (
            is_name
            or base.text in ITERATED
            or base.text in INTEGRALS
            or base.text in RELATIONS
            or base.text in "∪∩⊕⊗⇒⇔"
        ):
            continue
        first = len(row) - 1
        while (
            is_name
            and first
            and is_letter(row[first - 1])
            and not row[first - 1].below
            and gap(row[first - 1], row[first]) < 0.2
            and len(row) - first < 7
        ):
            first -= 1
        centre, size, own_left = (row[first].left + base.right) / 2, base.size, base.left

        def is_small(box: Box, size: float = size, centre: float = centre) -> bool:
            return box.size < _SMALLER * size and abs(box.centre - centre) < 8 * size

        def is_over(box: Box, base: Box = base) -> bool:
            return is_small(box) and base.top - 0.1 * base.size < box.baseline < base.top + 1.2 * base.size

        def is_under(box: Box, base: Box = base) -> bool:
            return (
                is_small(box)
                and base.bottom - 2 * base.size < box.baseline < min(base.bottom, base.baseline) - 0.25 * base.size
            )

        slack = (0.3 if base.text in INTEGRALS else 0.2) * size  # an integral sign leans

        def centred(run: list[Box], centre: float = centre, slack: float = slack) -> list[Box]:
            return run if run and abs(sum(_width(run)) / 2 - centre) < slack else []

        over = centred(row[_run(row, first - 1, -1, is_over) + 1 : first])
        del row[first - len(over) : first]
        under = centred(boxes[place : _run(boxes, place, 1, is_under)])
        place += len(under)
        if not over:
            over = centred(boxes[place : _run(boxes, place, 1, is_over)])
            place += len(over)
        if over or under:
            _attach(base, _stacked(under), _row(over))
            base.left = own_left if is_name else base.left  # so that the name stays one word
    return row


def _stacked(boxes: list[Box]) -> list[Box]:
    lines = lines_of(_row(boxes))
    return [built(",".join(map(latex_of, lines)), boxes, boxes[0])] if len(lines) > 1 else lines[0] if lines else []


def _attach(base: Box, below: list[Box], above: list[Box]) -> None:
    base.below, base.above = base.below + below, base.above + above
    parts = [base, *below, *above]
    base.left, base.right = _width(parts)
    base.top, base.bottom = max(box.top for box in parts), min(box.bottom for box in parts)


def _with_scripts(boxes: list[Box]) -> list[Box]:
    row: list[Box] = []
    place = 0
    while place < len(boxes):
        base = boxes[place]
        row.append(base)
        place += 1
        scripts: tuple[list[Box], list[Box]] = ([], [])
        side, reach = 0, base.right
        opens = base.is_tall and base.text in OPENING
        while not opens and place < len(boxes) and _is_script(base, box := boxes[place], reach, scripts[side]):
            last = scripts[side]
            # A smaller one is a script's own script, unless it goes back to start the other side.
            if not last or box.size > _SMALLER * last[0].size or box.left < base.right + 0.1 * base.size:
                side = int(box.baseline > base.baseline)
            scripts[side].append(box)
            place, reach = place + 1, max(reach, box.right)
        if any(scripts):
            _attach(base, _row(scripts[0]), _row(scripts[1]))
    return row


def _is_script(base: Box, box: Box, reach: float, side: list[Box]) -> bool:
    size, rise = base.size, box.baseline - base.baseline
    # The smallest size has scripts of its own size.
    is_smaller = box.size < _SMALLER * size or (size < 6.5 and box.size < 1.02 * size and not base.is_built)
    if not is_smaller or not base.right - 0.75 * size < box.left < reach + (0.4 if side else 0.3) * size:
        return False
    is_nested = bool(side) and box.size < _SMALLER * side[0].size
    return (is_nested or abs(rise) > _SHIFT * size) and base.bottom - 0.75 * size < box.baseline < max(
        base.top, base.baseline + 0.5 * size
    ) + 0.5 * size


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


def _with_tables(boxes: list[Box]) -> list[Box]:
    """What stands in several lines between tall brackets. The innermost are done first."""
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

        end = _run(boxes, place + 1, 1, is_inside)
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
        if len(lines) > 1 and name:
            whole = built(_table(name, lines, opening), boxes[place : end + bool(closing)], opening)
            whole.below, whole.above = (closing.below, closing.above) if closing else ([], [])
            boxes[place : end + bool(closing)] = [whole]
    return boxes


def _table(name: str, lines: list[list[Box]], opening: Box) -> str:
    cells: list[list[list[Box]]] = []
    for line in lines:
        cells.append([[line[0]]])
        for before, box in pairwise(line):
            if gap(before, box) > 0.75 * QUAD:
                cells[-1].append([])
            cells[-1][-1].append(box)
    size = _main(lines[0]).size
    # A column of two is set closer than a binomial coefficient, unless that is in small type.
    is_binomial = size < _SMALLER * opening.size or lines[0][0].baseline - lines[1][0].baseline > 1.28 * size
    if name == "pmatrix" and list(map(len, cells)) == [1, 1] and is_binomial:
        return rf"\binom{{{latex_of(lines[0])}}}{{{latex_of(lines[1])}}}"
    columns = [_width(cell) for cell in max(cells, key=len)]
    rows = []
    for row in cells:
        slots = [""] * len(columns)
        for place, cell in enumerate(row):
            nearest = min(range(len(columns)), key=lambda at: abs(sum(columns[at]) - sum(_width(cell))))
            slots[place if len(row) == len(columns) else nearest] += latex_of(cell)
        rows.append(" & ".join(slots).rstrip(" &") if slots[-1] == "" else " & ".join(slots))
    return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"
