"""The chat page."""

import base64
import html
from collections.abc import Iterator
from functools import cache
from typing import Any

import gradio as gr
from fastapi import FastAPI

from mathcite.agent.agent import Agent
from mathcite.agent.answer import Answer, Partial
from mathcite.agent.audience import Audience
from mathcite.agent.models.loading import LOCAL
from mathcite.agent.sources import SOURCES_HEADING, as_text, body_of, label, place, standing, web_address
from mathcite.errors import MathciteError
from mathcite.formulas.finding.delimited import delimited
from mathcite.retrievers.hits import Hit
from mathcite.sources.documents import Origin

_EXAMPLES = [
    "why is |<u,v>|^2 <= <u,u><v,v>?",
    "is (a+b)^2 the same as a^2 + b^2?",
    "integrate x e^x",
    "what is an eigenvalue?",
]
# Marks that no text has. With dollars as delimiters, the page would take two prices for a formula.
_INLINE, _DISPLAY = ("\ue010", "\ue011"), ("\ue012", "\ue013")
_DELIMITERS: list[dict[str, Any]] = [
    {"left": left, "right": right, "display": display}
    for (left, right), display in ((_INLINE, False), (_DISPLAY, True))
]
_NO_MODEL, _ANYONE, _KEPT = "none", "anyone", 50
_Reply = tuple[str, list[Any], list[Any], list[Answer]]


def _marked(markdown: str) -> str:
    parts, at = [], 0
    for span in delimited(markdown):
        left, right = _DISPLAY if span.display else _INLINE
        # Gradio puts a formula back into the HTML as it is, where `x<y` would open a tag.
        parts += [markdown[at : span.outer_start], left, html.escape(" ".join(span.source.split()), quote=False), right]
        at = span.outer_end
    return "".join(parts) + markdown[at:]


def _source(number: int, hit: Hit) -> str:
    address = web_address(hit)
    link = (
        f' · <a href="{html.escape(address)}" target="_blank" rel="noreferrer">{html.escape(address)}</a>'
        if address
        else ""
    )
    credit = "".join(f" · {html.escape(note)}" for note in (hit.credit, standing(hit)) if note)
    if hit.origin != Origin.WRITTEN:
        credit += f' · <a href="/v1/passages/{hit.passage_id}/picture" target="_blank">see the original</a>'
    title = _marked(as_text(label(hit)))
    where = f"<p><code>{html.escape(place(hit.location, hit.collection))}</code>{link}{credit}</p>"
    return f"<details><summary>[{number}] {title}</summary>\n\n{_marked(as_text(hit.text))}\n\n{where}</details>"


def _page(answer: Answer) -> str:
    """The answer, with its graphs, and each source as a fold that opens on its whole passage."""
    body = body_of(answer.text)
    parts = [_marked(body)]
    for plot in answer.plots:
        picture = base64.b64encode(plot.svg.encode()).decode()
        parts.append(f'<img src="data:image/svg+xml;base64,{picture}" alt="The graph of {html.escape(plot.formula)}">')
    if answer.citations:
        parts += [SOURCES_HEADING, "\n".join(_source(number, hit) for number, hit in enumerate(answer.citations, 1))]
    closing = [part for part in answer.text[len(body) :].split("\n\n") if part.startswith(("*Read as", "*Written"))]
    return "\n\n".join([*parts, *map(_marked, closing)])


def mount_chat(app: FastAPI, agent: Agent) -> FastAPI:
    # Only these can be chosen: a page's user must not be able to name an address for the server to call.
    own = agent.model.name if agent.model else _NO_MODEL
    models = list(dict.fromkeys([own, _NO_MODEL, LOCAL]))

    @cache
    def agent_with(model: str) -> Agent:
        return agent if model == own else Agent(agent.library, model, nli=agent.nli, budget=agent.budget)

    def reply(
        question: str, collections: list[str], model: str, audience: str, shown: list[Any], answers: list[Answer]
    ) -> Iterator[_Reply]:
        """The emptied box; the conversation twice, to show and to keep on the server; and its answers."""
        if not question.strip():
            yield "", shown, shown, answers
            return
        answers = answers[-_KEPT:] if shown else []
        asked = [*shown[-2 * _KEPT :], {"role": "user", "content": _marked(as_text(question, verbatim=True))}]

        def showing(text: str) -> _Reply:
            messages = [*asked, {"role": "assistant", "content": text}]
            return "", messages, messages, answers

        about = next((each.citations[0].passage_id for each in reversed(answers) if each.citations), None)
        try:
            if model != _NO_MODEL:
                yield showing("*The model is at work.*" + " *Its first use downloads it.*" * (model == LOCAL))
            who = None if audience == _ANYONE else audience
            for event in agent_with(model).stream(
                question, collections=collections, about=about, history=answers, audience=who
            ):
                if isinstance(event, Partial):
                    yield showing(_marked(event.text))
                elif isinstance(event, Answer):
                    answers = [*answers, event]
                    yield showing(_page(event))
        except MathciteError as error:
            yield showing(as_text(str(error)))

    def collection_names() -> gr.Dropdown:
        return gr.Dropdown(choices=[holding.name for holding in agent.library.holdings()])

    def example(chosen: gr.SelectData, collections: list[str], model: str, audience: str) -> Iterator[_Reply]:
        yield from reply(chosen.value["text"], collections, model, audience, [], [])

    with gr.Blocks(title="mathcite", analytics_enabled=False, fill_height=True) as page:
        chat = gr.Chatbot(
            latex_delimiters=_DELIMITERS,
            examples=[{"text": text} for text in _EXAMPLES],
            placeholder="# mathcite\nAsk a mathematical question, in plain typing or LaTeX.",
            show_label=False,
            buttons=[],
            line_breaks=False,
            allow_tags=False,
            feedback_options=None,
            scale=1,
        )
        box = gr.Textbox(label="Question", placeholder="why is √2 irrational?", submit_btn=True, autofocus=True)
        with gr.Row():
            chosen = gr.Dropdown([], value=[], label="Only in these collections", multiselect=True)
            model = gr.Dropdown(models, value=own, label="Model")
            audience = gr.Dropdown([_ANYONE, *map(str, Audience)], value=_ANYONE, label="Written for")
        shown, answers = gr.State([]), gr.State([])
        choices, outputs = [chosen, model, audience], [box, chat, shown, answers]
        box.submit(reply, [box, *choices, shown, answers], outputs, concurrency_limit=8, api_visibility="private")
        chat.example_select(example, choices, outputs, concurrency_limit=8, api_visibility="private")
        chat.clear(list, outputs=shown, api_visibility="private")
        page.load(collection_names, outputs=chosen, api_visibility="private")
    theme = gr.themes.Soft(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    mounted: FastAPI = gr.mount_gradio_app(
        app, page, "/", theme=theme, footer_links=[], run_history=False, ssr_mode=False
    )
    return mounted
