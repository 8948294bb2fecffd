"""Grade an answer by equivalence, and by form where the task asks for one. This runs in the worker."""

from contextlib import suppress
from dataclasses import replace

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.domains import domain
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, Node, build, relation
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.checking import shapes
from mathcite.tools.checking.ladder import decide
from mathcite.tools.checking.setting import where
from mathcite.tools.solver import givens
from mathcite.tools.verdict import Relation
from mathcite.tools.working.findings import Grade, Key, Score
from mathcite.tools.working.forms import FORMS, unreduced, worked_out
from mathcite.tools.working.judging.equalities import without_constant
from mathcite.tools.working.judging.solutions import is_solved
from mathcite.tools.working.logic import UNDECIDED, counterexample, is_indefinite, names, values_in
from mathcite.tools.working.mistakes.naming import name_loss, name_mistake
from mathcite.tools.working.mistakes.rules import EXTRANEOUS
from mathcite.tools.working.numbers import Agreement, places, rounding

_NONE = Assumptions()
_RIGHT = Grade(Score.RIGHT, "That is right.")
_UNCHECKED = Grade(Score.UNCHECKED, "The checker could not tell whether that is right.")
_APPROXIMATE = Grade(Score.APPROXIMATE, "That is right to the places shown. The exact value was asked for.")


def _pair(value: Node, shown: Node) -> Score:
    if decide(value, shown, _NONE).relation == Relation.EQUIVALENT:
        return Score.RIGHT
    return Score.APPROXIMATE if rounding(value, shown) == Agreement.ROUNDED else Score.WRONG


def _same_values(result: list[Node], given: list[Node]) -> Grade | None:
    table = [[_pair(value, shown) for shown in given] for value in result]
    lines = [*table, *zip(*table, strict=True)] if table else [[Score.WRONG] for _ in given]
    if any(set(line) <= {Score.WRONG} for line in lines):
        return None
    if any(Score.RIGHT not in line for line in lines):
        return _APPROXIMATE
    flaws = (
        worked_out(shown, value)
        for value, line in zip(result, table, strict=True)
        for shown, score in zip(given, line, strict=True)
        if score == Score.RIGHT
    )
    return next((Grade(Score.UNFINISHED, f"That has the right value, but {flaw}.") for flaw in flaws if flaw), _RIGHT)


def _solutions(key: Key, subject: Node, answer: Node) -> Grade:
    letters, given, wanted = sorted(names(subject)), values_in(answer), values_in(key.result)
    is_listed = given is not None and (
        len(letters) == 1 or (wanted is not None and not shapes.is_statement(key.result))
    )
    if is_listed and given is not None and wanted is not None:
        real = [value for value in wanted if "i" not in {part.text for part in value.walk()}]
        if found := _same_values(wanted, given) or _same_values(real, given):
            return found
    is_a_set = not shapes.is_statement(answer)
    if is_listed and given is not None and len(letters) == 1:
        answer = shapes.membership(letters[0], build("set", *given))
    elif answer.kind == "tuple" and len(answer.children) == len(letters) > 1:
        answer = relation("=", build("tuple", *letters), answer)
    elif not shapes.is_statement(answer):
        if len(letters) > 1:
            return _UNCHECKED
        answer = shapes.membership(letters[0], answer)
    if names(answer) < set(letters) and counterexample([subject], answer, _NONE).impossible:
        return Grade(Score.UNFINISHED, "That is right so far, but there is another unknown to find.")
    if names(answer) - set(letters):
        return _UNCHECKED  # a family such as x = 2πn
    stray, lost = counterexample([answer], subject, _NONE), counterexample([subject], answer, _NONE)
    if stray.impossible and lost.impossible:
        is_done = (
            is_a_set
            or is_solved(shapes.plain(answer))
            or (len(letters) > 1 and all(map(givens.definition, givens.flattened([answer]))))
        )
        return _RIGHT if is_done else Grade(Score.UNFINISHED, "That has the same solutions, but is not solved yet.")
    if stray.faithful:
        mistake = (
            EXTRANEOUS
            if lost.impossible and is_listed and domain(subject.children[0]) + domain(subject.children[1])
            else name_mistake(subject, answer)
        )
        return Grade(Score.WRONG, f"That is wrong: the problem doesn't hold at {where(stray.point or {})}.", mistake)
    if lost.faithful and not (len(letters) > 1 and givens.definition(answer)):
        return Grade(Score.WRONG, "That leaves out some solutions.", name_loss(subject, answer))
    return _UNCHECKED


def _value(key: Key, answer: Node) -> Grade:
    subject, result, note = key.subject or key.result, key.result, ""
    if is_indefinite(subject):
        result, bare = (without_constant(tree, names(subject)) for tree in (result, answer))
        note = " Remember the constant of integration." * (bare == answer)
        answer = bare
    verdict = decide(subject if is_indefinite(subject) else result, answer, _NONE)
    if verdict.relation != Relation.EQUIVALENT and key.is_rounded:
        if places(answer) is None and decide(subject, answer, _NONE).relation == Relation.EQUIVALENT:
            return Grade(Score.UNFINISHED, "That has the right value, but a decimal was asked for.")
    if verdict.relation == Relation.EQUIVALENT:
        flaw = FORMS.get(key.operation, worked_out)(answer, result)
        note += " It can still be put in lowest terms." * bool(unreduced(answer) and not unreduced(result))
        if flaw and canonical(answer) != canonical(result):
            return Grade(Score.UNFINISHED, f"That has the right value, but {flaw}.")
        return replace(
            _RIGHT, reason=("That is right." if verdict.proved else "That agrees at every point tried.") + note
        )
    if verdict.relation == Relation.UNKNOWN and not verdict.counterexample:
        return _UNCHECKED
    if not names(answer, result) and rounding(subject if key.is_rounded else result, answer) == Agreement.ROUNDED:
        return (
            replace(_APPROXIMATE, reason="That is right to the places shown, which are not those asked for.")
            if key.is_rounded
            else _APPROXIMATE
        )
    at = ", ".join(f"${name} = {value}$" for name, value in (verdict.counterexample or {}).items())
    reason = f"That is wrong: try {at}." if at and not shapes.is_statement(result) else "That is wrong."
    return Grade(Score.WRONG, reason, name_mistake(subject, answer), verdict.counterexample)


def _is_echo(key: Key, answer: Node) -> bool:
    return any(canonical(answer) == canonical(asked) != canonical(key.result) for asked in key.asked if asked.children)


def grade(key: Key, answer: Node) -> Grade:
    is_echo = _is_echo(key, answer)
    found = _UNCHECKED
    with suppress(*UNDECIDED):
        if key.subject is not None and shapes.is_statement(key.subject):
            found = _solutions(key, key.subject, answer)
        else:
            if answer.kind == "list" and all(part.text == "≠" for part in answer.children[1:]):  # "x + 1, x ≠ 1"
                answer = answer.children[0]
            elif answer.text == "≠" and answer.children[0].kind == "list":
                answer = answer.children[0].children[0]
            if answer.kind in ("relation", "chain") and not shapes.is_statement(
                key.result
            ):  # "y' = …", "1/2 + 1/3 = …"
                last = answer.children[-1] if answer.kind == "chain" else answer
                answer = last.children[1] if last.text in "=≈" and last.children[1] != BLANK else answer
                is_echo = _is_echo(key, answer)
            found = _value(key, answer)
    if is_echo and (found.score == Score.UNFINISHED or (found.score == Score.RIGHT and key.needs_work)):
        return Grade(Score.UNFINISHED, f"${to_latex(answer)}$ is the question itself.")
    return found
