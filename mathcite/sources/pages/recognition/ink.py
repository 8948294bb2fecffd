"""A picture or pen strokes as black ink on white, cut to what is written."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from mathcite.errors import MathciteError

Strokes = Sequence[Sequence[tuple[float, float]]]
MAX_POINTS = 100_000


def drawn(strokes: Strokes) -> Image.Image:
    if sum(map(len, strokes)) > MAX_POINTS:
        raise MathciteError(f"the drawing has more than {MAX_POINTS:,} points")
    lines = [np.array(stroke, float) for stroke in strokes if len(stroke)]
    if not lines:
        raise MathciteError("nothing has been drawn")
    points = np.concatenate(lines)
    if not np.isfinite(points).all():
        raise MathciteError("a stroke's points must be pairs of finite numbers")
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    scale = 1 / max(size[0] / 900, size[1] / 120, 1e-9)
    picture = Image.new("RGB", (int(size[0] * scale) + 20, int(size[1] * scale) + 20), "white")
    for line in lines:
        ImageDraw.Draw(picture).line(((line - low) * scale + 10).ravel().tolist() * 1, "black", 3, "curve")
    return picture
