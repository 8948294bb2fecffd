"""Go through a piece of working, a step at a time."""

from collections.abc import Sequence
from dataclasses import replace

from mathcite.formulas.tree import Node
from mathcite.tools import worker
from mathcite.tools.working.claims import claims_of
from mathcite.tools.working.findings import Finding, Mark, Problem, Working
from mathcite.tools.working.ledger import Ledger

_SECONDS = 10.0  # for a step
_WORST_FIRST = (Mark.WRONG, Mark.UNCHECKED, Mark.RIGHT, Mark.GIVEN)
NO_MATHEMATICS = "It has no equation or calculation to check."


class Checker:
    def __init__(self, problem: Problem, is_strict: bool = False) -> None:
        origin = list(problem.givens) if problem.is_to_solve else []
        self._ledger = Ledger(problem, is_strict, facts=list(problem.givens), origin=origin)
        self._ledger.expression = self._ledger.head = problem.expression

    def step(self, text: str, is_last: bool = False, keep_wrong: bool = True) -> list[Finding]:
        """A finding for each claim in it. Later steps are judged by it even if it is wrong, if `keep_wrong`."""
        ledger, findings = self._ledger, list[Finding]()
        if claims := claims_of(text):
            try:
                ledger, findings = worker.run(f"{__package__}.judging:judge", ledger, claims, is_last, seconds=_SECONDS)
            except (TimeoutError, worker.Failure) as error:
                ledger = replace(ledger, statement=None, expression=None, head=None)
                why = f"within {_SECONDS:g} s" if isinstance(error, TimeoutError) else f"({error})"
                findings = [Finding(Mark.UNCHECKED, f"It could not be checked {why}.")]
        if keep_wrong or all(finding.mark != Mark.WRONG for finding in findings):
            self._ledger = ledger
        self._ledger.step += 1
        return findings

    @property
    def last_line(self) -> Node | None:
        """Where the working has got to."""
        ledger = self._ledger
        if len(ledger.origin) > 1 and not ledger.has_derived:
            return Node("logic", "and", tuple(ledger.origin))
        return (ledger.statement or ledger.origin[0]) if ledger.origin else ledger.expression

    def outstanding(self) -> dict[int, Finding]:
        """The steps that are wrong if the working ends here: solutions that were lost, or gained and kept."""
        split, unfinished = self._ledger.split, self._ledger.unfinished
        lost = {split.step: split.finding} if split and split.finding.mark == Mark.WRONG else {}
        return dict([unfinished] if unfinished else []) | lost


def summary(findings: Sequence[Finding]) -> Finding:
    """One finding for a step. It is right only if all that it claims is."""
    if not findings:
        return Finding(Mark.UNCHECKED, NO_MATHEMATICS)
    return min(findings, key=lambda finding: (_WORST_FIRST.index(finding.mark), finding.solutions is None))


def concluded(findings: Sequence[Finding]) -> Working:
    return Working(
        next((place for place, each in enumerate(findings) if each.mark == Mark.WRONG), None), list(findings)
    )


def check(steps: Sequence[str], problem: Problem) -> Working:
    checker = Checker(problem)
    findings = [summary(checker.step(step, place == len(steps) - 1)) for place, step in enumerate(steps)]
    for place, finding in checker.outstanding().items():
        findings[place] = findings[place] if findings[place].mark == Mark.WRONG else finding
    for place, finding in enumerate(findings):
        if finding.mark == Mark.RIGHT and problem.is_worded:
            reason = "Its mathematics holds. Whether it is what the problem calls for was not checked."
            findings[place] = replace(finding, mark=Mark.CONSISTENT, reason=reason, proved=False)
    return concluded(findings)
