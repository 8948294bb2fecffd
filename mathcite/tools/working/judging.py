"""Judge each claim of a step against what came before. This runs in the worker."""

from collections.abc import Sequence
from dataclasses import replace

from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, CALCULUS, ZERO, Node, build, relation
from mathcite.tools.checking import shapes
from mathcite.tools.solver import givens
from mathcite.tools.verdict import Relation
from mathcite.tools.worker import at_most
from mathcite.tools.working import equalities
from mathcite.tools.working.claims import Claim, Cue, is_statement, links_of
from mathcite.tools.working.consequences import admit, consequence, related
from mathcite.tools.working.equalities import calculation, identity, is_indefinite, right, unchecked, wrong
from mathcite.tools.working.findings import RESTATED, Finding, Mark
from mathcite.tools.working.ledger import Ledger
from mathcite.tools.working.logic import always, can_hold, counterexample, names, with_definitions
from mathcite.tools.working.naming import name_mistake

_D = Node("variable", "d")
_SECONDS = {True: 6.0, False: 1.5}  # for a bare line, and for one of the many formulas in prose
_COMPARISONS = frozenset("=≈≠<≤>≥")


def judge(ledger: Ledger, claims: Sequence[Claim], is_last: bool) -> tuple[Ledger, list[Finding]]:
    findings: list[Finding] = []
    for claim in claims:
        own = None
        with at_most(_SECONDS[Cue.BARE in claim.cues]):
            own = _claim(ledger, claim, is_last and claim is claims[-1])
        if own is None:
            ledger.statement = ledger.expression = ledger.head = None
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
        ledger.statement = None
        return [
            Finding(Mark.UNCHECKED, f"A formula can't be read{claim.problem and ': '}{claim.problem}.", claim.source)
        ]
    if not is_statement(tree):
        return _expression(ledger, tree, cues)
    if tree.kind == "modulo":
        is_closed = not names(tree) and tree.children[0].kind == "relation" and Cue.DOUBTED not in cues
        verdict = always(tree, ledger.problem.assumptions) if is_closed else None
        if verdict and verdict.relation == Relation.DIFFERENT:
            return [wrong(tree, verdict)]
        return [right(tree, "It holds.") if verdict and verdict.relation == Relation.EQUIVALENT else unchecked(tree)]
    if (tree.kind == "list" or tree.text == "and") and len(names(tree)) != 1:
        return [finding for part in tree.children for finding in _claim(ledger, replace(claim, tree=part), False)]
    links = links_of(tree)
    if tree.kind in ("logic", "list") or (len(links) > 1 and names(tree) and links[0].text in "<≤>≥"):
        ledger.expression = ledger.head = None
        return [consequence(ledger, tree, cues)]
    if any(link.text not in _COMPARISONS for link in links):
        return [unchecked(tree)]
    return _chain(ledger, list(links), cues, is_last)


def _expression(ledger: Ledger, tree: Node, cues: Cue) -> list[Finding]:
    """An expression by itself continues the last one, or is the result, or is only mentioned."""
    goal = ledger.problem.expression
    solved = [name for name in names(*ledger.origin) if len(names(*ledger.origin)) == 1]
    if cues & (Cue.RESULT | Cue.RESTATES) and goal is not None and Cue.BARE not in cues:
        return (
            [_link(ledger, relation("=", goal, tree), cues, True)]
            if not names(tree) - names(goal) or Cue.RESTATES in cues
            else []
        )
    if (
        solved
        and not names(tree)
        and ((Cue.BARE in cues and not ledger.problem.is_worded) or (Cue.RESULT in cues and ledger.problem.is_to_solve))
    ):
        if ledger.expression is None or ledger.statement is not None:
            return [consequence(ledger, relation("=", solved[0], tree), cues | Cue.DERIVED)]
    if Cue.CONTINUES in cues and goal is not None and ledger.head == goal:
        return _chain(ledger, [relation("=", BLANK, tree)], cues | Cue.BARE, False)
    if Cue.BARE not in cues:
        ledger.expression = ledger.head = tree if tree.children else ledger.expression
        return []
    if goal is not None and ledger.statement is not None:  # back from a substitution, to the problem
        ledger.expression, ledger.head, ledger.statement = goal, goal, None
    if ledger.expression is None or ledger.statement is not None or ledger.problem.is_worded:
        ledger.expression, ledger.head, ledger.statement = tree, tree, None
        if ledger.problem.is_worded or ledger.step:
            return [unchecked(tree, "it isn't said to equal anything")]
        return [Finding(Mark.GIVEN, "This is where the working starts.", to_latex(tree))]
    if ledger.expression == goal and goal.kind in CALCULUS and _is_same(tree, goal.children[0]):
        return [Finding(Mark.GIVEN, "This is the problem's own expression.", to_latex(tree))]
    return _chain(ledger, [relation("=", BLANK, tree)], cues, False)


def _is_same(one: Node, other: Node) -> bool:
    return one in (other, *(other.children if other.kind == "add" and len(other.children) == 1 else ()))


def _chain(ledger: Ledger, links: list[Node], cues: Cue, is_last: bool) -> list[Finding]:
    continues = links[0].children[0] == BLANK
    if continues:
        if ledger.expression is None:
            ledger.expression = ledger.head = links[0].children[1]
            return (
                [unchecked(links[0], "there is nothing before it"), *_chain(ledger, links[1:], cues, is_last)]
                if links[1:]
                else [unchecked(links[0], "there is nothing before it")]
            )
        links[0] = relation(links[0].text, ledger.expression, links[0].children[1])
    else:
        ledger.head = links[0].children[0]
    head, findings = ledger.head, []
    for place, link in enumerate(links):
        left, other = link.children
        is_named = _is_named(left) and not (continues or place)
        is_rewriting = not is_named and _rewrites(ledger, link, cues, continues, len(links) > 1)
        finding = _link(ledger, link, cues, is_rewriting, is_last)
        # A line that puts an earlier slip right, or has another constant of integration, goes by the first.
        if finding.mark != Mark.RIGHT and head is not None and head != left and is_rewriting and not _is_named(head):
            again = _link(ledger, relation("=", head, other), cues, True)
            is_mended = again.mark == Mark.RIGHT and (
                ledger.has_erred or is_indefinite(head) or finding.mark != Mark.WRONG
            )
            finding = again if is_mended or (finding.mark == Mark.UNCHECKED and not ledger.has_erred) else finding
        findings.append(finding)
    ledger.expression = last = links[-1].children[1]
    is_carried = head is not None and all(link.text == "=" for link in links) and (continues or len(links) > 1)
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
    is_after_a_value = ledger.problem.expression is not None and not ledger.origin
    if Cue.BARE in cues and (is_after_a_value or (continues and ledger.statement is None)):
        return True
    return left.kind in CALCULUS and left.children[0].kind not in ("variable", "apply")


def _is_named(side: Node) -> bool:
    """`y`, `f(x)`, `y'` or `dy/dx`."""
    inner = side.children[0] if side.kind in ("apply", "prime", "derivative") else None
    return givens.is_name(side) or (inner is not None and _is_named(inner))


def _as_derivative(link: Node) -> Node:
    """`du = 2x dx` as `du/dx = 2x`."""
    left, other = link.children
    if (
        left.kind == other.kind == "multiply"
        and len(left.children) == 2
        and left.children[0] == other.children[-2] == _D
    ):
        slope = Node("derivative", "d", (left.children[1], other.children[-1], Node("number", "1")))
        return relation("=", slope, build("multiply", Node("number", "1"), *other.children[:-2]))
    return link


def _link(ledger: Ledger, link: Node, cues: Cue, is_rewriting: bool, is_last: bool = False) -> Finding:
    problem, link = ledger.problem, _as_derivative(link)
    if not names(link):
        finding, last = calculation(link, link, cues, problem), ledger.statement or next(iter(ledger.origin), None)
        if (
            finding.mark == Mark.WRONG
            and last
            and can_hold([last, *ledger.origin * (not ledger.has_erred)], problem.assumptions) is False
        ):
            return right(link, "This is never true, so there is no solution.", proved=False)
        return finding
    if link in problem.givens and not problem.is_to_solve:
        ledger.statement = link
        return Finding(Mark.GIVEN, RESTATED, to_latex(link))
    left, other = link.children
    exactly = relation("=", left, other) if link.text == "≈" else link
    has_choices = other.kind == "list" or (shapes.has_signs(link) and not shapes.has_signs(left))
    verdict = None if has_choices or givens.is_name(left) else always(exactly, problem.assumptions)
    if (
        verdict
        and verdict.relation == Relation.EQUIVALENT
        and not (ledger.origin and Cue.BARE in cues and not is_rewriting)
    ):
        return identity(link, verdict)
    is_calculus = any(part.kind in (*CALCULUS, "prime", "apply") for part in link.walk())
    facts = [fact for fact in ledger.facts if not is_calculus or _is_function(fact)] or ledger.facts
    filled = link.map(lambda side: with_definitions(side, facts))
    # `f'(x) = …` or `f(2) = …` for a function that is known, or `y = …` again, is a calculation too.
    is_known = filled.children[0] != left and _is_named(left) and not givens.is_name(left)
    is_known &= not any(part.kind in ("apply", "prime") for part in filled.walk())
    if is_known and names(filled.children[0]) - names(left, other) and left.kind == "apply":
        return consequence(ledger, filled, cues & ~Cue.DERIVED & ~Cue.BARE)  # a condition on the function's parameters
    if _is_named(left) and not givens.is_name(left) and filled.children[0] == left:
        goal = problem.expression
        if (
            goal is not None
            and goal.kind == "derivative"
            and any(p.kind in ("prime", "derivative") for p in left.walk())
        ):
            filled, is_known = relation(link.text, goal, filled.children[1]), names(other) <= names(goal)
    if not (is_rewriting or is_known or _is_identity(ledger, link, cues, is_last)) or has_choices:
        return consequence(ledger, link, cues)
    if not names(filled):
        return calculation(link, filled, cues if Cue.SUPPOSED not in cues else cues | Cue.DOUBTED, problem)
    if filled != link or verdict is None:
        if is_indefinite(filled.children[0]):
            filled = relation("=", filled.children[0], equalities.without_constant(filled.children[1], names(left)))
        verdict = always(relation("=", *filled.children), problem.assumptions)
    if verdict.relation == Relation.EQUIVALENT:
        return identity(link, verdict)
    known = related(ledger, link)
    found = counterexample(known, exactly, problem.assumptions) if known else None
    if found and found.impossible:
        return right(link, "It follows from what is known.")
    is_open = names(filled.children[1]) - names(filled.children[0]) and not is_indefinite(filled)
    if Cue.BARE not in cues and (
        is_open or "no interval" in verdict.reason or _has_other_letters(filled) or (found and not found.faithful)
    ):
        return unchecked(link)
    if verdict.relation != Relation.DIFFERENT or cues & (Cue.DOUBTED | Cue.CONVERTED) or link.text == "≈":
        return unchecked(link)
    if Cue.BARE not in cues and (problem.bases or _holds_of_positives(ledger, filled)):
        return unchecked(link, "it holds only for some values")
    return wrong(link, verdict, filled)


def _is_function(fact: Node) -> bool:
    own = givens.definition(fact)
    return own is not None and bool(names(own.body))


def _has_other_letters(link: Node) -> bool:
    """Whether values were put in, which the words may have given, or capitals name points or matrices."""
    left, other = link.children
    return (names(left) != names(other) and not any(p.kind in CALCULUS for p in left.walk())) or any(
        name.text.isupper() for name in names(link) if not is_indefinite(link)
    )


def _holds_of_positives(ledger: Ledger, link: Node) -> bool:
    positive = [relation(">", name, Node("number", "0")) for name in names(link)]
    assumed = ledger.problem.assumptions
    return always(link, replace(assumed, facts=[*assumed.facts, *positive])).relation == Relation.EQUIVALENT


def _is_identity(ledger: Ledger, link: Node, cues: Cue, is_last: bool) -> bool:
    """Whether an equation with the same letters on both sides is meant to hold for all their values."""
    left, other = link.children
    if link.text != "=" or names(left) != names(other) or _is_named(left) or Cue.SUPPOSED in cues:
        return False
    last = ledger.statement
    if last and last.kind == "relation" and last.children == (left, ZERO) and Cue.BARE not in cues:
        return other.kind in ("multiply", "power")  # one side of the last equation, factored
    if any(names(link) <= names(fact) and not givens.definition(fact) for fact in ledger.facts):
        return False  # it is a step in solving that
    if Cue.BARE in cues:
        return is_last and ledger.step == 0 and not ledger.origin and name_mistake(left, other) is not None
    return ledger.is_strict or Cue.REWRITES in cues
