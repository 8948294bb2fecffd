"""Judge an equation or an inequality: does it follow, and has it lost or gained solutions? This runs in the worker."""

from dataclasses import replace

from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node, build, function, relation
from mathcite.formulas.variables import is_number
from mathcite.tools.checking import shapes
from mathcite.tools.checking.setting import shown, where
from mathcite.tools.checking.smt import Search
from mathcite.tools.solver import givens
from mathcite.tools.solver.task import math
from mathcite.tools.working.claims import Cue
from mathcite.tools.working.equalities import calculation, right, unchecked
from mathcite.tools.working.findings import RESTATED, Finding, Mark
from mathcite.tools.working.ledger import Ledger, Split
from mathcite.tools.working.logic import both, can_hold, counterexample, names, values_in, with_definitions
from mathcite.tools.working.mistakes import EXTRANEOUS
from mathcite.tools.working.naming import name_loss, name_mistake
from mathcite.tools.working.numbers import places
from mathcite.tools.working.slips import negated

_ROUNDED = "It is right to the places shown."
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


def _at(found: Search) -> str:
    return f"{'about ' * found.rounded}{where(found.point or {})}"


def is_solved(statement: Node) -> bool:
    links = [part for part in statement.walk() if part.kind == "relation"]
    return all(any(map(givens.is_name, link.children)) and len(names(link)) == 1 for link in links) and not any(
        names(link.children[0]) and names(link.children[1]) for link in links
    )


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
    finding = _judged(ledger, statement, last, cues)
    if Cue.DOUBTED in cues and finding.mark != Mark.RIGHT:
        ledger.statement = None
    elif statement.text != "≈":
        ledger.statement = statement
        if finding.reason == _ROUNDED:
            ledger.statement = last  # what follows may go by the exact value
        elif finding.mark == Mark.RIGHT and not ledger.split:
            ledger.facts = [*(fact for fact in ledger.facts if fact != statement), statement][-_MOST_FACTS:]
        else:
            admit(ledger, statement)
    ledger.has_derived |= finding.mark == Mark.RIGHT and statement not in ledger.origin
    return finding


def _judged(ledger: Ledger, statement: Node, last: Node | None, cues: Cue) -> Finding:
    assumed, known = ledger.problem.assumptions, related(ledger, statement)
    if statement in ledger.origin and not ledger.has_derived:
        return Finding(Mark.GIVEN, RESTATED, to_latex(statement))
    is_new = not known or bool(names(statement) - names(*known))
    if is_new:
        if Cue.BARE in cues and not ledger.has_derived and not ledger.problem.is_to_solve and len(ledger.origin) < 5:
            ledger.origin.append(statement)
        is_given = givens.definition(statement) or Cue.SUPPOSED in cues or statement in ledger.origin
        return (
            Finding(Mark.GIVEN, "This is taken as given.", to_latex(statement))
            if is_given
            else unchecked(statement, "it is taken from the words")
        )
    if statement.kind == "relation" and statement.children[1].kind != "list" and not shapes.has_signs(statement):
        filled = statement.map(lambda side: with_definitions(side, known))
        if not names(filled):  # every letter has a value
            worked = calculation(statement, filled, cues | Cue.BARE, ledger.problem)
            if worked.mark == Mark.RIGHT:
                return worked
    if rounded := _rounded(ledger, statement, known):
        return rounded
    if statement.text == "≈":
        return unchecked(statement)
    # After a step that may have gained solutions, the next is judged by that step alone.
    is_single = last is not None and len(names(*known, statement)) == 1 and names(last) == names(statement)
    premises = [last] if last is not None and is_single else known
    forward = counterexample(premises, statement, assumed)
    if forward.impossible and (can_hold(premises, assumed) is not False or can_hold([statement], assumed) is False):
        return (
            _gain(ledger, last, statement, cues)
            if last is not None and is_single
            else right(statement, "It follows from what is known.")
        )
    backward = counterexample([statement], both(premises if is_single else known), assumed) if is_single else Search()
    if is_single and last is not None and (case := _case(ledger, last, statement, backward, cues)):
        return case
    if is_single and ledger.origin and names(*ledger.origin) == names(statement):
        if counterexample(ledger.origin, statement, assumed).impossible and (ledger.has_erred or Cue.BARE not in cues):
            return right(statement, "It follows from the problem.")
    if not (forward.faithful or backward.faithful) or not _is_committed(ledger, statement, last, known, cues):
        return unchecked(statement, "it doesn't follow from the equations alone" * forward.faithful)
    before = last if last is not None and names(last) & names(statement) else known[-1]
    mistake = name_mistake(before, statement)
    if Cue.BARE in cues and not is_single and not mistake and not ledger.problem.is_to_solve:
        is_free = len(ledger.origin) < len(names(*known)) and (is_solved(statement) or not ledger.has_derived)
        if is_free and can_hold([*known, statement], assumed) is not False:
            ledger.origin.append(statement)
            return Finding(Mark.GIVEN, "This is taken as another given equation.", to_latex(statement))
    if backward.faithful:  # this one doesn't give the solution away
        found, reason = backward, f"At {_at(backward)} it holds, and {math(before)} doesn't."
    else:
        found, reason = forward, f"At {_at(forward)}, what came before holds and this doesn't."
    reason = f"{math(statement)} doesn't follow from {math(before) if is_single else 'the lines before it'}. {reason}"
    return Finding(Mark.WRONG, reason, to_latex(statement), shown(found.point or {}) or None, mistake)


def _rounded(ledger: Ledger, statement: Node, known: list[Node]) -> Finding | None:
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
        return (
            can_hold([*known, near], assumed)
            or counterexample(known, near, assumed).impossible
            or can_hold([*known, near], assumed)
        )

    if can_hold(known, assumed) is not False and all(is_near(value, False) for value in values):
        return right(statement, _ROUNDED)
    if all(is_near(value, False) is not False or is_near(value, True) for value in values):
        return unchecked(statement, "it may have been rounded")
    return None


def _is_committed(ledger: Ledger, statement: Node, last: Node | None, known: list[Node], cues: Cue) -> bool:
    """Whether the step presents it as following from the equations. In prose it may rest on the words instead."""
    if cues & (Cue.DOUBTED | Cue.CONVERTED) or (ledger.has_erred and len(names(*known)) > 1):
        return False
    if Cue.BARE in cues:
        return last is not None or ledger.step == 0
    if Cue.DERIVED not in cues or cues & (Cue.SUPPOSED | Cue.ROUNDED) or ledger.problem.bases or last is None:
        return False
    if ledger.problem.is_to_solve and names(statement) <= names(*ledger.origin) - ledger.supposed:
        return len(names(*known)) == 1 or can_hold([*known, statement], ledger.problem.assumptions) is False
    if names(statement) & ledger.supposed or last.kind != "relation" or statement.kind != "relation":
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
    if last.text != "=" or statement.text != "=" or not names(statement) <= names(last):
        return False
    # A letter that has a plain value may be given another, but a calculation goes on.
    own = givens.definition(last)
    if own and not names(own.body) and max(own.body.size, statement.children[1].size) < 3:
        return False
    return bool(can_hold(known, assumed)) and can_hold([*known, statement], assumed) is False


def _says_it_is_all(cues: Cue) -> bool:
    """Whether the line stands in for the one before, and is not just one of its consequences."""
    return bool(cues & (Cue.BARE | Cue.REARRANGES | Cue.RESULT)) and not cues & (Cue.SUPPOSED | Cue.DOUBTED)


def _gain(ledger: Ledger, last: Node, statement: Node, cues: Cue) -> Finding:
    """It follows. That is not enough for an inequality, or for the final list of solutions."""
    assumed, finding = ledger.problem.assumptions, right(statement, "It has the same solutions as the line before.")
    if ledger.split:
        ledger.split.cases[-1] = statement
    extra = counterexample([statement], last, assumed)
    is_solving = Cue.BARE in cues or ledger.problem.is_to_solve
    if not extra.impossible:
        finding = right(statement, "It follows from the line before.")
    if extra.faithful and is_solving:
        reason = f"At {_at(extra)} it holds, and {math(last)} doesn't."
        finding = Finding(Mark.RIGHT, "", to_latex(statement), shown(extra.point or {}), solutions="gained")
        if any(part.kind == "relation" and part.text in "<≤>≥" for part in statement.walk()) and _says_it_is_all(cues):
            mistake = name_mistake(last, statement)
            return replace(
                finding, mark=Mark.WRONG, reason=f"{math(statement)} has gained solutions. {reason}", mistake=mistake
            )
        ledger.gained_at = ledger.step
        finding = replace(
            finding, reason=f"It follows, but it has gained solutions, so check them at the end. {reason}"
        )
    if ledger.gained_at is not None and ledger.origin and is_solved(statement) and not ledger.has_erred:
        stray = counterexample([statement], both(ledger.origin), assumed)
        reason = f"{_at(stray)} doesn't solve {math(both(ledger.origin))}. It came in at step {ledger.gained_at + 1}."
        verdict = Finding(
            Mark.WRONG, reason, to_latex(statement), shown(stray.point or {}), EXTRANEOUS, solutions="gained"
        )
        ledger.unfinished = (ledger.step, verdict) if stray.faithful else None
    return finding


def _case(ledger: Ledger, last: Node, statement: Node, backward: Search, cues: Cue) -> Finding | None:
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
    is_solving = (Cue.BARE in cues or ledger.problem.is_to_solve) and Cue.CHOSEN not in cues
    if lost.faithful and is_solving:
        first = split.cases[0] if split.finding.mark != Mark.WRONG else None
        reason = f"A solution is lost: {math(split.whole)} also holds at {_at(lost)}."
        mistake = name_loss(split.whole, first) if first else split.finding.mistake
        split.finding = Finding(
            Mark.WRONG, reason, split.finding.formula, shown(lost.point or {}), mistake, solutions="lost"
        )
    ledger.split = split
    return right(statement, "It is one case of what came before.")
