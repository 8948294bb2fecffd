"""Library: what it holds, the changes being made to it, and the user's notes."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import PurePath
from typing import Any

import gradio as gr

from mathcite.agent.serving.desk import Desk
from mathcite.agent.serving.jobs import Job, State
from mathcite.retrievers.hits import Holding
from mathcite.sources.documents import Problem
from mathcite.sources.files.open_collections import OPEN_COLLECTIONS
from mathcite.ui.account import count, summary
from mathcite.ui.page.views.markup import button, fold, rendered
from mathcite.ui.page.views.passages import note
from mathcite.ui.page.wiring import EVENT, ONE_AT_A_TIME, DeskOf, alerting, sent, view

_MOST_ROWS, _MOST_JOBS = 200, 8


def _list(rows: Sequence[str], total: int) -> str:
    more = f"<li>and {total - len(rows):,} more</li>" * (total > len(rows))
    return f'<ul class="bare">{"".join(rows)}{more}</ul>'


def _faults(title: str, faults: Sequence[Problem], **attributes: object) -> str:
    rows = [f"<li>{escape(str(replace(each, path=PurePath(each.path).name)))}</li>" for each in faults[:_MOST_ROWS]]
    return fold(f"{title} ({len(faults):,})", _list(rows, len(faults)), **attributes) if faults else ""


def _job(job: Job) -> str:
    inside = f'<p class="alert">It failed: {escape(job.error)}.</p>' if job.error else ""
    if job.state == State.QUEUED:
        inside = "<p>Waiting its turn.</p>"
    elif job.state == State.RUNNING:
        amount = f' value="{job.done}" max="{job.total}"' if job.total else ""
        stage = f"{escape(job.stage)}: {job.done:,} of {job.total:,}" if job.total else "Starting"
        inside = f'<p><progress{amount} aria-label="Progress"></progress> {stage}</p>'
    elif report := job.report:
        inside += "".join(f"<p>{escape(line)}</p>" for line in summary(report)) * (not job.error)
        inside += _faults("Could not be read", report.problems, open="")
        inside += _faults("Skipped or not understood", report.notes)
    elif not job.error:
        inside = f"<p>Removed {count(job.removed, 'document')}.</p>"
    return f'<li class="job"><b>{escape(job.title)}</b>{inside}</li>'


def _held(holding: Holding, name: str, *buttons: str) -> str:
    size = f"{count(holding.documents, 'document')}, {count(holding.passages, 'passage')}"
    return f'<li><b title="{escape(holding.name)}">{escape(name)}</b> <small>{size}</small> {" ".join(buttons)}'


def _holdings(desk: Desk, unfolded: str) -> str:
    def remover(name: str, **which: str) -> str:
        asking = f"Remove {name} from the library?"
        return button("Remove", action="remove", name=f"Remove {name}", confirm=asking, **which) * desk.is_owner

    rows = []
    for collection in desk.library.holdings():
        name, is_open = collection.name, collection.name == unfolded
        lister = button(
            "Hide files" if is_open else "Files", action="files", id=name * (not is_open), name=f"Files of {name}"
        )
        files = desk.library.holdings(name) if is_open else []
        inner = [
            _held(file, short := PurePath(file.name).name, remover(short, id=name, path=file.name)) + "</li>"
            for file in files[:_MOST_ROWS]
        ]
        rows.append(_held(collection, name, lister, remover(name, id=name)) + _list(inner, len(files)) + "</li>")
    folders = ", ".join(map(escape, desk.library.folders())) if desk.is_owner else ""
    watched = folders and f'<p class="whence">Changes in these folders are followed: {folders}</p>'
    return f"<h2>Collections</h2>{_list(rows, 0) if rows else '<p>The library is empty.</p>'}{watched}"


def _notes(desk: Desk) -> str:
    notes = desk.notes.all() if desk.user.name else []
    rows = [
        note(
            each,
            f"<small>on {rendered(each.about, inline=True)}</small> {button('Open', passage=each.passage_id)} "
            + button("Delete", action="unnote", id=each.id, name="Delete this note"),
        )
        for each in notes[::-1][:_MOST_ROWS]
    ]
    advice = '<p class="whence">Open a passage from an answer or a search to write a note on it.</p>'
    return f"<h2>Your notes</h2>{_list(rows, len(notes)) if rows else advice}"


def _adding() -> str:
    rows = [
        f"<li><b>{escape(each.title)}</b> <small>{escape(each.licence)}</small> "
        f"{button('Add', action='download', id=each.name, name=f'Add {each.title}')}</li>"
        for each in OPEN_COLLECTIONS
    ]
    return f"<file-drop></file-drop>{fold('Or download an open collection', _list(rows, 0))}"


def build(page: gr.Blocks, tab: gr.Tab, desk_of: DeskOf) -> None:
    adding, jobs, holdings, notes = view(), view(), view(), view(elem_id="notes")
    unfolded, timer = gr.State(""), gr.Timer(1, active=False)
    shown = [unfolded, adding, jobs, holdings, notes, timer]

    def show(collection: str, event: gr.EventData, request: gr.Request) -> tuple[Any, ...]:
        desk, action, which = desk_of(request), sent(event, "action"), sent(event, "id")
        with alerting() as alerts:
            if action == "files":
                collection = which
            elif action == "remove":
                desk.jobs.remove(which, sent(event, "path") or None)
            elif action == "download":
                desk.jobs.download(which)
            elif action == "unnote" and which.isdecimal():
                desk.notes.delete(int(which[:18]))
        own = desk.jobs.all() if desk.is_owner else []
        is_busy = not all(job.is_over for job in own)
        listed = f'<ul class="bare" aria-label="Changes">{"".join(map(_job, own[:_MOST_JOBS]))}</ul>' * bool(own)
        parts = _adding() * desk.is_owner, "".join(alerts) + listed, _holdings(desk, collection), _notes(desk)
        return collection if action == "files" else gr.skip(), *parts, gr.Timer(active=is_busy)

    gr.on([tab.select, adding.click, holdings.click, notes.click], show, unfolded, shown, **EVENT)
    timer.tick(show, unfolded, shown, **ONE_AT_A_TIME)
