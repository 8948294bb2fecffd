"""What a piece of working has established so far. It is sent to the worker with each step, and comes back changed."""

from dataclasses import dataclass, field

from mathcite.formulas.tree import Node
from mathcite.tools.working.findings import Finding, Problem


@dataclass
class Split:
    """A line that has only some of the solutions of the one before. Later lines may yet bring the others."""

    step: int
    whole: Node
    cases: list[Node]
    finding: Finding  # what is said if they never do


@dataclass
class Ledger:
    problem: Problem
    is_strict: bool = False  # whether an equation with the same letters on both sides is taken for an identity
    step: int = 0
    facts: list[Node] = field(default_factory=list)  # statements that can all hold at once, oldest first
    supposed: set[Node] = field(default_factory=set)  # the letters that have had cases or trial values
    origin: list[Node] = field(default_factory=list)  # what is being solved
    statement: Node | None = None  # the last one
    head: Node | None = None  # the expression that a run of equals signs began with
    expression: Node | None = None  # the last of that run
    start: Node | None = None  # the expression that is being worked out
    main: Node | None = None  # the last that was said to equal it
    split: Split | None = None
    gained_at: int | None = None
    unfinished: tuple[int, Finding] | None = None  # a list of solutions that is wrong unless a later step prunes it
    has_derived: bool = False
    has_erred: bool = False
