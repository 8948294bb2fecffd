"""Tutor: a problem, and working that is marked a line at a time."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import gradio as gr

from mathcite.agent.serving.sittings import Sitting
from mathcite.agent.tutoring.lesson import ANOTHER, Reply
from mathcite.agent.tutoring.tutor import Progress
from mathcite.formulas.finding.prose import on_one_line
from mathcite.tools.working.findings import Mark
from mathcite.ui.account import count
from mathcite.ui.page.views.markup import button, rendered, typed
from mathcite.ui.page.wiring import EVENT, DeskOf, alerting, entry, sent, view

_COMMANDS = {"hint": "Hint", "undo": "Take back a line", "practice": "Another like it"}
_START = "Give a problem, and then your working a line at a time. Each line is checked as you enter it."


def _line(text: str, reply: Reply) -> str:
    if not reply.mark:
        return f'<li class="hint">{rendered(reply.text)}</li>'
    said = reply.text.replace(ANOTHER, ".")  # the page has a button for that
    mark = "not checked" if reply.mark == Mark.UNCHECKED else reply.mark
    own = f'<p class="working"><span class="said">{typed(text, lone=True)}</span><b class="verdict">{mark}</b></p>'
    return f'<li data-line="{reply.mark}">{own}<div class="remark">{rendered(said)}</div></li>'


def _sheet(sitting: Sitting, after: str = "") -> str:
    problem = sitting.standing.problem
    heading = f'<h2 class="said">{typed(problem)}</h2>' if problem else f'<p class="whence">{_START}</p>'
    lines = "".join(_line(line.typed, line.reply) for line in sitting.lines)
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
    sheet = view(_sheet(Sitting()))
    line = entry("line", "Your next line", "Check", "3x + 6 = 21")
    commands = view(
        f'<p class="commands">{" ".join(button(text, action=name) for name, text in _COMMANDS.items())}</p>'
    )
    progress = view()

    def show(request: gr.Request, alerts: Sequence[str] = ()) -> tuple[str, str]:
        desk = desk_of(request)
        sitting = desk.sitting() if desk.user.name else Sitting()
        return _sheet(sitting, "".join(alerts)), _progress(desk.tutor().progress())

    def taking(read: Callable[[gr.EventData], str]) -> Callable[..., Any]:
        def take(event: gr.EventData, request: gr.Request) -> tuple[str, str]:
            with alerting() as alerts:
                desk_of(request).work(read(event))
            return show(request, alerts)

        return take

    def arrive(request: gr.Request) -> tuple[str, str]:
        return show(request)

    shown = [sheet, progress]
    # A problem's lines are one problem, and may each be an equation.
    problem.submit(taking(lambda event: "problem " + on_one_line(sent(event, "text"))), None, shown, **EVENT)
    line.submit(taking(lambda event: sent(event, "text")), None, shown, **EVENT)
    commands.click(taking(lambda event: sent(event, "action")), None, shown, **EVENT)
    tab.select(arrive, None, shown, **EVENT)
