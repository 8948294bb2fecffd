"""One piece of work's passage to SymPy and back, and the numerical test that its checks share."""

from contextlib import suppress
from typing import Any

from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node, build
from mathcite.tools.calculus import Unsolved, resolve, sample_points
from mathcite.tools.checking.setting import Setting


class Work:
    def __init__(self, *trees: Node) -> None:
        self.setting = Setting(trees)
        self.translator = self.setting.translator()

    def value(self, node: Node) -> Any:
        return self.translator.to_sympy(resolve(self.setting.about(node), node))

    def tree(self, value: Any) -> Node:
        return self.translator.from_sympy(value)

    def latex(self, value: Any) -> str:
        return to_latex(self.tree(value))

    def vector(self, values: Any) -> str:
        return to_latex(build("tuple", *map(self.tree, values)))

    def vanishes(self, value: Any) -> bool:
        """Whether it is zero at sample points where it is defined. This doesn't rest on SymPy's simplifying."""
        if hasattr(value, "tolist"):
            return all(map(self.vanishes, value))
        node = self.tree(value)
        setting, seen = self.setting.about(node), 0
        for point in sample_points(setting):
            with suppress(Undefined, Uncertain, Unsupported):
                if not setting.at(point, lambda evaluator: evaluator.vanishes(evaluator.value(node))):
                    return False
                seen += 1
        return seen > 0

    def confirm(self, *zeros: Any) -> None:
        if not all(map(self.vanishes, zeros)):
            raise Unsolved("a result that failed its check")
