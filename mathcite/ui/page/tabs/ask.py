"""Ask: a conversation, and the list of earlier ones."""

import secrets
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import gradio as gr

from mathcite.agent.answer import Answer, Partial
from mathcite.agent.audience import Audience
from mathcite.agent.models.loading import LOCAL
from mathcite.agent.serving.conversations import Exchange
from mathcite.agent.serving.desk import Desk
from mathcite.errors import MathciteError
from mathcite.formulas.finding.prose import shorten
from mathcite.ui.page.views.answers import exchange, turn
from mathcite.ui.page.views.markup import alert, attributed, button, fold, rendered, typed
from mathcite.ui.page.wiring import EVENT, DeskOf, alerting, entry, sent, view

_EXAMPLES = (
    "why is |<u,v>|^2 <= <u,u><v,v>?",
    "is (a+b)^2 the same as a^2 + b^2?",
    "solve x^2 - 5x + 6 = 0",
    "what is an eigenvalue?",
)
_ANYONE, _LISTED, _SHOWN = "anyone", 50, 30


def _welcome() -> str:
    examples = "".join(
        f'<button type="button" class="example"{attributed({"data-ask": text})}>'
        f"{typed(text).replace(' tabindex=', ' data-tabindex=')}</button>"
        for text in _EXAMPLES
    )
    invitation = "Ask in plain typing, or build, photograph or draw a formula. Click any formula to do more with it."
    return f'<div class="welcome"><p>{invitation}</p><div class="examples">{examples}</div></div>'


def _log(html: str = "") -> str:
    return f'<div role="log" aria-label="The latest answer">{html}</div>'


def _earlier(desk: Desk, conversation: str) -> str:
    with alerting():
        exchanges = list(enumerate(desk.conversation(conversation)))
        left_out = f'<p class="whence">The export has the {len(exchanges) - _SHOWN} before these.</p>'
        return left_out * (len(exchanges) > _SHOWN) + "".join(exchange(own, n) for n, own in exchanges[-_SHOWN:])
    return ""


def _bar(desk: Desk, current: str) -> str:
    conversations = desk.conversations.all() if desk.user.name else []
    rows = "".join(
        f'<li><span class="said">{typed(shorten(each.question, 200))}</span> <small>{each.time[:10]}</small> '
        f"{button('Open', action='open', id=each.id)} "
        f"{button('Delete', action='delete', id=each.id, confirm='Delete this conversation?')}</li>"
        for each in conversations[:_LISTED]
    )
    tools = ""
    if any(each.id == current for each in conversations):
        export = f'<a href="/v1/conversations/{quote(current, safe="")}/markdown" download>Export as Markdown</a>'
        tools = f"<p>{button('New conversation', action='new')} {export}</p>"
    return rows and f'<div class="bar">{fold("Conversations", f"<ul class=bare>{rows}</ul>")}{tools}</div>'


def build(page: gr.Blocks, tab: gr.Tab, desk_of: DeskOf) -> None:
    conversation, bar, earlier, latest = gr.State(""), view(), view(), view(_log(), elem_id="latest")
    box = entry("question", "Question", "Ask", "why is sqrt(2) irrational?", elem_id="asking")
    with gr.Accordion("Options", open=False), gr.Row():
        # The choices are each user's own, and the desk checks them.
        chosen = gr.Dropdown([], value=[], label="Only in these collections", multiselect=True, allow_custom_value=True)
        model = gr.Dropdown([], label="Model", allow_custom_value=True)
        audience = gr.Dropdown([_ANYONE, *map(str, Audience)], value=_ANYONE, label="Written for")
    shown = [conversation, bar, earlier, latest]

    def opened(desk: Desk, which: str) -> tuple[str, str, str, str]:
        return which, _bar(desk, which), _earlier(desk, which) if which else _welcome(), _log()

    def collections(request: gr.Request) -> gr.Dropdown:
        return gr.Dropdown(choices=desk_of(request).library.collections())

    def arrive(request: gr.Request) -> tuple[Any, ...]:
        desk = desk_of(request)
        last = next((each.id for each in desk.conversations.all()), "") if desk.user.name else ""
        return *opened(desk, last), collections(request), gr.Dropdown(choices=desk.models, value=desk.models[0])

    def manage(current: str, event: gr.EventData, request: gr.Request) -> tuple[str, str, str, str]:
        desk, action, which = desk_of(request), sent(event, "action"), sent(event, "id")
        if action == "delete":
            with alerting():
                desk.conversations.delete(which)
            which = "" if which == current else current
        return opened(desk, which)

    def ask(
        current: str, names: list[str], writer: str | None, who: str, event: gr.EventData, request: gr.Request
    ) -> Iterator[tuple[Any, ...]]:
        desk, question, same = desk_of(request), sent(event, "text"), gr.skip()
        current = current or secrets.token_hex(8)
        waiting = "Working on it…" + " The model’s first use downloads it." * (writer == LOCAL)
        yield (
            current,
            same,
            _earlier(desk, current),
            _log(turn(shorten(question, 2000), f'<p class="waiting">{waiting}</p>')),
        )
        try:
            for step in desk.stream(
                question,
                conversation=current if desk.user.name else None,
                model=writer,
                illustrate=True,
                collections=names,
                audience=None if who == _ANYONE else who,
            ):
                if isinstance(step, Partial):
                    yield current, same, same, _log(turn(question, rendered(step.text)))
                elif isinstance(step, Answer):
                    yield current, _bar(desk, current), same, _log(exchange(Exchange(question, step), -1))
        except MathciteError as error:
            yield current, same, same, _log(turn(shorten(question, 2000), alert(error)))

    box.submit(ask, [conversation, chosen, model, audience], shown, **EVENT)
    bar.click(manage, conversation, shown, **EVENT)
    tab.select(collections, None, chosen, **EVENT)
    page.load(arrive, None, [*shown, chosen, model], **EVENT)
