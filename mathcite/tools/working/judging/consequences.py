"""Judge an equation or an inequality: does it follow from what came before? This runs in the worker."""

from mathcite.formulas.computing.algebra import constant_ratio
from mathcite.formulas.computing.domains import domain
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node
from mathcite.formulas.variables import is_number
from mathcite.tools.checking import shapes
from mathcite.tools.checking.setting import shown
from mathcite.tools.checking.smt import Search
from mathcite.tools.solver import givens
from mathcite.tools.solver.task import math
from mathcite.tools.working.findings import RESTATED, ROUNDED, Finding, Mark
from mathcite.tools.working.judging.equalities import calculation, right, unchecked
from mathcite.tools.working.judging.ledger import Ledger
from mathcite.tools.working.judging.solutions import (
    at,
    boundary,
    case,
    gain,
    is_inequality,
    is_solved,
    rounded,
)
from mathcite.tools.working.logic import can_hold, counterexample, gap, names, with_definitions
from mathcite.tools.working.mistakes.naming import name_mistake
from mathcite.tools.working.reading.cues import Cue

_MOST_FACTS, _MOST_RELATED = 40, 8


def _is_about_numbers(fact: Node) -> bool:
    links = [part for part in fact.walk() if part.kind == "relation"]
    sides = [
        part for link in links for side in link.children for part in (side.children if side.kind == "list" else [side])
    ]
    return all(map(is_number, sides)) and not any(part.kind in ("apply", "prime", "dots") for part in fact.walk())


def related(ledger: Ledger, statement: Node) -> list[Node]:
    """The facts that bear on it, through any chain of shared letters."""
    letters, found = names(statement), set[Node]()
    usable = [fact for fact in ledger.facts if _is_about_numbers(fact)]
    while more := [fact for fact in usable if fact not in found and names(fact) & letters]:
        found.update(more)
        letters |= names(*more)
    facts = [fact for fact in usable if fact in found]
    return [fact for fact in facts[:-_MOST_RELATED] if fact in ledger.origin] + facts[-_MOST_RELATED:]


def admit(ledger: Ledger, statement: Node) -> None:
    """Take it as a fact, in place of those that it contradicts: from a contradiction, anything would follow."""
    kept = [statement]
    known = related(ledger, statement)
    if known and can_hold([*known, statement], ledger.problem.assumptions) is not True:
        for fact in known[::-1]:
            is_same_subject = names(fact) == names(statement)
            holds = can_hold([*kept, fact], ledger.problem.assumptions)
            kept += [fact] if holds or (holds is None and not is_same_subject) else []
        ledger.facts = [fact for fact in ledger.facts if fact not in known or fact in kept]
    ledger.facts = [*(fact for fact in ledger.facts if fact != statement), statement][-_MOST_FACTS:]


def _numbered_as_one(ledger: Ledger, statement: Node) -> Node:
    """`x_1 = 2, x_2 = 3` lists the values of x."""
    known = names(*ledger.facts)
    numbered = {n: n.children[0] for n in names(statement) - known if n.kind == "index" and n.children[0] in known}
    return statement.substitute(numbered) if ledger.origin else statement


def consequence(ledger: Ledger, statement: Node, cues: Cue) -> Finding:
    statement = _numbered_as_one(ledger, statement)
    last = ledger.statement or (ledger.origin[-1] if ledger.origin and not ledger.has_derived else None)
    if Cue.SUPPOSED in cues and not (Cue.DERIVED in cues and last):
        ledger.supposed |= names(statement) & names(*ledger.facts)
    is_solving = Cue.BARE in cues or ledger.problem.is_to_solve
    if (
        is_solving
        and last
        and ledger.origin
        and all(map(is_inequality, ledger.origin))
        and not is_inequality(statement)
    ):
        if names(statement) == names(last) and len(names(last)) == 1:
            return boundary(ledger, last, statement)
    finding = _judged(ledger, statement, last, cues)
    if Cue.DOUBTED in cues and finding.mark != Mark.RIGHT:
        ledger.statement = None
    elif statement.text != "≈" and finding.reason != ROUNDED:  # after rounding, what follows may use the exact value
        ledger.statement = statement
        if finding.mark == Mark.RIGHT and not ledger.split:
            ledger.facts = [*(fact for fact in ledger.facts if fact != statement), statement][-_MOST_FACTS:]
        else:
            admit(ledger, statement)
    ledger.has_derived |= finding.mark == Mark.RIGHT and statement not in ledger.origin
    return finding


def _premise(ledger: Ledger, statement: Node, cues: Cue) -> Finding:
    """It has a letter that nothing so far says anything about."""
    problem = ledger.problem
    if Cue.BARE in cues and not (ledger.has_derived or problem.is_to_solve or ledger.start) and len(ledger.origin) < 5:
        ledger.origin.append(statement)
    if givens.definition(statement) or Cue.SUPPOSED in cues or statement in ledger.origin:
        return Finding(Mark.GIVEN, "This is taken as given.", to_latex(statement))
    return unchecked(statement, "it doesn't come from the lines before")


def _by_values(ledger: Ledger, statement: Node, last: Node | None, known: list[Node], cues: Cue) -> Finding | None:
    """If every letter in it has a value."""
    if statement.kind != "relation" or statement.children[1].kind == "list" or shapes.has_signs(statement):
        return None
    filled = statement.map(lambda side: with_definitions(side, known))
    if names(filled):
        return None
    finding = calculation(statement, filled, cues | Cue.BARE, ledger.problem)
    own = givens.definition(last) if last else None
    goes_on = Cue.BARE in cues and own and own.name == statement.children[0] and own.body.size > 2 and not ledger.split
    return finding if finding.mark == Mark.RIGHT or (goes_on and finding.mark == Mark.WRONG) else None


def _is_another_given(ledger: Ledger, statement: Node, before: Node, known: list[Node]) -> bool:
    """Whether it may be the next equation of a system. One formula with another subject is a rearrangement."""
    own, earlier = givens.definition(statement), givens.definition(before)
    if own and earlier and own.name != earlier.name and names(statement) == names(before):
        return False
    is_free = len(ledger.origin) < len(names(*known)) and (is_solved(statement) or not ledger.has_derived)
    return is_free and can_hold([*known, statement], ledger.problem.assumptions) is not False


def _is_rearranged(last: Node, statement: Node) -> bool:
    """By algebra alone, which takes microseconds where the other facts could take seconds."""
    if not last.text == statement.text == "=" or any(
        side.kind == "list" for side in (*last.children, *statement.children)
    ):
        return False
    return set(domain(gap(statement))) <= set(domain(gap(last))) and bool(constant_ratio(gap(last), gap(statement)))


def _judged(ledger: Ledger, statement: Node, last: Node | None, cues: Cue) -> Finding:
    assumed, known = ledger.problem.assumptions, related(ledger, statement)
    if statement in ledger.origin and not ledger.has_derived:
        return Finding(Mark.GIVEN, RESTATED, to_latex(statement))
    if not known or names(statement) - names(*known):
        return _premise(ledger, statement, cues)
    if finding := _by_values(ledger, statement, last, known, cues) or rounded(ledger, statement, known):
        return finding
    if statement.text == "≈":
        return unchecked(statement)
    # With one unknown, a line is judged by the last alone, since that may have gained solutions.
    only = last if last and len(names(*known, statement)) == 1 and names(last) == names(statement) else None
    if not only and last in known and last and _is_rearranged(last, statement):
        return right(statement, "It is a rearrangement of the line before.")
    premises = [only] if only else known
    forward = counterexample(premises, statement, assumed)
    is_empty = forward.impossible and can_hold(premises, assumed) is False
    if forward.impossible and (not is_empty or can_hold([statement], assumed) is False):
        return gain(ledger, only, statement, cues) if only else right(statement, "It follows from what is known.")
    backward = counterexample([statement], only, assumed) if only else Search()
    if only and (finding := case(ledger, only, statement, backward, cues)):
        return finding
    if only and names(*ledger.origin) == names(statement) and (ledger.has_erred or Cue.BARE not in cues):
        if counterexample(ledger.origin, statement, assumed).impossible:
            return right(statement, "It follows from the problem.")
    if only and backward.faithful and not (forward.faithful or is_empty):
        return gain(ledger, only, statement, cues, follows=False)
    if not (forward.faithful or backward.faithful) or not _is_committed(ledger, statement, last, known, cues):
        return unchecked(statement, "it doesn't follow from the equations alone" * forward.faithful)
    before = last if last is not None and names(last) & names(statement) else known[-1]
    mistake = name_mistake(before, statement)
    if Cue.BARE in cues and not (only or mistake or ledger.problem.is_to_solve):
        if _is_another_given(ledger, statement, before, known):
            ledger.origin.append(statement)
            return Finding(Mark.GIVEN, "This is taken as another given equation.", to_latex(statement))
    if backward.faithful:  # this one doesn't give the solution away
        found, reason = backward, f"At {at(backward)} it holds, and {math(before)} doesn't."
    else:
        found, reason = forward, f"At {at(forward)}, what came before holds and this doesn't."
    reason = f"{math(statement)} doesn't follow from {math(before) if only else 'the lines before it'}. {reason}"
    return Finding(Mark.WRONG, reason, to_latex(statement), shown(found.point or {}) or None, mistake)


def _is_committed(ledger: Ledger, statement: Node, last: Node | None, known: list[Node], cues: Cue) -> bool:
    """Whether the step presents it as following from the equations. In prose it may rest on the words instead."""
    if cues & (Cue.DOUBTED | Cue.CONVERTED) or (ledger.has_erred and len(names(*known)) > 1):
        return False
    if Cue.BARE in cues:
        if ledger.problem.is_worded and last and is_solved(last) and last.size < 5 and is_solved(statement):
            return False  # the words may allow a second value
        return last is not None or ledger.step == 0
    if Cue.DERIVED not in cues or cues & (Cue.SUPPOSED | Cue.ROUNDED) or ledger.problem.bases or last is None:
        return False
    if ledger.problem.is_to_solve and names(statement) <= names(*ledger.origin) - ledger.supposed:
        return len(names(*known)) == 1 or can_hold([*known, statement], ledger.problem.assumptions) is False
    if last.kind != "relation" or statement.kind != "relation":
        return False
    if any(
        sum(each.text.isupper() for each in part.children) > 1 for part in statement.walk() if part.kind == "multiply"
    ):
        return False  # AB is a segment
    assumed = ledger.problem.assumptions
    if Cue.REARRANGES in cues and (last.text == "=") == (statement.text == "=") and not is_solved(statement):
        is_alike = names(statement) == names(last) and not any(name.text.isupper() for name in names(last))
        if is_alike and counterexample([statement], last, assumed).faithful:
            return True
    if last.text != "=" or statement.text != "=" or not names(statement) <= names(last) - ledger.supposed:
        return False
    # A letter that has a plain value may be given another, but a calculation goes on.
    own = givens.definition(last)
    if own and not names(own.body) and max(own.body.size, statement.children[1].size) < 3:
        return False
    return bool(can_hold(known, assumed)) and can_hold([*known, statement], assumed) is False
