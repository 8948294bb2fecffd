"""The verbs that hold a conversation: `ask`, `chat` and `tutor`."""

import getpass
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mathcite.errors import MathciteError
from mathcite.ui.account import count
from mathcite.ui.terminal import CONTROL, filters, opened, printed, settings_of

if TYPE_CHECKING:
    from mathcite.agent.agent import Agent, Options
    from mathcite.agent.answer import Answer
    from mathcite.retrievers.library import Library


def agent_of(library: Library, options: Namespace) -> Agent:
    from mathcite.agent.agent import Agent
    from mathcite.agent.models.budget import budget_of

    settings = settings_of(options)
    return Agent(library, settings.model, nli=settings.nli, budget=budget_of(settings))


def _answered(agent: Agent, question: str, history: Sequence[Answer], options: Namespace) -> Answer:
    """On a terminal, each sentence is printed as it passes its checks."""
    from mathcite.agent.answer import Answer, Partial, continuation

    cited = history[-1].citations if history else []
    how: Options = {
        "about": cited[0].passage_id if cited else getattr(options, "about", None),
        "history": history,
        "audience": settings_of(options).audience,
        **filters(options),
    }
    is_watched = agent.model and sys.stdout.isatty() and not options.json
    shown = ""
    for event in agent.stream(question, **how) if is_watched else [agent.ask(question, **how)]:
        if isinstance(event, Answer | Partial):
            new = continuation(shown, event.text)
            if isinstance(event, Answer):
                printed(options, event, new)
                return event
            print(CONTROL.sub("", new), end="", flush=True)
            shown = event.text
    raise AssertionError("a stream ends with its answer")


def _save_plot(answer: Answer, name: str | None) -> None:
    if name and not answer.plots:
        raise MathciteError(f"{name}: not written, since the answer has no graph")
    if name:
        path = Path(name)
        if path.exists() and b"<svg" not in path.read_bytes()[:1000]:
            raise MathciteError(f"{path}: it exists, and is not an SVG file")
        path.write_text(answer.plots[0].svg, encoding="utf-8")
    elif answer.plots:
        print("`mathcite ask --plot FILE` saves the graph, and the web page shows it.", file=sys.stderr)


def ask(options: Namespace) -> int:
    from mathcite.retrievers.query import read_query

    question = " ".join(options.question).strip()
    read_query(question)  # an empty question should fail before a first use sets up the library
    with opened(options) as library:
        answer = _answered(agent_of(library, options), question, [], options)
    if options.trace and not options.json:
        printed(options, None, "".join(f"\n{step.task}: {step.detail}" for step in answer.trace))
    _save_plot(answer, options.plot)
    return 0


def _lines() -> Iterator[str]:
    is_typed = sys.stdin.isatty()
    if is_typed:
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` its line editing)
    with suppress(EOFError):
        while (line := input("> " * is_typed).strip().lstrip("\ufeff")) not in ("quit", "exit"):
            yield from [line] * bool(line)


def _converse(options: Namespace, reply: Callable[[str], None]) -> int:
    for line in _lines():
        try:
            reply(line)
        except MathciteError as error:
            print(f"mathcite: {error}", file=sys.stderr)
        print(end="" if options.json else "\n")
    return 0


def chat(options: Namespace) -> int:
    history: list[Answer] = []
    with opened(options) as library:
        agent = agent_of(library, options)

        def reply(line: str) -> None:
            history.append(_answered(agent, line, history, options))
            _save_plot(history[-1], None)

        return _converse(options, reply)


def tutor(options: Namespace) -> int:
    from mathcite.agent.models.budget import budget_of
    from mathcite.agent.tutoring.lesson import Lesson
    from mathcite.agent.tutoring.tutor import Tutor

    settings, problem = settings_of(options), " ".join(options.problem).strip()
    with opened(options) as library:
        own = Tutor(library, settings.model, settings.learner or getpass.getuser(), budget=budget_of(settings))
        if options.export:
            print(json.dumps(own.export(), ensure_ascii=False, indent=2))
        elif options.erase:
            erased = own.erase()
            printed(options, {"attempts": erased}, f"Erased {count(erased, 'attempt')} by {own.learner}.")
        elif options.practice:
            practice = own.practice(problem or None)
            printed(options, practice, practice.problem)
        elif options.hint is not None:
            hint = own.hint(problem, options.steps, options.hint)
            printed(options, hint, hint.text)
        elif options.answer is not None:
            feedback = own.grade(problem, options.answer, options.expected)
            printed(options, feedback, feedback.text)
        elif options.steps:
            review = own.check(options.steps, problem)
            marks = [
                f"{number}. {step.strip()}  ({finding.mark})"
                for number, (step, finding) in enumerate(zip(options.steps, review.steps, strict=True), 1)
            ]
            printed(options, review, "\n".join([*marks, "", review.text]))
        else:
            lesson = Lesson(own, problem)

            def say(text: str) -> None:
                printed(options, {"text": text}, text)

            say(lesson.opening)
            _converse(options, lambda line: say(lesson.reply(line).text))
            lesson.end()
    return 0
