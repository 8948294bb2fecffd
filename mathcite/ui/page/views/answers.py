"""A question and its answer."""

from html import escape

from mathcite.agent.answer import Activity, Answer
from mathcite.agent.serving.conversations import Exchange
from mathcite.retrievers.showing.sources import body_of
from mathcite.retrievers.words import words_of
from mathcite.ui.page.views.markup import MARKS, chip, fold, rendered, typed
from mathcite.ui.page.views.passages import citation

_STAGES = {
    "Retrieve": (Activity.QUERY, Activity.CONSULT),
    "Analyze": (Activity.ANNOTATE, Activity.INDEX),
    "Synthesize": (Activity.APPLY, Activity.COMMUNICATE),
}


def turn(question: str, reply: str) -> str:
    """`reply` is HTML."""
    return f'<section><p class="question said">{typed(question)}</p><div class="answer">{reply}</div></section>'


def _trace(answer: Answer) -> str:
    stages = "".join(
        f"<dt>{stage}</dt>"
        + "".join(f"<dd>{rendered(step.detail, inline=True)}</dd>" for step in answer.trace if step.task in tasks)
        for stage, tasks in _STAGES.items()
        if any(step.task in tasks for step in answer.trace)
    )
    return stages and fold("How this was answered", f"<dl>{stages}</dl>", **{"class": "trace"})


def exchange(own: Exchange, number: int) -> str:
    answer, stem = own.answer, f"source-{number}"
    body, keywords = body_of(answer.text), set(words_of(answer.question))
    parts = [rendered(body, answer.marks, sources=(stem, len(answer.citations)))]
    parts += [
        f'<figure><img src="{escape(plot.address)}" alt="A graph"><figcaption>The graph of {chip(plot.formula)}'
        "</figcaption></figure>"
        for plot in answer.plots
    ]
    if answer.citations:
        folds = (citation(n, hit, f"{stem}-{n}", keywords) for n, hit in enumerate(answer.citations, 1))
        parts.append(f'<div class="sources"><h3>Sources</h3>{"".join(folds)}</div>')
    closing = [part for part in answer.text[len(body) :].split("\n\n") if part.startswith(("*Read as", "*Written"))]
    used = set(answer.marks.values())
    key = " ".join(f'<span data-mark="{mark}">{words}</span>' for mark, words in MARKS.items() if mark in used)
    parts.append(
        f'<footer>{rendered(" ".join(closing), answer.marks)}<p class="key">{key}</p>{_trace(answer)}</footer>'
    )
    return turn(own.question, "".join(parts))
