"""`Agent.ask`: one graph from a question to a checked and cited answer."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypedDict, Unpack

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from mathcite.agent.answer import Answer, Partial, Step, Turn
from mathcite.agent.audience import read_audience
from mathcite.agent.models.budget import Budget
from mathcite.agent.models.loading import load_model
from mathcite.agent.steps import State, Steps
from mathcite.retrievers.library import Library
from mathcite.retrievers.searching import Filters, listed
from mathcite.tools.text_entailment import TextEntailment

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Event = Step | Partial | Answer


class Options(TypedDict, total=False):
    collections: Iterable[str] | None
    kinds: Iterable[str] | None
    tags: Iterable[str] | None
    about: str | None  # the id of the passage that "here" and "this" mean, as in "what does λ stand for here?"
    history: Sequence[Turn | Answer]  # the conversation so far, oldest first
    audience: str | None  # student, educator or researcher


class Agent:
    """Answers questions from a library.

    `model` is a LangChain chat model, its name (`ollama:qwen3`), an OpenAI-compatible address, or `local`. `nli` names
    a natural-language-inference cross-encoder, which moves up the passages whose words entail what is asked. With
    `hints_only`, a calculation gets a hint, worked solutions are hidden, and no model is used.
    """

    def __init__(
        self,
        library: Library,
        model: str | BaseChatModel | None = None,
        *,
        nli: str | TextEntailment | None = None,
        budget: Budget | None = None,
        hints_only: bool = False,
    ) -> None:
        self.library, self.budget = library.without_solutions() if hints_only else library, budget or Budget()
        self.nli = (TextEntailment(nli) if isinstance(nli, str) else nli) if nli else None
        self.model = None if hints_only else load_model(model)
        # The rest wait their turn, where they take nothing from a server's loop. With a model, most are only waiting.
        self._places = threading.BoundedSemaphore(32 if self.model else 6)
        steps, graph = Steps(self.library, self.model, self.nli, self.budget, hints_only), StateGraph(State)
        for name, (step, onward) in steps.graph().items():
            graph.add_node(name, partial(_run_step, step))
            graph.add_conditional_edges(name, lambda state: state["next"], [*onward, END])
        graph.add_edge(START, "understand")
        self.graph = graph.compile()

    def ask(self, question: str, **options: Unpack[Options]) -> Answer:
        return self._answer(question, options, lambda _: None, threading.Event())

    def stream(self, question: str, **options: Unpack[Options]) -> Iterator[Event]:
        """Each `Step` as it is taken, a `Partial` whenever more of the text is checked, and then the `Answer`."""
        events: SimpleQueue[Event | BaseException] = SimpleQueue()
        abandoned = threading.Event()

        def run() -> None:
            try:
                events.put(self._answer(question, options, events.put, abandoned))
            except BaseException as error:
                events.put(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            while True:
                event = events.get()
                if isinstance(event, BaseException):
                    raise event
                yield event
                if isinstance(event, Answer):
                    return
        finally:
            abandoned.set()

    def _answer(self, text: str, options: Options, tell: Callable[[Event], None], abandoned: threading.Event) -> Answer:
        if strange := options.keys() - Options.__annotations__:
            raise TypeError(f"unexpected keyword argument {strange.pop()!r}")
        start = State(
            text=text,
            filters=Filters(
                collections=listed(options.get("collections")),
                kinds=listed(options.get("kinds")),
                tags=listed(options.get("tags")),
            ),
            about=options.get("about"),
            history=list(options.get("history") or ()),
            audience=read_audience(options.get("audience")),
            tell=tell,
            abandoned=abandoned,
        )
        # With tracing, a LangSmith key in the environment would send the question away.
        with self._places, tracing_context(enabled=False):
            state = self.graph.invoke(start, {"recursion_limit": 20 + 2 * self.budget.steps})
        return Steps.signed(state)  # type: ignore[arg-type]


def _run_step(step: Callable[[State], State], state: State) -> State:
    update = step(state)
    for taken in update.get("trace", ()):
        state["tell"](taken)
    return update
