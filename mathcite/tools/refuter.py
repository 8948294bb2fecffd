"""Find the formulas that a passage claims in general and that are false.

To call a true statement false is as bad as the reverse, so everything doubtful is left alone: definitions, equations to
solve, suppositions, letters that the text ties down, and claims that a missing condition would mend.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.finding.prose import blank_out
from mathcite.formulas.symbols import ORDERS, TRIGONOMETRIC
from mathcite.formulas.tree import CALCULUS, ONE, ZERO, Node, relation
from mathcite.formulas.variables import free_variables, is_number
from mathcite.tools.assertions import assertions, is_asserted, meaning
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.compare import check_claim
from mathcite.tools.side_conditions import scope_of, stated_conditions
from mathcite.tools.verdict import Relation, Verdict

_SECONDS, _MOST_QUOTED = 0.5, 6
# Here equals signs, or the letters, don't have their school meaning, or a falsehood is being led up to.
_ELSEWHERE = re.compile(
    r"\b(?:contradict|absurd|paradox|fallac|mistake|wrong|false|mod(?:ulo|ular)?\b|congruen|fields?\b|rings?\b|\w*groups?\b|permut|transposition|numeration|matri|vector"
    r"|operator|characteristic|boolean|binary|ternary|bases?\b|cardinal|ordinal|lattice|algebras?\b|divergent|formal|extended|convention"
    r"|approximat|round|p-adic|hypothes|tropical|quaternion)",
    re.I,
)
_CONDITIONAL = re.compile(
    r"\b(?:such that|so that|suppos\w+|assum\w+|exists?|there (?:is|are)|some|only if"
    r"|iff|satisf\w+|defin\w+|denote\w*|solv\w+|solutions?"
    r"|roots?|equations?|large|small|near|close|enough|except|unless|with|where|whose|which|find|when|whenever|if|write|set|than|least|most|condition|in|on|between)\b",
    re.I,
)
_UNIVERSAL = re.compile(r"\b(?:for (?:all|every|any|each)|identit(?:y|ies)|always|formula|rule|law|theorem)\b", re.I)


@dataclass(frozen=True)
class Refutation:
    formula: Span
    claim: Node
    verdict: Verdict


def general_claims(passage: str) -> Iterator[tuple[Span, Node, Assumptions]]:
    """Each statement that the passage makes of all numbers that meet some conditions, with those conditions."""
    spans = list(delimited(passage))
    if _ELSEWHERE.search(blank_out(passage, spans)):
        return
    for span in spans:
        tree = meaning(span.source)
        if tree is None or tree.kind not in ("relation", "chain") or not is_asserted(passage, span):
            continue
        for claim in tree.children if tree.kind == "chain" else assertions(tree):
            if (claim.text == "=" or claim.text in ORDERS) and _is_explicit(claim):
                stated = stated_conditions(passage, span) if free_variables(claim) else Assumptions()
                if not free_variables(claim) or _is_general(passage, span, claim, stated):
                    yield span, claim, stated


def _is_explicit(claim: Node) -> bool:
    """Whether every part surely has its school meaning."""
    parts = list(claim.walk())
    is_analysis = any(part.kind in CALCULUS or part.text in TRIGONOMETRIC for part in parts)
    for part in parts:
        if part.kind in ("apply", "index", "accent", "plusminus", "blank") or part.text == "log":
            return False
        if part.kind == "constant" and not is_analysis:  # e and π name other things too
            return False
        if part.kind == "number" and re.match(r"0\d|\d+\.", part.text):  # binary, or rounded
            return False
    numbers = {part.text for part in parts if part.kind == "number"}
    is_slight = not free_variables(claim) and not is_analysis and (len(parts) < 5 or numbers <= {"0", "1"})
    is_named = any(side.kind in ("variable", "constant") for side in claim.children) and not is_analysis
    return not (is_slight or is_named) and all(is_number(side, False) for side in claim.children)


def _is_general(passage: str, span: Span, claim: Node, stated: Assumptions) -> bool:
    left, right = (set(free_variables(side)) for side in claim.children)
    names, scope = left | right, scope_of(passage, span)
    has_calculus = any(side.kind in CALCULUS for side in claim.children)
    if left and right and left != right:
        return False
    prose = blank_out(scope, delimited(scope))
    if _CONDITIONAL.search(prose) or not (_UNIVERSAL.search(prose) or (has_calculus and left == right)):
        return False
    if not (left and right) and not re.search(r"\bfor (?:all|every|any)\b", prose, re.I):
        return False
    # Whatever else is said of its letters before or beside it must be among the conditions that were understood.
    understood = {part for fact in stated.facts for part in fact.walk()}
    for other in delimited(passage[: span.outer_start] + " " + scope):
        tree = meaning(other.source)
        if tree is None:
            return False
        for said in assertions(tree):
            is_range = said.text == "∈" and said.children[1].text in ("ℝ", "ℕ", "ℤ")
            is_condition = said.text in ORDERS | {"≠"} and set(said.children[1].walk()) <= understood
            if names & set(free_variables(said)) and not (is_range or is_condition):
                return False
    return True


def refutations(passage: str, among: str | None = None) -> list[Refutation]:
    """With `among`, only the formulas that are in that part of the passage are looked at."""
    found = []
    claims = (item for item in general_claims(passage) if among is None or item[0].source in among)
    for span, claim, stated in itertools.islice(claims, None if among is None else _MOST_QUOTED):
        names = free_variables(claim)
        # A claim that holds of small positive numbers, or of large ones, lacks a condition at worst.
        positive = [relation(">", name, ZERO) for name in names]
        ranges = [positive, [relation(">", name, Node("number", "10")) for name in names]]
        if not any(
            part.kind == "iterated" and exact(part.children[2]) is None and part.children[2].text != "∞"
            for part in claim.walk()
        ):
            ranges.append(positive + [relation("<", name, ONE) for name in names if name not in stated.integers])
        verdicts = []
        for facts in ranges if names else [[]]:
            verdicts.append(check_claim(claim, replace(stated, facts=[*stated.facts, *facts]), _SECONDS))
            is_decisive = len(verdicts) == 1 or claim.text != "=" or verdicts[-1].relation == Relation.EQUIVALENT
            if is_decisive and verdicts[-1].relation != Relation.DIFFERENT:
                break
        else:
            found.append(Refutation(span, claim, verdicts[0]))
    return found
