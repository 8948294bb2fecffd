"""Tutor: a problem, and working that is marked a line at a time."""

import threading
from collections.abc import Callable
from html import escape
from typing import Any

import gradio as gr

from mathcite.agent.serving.desk import Desk
from mathcite.agent.tutoring.lesson import ANOTHER, Lesson, Reply
from mathcite.agent.tutoring.tutor import Progress
from mathcite.errors import MathciteError
from mathcite.retrievers.query import read_query
from mathcite.tools.working.findings import Mark
from mathcite.ui.account import count
from mathcite.ui.page.views.markup import button, rendered, typed
from mathcite.ui.page.wiring import EVENT, DeskOf, alerting, entry, sent, view

_COMMANDS = {"hint": "Hint", "undo": "Take back a line", "practice": "Another like it"}
_START = "Give a problem, and then your working a line at a time. Each line is checked as you enter it."


class Sitting:
    def __init__(self) -> None:
        self.lesson: Lesson | None = None
        self.said: list[tuple[str, Reply, bool]] = []  # each line, its reply, and whether it stands
        self.lock = threading.Lock()

    def __deepcopy__(self, _: object) -> "Sitting":
        return Sitting()  # Gradio copies the first state for each visitor

    def take(self, desk: Desk, line: str) -> None:
        tutor, lesson = desk.tutor(), self.lesson
        if not lesson or (lesson.tutor.learner, lesson.tutor.hints_only) != (tutor.learner, tutor.hints_only):
            lesson = self.lesson = Lesson(tutor, lesson.problem if lesson else "")
            self.said = []
        steps, length = lesson.steps, len(lesson.steps)
        reply = lesson.reply(line)
        if lesson.steps is not steps:
            self.said = []
        elif len(steps) < length:
            del self.said[max(place for place, (_, _, stands) in enumerate(self.said) if stands) :]
        else:
            self.said.append((line if reply.mark else "", reply, len(steps) > length))


def _line(text: str, reply: Reply) -> str:
    if not reply.mark:
        return f'<li class="hint">{rendered(reply.text)}</li>'
    said = reply.text.replace(ANOTHER, ".")  # the page has a button for that
    mark = "not checked" if reply.mark == Mark.UNCHECKED else reply.mark
    own = f'<p class="working"><span class="said">{typed(text, lone=True)}</span><b class="verdict">{mark}</b></p>'
    return f'<li data-line="{reply.mark}">{own}<div class="remark">{rendered(said)}</div></li>'


def _sheet(sitting: Sitting, after: str = "") -> str:
    problem = sitting.lesson.problem if sitting.lesson else ""
    heading = f'<h2 class="said">{typed(problem)}</h2>' if problem else f'<p class="whence">{_START}</p>'
    lines = "".join(_line(text, reply) for text, reply, _ in sitting.said)
    return f'<div role="log" aria-label="Your working">{heading}<ol class="sheet">{lines}</ol>{after}</div>'


def _progress(progress: Progress) -> str:
    if not progress.problems:
        return ""
    rows = "".join(f"<li>{escape(name)}: {count(times, 'time')}</li>" for name, times in progress.mistakes.items())
    bar = f'<progress value="{progress.solved}" max="{progress.problems}" aria-label="Problems solved"></progress>'
    tally = f"<p>{bar} You have solved {progress.solved} of {count(progress.problems, 'problem')}.</p>"
    return f"<h2>Your progress</h2>{tally}" + (rows and f"<p>Mistakes to look out for:</p><ul>{rows}</ul>")


def build(page: gr.Blocks, tab: gr.Tab, desk_of: DeskOf) -> None:
    problem = entry("problem", "Problem", "Start", "solve 3(x + 2) = 21")
    state, sheet = gr.State(Sitting()), view(_sheet(Sitting()))
    line = entry("line", "Your next line", "Check", "3x + 6 = 21")
    commands = view(
        f'<p class="commands">{" ".join(button(text, action=name) for name, text in _COMMANDS.items())}</p>'
    )
    progress = view()

    def taking(field: str, lead: str = "") -> Callable[..., Any]:
        def take(sitting: Sitting, event: gr.EventData, request: gr.Request) -> tuple[str, str]:
            desk = desk_of(request)
            with sitting.lock:
                with alerting() as alerts:
                    desk.spend()
                    text = " ".join(read_query(sent(event, field)).text.split())
                    if text == "hint" and not (sitting.lesson and sitting.lesson.problem):
                        raise MathciteError("give a problem first")
                    sitting.take(desk, lead + text)
                return _sheet(sitting, "".join(alerts)), _progress(desk.tutor().progress())

        return take

    def arrive(request: gr.Request) -> str:
        return _progress(desk_of(request).tutor().progress())

    problem.submit(taking("text", "problem "), state, [sheet, progress], **EVENT)
    line.submit(taking("text"), state, [sheet, progress], **EVENT)
    commands.click(taking("action"), state, [sheet, progress], **EVENT)
    tab.select(arrive, None, progress, **EVENT)
