"""Go through a piece of working, a step at a time."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mathcite.formulas.tree import Node
from mathcite.tools import worker
from mathcite.tools.working.findings import Finding, Mark, Problem, Working
from mathcite.tools.working.judging.ledger import Ledger
from mathcite.tools.working.reading.conventions import Reading, as_written, other_readings
from mathcite.tools.working.reading.cues import Cue
from mathcite.tools.working.reading.steps import claims_of

_SECONDS = 10.0  # for a step
_WORST_FIRST = (Mark.WRONG, Mark.UNCHECKED, Mark.CONSISTENT, Mark.RIGHT, Mark.GIVEN)
# After words like these, the next line is not meant to follow from the last.
_NEW_START = re.compile(
    r"\b(?:swap|switch|interchang|next (?:problem|question)|start (?:again|over))|^\W*(?:part )?\(?[b-h]\)\W*$", re.I
)
NO_MATHEMATICS = "It has no equation or calculation to check."


class Checker:
    def __init__(self, problem: Problem, is_strict: bool = False, reading: Reading = as_written) -> None:
        goal, given = problem.expression and reading(problem.expression), tuple(map(reading, problem.givens))
        origin = list(given) if problem.is_to_solve else []
        self._ledger = Ledger(
            replace(problem, expression=goal, givens=given), is_strict, facts=list(given), origin=origin
        )
        self._ledger.expression = self._ledger.head = self._ledger.start = self._ledger.main = goal
        self._reading, self._before = reading, self._ledger

    def step(self, text: str, is_last: bool = False) -> list[Finding]:
        """A finding for each claim in it. Later steps are judged by it, even if it is wrong."""
        ledger, findings = self._ledger, list[Finding]()
        kept = ~Cue.BARE if ledger.is_strict else ~Cue.NONE  # a display among a model's sentences is part of its prose
        claims = [
            replace(each, tree=each.tree and self._reading(each.tree), cues=each.cues & kept)
            for each in claims_of(text)
        ]
        if claims:
            try:
                ledger, findings = worker.run(
                    f"{__package__}.judging.lines:judge", ledger, claims, is_last, seconds=_SECONDS
                )
            except (TimeoutError, worker.Failure) as error:
                ledger = replace(ledger, statement=None, expression=None, head=None)
                why = f"within {_SECONDS:g} s" if isinstance(error, TimeoutError) else f"({error})"
                findings = [Finding(Mark.UNCHECKED, f"It could not be checked {why}.")]
        elif _NEW_START.search(text):
            ledger = replace(
                ledger, statement=None, facts=[], origin=[], main=None, start=None, expression=None, split=None
            )
        self._before, self._ledger = self._ledger, replace(ledger, step=ledger.step + 1)
        return findings

    def undo(self) -> None:
        """Nothing may follow from the last step."""
        self._ledger = replace(self._before, step=self._ledger.step)

    @property
    def last_line(self) -> Node | None:
        """Where the working has got to."""
        ledger = self._ledger
        if len(ledger.origin) > 1 and not ledger.has_derived:
            return Node("logic", "and", tuple(ledger.origin))
        return (ledger.statement or ledger.origin[0]) if ledger.origin else ledger.main

    def outstanding(self) -> dict[int, Finding]:
        """The steps that are wrong if the working ends here: solutions that were lost, or gained and kept."""
        split, unfinished = self._ledger.split, self._ledger.unfinished
        lost = {split.step: split.finding} if split and split.finding.mark == Mark.WRONG else {}
        return dict([unfinished] if unfinished else []) | lost


def summary(findings: Sequence[Finding]) -> Finding:
    """One finding for a step. It is right only if all that it claims is."""
    if not findings:
        return Finding(Mark.UNCHECKED, NO_MATHEMATICS)
    worst = min(findings, key=lambda finding: (_WORST_FIRST.index(finding.mark), finding.solutions is None))
    if worst.mark == Mark.RIGHT and any(each.mark == Mark.GIVEN and not each.is_restated for each in findings):
        return replace(
            worst, mark=Mark.CONSISTENT, reason="Its mathematics holds, from a definition that is taken as given."
        )
    return worst


def concluded(findings: Sequence[Finding]) -> Working:
    return Working(
        next((place for place, each in enumerate(findings) if each.mark == Mark.WRONG), None), list(findings)
    )


def check(steps: Sequence[str], problem: Problem) -> Working:
    """With `log` as base 10, or angles in degrees, if that bears out the first step that is in doubt."""
    working = _check(steps, problem, as_written)
    doubts = [place for place, each in enumerate(working.steps) if each.mark in _WORST_FIRST[:2] and each.formula]
    trees = (
        [problem.expression, *problem.givens, *(claim.tree for step in steps for claim in claims_of(step))]
        if doubts
        else []
    )
    for reading in other_readings(list(filter(None, trees))):
        other = _check(steps, problem, reading)
        is_mended = other.steps[doubts[0]].mark in (Mark.RIGHT, Mark.CONSISTENT)
        if is_mended and all(each.mark != Mark.WRONG for each in other.steps[: doubts[0]]):
            return other
    return working


def _check(steps: Sequence[str], problem: Problem, reading: Reading) -> Working:
    checker = Checker(problem, reading=reading)
    findings = [summary(checker.step(step, place == len(steps) - 1)) for place, step in enumerate(steps)]
    for place, finding in checker.outstanding().items():
        findings[place] = findings[place] if findings[place].mark == Mark.WRONG else finding
    for place, finding in enumerate(findings):
        if finding.mark == Mark.RIGHT and problem.is_worded:
            reason = "Its mathematics holds. Whether it is what the problem calls for was not checked."
            findings[place] = replace(finding, mark=Mark.CONSISTENT, reason=reason, proved=False)
    return concluded(findings)
