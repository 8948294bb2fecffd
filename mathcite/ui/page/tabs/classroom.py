"""Class: the learners' links, the mode, and what the class finds hard."""

from collections.abc import Callable, Sequence
from html import escape

import gradio as gr

from mathcite.retrievers.people.classroom import Overview, Tally
from mathcite.settings import Settings
from mathcite.ui.account import count
from mathcite.ui.api.owning import link_for
from mathcite.ui.page.views.markup import button, typed
from mathcite.ui.page.wiring import EVENT, ONE_AT_A_TIME, THE_LAST_WINS, DeskOf, alerting, sent, view

_OPEN_TO_ALL = (
    '<p class="whence">This server has no token, so only this computer can reach it, and anyone here can be the '
    "teacher. To teach a class, set MATHCITE_TOKEN and start it with --host 0.0.0.0.</p>"
)


def _tallies(heading: str, tallies: Sequence[Tally], shown: Callable[[str], str]) -> str:
    rows = "".join(
        f'<li><span class="said">{shown(each.text)}</span> '
        f"<small>{count(each.times, 'time')}, by {count(each.learners, 'learner')}</small></li>"
        for each in tallies
    )
    return f"<h2>{heading}</h2>" + (f"<ol>{rows}</ol>" if rows else '<p class="whence">None so far.</p>')


def _overview(own: Overview) -> str:
    rows = "".join(
        f"<li><b>{escape(each.name)}</b> "
        + (
            button("Revoke", action="revoke", id=each.name, name=f"Revoke the link of {each.name}")
            if each.has_link
            else "<small>revoked</small>"
        )
        + "</li>"
        for each in own.learners
    )
    return (
        (rows and f'<h2>Learners</h2><ul class="bare columns">{rows}</ul>')
        + _tallies("Commonest mistakes", own.mistakes, escape)
        + _tallies("Questions that went unanswered", own.unanswered, typed)
    )


def _links(links: dict[str, str]) -> str:
    rows = "".join(f"<li><b>{escape(name)}</b> <code>{escape(link)}</code></li>" for name, link in links.items())
    table = "\n".join(f"{name}\t{link}" for name, link in links.items())
    advice = f"Give each learner their own. They are shown only now. {button('Copy them all', copy=table)}"
    return f'<p role="status">{advice}</p><ul class="bare">{rows}</ul>'


def build(page: gr.Blocks, tab: gr.Tab, desk_of: DeskOf) -> None:
    view(_OPEN_TO_ALL, visible=not Settings().token)
    mode = gr.Checkbox(
        label="Hints only",
        info="Learners get hints in place of results, and the library’s examples, proofs and solutions are hidden.",
    )
    names = gr.Textbox(label="New learners, one name to a line", lines=3)
    invite = gr.Button("Make their links", variant="primary")
    links, overview = view(), view()

    def show(event: gr.EventData, request: gr.Request) -> str:
        with alerting() as alerts:
            classroom = desk_of(request).classroom
            if sent(event, "action") == "revoke":
                classroom.revoke(sent(event, "id"))
            return _overview(classroom.overview())
        return alerts[0]

    def is_hints_only(request: gr.Request) -> bool:
        with alerting():
            return desk_of(request).classroom.is_hints_only()
        return False

    def set_mode(is_on: bool, request: gr.Request) -> bool:
        with alerting():
            desk_of(request).set_hints_only(bool(is_on))
            return bool(is_on)
        return False

    def make_links(listed: str, request: gr.Request) -> tuple[str, str]:
        with alerting() as alerts:
            tokens = desk_of(request).classroom.invite(filter(str.strip, (listed or "").splitlines()))
            base = request.headers.get("origin") or str(request.base_url)  # which the guard has checked
            return "", _links({name: link_for(token, base) for name, token in tokens.items()})
        return listed, alerts[0]

    gr.on([tab.select, overview.click], show, None, overview, **EVENT)
    tab.select(is_hints_only, None, mode, **EVENT)
    mode.input(set_mode, mode, mode, **THE_LAST_WINS)
    invite.click(make_links, names, [names, links], **ONE_AT_A_TIME).then(show, None, overview, **EVENT)
