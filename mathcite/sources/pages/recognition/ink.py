"""A picture or pen strokes as black ink on white, cut to what is written."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from mathcite.errors import MathciteError

Strokes = Sequence[Sequence[tuple[float, float]]]
Lines = list[NDArray[np.float64]]
MAX_POINTS = 100_000
_SYMBOL, _LONGEST = 100, 1500  # pixels
_PEN = 0.035  # of a symbol's height
_FINE = 3  # lines are drawn this much larger and then reduced, to smooth them
_FAINTEST = 30  # grey levels between ink and paper


def lines_of(strokes: Strokes) -> Lines:
    """Checked, and moved and scaled into the unit square."""
    try:
        if len(strokes) > MAX_POINTS or sum(map(len, strokes)) > MAX_POINTS:
            raise MathciteError(f"the drawing has more than {MAX_POINTS:,} points")
        lines = [np.array(stroke, float) for stroke in strokes if len(stroke)]
        if not all(line.shape[1:] == (2,) and np.isfinite(line).all() for line in lines):
            raise ValueError
    except ValueError, TypeError, OverflowError:
        raise MathciteError("a stroke's points must be pairs of finite numbers") from None
    if not lines:
        raise MathciteError("nothing has been drawn")
    points = np.concatenate(lines) / 2  # so that no difference overflows
    low, size = points.min(axis=0), np.ptp(points, axis=0).max()
    if not size:
        raise MathciteError("only a dot has been drawn")
    return [(line / 2 - low) / size for line in lines]


def drawn(lines: Lines) -> Image.Image:
    """With a pen to suit the size of the symbols."""
    size = np.concatenate(lines).max(axis=0)
    widths, heights = np.array([np.ptp(line, axis=0) for line in lines]).T
    upright = heights[heights > 0.4 * widths]
    symbol = max(np.percentile(upright, 60) if len(upright) else widths.max(), size[1] / 12, 0.005)
    scale = min(_SYMBOL / symbol, _LONGEST) * _FINE
    radius = max(_PEN * symbol * scale, 1.5 * _FINE) / 2
    picture = Image.new("L", (size * scale + 2 * (radius + _FINE)).astype(int).tolist(), "white")
    draw = ImageDraw.Draw(picture)
    for line in lines:
        points = line * scale + radius + _FINE
        draw.line(points.ravel().tolist(), "black", round(2 * radius))
        for x, y in points.tolist():
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), "black")
    return picture.reduce(_FINE)


def pieces(ink: Image.Image) -> int:
    """How many marks there are that don't touch."""
    ink = ink.reduce(1 + max(ink.size) // 1600)
    edges = np.diff(np.pad(np.asarray(ink) < 160, ((0, 0), (1, 1))), axis=1)
    owners: list[int] = []

    def owner(run: int) -> int:
        while owners[run] != run:
            owners[run] = owners[owners[run]]
            run = owners[run]
        return run

    above = np.full(ink.width + 2, -1)
    for row in edges:
        here = np.full_like(above, -1)
        for start, end in np.flatnonzero(row).reshape(-1, 2).tolist():
            run = len(owners)
            owners.append(run)
            here[start + 1 : end + 1] = run
            for other in set(above[start : end + 2].tolist()) - {-1}:
                owners[owner(other)] = run
        above = here
    return sum(run == each for run, each in enumerate(owners))


def _paper(grey: Image.Image) -> Image.Image:
    """What would be there without the ink: a photograph's light is uneven."""
    step = max(4, max(grey.size) // 64)
    levels = np.asarray(grey)
    levels = np.pad(levels, [(0, -side % step) for side in levels.shape], "edge")
    coarse = Image.fromarray(levels.reshape(len(levels) // step, step, -1, step).max(axis=(1, 3)))
    closed = coarse.filter(ImageFilter.MaxFilter(3)).filter(ImageFilter.MinFilter(3))
    return closed.resize(levels.shape[::-1], Image.Resampling.BILINEAR).crop((0, 0, *grey.size))


def cleaned(picture: Image.Image) -> Image.Image:
    grey = picture.convert("L")
    # Ink is what stands out from its surroundings, whichever way: a blackboard's is lighter.
    standing_out = np.asarray(grey, np.float32) - np.asarray(grey.filter(ImageFilter.BoxBlur(max(grey.size) / 16 + 4)))
    if np.mean(standing_out**3) > 0:
        grey = ImageOps.invert(grey)
    paper = np.asarray(_paper(grey), np.float32)
    depth = paper - np.asarray(grey)
    grain = 3 * float(np.median(depth))
    if depth.max() < grain + _FAINTEST:
        raise MathciteError("the picture is blank")
    depth = np.clip(depth - grain, 0, None) / (paper + 1)
    depth /= np.percentile(depth[depth > depth.max() / 3], 95)
    ink = Image.fromarray((255 * depth.clip(0, 1)).astype(np.uint8))
    return ImageOps.invert(ink.crop(ink.point(lambda level: 255 * (level > 85)).getbbox()))


def centred(ink: Image.Image, size: tuple[int, int]) -> Image.Image:
    sheet = Image.new("L", size, "white")
    sheet.paste(ink, ((size[0] - ink.width) // 2, (size[1] - ink.height) // 2))
    return sheet
