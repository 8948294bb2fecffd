"""How the page's own elements reach Python, and who is asking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from mathcite.agent.serving.desk import Desk
from mathcite.agent.serving.service import Service
from mathcite.errors import MathciteError
from mathcite.ui.page.views.markup import alert, attributed

DeskOf = Callable[[gr.Request], Desk]
# A class can all ask at once, and a second line can be entered before the first is marked.
EVENT: dict[str, Any] = {
    "api_visibility": "private",
    "concurrency_limit": None,
    "trigger_mode": "multiple",
    "show_progress": "hidden",
}
ONE_AT_A_TIME: dict[str, Any] = {**EVENT, "trigger_mode": "once"}
THE_LAST_WINS: dict[str, Any] = {**EVENT, "trigger_mode": "always_last"}  # or a slow reply could replace a later one
_FORWARD = "element.addEventListener('mathcite', ({detail}) => trigger(detail.event, detail));"


def desks(service: Service) -> DeskOf:
    return lambda request: Desk(service, request.request.state.user)  # type: ignore[union-attr]


def view(html: str = "", **options: Any) -> gr.HTML:
    """Its `data-action` buttons fire `click`, and its entry `submit`."""
    return gr.HTML(html, js_on_load=_FORWARD, apply_default_css=False, elem_classes="view", **options)


def entry(name: str, label: str, action: str, placeholder: str, keep: bool = False, **options: Any) -> gr.HTML:
    """A box for words and formulas. Unless it is to `keep` its text, it empties when that is sent."""
    attributes = {"id": name, "label": label, "action": action, "placeholder": placeholder} | (
        {"keep": ""} if keep else {}
    )
    return view(f"<math-entry{attributed(attributes)}></math-entry>", **options)


def sent(event: gr.EventData, name: str) -> str:
    data = event._data
    return str(data.get(name, "")).encode(errors="replace").decode() if isinstance(data, dict) else ""


@contextmanager
def alerting() -> Iterator[list[str]]:
    """A list that holds the alert for any error in the block."""
    alerts: list[str] = []
    try:
        yield alerts
    except MathciteError as error:
        alerts.append(alert(error))
