"""Call a model within a budget. Whatever goes wrong becomes a `ModelFailure`, in words that a user can be shown."""

import itertools
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.utils import count_tokens_approximately
from langsmith import tracing_context

from mathcite.agent.models.budget import Budget
from mathcite.agent.models.loading import Model
from mathcite.errors import MathciteError
from mathcite.prompts import load_prompt

_CHARACTERS_A_TOKEN = 3  # mathematics is denser than prose
_THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.S)
_STATUSES = {401: "refused its key", 403: "refused the request", 404: "was not found", 429: "is rate-limited"}


class ModelFailure(Exception):
    """Its message finishes a sentence that begins with the model's name."""


def prompted(name: str, text: str, **fields: str) -> list[BaseMessage]:
    """A prompt, with the worked examples that follow it in its file as earlier turns, and then the text."""
    system, *turns = re.split(r"\n+(?:USER|ASSISTANT):\s", load_prompt(name))
    roles = itertools.cycle((HumanMessage, AIMessage))
    examples = [role(turn) for role, turn in zip(roles, turns, strict=False)]
    for field, value in fields.items():
        system = system.replace(f"{{{field}}}", value)
    return [SystemMessage(system), *examples, HumanMessage(text)]


def _status(error: BaseException) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) and status >= 400 else None


def _in_words(error: BaseException) -> str:
    """Never the server's own words, which may be anything."""
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if status := _status(error):
        return f"{_STATUSES.get(status, 'failed')} (HTTP {status})"
    if isinstance(error, MathciteError):
        return f"failed: {error}"
    if "Timeout" in kinds:
        return "took too long"
    return "can't be reached" if "Connect" in kinds else "sent a reply that can't be read"


def _as_chunk(message: AIMessage) -> AIMessageChunk:
    """A model that can't stream gives its whole message."""
    if isinstance(message, AIMessageChunk):
        return message
    return AIMessageChunk(content=message.content, tool_calls=message.tool_calls)


def visible(message: BaseMessage) -> str:
    return _THINKING.sub("", message.text).strip()


class Dialogue:
    """The calls that one answer makes."""

    def __init__(self, model: Model, budget: Budget, abandoned: threading.Event | None = None) -> None:
        self.model, self._budget, self._abandoned = model, budget, abandoned or threading.Event()
        self.steps_left, self._tokens_left = budget.steps, budget.tokens
        self._deadline = time.monotonic() + budget.seconds
        self.calls_tools = True  # until it turns out that it doesn't
        self.was_cut_short = False

    def reply(
        self,
        messages: Sequence[BaseMessage],
        most: int,
        tools: Sequence[dict[str, Any]] = (),
        on_text: Callable[[str], bool] = lambda _: True,
    ) -> AIMessage:
        """At most about `most` tokens. `on_text` is given the text so far, and ends the reply by returning False."""
        sent = count_tokens_approximately(messages, chars_per_token=_CHARACTERS_A_TOKEN)
        if self.steps_left <= 0 or sent >= self._tokens_left:
            raise ModelFailure(f"used up its budget of {'steps' if self.steps_left <= 0 else 'tokens'}")
        self.steps_left, self._tokens_left, self.was_cut_short = self.steps_left - 1, self._tokens_left - sent, False
        whole, received = AIMessageChunk(content=""), 0
        for chunk in self._chunks(messages, tools):
            whole += chunk
            received += len(chunk.text) + sum(len(call["args"] or "") for call in chunk.tool_call_chunks)
            text = visible(whole) if chunk.text else ""
            self.was_cut_short = max(len(text) / most, received / self._tokens_left) > _CHARACTERS_A_TOKEN
            if self.was_cut_short or (text and not on_text(text)):
                break
        self.was_cut_short |= whole.response_metadata.get("finish_reason") == "length"
        self._tokens_left -= (
            whole.usage_metadata["output_tokens"] if whole.usage_metadata else received // _CHARACTERS_A_TOKEN
        )
        return AIMessage(visible(whole), tool_calls=whole.tool_calls)

    def _chunks(self, messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]]) -> Iterator[AIMessageChunk]:
        """From a thread, since no client's own time-out covers a reply that trickles in."""
        queue: SimpleQueue[AIMessageChunk | BaseException | None] = SimpleQueue()
        is_over = threading.Event()

        def fetch() -> None:
            try:
                with tracing_context(enabled=False):
                    for chunk in self._stream(messages, tools):
                        if is_over.is_set():
                            break
                        queue.put(chunk)
                queue.put(None)
            except Exception as error:  # each provider's package has its own errors
                queue.put(error)

        threading.Thread(target=fetch, daemon=True).start()
        try:
            while not self._abandoned.is_set() and (left := self._deadline - time.monotonic()) > 0:
                try:
                    found = queue.get(timeout=min(left, self._budget.seconds / 4))
                except Empty:
                    break
                if found is None:
                    return
                if isinstance(found, BaseException):
                    raise ModelFailure(_in_words(found)) from found
                yield found
            raise ModelFailure("took too long")
        finally:
            is_over.set()

    def _stream(self, messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]]) -> Iterator[AIMessageChunk]:
        chat, has_begun = self.model.chat, False
        bound = None
        with suppress(NotImplementedError):
            bound = chat.bind_tools(tools) if tools and self.calls_tools else None
        try:
            for chunk in (bound or chat).stream(list(messages)):
                has_begun = True
                yield _as_chunk(chunk)
        except Exception as error:
            if has_begun:
                raise
            # Ollama and vLLM answer 400 to tools that a model has no template for, and llama.cpp 500.
            if bound and _status(error) in (400, 422, 500):
                self.calls_tools = False
                yield from self._stream(messages, ())
            elif isinstance(error, ValueError) and "No generation" in str(error):  # a server that doesn't stream
                yield _as_chunk((bound or chat).invoke(list(messages)))
            else:
                raise
