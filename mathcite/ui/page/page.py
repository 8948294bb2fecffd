"""The tabs as one page, beside the API."""

import re
from html import escape
from pathlib import Path

import gradio as gr
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.staticfiles import StaticFiles

from mathcite.agent.serving.service import Service
from mathcite.agent.serving.users import Role
from mathcite.ui.api.app import THREADS
from mathcite.ui.page import fragments
from mathcite.ui.page.tabs import ask, classroom, library, search, tutor
from mathcite.ui.page.wiring import EVENT, desks, view

_STATIC = Path(__file__).parent / "static"
_HEAD = '<link rel="stylesheet" href="/page/static/page.css"><script type="module" src="/page/static/page.js"></script>'
_TABS = {"Ask": ask, "Search": search, "Tutor": tutor, "Library": library, "Class": classroom}
# Gradio has many more, which serve files, fetch addresses, take uploads and show other users' activity.
_OPEN = re.compile(
    r"/(?:|config/?|theme\.css|favicon\.ico|manifest\.json|(?:assets|static|svelte)/.*"
    r"|gradio_api/(?:queue/join|queue/data|heartbeat/[\w-]+|cancel|app_id|info/?))"
)


def _names_a_file(value: object) -> bool:
    if isinstance(value, dict):
        return "meta" in value or any(map(_names_a_file, value.values()))
    return isinstance(value, list) and any(map(_names_a_file, value))


async def _only_what_the_page_needs(request: Request) -> None:
    if not _OPEN.fullmatch(request.scope["path"]):
        raise HTTPException(404)
    # Gradio fetches any input that is shaped like one of its files, whatever the component.
    try:
        is_refused = request.method == "POST" and _names_a_file(await request.json())
    except ValueError, RecursionError:
        is_refused = True
    if is_refused:
        raise HTTPException(422, "the page takes only plain values")


def _header(who: str = "") -> str:
    return f'<header><h1>mathcite</h1><p class="whence">{who}</p></header>'


def mount_page(app: FastAPI, service: Service) -> FastAPI:
    desk_of = desks(service)

    def arrive(request: gr.Request) -> tuple[str, gr.Tab]:
        desk, who = desk_of(request), []
        if desk.user.role == Role.LEARNER:
            who.append(f'{escape(desk.user.name or "")} · <a href="/leave">Leave</a>')
        return _header(" · ".join(["Hints only"] * desk.hints_only + who)), gr.Tab(visible=desk.is_owner)

    with gr.Blocks(title="mathcite", analytics_enabled=False) as page:
        header = view(_header())
        with gr.Tabs():
            for name, module in _TABS.items():
                with gr.Tab(name, elem_id=name.lower(), visible=module is not classroom) as tab:
                    module.build(page, tab, desk_of)
        page.load(arrive, None, [header, tab], **EVENT)
    page.max_threads = THREADS
    app.include_router(fragments.router)
    app.mount("/page/static", StaticFiles(directory=_STATIC))
    mounted: FastAPI = gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=gr.themes.Soft(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]).set(
            button_primary_background_fill="*primary_600",
            block_info_text_color="var(--quiet)",
            block_info_text_size="*text_md",
        ),
        head=_HEAD,
        favicon_path=str(_STATIC / "icon.svg"),
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=False,
        app_kwargs={"dependencies": [Depends(_only_what_the_page_needs)], "docs_url": None, "redoc_url": None},
    )
    return mounted
