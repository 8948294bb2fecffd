"""Judge each claim of a step against what came before. This runs in the worker."""

from collections.abc import Sequence
from dataclasses import replace

from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, CALCULUS, Node, relation
from mathcite.tools.solver import givens
from mathcite.tools.solver.task import math
from mathcite.tools.verdict import Relation
from mathcite.tools.worker import at_most
from mathcite.tools.working.findings import RESTATED, Finding, Mark
from mathcite.tools.working.judging.consequences import admit, consequence
from mathcite.tools.working.judging.equalities import right, unchecked, wrong
from mathcite.tools.working.judging.ledger import Ledger
from mathcite.tools.working.judging.links import as_derivative, is_named, judge_link
from mathcite.tools.working.judging.solutions import none_exist, without_its_unknown
from mathcite.tools.working.logic import always, can_hold, is_indefinite, names
from mathcite.tools.working.mistakes.naming import name_mistake, tidy
from mathcite.tools.working.mistakes.rules import OF_SIGN
from mathcite.tools.working.numbers import approximately
from mathcite.tools.working.reading.claims import NO_SOLUTION, Claim, is_statement, links_of
from mathcite.tools.working.reading.cues import Cue

_SECONDS = {True: 6.0, False: 1.5}  # for a bare line, and for one of the many formulas in prose
_COMPARISONS = frozenset("=≈≠<≤>≥")
_ASIDE = "It is true, but is not shown to be what the problem calls for."


def judge(ledger: Ledger, claims: Sequence[Claim], is_last: bool) -> tuple[Ledger, list[Finding]]:
    findings: list[Finding] = []
    for claim in claims:
        own = None
        with at_most(_SECONDS[Cue.BARE in claim.cues]):
            own = _claim(ledger, claim, is_last and claim is claims[-1])
        if own is None:
            # What follows is judged by this line alone, or each would run out of time over the same facts.
            ledger.statement = (
                claim.tree if claim.tree and claim.tree.kind == "relation" and names(claim.tree) else None
            )
            ledger.facts, ledger.expression, ledger.head = list(filter(None, [ledger.statement])), None, None
            own = [Finding(Mark.UNCHECKED, "It could not be checked in time.", claim.source)]
        ledger.has_erred |= any(finding.mark == Mark.WRONG for finding in own)
        findings += own
    return ledger, findings


def _claim(ledger: Ledger, claim: Claim, is_last: bool) -> list[Finding]:
    tree, cues = claim.tree, claim.cues
    if tree is None:
        ledger.expression = ledger.head = None
        if Cue.BARE not in cues and not set(claim.source) & set("=<>≤≥≈\\"):
            return []
        ledger.statement, cause = None, claim.problem and f": {claim.problem}"
        return [Finding(Mark.UNCHECKED, f"A formula can't be read{cause}.", claim.source)]
    if tree == NO_SOLUTION:
        return [none_exist(ledger)]
    if not is_statement(tree):
        return _expression(ledger, tree, cues)
    if tree.kind == "modulo":
        return [_congruence(ledger, tree, cues)]
    if (tree.kind == "list" or tree.text == "and") and len(names(tree)) != 1:
        return [finding for part in tree.children for finding in _claim(ledger, replace(claim, tree=part), False)]
    links = tuple(as_derivative(link) if link.kind == "relation" else link for link in links_of(tree))
    if tree.kind in ("logic", "list") or (len(links) > 1 and names(tree) and links[0].text in "<≤>≥"):
        ledger.expression = ledger.head = None
        return [consequence(ledger, tree, cues)]
    if any(link.text not in _COMPARISONS for link in links):
        return [unchecked(tree)]
    if links[0].children[0] == BLANK:
        return _continued(ledger, links, cues)
    if lost := without_its_unknown(ledger, tree, cues):
        return [lost]
    return _begun(ledger, links, cues, is_last)


def _congruence(ledger: Ledger, tree: Node, cues: Cue) -> Finding:
    is_closed = not names(tree) and tree.children[0].kind == "relation" and Cue.DOUBTED not in cues
    verdict = always(tree, ledger.problem.assumptions) if is_closed else None
    if verdict and verdict.relation == Relation.DIFFERENT:
        return wrong(tree, verdict)
    return right(tree, "It holds.") if verdict and verdict.relation == Relation.EQUIVALENT else unchecked(tree)


def _as_the_result(ledger: Ledger, tree: Node, cues: Cue) -> list[Finding]:
    goal, letters = ledger.problem.expression, names(*ledger.origin)
    if goal is not None and (Cue.RESTATES in cues or is_indefinite(goal) or names(tree) <= names(goal)):
        return [judge_link(ledger, relation("=", goal, tree), cues, is_rewriting=True)]
    if len(letters) == 1 and not names(tree) and not ledger.problem.is_worded:
        return [consequence(ledger, relation("=", letters.pop(), tree), cues | Cue.DERIVED)]
    return []


def _expression(ledger: Ledger, tree: Node, cues: Cue) -> list[Finding]:
    """An expression by itself goes on from the main line, or is the result, or is only mentioned."""
    goal, is_bare = ledger.problem.expression, Cue.BARE in cues
    if cues & (Cue.RESULT | Cue.RESTATES) and not (is_bare and ledger.main):
        return _as_the_result(ledger, tree, cues)
    if tree.kind == "matrix" and is_bare and ledger.main is not None and ledger.main.kind == "matrix":
        return [unchecked(tree, "it may come from row operations")]
    if ledger.main is not None and (is_bare or (Cue.CONTINUES in cues and ledger.head == goal)):
        if goal is not None and ledger.main == goal and goal.kind in CALCULUS and tidy(goal.children[0]) == tidy(tree):
            return [Finding(Mark.GIVEN, RESTATED, to_latex(tree))]
        ledger.expression, ledger.head = ledger.main, ledger.start
        return _continued(ledger, [relation("=", BLANK, tree)], cues | Cue.BARE)
    if not is_bare:
        ledger.expression = ledger.head = tree if tree.children else ledger.expression
        return []
    if (ledger.expression is None or ledger.statement) and (found := _as_the_result(ledger, tree, cues)):
        return found
    ledger.expression, ledger.head, ledger.statement = tree, tree, None
    if ledger.problem.is_worded or ledger.origin:
        return [unchecked(tree, "it isn't said to equal anything")]
    ledger.start = ledger.main = tree
    return [Finding(Mark.GIVEN, "This is where the working starts.", to_latex(tree))]


def _is_equal(ledger: Ledger, one: Node, other: Node) -> bool:
    return one == other or always(relation("=", one, other), ledger.problem.assumptions).relation == Relation.EQUIVALENT


def _continued(ledger: Ledger, links: Sequence[Node], cues: Cue) -> list[Finding]:
    """A line that opens with an equals sign goes on from the last one, or, after an aside, from the main line."""
    sign, (_, first) = links[0].text, links[0].children
    last, main = ledger.expression, ledger.main
    if main is not None and ledger.head != ledger.start and Cue.BARE in cues:
        is_a_sum = last is not None and not names(last, first)
        if last is None or not (is_a_sum or _is_equal(ledger, last, first)):
            last, ledger.head, ledger.statement = main, ledger.start, None
    if last is None:
        ledger.expression = ledger.head = first
        return [unchecked(links[0], "there is nothing before it"), *_run(ledger, links[1:], cues, continues=True)]
    return _as_an_aside(ledger, _run(ledger, [relation(sign, last, first), *links[1:]], cues, continues=True))


def _begun(ledger: Ledger, links: Sequence[Node], cues: Cue, is_last: bool) -> list[Finding]:
    head, goal = links[0].children[0], ledger.problem.expression
    is_the_first = ledger.step == 0 and ledger.start is None and Cue.BARE in cues and not ledger.origin
    if is_the_first and not is_named(head) and (not names(*links) or head.kind in CALCULUS):
        ledger.start = head
    bodies = [goal.children[0]] if goal is not None and goal.kind == "limit" else []  # "lim" is often left off
    is_main = not is_named(head) and any(_is_equal(ledger, own, head) for own in [ledger.main, *bodies] if own)
    ledger.head = ledger.start if is_main else head
    findings = _run(ledger, links, cues, continues=False, is_last=is_last)
    if is_named(head) or is_main or any(each.mark != Mark.RIGHT for each in findings):
        return findings
    value = links[-1].children[1]
    if Cue.RESULT in cues and (found := _as_the_result(ledger, value, cues)):
        return findings + found
    # A true calculation that ends the working may be the problem itself, worked by a wrong rule.
    if is_last and goal is not None and not ledger.has_erred and names(value) == names(goal):
        mistake = name_mistake(goal, value)
        if mistake and mistake not in OF_SIGN and not _is_equal(ledger, goal, value):
            reason = f"It is true, but {math(value)} is not {math(goal)}."
            return [Finding(Mark.WRONG, reason, to_latex(links[-1]), mistake=mistake)]
    return _as_an_aside(ledger, findings)


def _as_an_aside(ledger: Ledger, findings: list[Finding]) -> list[Finding]:
    problem, head = ledger.problem, ledger.head
    if head is None or is_named(head) or (head == ledger.start and not problem.is_to_solve):
        return findings
    if problem.expression is None and not (
        problem.is_to_solve and not names(head) and can_hold(ledger.origin, problem.assumptions) is not False
    ):
        return findings
    return [
        replace(each, mark=Mark.CONSISTENT, reason=_ASIDE) if each.mark == Mark.RIGHT else each for each in findings
    ]


def _run(ledger: Ledger, links: Sequence[Node], cues: Cue, continues: bool, is_last: bool = False) -> list[Finding]:
    head, findings = ledger.head, []
    if head is not None and head.kind == "limit" and links and not names(last := links[-1].children[1]):
        if last.kind == "divide" and approximately(last) is None:  # 0/0 is noted, and the limit goes on
            return [unchecked(last, "it is an indeterminate form")]
    for place, link in enumerate(links):
        left, other = link.children
        is_rewriting = (continues or place > 0 or not is_named(left)) and _rewrites(
            ledger, link, cues, continues, len(links) > 1
        )
        finding = judge_link(ledger, link, cues, is_rewriting, is_last)
        # A line that puts an earlier slip right, or has another constant of integration, goes by the first.
        if finding.mark != Mark.RIGHT and head is not None and head != left and is_rewriting and not is_named(head):
            again = judge_link(ledger, relation("=", head, other), cues, is_rewriting=True)
            may_differ = ledger.has_erred or is_indefinite(head) or finding.mark != Mark.WRONG
            is_decided = finding.mark == Mark.UNCHECKED and not ledger.has_erred
            finding = again if (again.mark == Mark.RIGHT and may_differ) or is_decided else finding
        findings.append(finding)
    if links:
        ledger.expression = last = links[-1].children[1]
        ledger.main = last if head is not None and head == ledger.start else ledger.main
        is_carried = all(link.text == "=" for link in links) and (continues or len(links) > 1)
        if head is not None and is_carried and givens.is_name(head) and Cue.DOUBTED not in cues:
            ledger.statement = relation("=", head, last)
            admit(ledger, ledger.statement)
    return findings


def _rewrites(ledger: Ledger, link: Node, cues: Cue, continues: bool, is_in_a_run: bool) -> bool:
    """Whether its right side is offered as its left in another form, and not as a condition on its letters."""
    left, other = link.children
    if link.text not in "=≈":
        return False
    if (continues or is_in_a_run) and names(other) and not any(map(givens.is_name, link.children)):
        return True
    if Cue.BARE in cues and not ledger.origin and (ledger.start is not None or (continues and not ledger.statement)):
        return True
    return left.kind in CALCULUS and left.children[0].kind not in ("variable", "apply")
