"""What is said of a piece of working."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from mathcite.formulas.tree import Node
from mathcite.tools.assumptions import Assumptions

ROUNDED = "It is right to the places shown."
RESTATED = "This is the problem's own."


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    CONSISTENT = "consistent"  # its mathematics holds, but whether it fits a problem's words was not checked
    UNCHECKED = "unchecked"  # which says nothing about whether it is right
    GIVEN = "given"  # a starting point or a definition


@dataclass(frozen=True, slots=True)
class Mistake:
    name: str
    advice: str  # the right rule, in a sentence
    rule: str  # its usual title, by which a passage is found


@dataclass(frozen=True, slots=True)
class Finding:
    mark: Mark
    reason: str
    formula: str | None = None  # LaTeX: the part of the step that this is about
    counterexample: Mapping[str, str] | None = None
    mistake: Mistake | None = None
    proved: bool = False  # right by an exact method, and not by agreement at sample points
    conditions: tuple[str, ...] = ()  # LaTeX: where it is right, if its sides have different domains
    solutions: str | None = None  # "lost" or "gained"
    model: str | None = None  # the language model whose judgment this is, if it is not the checker's

    @property
    def is_restated(self) -> bool:
        return self.reason == RESTATED


@dataclass(frozen=True, slots=True)
class Working:
    first_wrong_step: int | None  # from 0
    steps: list[Finding]


@dataclass(frozen=True)
class Problem:
    """What the working sets out from."""

    expression: Node | None = None  # whose value is asked for
    givens: tuple[Node, ...] = ()  # equations, inequalities and definitions
    is_to_solve: bool = False  # all the solutions of the givens are asked for, and nothing else is
    is_worded: bool = False  # some of it is in words that the checker can't read
    assumptions: Assumptions = field(default_factory=Assumptions)
    bases: tuple[int, ...] = ()  # what it may be working in, or modulo, so that `1 + 1 = 10` may be right


class Score(StrEnum):
    RIGHT = "right"
    APPROXIMATE = "approximate"  # a correctly rounded decimal
    UNFINISHED = "unfinished"  # equivalent, but not in the form that was asked for
    WRONG = "wrong"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Grade:
    score: Score
    reason: str  # it never gives the right answer away
    mistake: Mistake | None = None
    counterexample: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Key:
    """What an answer is graded against."""

    result: Node
    subject: Node | None = None  # the expression that the result equals, or the statement that it solves
    operation: str = ""
    asked: tuple[Node, ...] = ()  # the problem's own formulas
    is_rounded: bool = False  # a decimal was asked for

    @property
    def needs_work(self) -> bool:
        """Whether the problem's own formula can't be its answer, as it is for the derivative of eˣ."""
        return self.operation not in ("differentiate", "integrate", "inverse function", "matrix inverse", "transpose")


@dataclass(frozen=True)
class Move:
    """What to do next."""

    nudge: str
    rule: str  # its usual title
    instruction: str
    line: Node | None = None  # where that leads, unless it is the result itself
