"""A follow-up ("and for n = 3?", "why the second step?") as a question that stands alone. No model is needed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mathcite.agent.answer import Answer, Turn
from mathcite.agent.phrasing import read_wording, tasks
from mathcite.errors import FormulaError
from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.finding.prose import find_formulas, sentences
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node
from mathcite.formulas.variables import free_variables
from mathcite.retrievers.showing.sources import body_of
from mathcite.retrievers.words import stems
from mathcite.tools.assertions import assertions
from mathcite.tools.solver import givens
from mathcite.tools.solver.task import math
from mathcite.tools.working.reading.claims import is_statement, links_of, readable

_TURNS, _READ = 8, 8000  # how far back a follow-up may reach, and the characters read of each
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_LEAD = r"(?:(?:ok(?:ay)?|and|but|so|now|then|what about|how about|what if|same(?: thing)?|again)\W+)"
_AND_FOR = re.compile(
    rf"{_LEAD}+(?:(?:for|at|when|with|if|of)\s+)?(?P<new>.+?)(?: instead)?|(?:for|at|when) (?P<at>.+=.+)", re.I
)
_STEP = re.compile(
    rf"(?:{_LEAD}*)(?:why|explain|how|justify|what|i don['’]?t (?:get|understand|follow))\b[a-z '’]*?"
    rf"(?:(?P<word>{'|'.join(_ORDINALS)}|last|\d+(?:st|nd|rd|th)) (?:step|line)|(?:step|line) (?P<number>\d+))[a-z ]*",
    re.I,
)
_WHY = re.compile(
    rf"{_LEAD}*(?:why(?: is (?:that|this|it)(?: true| so)?| not)?|how come|(?:can you )?prove (?:it|that|this))", re.I
)
_EXAMPLE = re.compile(
    rf"{_LEAD}*(?:(?:can you )?(?:give|show)(?: me)? )?(?:an |another |for )example(?: of (?:it|that))?", re.I
)
_ASKING = re.compile(
    r"\W*(?:what(?: is|['’]s| are)|why (?:is|does|do|are)|define|state|explain|prove(?: that)?) ", re.I
)
_SURE = re.compile(r"are you sure|really|is that (?:right|correct|true)|check (?:it|that)(?: again)?", re.I)
_MORE = re.compile(rf"{_LEAD}*(?:from|between|on|over|to|with respect to|as a) .+", re.I)
_IT = re.compile(r"\b(?:it|that|this|the (?:result|answer))\b", re.I)
_OF_THE_LAST = frozenset(stems("converse reverse equals hold work negative positive zero instead case"))
_LEANS_ON_THE_LAST = re.compile(
    r"^\W*(?:and|but|so|then|what about|how about)\b|\b(?:it|its|that|this|those|them|converse|reverse)\b", re.I
)


class FollowUp(NamedTuple):
    question: str
    lead: str = ""  # Markdown to open the answer with
    is_final: bool = False  # the lead is all that can be said


def may_follow_up(text: str) -> bool:
    return len(text.split()) <= 15 and bool(_LEANS_ON_THE_LAST.search(text))


def _formulas(text: str) -> list[tuple[Span, Node]]:
    return [(span, tree) for span in find_formulas(text) if (tree := readable(span.source)) is not None]


def _replaced(text: str, changes: Sequence[tuple[Span, str]]) -> str:
    for span, new in reversed(changes):
        text = text[: span.outer_start] + new + text[span.outer_end :]
    return text


def _result(last: Turn | Answer) -> Node | None:
    """The right side of the answer's opening equation, less any constant of integration."""
    span = next(delimited(body_of(last.text)), None)
    tree = readable(re.sub(r" \+ C$", "", span.source)) if span and span.outer_start == 0 else None
    return links_of(tree)[-1].children[1] if tree and tree.kind in ("relation", "chain") else tree


def _for_a_value(last: Turn | Answer, values: dict[Node, Node], typed: str) -> str | None:
    asked = _formulas(last.question)
    given = [(span, own) for span, tree in asked if (own := givens.definition(tree)) and own.name in values]
    if changes := [
        (s, f"${to_latex(own.name)} = {to_latex(values[own.name])}$") for s, own in given if not own.parameters
    ]:
        if len(asked) > len(changes):
            return _replaced(last.question, changes)
    having = [(span, tree) for span, tree in asked if values.keys() & set(free_variables(tree))]
    result = _result(last)
    is_solving = any(is_statement(tree) and len(free_variables(tree)) > len(values) for _, tree in having)
    if result is not None and values.keys() <= set(free_variables(result)) and not is_solving:
        return f"evaluate {math(result)} when {typed}"
    if len(having) == 1 and not is_statement(having[0][1]) and set(free_variables(having[0][1])) <= values.keys():
        if re.search("differentiat|derivative|slope", last.question, re.I):
            return f"differentiate {math(having[0][1])} at {typed}"
        return (
            None if re.search("integra|lim|sum", last.question, re.I) else f"evaluate {math(having[0][1])} when {typed}"
        )
    if having and re.match(r"\W*(?:solve|find)", last.question, re.I) and not is_solving:
        return f"is {typed} a solution of {math(having[0][1])}?"
    if having:
        return _replaced(last.question, [(span, math(tree.substitute(values))) for span, tree in having])
    # The question named a rule in words, so the formula is the one that the answer quoted.
    quoted = sorted(delimited(body_of(last.text)), key=lambda span: not span.display)
    for tree in filter(None, (readable(span.source) for span in quoted)):
        for link in (link for link in assertions(tree) if link.text == "=" and link.size > 4):
            if values.keys() <= set(free_variables(link.children[1])):
                return f"evaluate {math(link.children[1])} when {typed}"
    return None


def _instead(last: Turn | Answer, new: str) -> str | None:
    tree = readable(new) if (spans := find_formulas(new, lone=True)) and len(spans[0].source) > len(new) - 5 else None
    if tree is None:
        opening = _ASKING.match(last.question)
        is_a_name = opening and len(new.split()) <= 5 and not _ASKING.match(new) and not find_formulas(last.question)
        return f"{opening[0]}{new}?" if opening and is_a_name and "what" in opening[0].lower() else None
    defined = [givens.definition(part) for part in givens.flattened([tree])]
    values = {own.name: own.body for own in defined if own and not own.parameters and not free_variables(own.body)}
    if len(values) == len(defined):
        return _for_a_value(last, values, new)
    asked = [span for span, old in _formulas(last.question) if is_statement(old) == is_statement(tree)]
    asked = asked or [span for span in find_formulas(last.question, lone=True) if not is_statement(tree)]
    return _replaced(last.question, [(asked[0], new)]) if len(asked) == 1 else None


def _steps(last: Turn | Answer) -> list[str]:
    """The numbered lines of an answer, or else the sentences of its proof."""
    body = body_of(last.text)
    proof = body.partition("**Proof.**")[2].split("\n\nFrom *")[0]
    found = re.findall(r"^\d+\. (.+)", body, re.M) or [proof[start:end] for start, end in sentences(proof)]
    return [step for step in (re.sub(r"\s*\[\d+\]", "", step).strip() for step in found) if step]


def _why_that_step(last: Turn | Answer, found: re.Match[str]) -> FollowUp:
    steps, word = _steps(last), (found["word"] or found["number"]).lower()
    number = (
        _ORDINALS.index(word) + 1
        if word in _ORDINALS
        else len(steps)
        if word == "last"
        else int(word.strip("stndrh")[:6])
    )
    if not 1 <= number <= len(steps):
        return FollowUp(found[0], f"The last answer has {len(steps) or 'no'} step{'s' * (len(steps) != 1)}.", True)
    lead = f"Step {number} is: {steps[number - 1]}"
    stated = [
        [tree for _, tree in _formulas(text) if tree.kind in ("relation", "chain")] for text in (last.question, *steps)
    ]
    before = next((trees[-1] for trees in reversed(stated[:number]) if trees), None)
    if not stated[number]:
        return FollowUp("why " + re.sub(r"^(?:use|apply) ", "", steps[number - 1], flags=re.I).rstrip(".") + "?", lead)
    claim = max(stated[number], key=lambda tree: tree.size)
    if before is not None and re.match(r"\W*(?:solve|find)", last.question, re.I):
        return FollowUp(
            f"is {math(before)} equivalent to {math(claim)}?",
            f"{lead}\n\nDoes that have the same solutions as the line before?",
        )
    return FollowUp(f"why is {math(claim)}?", lead)


def standing_alone(text: str, history: Sequence[Turn | Answer]) -> FollowUp | None:
    """None if it is no follow-up, or one that these patterns can't complete."""
    plain = text.strip().rstrip("?!. ")
    if not history or len(plain) > 300:
        return None
    history = [Turn(turn.question[:_READ], turn.text[:_READ]) for turn in history[-_TURNS:]]
    last = history[-1]
    if found := _STEP.fullmatch(plain):
        # "Why the second step?" and then "and the third?" are about the same answer.
        return _why_that_step(
            next((turn for turn in reversed(history) if not turn.text.startswith("Step ")), last), found
        )
    subject = _ASKING.sub("", last.question.rstrip("?. "), count=1)
    if _WHY.fullmatch(plain):
        opening = next(iter(_formulas(body_of(last.text)[:400])), None)
        is_computed = opening and opening[0].outer_start == 0 and not givens.definition(opening[1])
        return FollowUp(f"why is {math(opening[1])}?" if opening and is_computed else f"why {subject}?")
    if _EXAMPLE.fullmatch(plain):
        return FollowUp(f"an example of {subject}")
    if _SURE.fullmatch(plain):
        return FollowUp(last.question, "Here it is again, with how it was checked.")
    if _MORE.fullmatch(plain) and _is_a_task(
        longer := f"{last.question.rstrip('?. ')} {re.sub(f'^{_LEAD}*', '', plain)}"
    ):
        return FollowUp(longer)
    asked = _formulas(last.question)
    result = _result(last) or next((tree for _, tree in asked), None)
    if (
        result
        and _is_a_task(own := _IT.sub(lambda _: math(result), re.sub(f"^{_LEAD}*", "", plain), count=1))
        and _IT.search(plain)
    ):
        return FollowUp(own)
    if found := _AND_FOR.fullmatch(plain):
        if (
            len(asked) == 1
            and not find_formulas(plain, lone=True)
            and _is_a_task(own := f"{found['new']} of {math(asked[0][1])}")
        ):
            return FollowUp(own)  # "and the second derivative?"
        # A run of "and for …?" goes back to the question that still has the letter in it.
        questions = (_instead(turn, found["new"] or found["at"]) for turn in reversed(history))
        return next((FollowUp(question) for question in questions if question), None)
    return None


def _is_a_task(text: str) -> bool:
    with suppress(FormulaError):
        return any(tasks(wording)) if (wording := read_wording(text)) else False
    return False


def cannot_stand_alone(text: str) -> bool:
    """Whether it has nothing to be about but the last answer."""
    keywords = set(stems(text)) - _OF_THE_LAST
    has_formula = any(tree.children for _, tree in _formulas(text))
    return may_follow_up(text) and not has_formula and not any(word.isalpha() for word in keywords)
