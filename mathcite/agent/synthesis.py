"""Synthesize: the answer in words, from the computed result and the passages' own sentences."""

import re
from collections.abc import Sequence

from mathcite.agent.analysis import Findings
from mathcite.agent.answer import Answer, Check, Outcome, Status
from mathcite.agent.audience import Audience
from mathcite.agent.citing import Citation
from mathcite.agent.models.loading import HOW_TO_TURN_ONE_ON
from mathcite.agent.understanding import Intent, Question
from mathcite.agent.weighing.clues import UNSAID
from mathcite.agent.weighing.evidence import chance
from mathcite.formulas.computing.domains import exact
from mathcite.formulas.printing import to_latex
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.showing.sources import SOURCES_HEADING, as_text, label, source_line
from mathcite.retrievers.words import stems
from mathcite.sources.documents import Kind
from mathcite.tools.plotting import drawn
from mathcite.tools.refuter import Refutation
from mathcite.tools.solver.operations import SECONDS
from mathcite.tools.solver.task import math
from mathcite.tools.verdict import Relation, Verdict

_SURE_ENOUGH = 0.55
_LEADS = {Kind.EXAMPLE: "An example, from", Kind.EXERCISE: "An exercise, from"}


def _holds(question: Question, verdict: Verdict) -> bool | None:
    if verdict.relation == Relation.UNKNOWN:
        return False if verdict.counterexample and question.intent != Intent.IMPLY else None
    return verdict.relation == Relation.EQUIVALENT or (question.intent, verdict.relation) == (
        Intent.IMPLY,
        Relation.IMPLIES,
    )


def _verdict_sentence(question: Question, verdict: Verdict) -> str:
    holds = _holds(question, verdict)
    if holds is None or (holds and question.intent == Intent.WHY):
        return ""
    if question.is_negated:
        subject = (
            math(question.claim)
            if question.claim
            else "The implication"
            if question.intent == Intent.IMPLY
            else "The equivalence"
        )
        return f"{subject} **{'holds' if holds else 'does not hold'}**. {verdict.reason}"
    if holds:
        return f"**Yes{'' if verdict.proved else ', it seems so'}.** {verdict.reason}"
    qualified = "" if question.pair else ", not in general" if verdict.counterexample else ", that is false"
    return f"**No{qualified}.** {verdict.reason}"


def _checks(question: Question, findings: Findings, citations: Sequence[Citation]) -> list[Check]:
    checks = []
    subject = (
        to_latex(question.claim)
        if question.claim
        else r" \quad ".join(map(to_latex, question.pair or question.formulas[:1]))
    )
    if verdict := findings.verdict:
        outcomes = {
            None: Outcome.UNCHECKED,
            False: Outcome.REFUTED,
            True: Outcome.PROVED if verdict.proved else Outcome.CONFIRMED,
        }
        checks.append(Check(subject, outcomes[_holds(question, verdict)], verdict.reason))
    if (solution := findings.solution or findings.correction) and solution.result:
        detail = f"Checked {solution.check}." if solution.check else "Computed, with no second route to check it by."
        checks.append(Check(solution.result, Outcome.CONFIRMED if solution.check else Outcome.UNCHECKED, detail))
    for number, citation in enumerate(citations, 1):
        checks += [
            Check(to_latex(e.claim), Outcome.REFUTED, f"In [{number}]. {e.verdict.reason}") for e in citation.errors
        ]
        if citation.states_it:
            checks.append(Check(subject, Outcome.CITED, _entailment(number, citation)))
    return checks


def _entailment(number: int, citation: Citation, refuted: bool = False) -> str:
    assert citation.support
    how = citation.support.in_words()
    if refuted:
        return f"It does hold under the conditions of [{number}], {how}."
    return f"This is [{number}] {how}." if how else f"This is stated in [{number}]."


def _conventions(question: Question, reading: str) -> str:
    """The readings that the asker may not have meant."""
    parts = [part for tree in question.pair or question.formulas for part in tree.walk()]
    angles = [
        exact(part.children[0]) for part in parts if part.kind == "function" and part.text in ("sin", "cos", "tan")
    ]
    capitals = [sum(factor.text.isupper() for factor in part.children) for part in parts if part.kind == "multiply"]
    notes = {
        "$\\log$ is natural": re.search(r"\\log(?!_)", reading),
        "angles are in radians": any(angle and abs(angle) > 7 for angle in angles),
        "the letters are numbers": max(capitals, default=0) > 1
        and not question.assumptions.others
        and "matrix" not in reading,
    }
    listed = "; ".join(note for note, applies in notes.items() if applies)
    return listed and f" ({listed})"


def read_as(question: Question, findings: Findings) -> str:
    assumed = [
        *map(math, question.assumptions.facts),
        *(f"{math(name)} an integer" for name in sorted(question.assumptions.integers)),
    ]
    assumed += [
        f"{math(name)} a {kind}" for name, kind in sorted(question.assumptions.others.items()) if kind != "other"
    ]
    assuming = f", assuming {' and '.join(assumed)}" if assumed else ""
    if findings.solution:
        return f"{findings.solution.read_as}{_conventions(question, findings.solution.read_as)}."
    if question.pair:
        verb = "Does {} imply {}" if question.intent == Intent.IMPLY else "Is {} the same as {}"
        reading = verb.format(*map(math, question.pair))
        return f"{reading}{assuming}{_conventions(question, reading)}?"
    if question.claim:
        reading = f"{'Why is' if question.intent == Intent.WHY else 'Is'} {math(question.claim)}"
        return f"{reading}{assuming}{_conventions(question, reading) if findings.verdict else ''}?"
    words = [word for word in dict.fromkeys(re.findall(r"\w+", question.query.prose)) if stems(word)][:20]
    formulas = [f"${found.formula.latex}$" for found in question.query.formulas[:6] if found.formula]
    sought = {Intent.WHY: "a proof", Intent.DEFINE: "a definition or statement"}.get(question.intent, "passages")
    return f"A search for {sought}" + (f" with {', '.join([*formulas, *words])}." if words or formulas else ".")


def _conclusion(question: Question, findings: Findings, is_cited: bool, with_steps: bool = True) -> list[str]:
    """What was computed or decided, if anything was."""
    if solution := findings.solution:
        steps = "\n".join(f"{number}. {step}" for number, step in enumerate(solution.steps, 1))
        check = f"Checked {solution.check}." if solution.check else "No second method was at hand to check this."
        return list(filter(None, (solution.statement, steps * with_steps, solution.result and check)))
    sentence = _verdict_sentence(question, findings.verdict) if findings.verdict else ""
    if sentence and findings.if_positive and not is_cited:
        sentence += " It is true of positive numbers."
    elif sentence and findings.correction and re.match(r"\$[^$]* = ", findings.correction.statement):
        sentence += f" In fact {findings.correction.statement}"
    return [sentence] if sentence else []


def _affirmed(verdict: Verdict) -> str:
    return f"**It is true{'' if verdict.proved else ', it seems'}.** {verdict.reason}"


def settled(question: Question, findings: Findings) -> tuple[list[str], list[Check]]:
    """What the checker and the solver have to say, and their checks."""
    paragraphs = _conclusion(question, findings, False)
    if not paragraphs and findings.verdict and findings.is_settled:
        paragraphs = [_affirmed(findings.verdict)]
    return paragraphs, _checks(question, findings, [])


def corrections(number: int, errors: Sequence[Refutation]) -> list[str]:
    return [f"**[{number}] is wrong** that {math(error.claim)}. {error.verdict.reason}" for error in errors]


def assembled(paragraphs: Sequence[str], hits: Sequence[Hit], reading: str) -> str:
    sources = "\n".join([SOURCES_HEADING, "", *(source_line(number, hit) for number, hit in enumerate(hits, 1))])
    return "\n\n".join([*paragraphs, *[sources] * bool(hits), f"*Read as:* {reading}"])


def _quotations(citations: Sequence[Citation], follow_a_conclusion: bool, refuted: bool) -> list[str]:
    paragraphs = []
    stating = next((number for number, citation in enumerate(citations, 1) if citation.states_it), 0)
    for number, citation in enumerate(citations, 1):
        title = as_text(label(citation.hit)).strip()
        if number == 1 and not follow_a_conclusion:
            lead = f"**{title[:1].upper()}{title[1:]}.**"
        else:
            lead = "**Proof.**" if citation.is_proof else f"{_LEADS.get(citation.hit.kind, 'From')} *{title}*:"
        text = as_text(citation.quotation)
        # After a display, the mark would stand on a line of its own.
        quoted = [f"{lead} [{number}] {text}" if text.endswith("$$") else f"{lead} {text} [{number}]"]
        quoted += corrections(number, citation.errors)
        if number == stating and (
            follow_a_conclusion or number > 1 or (citation.support and citation.support.in_words())
        ):
            quoted.insert(0 if follow_a_conclusion else 1, _entailment(number, citation, refuted))
        paragraphs += quoted
    return paragraphs


def caveat(question: Question, findings: Findings, citations: Sequence[Citation]) -> str:
    """What the passages that follow don't settle."""
    verdict, is_stated = findings.verdict, any(citation.states_it for citation in citations)
    if verdict and verdict.relation == Relation.EQUIVALENT:
        if is_stated:
            return ""
        closest = "The closest in the library is this:" if citations else "The library has no proof of it."
        return f"{_affirmed(verdict)} {closest}"
    if verdict and question.pair:
        return f"This could not be decided. {verdict.reason}"
    if not citations:
        return ""
    if findings.timed_out or (question.is_calculation and not question.claim):
        return "No result could be computed. The library has this on it:"
    asked = next(iter(question.formulas), None)
    if (
        not is_stated
        and asked is not None
        and asked.kind in ("relation", "chain")
        and (question.claim or asked.size > 8)
    ):
        return "This formula could not be checked, nor matched to a passage's term by term. The closest is this:"
    if not is_stated and re.match(r"\W*(is|are|does|do|can|must)\b", question.query.text, re.I):
        return "This could not be checked. What the library says nearest to it is this:"
    # A compact space is not a locally compact one, however near the two are to the embedder.
    lacking = frozenset.intersection(*(citation.lacks for citation in citations)) - UNSAID
    is_another_term = question.intent == Intent.DEFINE and not question.query.formulas and bool(lacking)
    if is_another_term or (not is_stated and chance(citation.hit for citation in citations) < _SURE_ENOUGH):
        return "The library may not answer this. The closest that it has is this:"
    return ""


def _needs_a_model(question: Question, findings: Findings, citations: Sequence[Citation]) -> str:
    if question.is_word_problem and not findings.is_settled:
        return f"This reads as a word problem, which takes a language model. {HOW_TO_TURN_ONE_ON}"
    is_false = findings.verdict and findings.verdict.relation != Relation.EQUIVALENT and findings.is_settled
    is_shown = chance(each.hit for each in citations) >= _SURE_ENOUGH or any(each.states_it for each in citations)
    if question.intent == Intent.WHY and not (is_shown or is_false or findings.solution):
        return f"A new proof takes a language model. {HOW_TO_TURN_ONE_ON}"
    return ""


def write(
    question: Question,
    findings: Findings,
    citations: Sequence[Citation],
    library_is_empty: bool,
    has_model: bool = False,
    audience: Audience | None = None,
) -> Answer:
    verdict, solution = findings.verdict, findings.solution
    conclusion = _conclusion(question, findings, bool(citations), audience != Audience.RESEARCHER)
    is_true = verdict is not None and verdict.relation == Relation.EQUIVALENT
    opening = conclusion or list(filter(None, [caveat(question, findings, citations)]))
    paragraphs = [*opening, *_quotations(citations, bool(conclusion), bool(verdict and verdict.counterexample))]
    status = Status.ANSWERED if citations or conclusion or is_true else Status.NOT_FOUND
    if status == Status.NOT_FOUND:
        paragraphs.append(_nothing_found(question, findings, library_is_empty))
    if verdict and is_true and not opening:
        paragraphs.append(f"The checker agrees. {verdict.reason}")
    if not has_model and (advice := _needs_a_model(question, findings, citations)):
        paragraphs.append(advice)
    reading, hits = read_as(question, findings), [citation.hit for citation in citations]
    return Answer(
        text=assembled(paragraphs, hits, reading),
        status=status,
        citations=hits,
        result=solution.result if solution else None,
        plots=[drawn(solution.curve)] if solution and solution.curve else [],
        read_as=reading,
        checks=_checks(question, findings, citations),
    )


def _nothing_found(question: Question, findings: Findings, library_is_empty: bool) -> str:
    library = (
        "the library is empty (`mathcite add` fills it)"
        if library_is_empty
        else "nothing was found in the library that answers this"
    )
    if findings.timed_out:
        return f"No result was found within {SECONDS:g} s, and {library}."
    return (
        f"No result could be computed, and {library}."
        if question.is_calculation
        else f"{library[0].upper()}{library[1:]}."
    )


def unclear(question: Question) -> Answer:
    assert question.error
    problem, *place = str(question.error).replace("`", "'").split("\n")
    text = (
        f"A formula in the question can't be read: {as_text(problem)}.\n\n```\n"
        + "\n".join(line[2:] for line in place)
        + "\n```"
    )
    return Answer(text, Status.UNCLEAR)


def incomplete() -> Answer:
    text = "That seems to follow on from the last answer. Ask it in full, or let a language model complete it."
    return Answer(f"{text} {HOW_TO_TURN_ONE_ON}", Status.UNCLEAR)
