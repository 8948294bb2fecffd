"""Scripts and limits: the smaller boxes beside, over or under a base. With them and tables, a row is whole."""

from mathcite.formulas.symbols import INTEGRALS, ITERATED, OPENING, RELATIONS
from mathcite.sources.pages.glyphs import Box
from mathcite.sources.pages.runs import SMALLER, extent, lines_of, run_end
from mathcite.sources.pages.tables import with_tables
from mathcite.sources.pages.writing import built, gap, is_letter, latex_of

_SHIFT = 0.09  # ems, by which a script at least leaves the baseline
_TAKE_LIMITS = ITERATED | INTEGRALS | RELATIONS | set("∪∩⊕⊗⇒⇔")


def as_row(boxes: list[Box]) -> list[Box]:
    return with_tables(_with_scripts(_with_limits(boxes)))


def _with_limits(boxes: list[Box]) -> list[Box]:
    """Runs that are centred over or under a sign, or under a name such as lim, become its scripts."""
    row: list[Box] = []
    place = 0
    while place < len(boxes):
        base = boxes[place]
        row.append(base)
        place += 1
        is_name = is_letter(base) and base.text in "mxnpft"
        if not (is_name or base.text in _TAKE_LIMITS):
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
            return box.size < SMALLER * size and abs(box.centre - centre) < 8 * size

        def is_over(box: Box, base: Box = base) -> bool:
            return is_small(box) and base.top - 0.1 * base.size < box.baseline < base.top + 1.2 * base.size

        def is_under(box: Box, base: Box = base) -> bool:
            return (
                is_small(box)
                and base.bottom - 2 * base.size < box.baseline < min(base.bottom, base.baseline) - 0.25 * base.size
            )

        slack = (0.3 if base.text in INTEGRALS else 0.2) * size  # an integral sign leans

        def centred(run: list[Box], centre: float = centre, slack: float = slack) -> list[Box]:
            return run if run and abs(sum(extent(run)) / 2 - centre) < slack else []

        under = centred(row[run_end(row, first - 1, -1, is_under) + 1 : first]) if base.is_tall else []
        del row[first - len(under) : first]  # a browser draws from the bottom up
        first -= len(under)
        over = centred(row[run_end(row, first - 1, -1, is_over) + 1 : first])
        del row[first - len(over) : first]
        if not under:
            under = centred(boxes[place : run_end(boxes, place, 1, is_under)])
            place += len(under)
        if not over:
            over = centred(boxes[place : run_end(boxes, place, 1, is_over)])
            place += len(over)
        if over or under:
            _attach(base, _stacked(under), as_row(over))
            base.left = own_left if is_name else base.left  # so that the name stays one word
    return row


def _stacked(boxes: list[Box]) -> list[Box]:
    lines = lines_of(as_row(boxes))
    return [built(",".join(map(latex_of, lines)), boxes, boxes[0])] if len(lines) > 1 else lines[0] if lines else []


def _attach(base: Box, below: list[Box], above: list[Box]) -> None:
    base.below, base.above = base.below + below, base.above + above
    parts = [base, *below, *above]
    base.left, base.right = extent(parts)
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
            if not last or box.size > SMALLER * last[0].size or box.left < base.right + 0.1 * base.size:
                side = int(box.baseline > base.baseline)
            scripts[side].append(box)
            place, reach = place + 1, max(reach, box.right)
        if any(scripts):
            _attach(base, as_row(scripts[0]), as_row(scripts[1]))
    return row


def _is_script(base: Box, box: Box, reach: float, side: list[Box]) -> bool:
    size, rise = base.size, box.baseline - base.baseline
    # The smallest size has scripts of its own size.
    is_smaller = box.size < (0.8 if box.is_tall else SMALLER) * size or (
        size < 6.5 and box.size < 1.02 * size and not base.is_built
    )
    if not is_smaller or not base.right - 0.75 * size < box.left < reach + (0.4 if side else 0.3) * size:
        return False
    is_nested = bool(side) and box.size < SMALLER * side[0].size
    return (is_nested or abs(rise) > _SHIFT * size) and base.bottom - 0.75 * size < box.baseline < max(
        base.top, base.baseline + 0.5 * size
    ) + 0.5 * size
