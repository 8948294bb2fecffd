"""Draw a function's graph."""

import base64
import io
import threading
from dataclasses import dataclass

from mathcite.tools.solver.task import Curve

_DRAWING = threading.Lock()  # Matplotlib's fonts are shared between threads


@dataclass(frozen=True, slots=True)
class Plot:
    formula: str  # LaTeX
    svg: str

    @property
    def address(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()


def drawn(curve: Curve) -> Plot:
    from matplotlib.figure import Figure

    with _DRAWING:
        figure, picture = Figure((6, 3.5), layout="constrained"), io.StringIO()
        axes = figure.subplots()
        axes.plot(curve.xs, curve.ys)
        axes.set(xlim=(curve.xs[0], curve.xs[-1]), ylim=curve.window)
        axes.set_xlabel(curve.variable, parse_math=False)
        axes.grid(alpha=0.3)
        for draw_axis in (axes.axhline, axes.axvline):
            draw_axis(0, color="grey", linewidth=0.8)
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return Plot(curve.formula, picture.getvalue())
