"""What is said in hints-only mode. A checker's reasons and counterexamples often hold the answer, so none is shown."""

from dataclasses import replace

from mathcite.tools.verdict import Relation, Verdict
from mathcite.tools.working.findings import Finding, Mark, Working

HINTS_ONLY = "Your teacher has set hints-only mode"
HIGHEST_HINT = 2  # a next step, asked for again and again, is the solution
_RELATIONS = {
    Relation.EQUIVALENT: "They agree",
    Relation.IMPLIES: "The first implies the second",
    Relation.IMPLIED_BY: "The second implies the first",
    Relation.DIFFERENT: "The checker found a difference",
    Relation.UNKNOWN: "The checker could not decide",
}
_MARKS = {
    Mark.RIGHT: "It checks",
    Mark.WRONG: "It does not check",
    Mark.CONSISTENT: "Its mathematics holds, but is not shown to be what the problem calls for",
    Mark.UNCHECKED: "That could not be checked",
    Mark.GIVEN: "That is taken as given",
}
_QUALIFIED = ", though not for every value"  # the values that are left out may be the roots that were asked for
_SOLUTIONS = {"lost": "It loses a solution", "gained": "It lets in something that is not a solution"}


def verdict_without_values(verdict: Verdict) -> Verdict:
    """Its counterexample is left, for wording an answer by, and is the caller's to drop."""
    is_sampled = verdict.relation == Relation.EQUIVALENT and not verdict.proved
    reason = (
        _RELATIONS[verdict.relation]
        + " at every point tried" * is_sampled
        + _QUALIFIED * bool(verdict.conditions)
        + "."
    )
    return replace(verdict, reason=reason, conditions=())


def _finding_without_values(finding: Finding) -> Finding:
    reason = _SOLUTIONS.get(finding.solutions or "", _MARKS[finding.mark]) + _QUALIFIED * bool(finding.conditions) + "."
    return replace(finding, reason=reason, conditions=(), counterexample=None)


def working_without_values(working: Working) -> Working:
    return replace(working, steps=list(map(_finding_without_values, working.steps)))
