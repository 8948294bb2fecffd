"""What the solver is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, Node

SUBSTITUTED = "by substituting back"


class Misread(Exception):
    """The operands don't fit the operation, so the question meant something else."""


@dataclass(frozen=True)
class Task:
    operation: str
    operands: tuple[Node, ...]
    options: Mapping[str, tuple[Node, ...]] = field(default_factory=dict)
    words: tuple[str, ...] = ()  # the question's, for an operation that has variants: "largest" or "smallest"

    def option(self, name: str) -> Node:
        """The one formula that goes with an option, or `BLANK`."""
        return next(iter(self.options.get(name, ())), BLANK)


@dataclass(frozen=True)
class Curve:
    formula: str  # LaTeX
    variable: str
    xs: list[float]
    ys: list[float]  # NaN where it has no value
    window: tuple[float, float]  # the heights worth showing


@dataclass(frozen=True)
class Solution:
    statement: str  # Markdown: the answer as a sentence
    result: str | None  # LaTeX; None if the answer is that there is no such value
    read_as: str = ""
    check: str = ""  # how the result was confirmed, if it was
    steps: tuple[str, ...] = ()
    rule: str = ""  # the usual name of the rule that was used
    subject: Node | None = None  # the expression that the result equals, or the statement that it solves
    curve: Curve | None = None


def math(node: Node) -> str:
    return f"${to_latex(node)}$"
