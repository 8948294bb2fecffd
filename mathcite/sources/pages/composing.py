"""Glyphs that are drawn over or against each other to make one sign: accents, negations, long arrows, tall brackets."""

import unicodedata
from itertools import pairwise

from mathcite.formulas.reading.mathml import accented
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import AXIS, Box
from mathcite.sources.pages.writing import built, latex_of

_ACCENTS = {
    "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˙": "\u0307", "¨": "\u0308", "ˇ": "\u030c", "´": "\u0301",
    "`": "\u0300",
    "˘": "\u0306", "˚": "\u030a", "¸": "\u0327", "˝": "\u030b", "^": "\u0302", "~": "\u0303", "\u20d7": "\u20d7",
}  # fmt: skip
_ACCENTS |= {mark: mark for mark in _ACCENTS.values()}
_OVERLAID = {
    "↦→": "↦", "↦−": "↦", "↪→": "↪", "←↩": "↩", "−→": "→", "←−": "←", "←→": "↔", "=⇒": "⇒", "⇐=": "⇐", "⇐⇒": "⇔",
    "∼=": "≅", "|=": "⊨", "/∈": "∉", "∈/": "∉", "−−": "−", "→→": "↠", "▷◁": "⋈", "/0": "∅",
}  # fmt: skip
_WIDE = {"ˆ": "widehat", "˜": "widetilde", "→": "overrightarrow"}
_PIECES = {frozenset("⌈⌊"): "[", frozenset("⌉⌋"): "]"}


def composed(glyphs: list[Box]) -> list[Box]:
    boxes: list[Box] = []
    waiting: Box | None = None  # an accent whose base comes next
    for glyph in glyphs:
        last = boxes[-1] if boxes else None
        if last and _join(last, glyph):
            continue
        if waiting and not waiting.is_tall and _bears(glyph, waiting):
            boxes[-1] = _with_accent(glyph, waiting)
        elif last and glyph.text in _ACCENTS and not glyph.is_tall and _bears(last, glyph):
            boxes[-1] = _with_accent(last, glyph)
        else:
            boxes.append(glyph)
        waiting = glyph if glyph.text in _ACCENTS and boxes[-1:] == [glyph] else None
    return _with_wide_accents(_with_dots(boxes))


def _with_dots(boxes: list[Box]) -> list[Box]:
    """Three full stops, each a little lower than the last."""
    for place in reversed(range(len(boxes) - 2)):
        dots = boxes[place : place + 3]
        if (
            dots[0].text == "."
            and len(dots) == 3
            and all(b.text == "." and 0.15 < (a.baseline - b.baseline) / a.size < 0.5 for a, b in pairwise(dots))
        ):
            boxes[place : place + 3] = [
                built(r"\vdots" if abs(dots[2].left - dots[0].left) < 1 else r"\ddots", dots, dots[2])
            ]
    return boxes


def _join(last: Box, glyph: Box) -> bool:
    """Make the last box take the glyph in, if the two are one sign."""
    size = glyph.size
    is_stacked = (
        abs(last.left - glyph.left) < 0.1 * size and max(last.bottom - glyph.top, glyph.bottom - last.top) < 0.1 * size
    )
    if (
        is_stacked
        and (last.is_tall or "¦" in (last.text, glyph.text))
        and glyph.text in "¦()[]{}⌈⌉⌊⌋|‖√"
        and last.style == glyph.style
    ):
        signs = frozenset((last.text, glyph.text)) - {"¦"}
        text = _PIECES.get(signs) or min(signs, default="¦")
        last.top, last.bottom, last.is_tall = max(last.top, glyph.top), min(last.bottom, glyph.bottom), True
        last.baseline = (last.top + last.bottom) / 2 - AXIS * size
    elif (
        abs(last.baseline - glyph.baseline) > 0.4 * size
        or not last.left - 0.3 * size < glyph.left < last.right + 0.1 * size
    ):
        return False
    elif last.text == "\u0338":
        text, last.baseline = _negated(glyph.text), glyph.baseline
    elif glyph.text == "\u0338" and glyph.left < last.centre:
        text = _negated(last.text)
    elif last.text + glyph.text in _OVERLAID and (glyph.left < last.right - 0.08 * size or last.text == "↦"):
        text, last.baseline = _OVERLAID[last.text + glyph.text], glyph.baseline
    else:
        return False
    last.text, last.style, last.left, last.right = (
        text,
        Style.MATH,
        min(last.left, glyph.left),
        max(last.right, glyph.right),
    )
    return True


def _negated(sign: str) -> str:
    whole = unicodedata.normalize("NFC", sign.replace("|", "∣") + "\u0338")
    return whole if len(whole) == 1 else rf"\not {sign}"


def _bears(base: Box, accent: Box) -> bool:
    middle = accent.centre if accent.right > accent.left else accent.left - 0.2 * accent.size
    is_near = abs(accent.baseline - base.baseline) < 0.6 * base.size
    return is_near and base.left < middle < base.right + 0.1 * base.size and base.text not in _ACCENTS


def _with_accent(base: Box, accent: Box) -> Box:
    mark = _ACCENTS[accent.text]
    letter = unicodedata.normalize("NFC", base.text.replace("ı", "i") + mark)
    is_math = base.style == Style.MATH or (len(letter) > 1 and mark in "\u0302\u0303\u0304\u20d7")
    latex = accented(latex_of([base]), mark) if is_math else None
    base.text, base.is_built = latex or letter, bool(latex)
    base.style, base.top = Style.MATH if latex else base.style, max(base.top, accent.top)
    return base


def _with_wide_accents(boxes: list[Box]) -> list[Box]:
    for place in reversed(
        [place for place, box in enumerate(boxes) if box.text in _WIDE and (box.is_tall or box.text == "→")]
    ):
        accent = boxes.pop(place)

        def is_under(at: int, accent: Box = accent) -> bool:
            slack = 0.25 * accent.size
            return (
                0 <= at < len(boxes)
                and accent.left - slack < boxes[at].centre < accent.right + slack / 2
                and 0.35 < (accent.bottom - boxes[at].baseline) / accent.size < 1.2
                and (accent.is_tall or boxes[at].size > 0.95 * accent.size)
            )

        start = end = place
        while is_under(end):
            end += 1
        while end == place and accent.is_tall and is_under(start - 1):
            start -= 1
        if inner := boxes[start:end]:
            boxes[start:end] = [built(rf"\{_WIDE[accent.text]}{{{latex_of(inner)}}}", inner, inner[0])]
        elif accent.text == "→":
            boxes.insert(place, accent)
    return boxes
