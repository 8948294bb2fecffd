"""`Agent.ask`: one graph from a question to a checked and cited answer."""

import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from mathcite.agent import citing, lookups, synthesis
from mathcite.agent.analysis import Findings, work_on
from mathcite.agent.answer import Activity, Answer, Step
from mathcite.agent.model import load_model, suggest_search
from mathcite.agent.understanding import Question, understand
from mathcite.agent.weighing import clues
from mathcite.agent.weighing.clues import Keywords
from mathcite.agent.weighing.evidence import Evidence, weigh, weights, with_text_entailment
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.library import Library
from mathcite.retrievers.searching import Filters, listed
from mathcite.tools import worker
from mathcite.tools.text_entailment import TextEntailment

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

CONSULTED = 40


class State(TypedDict, total=False):
    text: str
    filters: Filters
    about: str | None
    question: Question
    hits: list[Hit]
    keywords: Keywords
    evidence: list[Evidence]
    findings: Findings
    answer: Answer
    model: str
    trace: Annotated[list[Step], operator.add]


class Agent:
    """Answers questions from a library.

    `model` is a LangChain chat model or its name, such as `ollama:llama3.2`. `nli` names a natural-language-inference
    cross-encoder, which moves up the passages whose words entail what is asked.
    """

    def __init__(self, library: Library, model: "str | BaseChatModel | None" = None, *, nli: str | None = None) -> None:
        self._nli = TextEntailment(nli) if nli else None
        self.library = library
        self._model = None if model is None else load_model(model)
        graph = StateGraph(State)
        graph.add_node("understand", self._understand)
        graph.add_node("look up", self._look_up)
        graph.add_node("retrieve", self._retrieve)
        graph.add_node("analyze", self._analyze)
        graph.add_node("synthesize", self._synthesize)
        graph.add_edge(START, "understand")
        graph.add_conditional_edges(
            "understand",
            lambda state: "synthesize" if state["question"].error else "look up",
            ["look up", "synthesize"],
        )
        graph.add_conditional_edges(
            "look up", lambda state: END if "answer" in state else "retrieve", ["retrieve", END]
        )
        graph.add_edge("retrieve", "analyze")
        graph.add_edge("analyze", "synthesize")
        graph.add_edge("synthesize", END)
        self.graph = graph.compile()

    def ask(
        self,
        question: str,
        *,
        collections: Iterable[str] | None = None,
        kinds: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
        about: str | None = None,
    ) -> Answer:
        """`about` is the id of the passage that "here" and "this" mean, as in "what does λ stand for here?"."""
        filters = Filters(collections=listed(collections), kinds=listed(kinds), tags=listed(tags))
        with tracing_context(enabled=False):  # or a LangSmith key in the environment would send the question away
            state = self.graph.invoke(State(text=question, filters=filters, about=about))
        answer: Answer = state["answer"]
        return replace(answer, trace=state["trace"], model=state.get("model"))

    def _understand(self, state: State) -> State:
        question = understand(state["text"])
        if question.tasks or question.claim or question.pair:
            worker.warm_up()
        query = question.query
        tuples = sum(len(found.tuples.layout) + len(found.tuples.paths) for found in query.formulas)
        detail = f"formulas: {len(query.formulas)}, tuples: {tuples}, keywords: {' '.join(query.keywords) or 'none'}"
        return State(question=question, trace=[Step(Activity.QUERY, detail)])

    def _look_up(self, state: State) -> State:
        answer = lookups.answer(state["question"].query.text, self.library, state["filters"], state.get("about"))
        if answer is None:
            return State(trace=[])
        steps = [
            Step(Activity.CONSULT, answer.read_as),
            Step(Activity.COMMUNICATE, f"{answer.status}, citations: {len(answer.citations)}"),
        ]
        return State(answer=answer, trace=steps)

    def _retrieve(self, state: State) -> State:
        query, filters = self.library.searcher.mended(state["question"].query), state["filters"]
        update = State(hits=self.library.search(query, CONSULTED, explain=False, **filters), trace=[])
        update["question"] = replace(state["question"], query=query)
        update["keywords"] = self.library.searcher.keywords(query, filters)
        if self._model:
            name, model = self._model
            try:
                suggested = suggest_search(model, query.text)
            except Exception as error:  # the model is optional: without it there is still an answer
                update["trace"].append(
                    Step(Activity.QUERY, f"{name} failed ({type(error).__name__}), and was left out")
                )
            else:
                widened = f"{query.text[:10_000]} {suggested.replace('$', ' ')}"
                update["hits"], update["model"] = (
                    self.library.search(widened, CONSULTED, explain=False, **filters),
                    name,
                )
                update["trace"].append(Step(Activity.QUERY, f"search words added by {name}"))
        update["trace"].append(Step(Activity.CONSULT, f"passages read: {len(update['hits'])}"))
        return update

    def _analyze(self, state: State) -> State:
        question = state["question"]
        findings = work_on(question)
        hits = [] if findings.solution else state["hits"]
        has_vectors = self.library.searcher.has_vectors
        evidence = weigh(clues.read(question, hits, state["keywords"], has_vectors), weights(has_vectors))
        if self._nli:
            evidence = with_text_entailment(question, evidence, self._nli)
        applied = (
            findings.solution.read_as
            if findings.solution
            else findings.verdict.reason
            if findings.verdict
            else "nothing computed"
        )
        steps = [
            Step(
                Activity.ANNOTATE,
                f"passages that state the question's formula: {sum(item.states_it for item in evidence)}",
            ),
            Step(Activity.INDEX, f"passages relevant enough to cite: {sum(item.answers for item in evidence)}"),
            Step(Activity.APPLY, applied),
        ]
        return State(evidence=evidence, findings=findings, trace=steps)

    def _synthesize(self, state: State) -> State:
        question = state["question"]
        if question.error:
            answer = synthesis.unclear(question)
        else:
            findings = state["findings"]
            citations = citing.cite(
                question, findings, state["evidence"], self.library, state["keywords"], state["filters"]
            )
            answer = synthesis.write(
                question, findings, citations, library_is_empty=not state["hits"] and not self.library.holdings()
            )
        return State(
            answer=answer, trace=[Step(Activity.COMMUNICATE, f"{answer.status}, citations: {len(answer.citations)}")]
        )
