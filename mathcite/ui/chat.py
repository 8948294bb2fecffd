"""The chat page."""

import html
from typing import Any

import gradio as gr
from fastapi import FastAPI

from mathcite.agent.agent import Agent
from mathcite.agent.answer import Answer
from mathcite.agent.sources import SOURCES_HEADING, as_text, label, place, standing, web_address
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
_Reply = tuple[str, list[Any], list[Any], str | None]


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
    """The answer, with each source as a fold that opens on its whole passage."""
    body, heading, rest = answer.text.rpartition(SOURCES_HEADING)
    if not answer.citations:
        return _marked(answer.text)
    sources = "\n".join(_source(number, hit) for number, hit in enumerate(answer.citations, 1))
    reading = rest.rpartition("\n\n")[2]
    return f"{_marked(body)}{heading}\n\n{sources}\n\n{_marked(reading)}"


def mount_chat(app: FastAPI, agent: Agent) -> FastAPI:
    def reply(question: str, collections: list[str], history: list[Any], about: str | None) -> _Reply:
        """The emptied box; the conversation twice, to show and to keep on the server; and what "here" now means."""
        if question.strip():
            try:
                answer = agent.ask(question, collections=collections, about=about if history else None)
                text, about = _page(answer), answer.citations[0].passage_id if answer.citations else about
            except MathciteError as error:
                text = as_text(str(error))
            asked = _marked(as_text(question, verbatim=True))
            history = [*history[-100:], {"role": "user", "content": asked}, {"role": "assistant", "content": text}]
        return "", history, history, about

    def collection_names() -> gr.Dropdown:
        return gr.Dropdown(choices=[holding.name for holding in agent.library.holdings()])

    def example(chosen: gr.SelectData, collections: list[str]) -> _Reply:
        return reply(chosen.value["text"], collections, [], None)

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
        with gr.Row():
            box = gr.Textbox(
                label="Question", placeholder="why is √2 irrational?", submit_btn=True, autofocus=True, scale=4
            )
            chosen = gr.Dropdown([], value=[], label="Only in these collections", multiselect=True, scale=1)
        history, about = gr.State([]), gr.State(None)
        box.submit(
            reply,
            [box, chosen, history, about],
            [box, chat, history, about],
            concurrency_limit=8,
            api_visibility="private",
        )
        chat.example_select(example, chosen, [box, chat, history, about], api_visibility="private")
        chat.clear(list, outputs=history, api_visibility="private")
        page.load(collection_names, outputs=chosen, api_visibility="private")
    theme = gr.themes.Soft(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    mounted: FastAPI = gr.mount_gradio_app(
        app, page, "/", theme=theme, footer_links=[], run_history=False, ssr_mode=False
    )
    return mounted
