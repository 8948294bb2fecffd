"""Keep account of an equation's solutions: those lost, gained, rounded or denied. This runs in the worker."""

from dataclasses import replace

from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import ORDERS, TRIGONOMETRIC
from mathcite.formulas.tree import Node, build, function, negated, relation
from mathcite.tools.checking.setting import shown, where
from mathcite.tools.checking.smt import Search
from mathcite.tools.solver import givens
from mathcite.tools.solver.task import math
from mathcite.tools.working.findings import ROUNDED, Finding, Mark
from mathcite.tools.working.judging.equalities import right, unchecked
from mathcite.tools.working.judging.ledger import Ledger, Split
from mathcite.tools.working.logic import both, can_hold, counterexample, names, values_in
from mathcite.tools.working.mistakes.naming import name_loss, name_mistake
from mathcite.tools.working.mistakes.rules import EXTRANEOUS
from mathcite.tools.working.numbers import places
from mathcite.tools.working.reading.claims import NO_SOLUTION
from mathcite.tools.working.reading.cues import Cue


def at(found: Search) -> str:
    return f"{'about ' * found.rounded}{where(found.point or {})}"


def is_solved(statement: Node) -> bool:
    """Whether each comparison in it is of a letter with numbers."""
    links = [part for part in statement.walk() if part.kind == "relation"]
    return all(
        any(givens.is_name(side) and not names(other) for side, other in (link.children, link.children[::-1]))
        for link in links
    )


def is_inequality(statement: Node) -> bool:
    return any(part.kind == "relation" and part.text in ORDERS for part in statement.walk())


def none_exist(ledger: Ledger) -> Finding:
    """Of the words "no solution"."""
    given = ledger.origin if not ledger.has_erred else [ledger.statement] if ledger.statement else []
    has_some = can_hold(given, ledger.problem.assumptions) if given and not ledger.problem.is_worded else None
    if has_some is None:
        return Finding(Mark.UNCHECKED, "That there is no solution could not be checked.")
    if has_some:
        return Finding(
            Mark.WRONG, f"{math(both(given))} does have a solution.", to_latex(NO_SOLUTION), solutions="lost"
        )
    ledger.unfinished = None
    return right(NO_SOLUTION, "There is no real solution.")


def without_its_unknown(ledger: Ledger, line: Node, cues: Cue) -> Finding | None:
    """`-9 < 22`, straight after `-14 - 9x < 8`. A value that is being tried would leave the line as long as it was."""
    last = ledger.statement or (ledger.origin[0] if len(ledger.origin) == 1 and not ledger.step else None)
    if not (last and last.text == line.text and line.text in ORDERS and cues & (Cue.BARE | Cue.REARRANGES)):
        return None
    is_next = not ledger.step or (ledger.head, ledger.expression) == last.children
    if names(line) or is_solved(last) or line.size >= last.size or not is_next:
        return None
    found = counterexample([line], last, ledger.problem.assumptions)
    if not found.faithful:
        return None
    reason = f"{math(line)} has lost its unknown: it holds, but {math(last)} doesn't at {at(found)}."
    return Finding(Mark.WRONG, reason, to_latex(line), shown(found.point or {}))


def boundary(ledger: Ledger, inequality: Node, equation: Node) -> Finding:
    """An equation among inequalities is for their critical values."""
    edges = [relation("=", *part.children) for part in inequality.walk() if part.kind == "relation"]
    if counterexample([equation], both(edges, "or"), ledger.problem.assumptions).impossible:
        reason = "It gives critical values of the inequality, and not its solutions."
        return Finding(Mark.CONSISTENT, reason, to_latex(equation), proved=True)
    return unchecked(equation, "it is an equation, where the line before is an inequality")


def rounded(ledger: Ledger, statement: Node, known: list[Node]) -> Finding | None:
    """`x = 2.33`, from `3x = 7`."""
    assumed, values = ledger.problem.assumptions, values_in(statement) or []
    if len(names(statement)) != 1 or not any(map(places, values)):
        return None
    (name,) = names(statement)
    if all(can_hold([*known, relation("=", name, value)], assumed) for value in values):
        return None

    def is_near(value: Node, cut_short: bool) -> bool | None:
        half = Node("number", "0." + "0" * (places(value) or 30) + "5")
        middle = build("add", value, negated(half) if value.kind == "negate" else half) if cut_short else value
        near = relation("≤", function("abs", build("add", name, negated(middle))), half)
        is_possible = can_hold([*known, near], assumed)
        return is_possible or counterexample(known, near, assumed).impossible or is_possible

    if can_hold(known, assumed) is not False and all(is_near(value, False) for value in values):
        return right(statement, ROUNDED)
    if all(is_near(value, False) is not False or is_near(value, True) for value in values):
        return unchecked(statement, "it may have been rounded")
    return None


def _wants_them_all(ledger: Ledger, cues: Cue) -> bool:
    """A problem in words may want only the positive root, or the acute angle."""
    problem = ledger.problem
    is_periodic = any(part.text in TRIGONOMETRIC for fact in ledger.origin for part in fact.walk())
    return problem.is_to_solve or (Cue.BARE in cues and not problem.is_worded and not is_periodic)


def gain(ledger: Ledger, last: Node, statement: Node, cues: Cue, follows: bool = True) -> Finding:
    """It follows, or may. That is not enough for an inequality, or for the final list of solutions."""
    assumed, finding = ledger.problem.assumptions, right(statement, "It has the same solutions as the line before.")
    if ledger.split:
        ledger.split.cases[-1] = statement
    extra = counterexample([statement], last, assumed)
    if not extra.impossible:
        finding = right(statement, "It follows from the line before.") if follows else unchecked(statement)
    if extra.faithful and _wants_them_all(ledger, cues):
        reason = f"At {at(extra)} it holds, and {math(last)} doesn't."
        finding = replace(finding, counterexample=shown(extra.point or {}), solutions="gained")
        stands_for_it = cues & (Cue.BARE | Cue.REARRANGES | Cue.RESULT) and not cues & (Cue.SUPPOSED | Cue.DOUBTED)
        if is_inequality(statement) and is_inequality(last) and stands_for_it:
            reason = f"{math(statement)} has gained solutions. {reason}"
            return replace(finding, mark=Mark.WRONG, reason=reason, mistake=name_mistake(last, statement))
        ledger.gained_at = ledger.step
        finding = replace(
            finding, reason=f"{finding.reason} It has gained solutions, so check them at the end. {reason}"
        )
    if ledger.gained_at is not None and ledger.origin and is_solved(statement) and not ledger.has_erred:
        stray = counterexample([statement], both(ledger.origin), assumed)
        reason = f"{at(stray)} doesn't solve {math(both(ledger.origin))}. It came in at step {ledger.gained_at + 1}."
        kept = Finding(
            Mark.WRONG, reason, to_latex(statement), shown(stray.point or {}), EXTRANEOUS, solutions="gained"
        )
        ledger.unfinished = (ledger.step, kept) if stray.faithful else None
    return finding


def case(ledger: Ledger, last: Node, statement: Node, backward: Search, cues: Cue) -> Finding | None:
    """A line with some of the solutions, and no others."""
    assumed, split = ledger.problem.assumptions, ledger.split
    if split and not backward.impossible:
        if not counterexample([statement], split.whole, assumed).impossible:
            return None
        split.cases.append(statement)
    elif not backward.impossible or can_hold([statement], assumed) is False:
        return None
    elif split:
        split.cases[-1] = statement
    else:
        split = Split(ledger.step, last, [statement], right(statement, ""))
    # Solutions that the problem itself doesn't have are no loss.
    origin = ledger.origin if names(*ledger.origin) == names(statement) and not ledger.has_erred else []
    lost = counterexample([*origin, split.whole], both(split.cases, "or"), assumed)
    if origin and counterexample([statement], both(origin), assumed).impossible:
        ledger.unfinished = None
    if lost.impossible:
        ledger.split = None
        return right(statement, "With this, every solution is accounted for.")
    if lost.faithful and _wants_them_all(ledger, cues) and Cue.CHOSEN not in cues:
        mistake = split.finding.mistake if split.finding.mark == Mark.WRONG else name_loss(split.whole, split.cases[0])
        reason = f"A solution is lost: {math(split.whole)} also holds at {at(lost)}."
        split.finding = Finding(
            Mark.WRONG, reason, split.finding.formula, shown(lost.point or {}), mistake, solutions="lost"
        )
    else:
        split.finding = replace(split.finding, mark=Mark.RIGHT)
    ledger.split = split
    return right(statement, "It is one case of what came before.")
