"""How far each formula of an answer can be trusted."""

from functools import lru_cache

from mathcite.agent.answer import Answer, Outcome
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.searching.tuples import document_tokens
from mathcite.formulas.symbols import RELATIONS
from mathcite.formulas.tree import Node
from mathcite.retrievers.showing.sources import body_of
from mathcite.tools.assertions import meaning
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.compare import check_claim, compare_trees
from mathcite.tools.solver.task import Solution
from mathcite.tools.verdict import Relation

_SECONDS, _MOST_STEPS = 0.5, 6
_PRECEDENCE = (Outcome.REFUTED, Outcome.PROVED, Outcome.CONFIRMED, Outcome.CITED, Outcome.UNCHECKED)


@lru_cache(maxsize=256)
def _formulas(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(document_tokens(span.source) for span in delimited(text))


def _step_outcome(latex: str, subject: Node | None) -> Outcome:
    """A step is an identity, or says the same as the equation that is being solved."""
    tree, plain = meaning(latex), Assumptions()
    if tree is None or tree.kind not in ("relation", "chain"):
        return Outcome.UNCHECKED
    if subject is not None and subject.kind in ("relation", "chain"):
        verdict = compare_trees(tree, subject, plain, _SECONDS)
    else:
        verdict = check_claim(tree, plain, _SECONDS)
    if verdict.relation != Relation.EQUIVALENT or verdict.conditions:
        return Outcome.UNCHECKED
    return Outcome.PROVED if verdict.proved else Outcome.CONFIRMED


def marks(answer: Answer, solution: Solution | None) -> dict[str, Outcome]:
    """By LaTeX as the text has it. A name or a value that is the checker's own, or only mentioned, claims nothing."""
    known: dict[tuple[str, ...], set[Outcome]] = {}
    for check in answer.checks:
        is_result = solution is not None and check.claim == solution.result
        for formula in _formulas(solution.statement) if solution and is_result else [document_tokens(check.claim)]:
            # The passage may state the claim only under its own conditions, and then it is not this formula.
            known.setdefault(formula, set()).update([check.outcome] * (check.outcome != Outcome.CITED))
    for hit in answer.citations:
        for formula in _formulas(hit.text) | _formulas(f"{hit.title} {hit.location.heading or ''}"):
            known.setdefault(formula, set()).add(Outcome.CITED)
    in_reasons = {formula for check in answer.checks for formula in _formulas(check.detail)}
    found, body = {}, body_of(answer.text)
    for span in delimited(answer.text):
        formula = document_tokens(span.source)
        if outcomes := known.get(formula):
            found[span.source] = min(outcomes, key=_PRECEDENCE.index)
        elif span.start < len(body) and formula not in in_reasons and not RELATIONS.isdisjoint(formula):
            is_step = solution is not None and any(formula in _formulas(step) for step in solution.steps[:_MOST_STEPS])
            found[span.source] = (
                _step_outcome(span.source, solution.subject) if solution and is_step else Outcome.UNCHECKED
            )
    return found
