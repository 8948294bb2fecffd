"""The steps of the graph. Those up to `synthesize` make an answer with no model, which the rest try to better."""

import operator
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Annotated, TypedDict

from langgraph.graph import END

from mathcite.agent import citing, follow_ups, lookups, synthesis
from mathcite.agent.analysis import Findings, work_on
from mathcite.agent.answer import Activity, Answer, Partial, Status, Step, Turn
from mathcite.agent.audience import Audience, preferred
from mathcite.agent.marks import marks
from mathcite.agent.models.budget import Budget
from mathcite.agent.models.calling import Dialogue, ModelFailure
from mathcite.agent.models.loading import Model
from mathcite.agent.tutoring.withholding import HINTS_ONLY, verdict_without_values
from mathcite.agent.understanding import Question, understand
from mathcite.agent.weighing import clues
from mathcite.agent.weighing.clues import Keywords
from mathcite.agent.weighing.evidence import Evidence, chance, weigh, weights, with_text_entailment
from mathcite.agent.writing import drafting, word_problems
from mathcite.agent.writing.drafting import Drafting
from mathcite.agent.writing.toolbox import Call, Toolbox
from mathcite.errors import MathciteError
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.library import Library
from mathcite.retrievers.searching import Filters
from mathcite.retrievers.showing.sources import as_text, body_of
from mathcite.retrievers.words import words_of
from mathcite.tools import worker
from mathcite.tools.text_entailment import TextEntailment

CONSULTED = 40
_ENOUGH = 0.8  # the chance that the passages answer the question, below which the evidence is thin


class State(TypedDict, total=False):
    text: str
    filters: Filters
    about: str | None
    history: list[Turn | Answer]
    audience: Audience | None
    tell: Callable[[Step | Partial], None]
    abandoned: threading.Event
    lead: str
    question: Question
    hits: list[Hit]
    keywords: Keywords
    evidence: list[Evidence]
    findings: Findings
    answer: Answer
    caveat: str  # what its passages don't settle
    dialogue: Dialogue | None
    drafting: Drafting
    calls: list[Call]
    failure: str  # why the model was left out
    next: str
    trace: Annotated[list[Step], operator.add]


Node = Callable[[State], State]


def _told(task: Activity, detail: str) -> list[Step]:
    return [Step(task, detail)]


def _or_without_the_model(step: Node, onward: str = END) -> Node:
    @wraps(step)
    def guarded(state: State) -> State:
        try:
            return step(state)
        except ModelFailure as error:
            assert state["dialogue"]
            failure = f"{state['dialogue'].model.name} {error}"
            return State(dialogue=None, failure=failure, next=onward, trace=_told(Activity.COMMUNICATE, failure))

    return guarded


@dataclass
class Steps:
    library: Library
    model: Model | None
    nli: TextEntailment | None
    budget: Budget
    hints_only: bool = False

    def graph(self) -> dict[str, tuple[Node, list[str]]]:
        """Each step, and those that may come after it."""
        return {
            "understand": (self.understand, ["rewrite", "look up", "synthesize"]),
            "rewrite": (_or_without_the_model(self.rewrite, "look up"), ["look up"]),
            "look up": (self.look_up, ["retrieve"]),
            "retrieve": (self.retrieve, ["analyze"]),
            "analyze": (self.analyze, ["synthesize"]),
            "synthesize": (self.synthesize, ["formulate", "augment"]),
            "formulate": (_or_without_the_model(self.formulate), []),
            "augment": (_or_without_the_model(self.augment), ["draft"]),
            "draft": (_or_without_the_model(self.draft), ["use tools", "draft"]),
            "use tools": (self.use_tools, ["draft"]),
        }

    def understand(self, state: State) -> State:
        text, history = state["text"], state["history"]
        follow_up = follow_ups.standing_alone(text, history)
        if follow_up and follow_up.is_final:
            return State(answer=Answer(follow_up.lead, Status.UNCLEAR), next=END, trace=[])
        is_open = bool(history) and not follow_up
        is_empty = is_open and follow_ups.cannot_stand_alone(text) and not lookups.is_about_this(text)
        if is_empty and not self.model:
            return State(answer=synthesis.incomplete(), next=END, trace=[])
        question = understand(follow_up.question if follow_up else text)
        if question.tasks or question.claim or question.pair:
            worker.warm_up()
        query = question.query
        tuples = sum(len(found.tuples.layout) + len(found.tuples.paths) for found in query.formulas)
        detail = f"formulas: {len(query.formulas)}, tuples: {tuples}, keywords: {' '.join(query.keywords) or 'none'}"
        is_incomplete = self.model and is_open and (is_empty or (not question.tasks and follow_ups.may_follow_up(text)))
        return State(
            text=follow_up.question if follow_up else text,
            lead=follow_up.lead if follow_up else "",
            question=question,
            dialogue=Dialogue(self.model, self.budget, state["abandoned"]) if self.model else None,
            next="synthesize" if question.error else "rewrite" if is_incomplete else "look up",
            trace=_told(Activity.QUERY, detail),
        )

    def rewrite(self, state: State) -> State:
        assert state["dialogue"]
        text = drafting.rewritten(state["dialogue"], state["text"], state["history"])
        last = state["history"][-1]
        try:
            question = understand(text)
        except MathciteError:
            return State(next="look up")
        # The rewritten question is shown, so it may only recombine what the conversation has.
        known = {word for said in (state["text"], last.question, last.text[:5000]) for word in words_of(said)}
        if question.error or not set(question.query.keywords) <= known:
            return State(next="look up")
        return State(
            text=text, question=question, next="look up", trace=_told(Activity.QUERY, "completed by the model")
        )

    def look_up(self, state: State) -> State:
        answer = lookups.answer(state["question"].query.text, self.library, state["filters"], state.get("about"))
        if answer is None:
            return State(next="retrieve")
        steps = [Step(Activity.CONSULT, answer.read_as), _outcome(answer)]
        return State(answer=answer, next=END, trace=steps)

    def retrieve(self, state: State) -> State:
        query, filters = self.library.searcher.mended(state["question"].query), state["filters"]
        hits = self.library.search(query, CONSULTED, explain=False, **filters)
        return State(
            hits=hits,
            question=replace(state["question"], query=query),
            keywords=self.library.searcher.keywords(query, filters),
            next="analyze",
            trace=_told(Activity.CONSULT, f"passages read: {len(hits)}"),
        )

    def _weighed(self, state: State, hits: list[Hit]) -> list[Evidence]:
        question, has_vectors = state["question"], self.library.searcher.has_vectors
        evidence = weigh(
            clues.read(question, hits, state["keywords"], has_vectors, self.library.tokens), weights(has_vectors)
        )
        return preferred(
            with_text_entailment(question, evidence, self.nli) if self.nli else evidence, state["audience"]
        )

    def analyze(self, state: State) -> State:
        findings = work_on(state["question"])
        if self.hints_only:
            findings = replace(
                findings, correction=None, verdict=findings.verdict and verdict_without_values(findings.verdict)
            )
        evidence = self._weighed(state, [] if findings.solution else state["hits"])
        solution, verdict = findings.solution, findings.verdict
        stating, relevant = sum(item.states_it for item in evidence), sum(item.answers for item in evidence)
        steps = [
            Step(Activity.ANNOTATE, f"passages that state the question's formula: {stating}"),
            Step(Activity.INDEX, f"passages relevant enough to cite: {relevant}"),
            Step(Activity.APPLY, solution.read_as if solution else verdict.reason if verdict else "nothing computed"),
        ]
        return State(evidence=evidence, findings=findings, next="synthesize", trace=steps)

    def _cited(self, state: State, findings: Findings, evidence: list[Evidence]) -> list[citing.Citation]:
        question, keywords = state["question"], state["keywords"]
        return citing.cite(question, findings, evidence, self.library, keywords, state["filters"], state["audience"])

    def synthesize(self, state: State) -> State:
        question = state["question"]
        if question.error:
            answer = synthesis.unclear(question)
            return State(answer=answer, next=END, trace=[_outcome(answer)])
        findings = state["findings"]
        if self.hints_only and findings.solution and not findings.solution.curve:
            answer = self._hinted(question, findings)
            return State(answer=answer, findings=Findings(), next=END, trace=[_outcome(answer)])
        is_empty = not state["hits"] and not self.library.collections()
        citations = self._cited(state, findings, state["evidence"])
        answer = synthesis.write(
            question, findings, citations, is_empty, bool(self.model or self.hints_only), state["audience"]
        )
        if not state["dialogue"] or answer.plots:
            return State(answer=answer, next=END, trace=[_outcome(answer)])
        if findings.is_settled:
            self._show(state, "\n\n".join(synthesis.settled(question, findings)[0]))
        onward = "formulate" if question.is_word_problem and not findings.is_settled else "augment"
        return State(answer=answer, caveat=synthesis.caveat(question, findings, citations), next=onward)

    def _hinted(self, question: Question, findings: Findings) -> Answer:
        from mathcite.agent.tutoring.tutor import Tutor

        tutor, paragraphs, citations = Tutor(self.library, hints_only=True), [], []
        with suppress(MathciteError):
            nudge, rule = (tutor.hint(question.query.text, level=level) for level in (1, 2))
            paragraphs, citations = [nudge.text, body_of(rule.text)], rule.citations
        opening, closing = f"{HINTS_ONLY}, so this one is yours to work out.", "The tutor will check each line."
        reading = synthesis.read_as(question, findings)
        text = synthesis.assembled([opening, *paragraphs, closing], citations, reading)
        return Answer(text, Status.ANSWERED, citations, read_as=reading)

    def formulate(self, state: State) -> State:
        assert state["dialogue"]
        worked = word_problems.work_out(state["question"].query.text, state["dialogue"])
        answer = word_problems.written(worked, state["dialogue"].model.name)
        steps = [Step(Activity.APPLY, f"equations solved: {len(worked.equations)}"), _outcome(answer)]
        return State(answer=answer, next=END, trace=steps)

    def _search(self, state: State, text: str) -> list[Hit]:
        """What would be cited if the model's search words were the question."""
        own = State(**{**state, "question": understand(text)})
        own |= self.retrieve(own)
        return [citation.hit for citation in self._cited(own, Findings(), self._weighed(own, own["hits"]))][:2]

    def _show(self, state: State, text: str) -> None:
        state["tell"](Partial(f"{state['lead']}\n\n{text}".strip()))

    def augment(self, state: State) -> State:
        dialogue, question, findings, plain = state["dialogue"], state["question"], state["findings"], state["answer"]
        assert dialogue
        toolbox, steps = Toolbox(plain.citations, partial(self._search, state)), []
        is_stated = any(item.states_it for item in state["evidence"])
        is_thin = not (findings.is_settled or is_stated) and (
            bool(state["caveat"]) or chance(plain.citations) < _ENOUGH
        )
        if is_thin and dialogue.steps_left > 2:
            calls = drafting.searches(dialogue, question.query.text)
            for call in calls:
                toolbox.run(call)
            is_thin = len(toolbox.sources) == len(plain.citations)
            found = len(toolbox.sources) - len(plain.citations)
            steps = _told(Activity.QUERY, f"searches suggested by the model: {len(calls)}, new passages: {found}")
        show = partial(self._show, state)
        work = Drafting(
            question, findings, plain, state["caveat"], dialogue, toolbox, state["audience"], self.nli, show
        )
        work.begin(state["history"], is_thin)
        return State(drafting=work, next="draft", trace=steps)

    def draft(self, state: State) -> State:
        work = state["drafting"]
        if calls := work.draft():
            return State(calls=calls, next="use tools")
        vetted = work.vetted
        counts = f"sentences supported: {vetted.supported}, unchecked: {vetted.unchecked}, left out: {vetted.left_out}"
        if work.needs_repair:
            work.ask_for_repair()
            return State(next="draft", trace=_told(Activity.ANNOTATE, "a false step was sent back for repair"))
        answer = work.answer()
        return State(answer=answer, next=END, trace=[Step(Activity.ANNOTATE, counts), _outcome(answer)])

    def use_tools(self, state: State) -> State:
        state["drafting"].use_tools(state["calls"])
        kinds = [(Activity.CONSULT if call.tool == "search" else Activity.APPLY, call.tool) for call in state["calls"]]
        return State(next="draft", trace=[Step(task, f"the model called {tool}") for task, tool in kinds])

    @staticmethod
    def signed(state: State) -> Answer:
        """The answer, saying which model wrote it, or that none did."""
        answer = state["answer"]
        if answer.model:
            byline = f"Written by {as_text(answer.model, verbatim=True)}, and checked."
        elif failure := state.get("failure"):
            byline = f"Written with no language model, because {as_text(failure, verbatim=True)}."
        else:
            byline = "Written with no language model."
        text = "\n\n".join(filter(None, (state.get("lead"), answer.text, f"*{byline}*")))
        answer = replace(answer, text=text, question=state["text"], trace=state["trace"])
        findings = state.get("findings") or Findings()
        return replace(answer, marks=marks(answer, findings.solution or findings.correction))


def _outcome(answer: Answer) -> Step:
    return Step(Activity.COMMUNICATE, f"{answer.status}, citations: {len(answer.citations)}")
