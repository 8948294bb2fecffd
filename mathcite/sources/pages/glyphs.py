"""A PDF page's glyphs and rules, in the order in which it draws them. That is the order of reading, and of writing."""

import ctypes
import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from mathcite.sources.pages.fonts import Style, character, font_named

AXIS = 0.25  # how far above the baseline a fraction's bar is, in ems
MAX_GLYPHS = 50_000
_THICKEST_RULE = 1.6


@dataclass(slots=True, eq=False)
class Box:
    """A glyph, or something built of glyphs. Heights grow upwards, and `top` and `bottom` are those of its ink."""

    text: str
    style: Style
    left: float
    right: float
    baseline: float
    size: float
    top: float
    bottom: float
    is_tall: bool = False  # a bracket or a sign that has been made larger
    is_built: bool = False  # `text` is LaTeX
    below: list[Box] = field(default_factory=list)
    above: list[Box] = field(default_factory=list)

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class Rule(NamedTuple):
    left: float
    right: float
    height: float


class Drawn(NamedTuple):
    boxes: list[Box]
    rules: list[Rule]
    is_pictured: bool  # a picture covers most of it, or there is nothing but pictures and paths
    is_hidden: bool  # its text is an invisible layer, as scanners add


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _turned(turns: int, left: float, bottom: float, right: float, top: float) -> tuple[float, float, float, float]:
    for _ in range(turns):
        left, bottom, right, top = bottom, -right, top, -left
    return left, bottom, right, top


def drawn_on(page: Any) -> Drawn:
    objects = list(page.get_objects())
    order = {_address(each.raw): place for place, each in enumerate(objects)}
    text = page.get_textpage()
    try:
        glyphs, hidden = _glyphs(text, order, page.get_bbox())
    finally:
        text.close()
    # Only the main direction is read: the others are stamps and the labels of axes.
    turns = Counter(glyph[1] for glyph in glyphs).most_common(1)[0][0] if glyphs else 0
    boxes = [box for _, direction, box in sorted(glyphs, key=lambda glyph: glyph[0]) if direction == turns]
    rules, area, is_pictured = [], page.get_width() * page.get_height(), False
    for each in objects:
        if each.type in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            left, bottom, right, top = _turned(turns, *_bounds(each))
            is_pictured |= not boxes or (
                each.type == pdfium.FPDF_PAGEOBJ_IMAGE and (right - left) * (top - bottom) > area / 2
            )
            if top - bottom < _THICKEST_RULE and right - left > 1.5 * (top - bottom):
                rules.append(Rule(left, right, (top + bottom) / 2))
    return Drawn(boxes, rules, is_pictured, 2 * hidden > len(glyphs))


def _bounds(drawn: Any) -> tuple[float, float, float, float]:
    bounds = drawn.get_bounds()
    while drawn := drawn.container:
        bounds = drawn.get_matrix().on_rect(*bounds)
    return bounds  # type: ignore[no-any-return]


def _glyphs(text: Any, order: dict[int, int], frame: tuple[float, ...]) -> tuple[list[tuple[int, int, Box]], int]:
    """Each with its object's place in the page and its direction, in quarter turns; and how many are invisible."""
    glyphs, hidden, current, raw = [], 0, -1, text.raw
    x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
    loose, matrix, name = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
    for index in range(min(text.count_chars(), MAX_GLYPHS + 1)):
        code = pdfium.FPDFText_GetUnicode(raw, index)
        is_unnamed = pdfium.FPDFText_HasUnicodeMapError(raw, index) == 1 or code == 0
        if pdfium.FPDFText_IsGenerated(raw, index) or 0xDC00 <= code < 0xE000:
            continue
        if 0xD800 <= code < 0xDC00:
            code = 0x10000 + (code - 0xD800 << 10) + (pdfium.FPDFText_GetUnicode(raw, index + 1) & 0x3FF)
        handle = pdfium.FPDFText_GetTextObject(raw, index)
        if (address := _address(handle)) != current:
            current = address
            length = pdfium.FPDFText_GetFontInfo(raw, index, name, len(name), None)
            font = font_named(name.value.decode(errors="replace") if 0 < length <= len(name) else "")
            pdfium.FPDFText_GetMatrix(raw, index, matrix)
            size = abs(pdfium.FPDFText_GetFontSize(raw, index)) * math.hypot(matrix.c, matrix.d)
            angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
            turns = round(angle) % 4 if abs(angle - round(angle)) < 0.1 else -1
            is_hidden = pdfium.FPDFTextObj_GetTextRenderMode(handle) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        sign, style = character(code, is_unnamed, font)
        if sign.isspace() or turns < 0 or not size:
            continue
        pdfium.FPDFText_GetCharOrigin(raw, index, x, y)
        if not (frame[0] - size < x.value < frame[2] and frame[1] - size < y.value < frame[3] + size):
            continue  # a talk keeps what it hasn't yet uncovered off the page
        pdfium.FPDFText_GetCharBox(raw, index, left, right, bottom, top)
        pdfium.FPDFText_GetLooseCharBox(raw, index, loose)
        start, baseline, _, _ = _turned(turns, x.value, y.value, x.value, y.value)
        _, low, _, high = _turned(turns, left.value, bottom.value, right.value, top.value)
        end = _turned(turns, loose.left, loose.bottom, loose.right, loose.top)[2]
        end -= 0.14 * size * (sign == "f" and style == Style.ITALIC)  # the box takes in what hangs over the next letter
        is_tall = font.is_extension or (style == Style.MATH and high - low > 1.15 * size)
        if sign in "φϕ":  # programs disagree on which is which, but only one rises above the small letters
            sign = "ϕ" if high - baseline > 0.56 * size else "φ"
        if is_tall or sign in "∑∏∫":
            baseline = (high + low) / 2 - AXIS * size
        hidden += is_hidden
        glyphs.append((order.get(address, 0), turns, Box(sign, style, start, end, baseline, size, high, low, is_tall)))
    return glyphs, hidden
