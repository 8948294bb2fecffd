"""One process that serves the web page and the API."""

import gc
import logging
import os
import re
import socket
import sys
import threading
import time
from asyncio import CancelledError
from contextlib import closing, suppress

from mathcite.agent.agent import Agent
from mathcite.errors import MathciteError, Unavailable
from mathcite.settings import Settings

_IDLE_SECONDS = 60


def listen(host: str, port: str, settings: Settings) -> socket.socket:
    from mathcite.ui.api.guard import is_loopback

    if settings.url and not re.fullmatch(r"https?://[^/?#@\s]+/?", settings.url):
        raise MathciteError("MATHCITE_URL must be an address with no path, such as https://maths.example.org")
    if settings.token and settings.token == settings.ask_token:
        raise MathciteError("MATHCITE_ASK_TOKEN must differ from MATHCITE_TOKEN, or it could change the library")
    if not (is_loopback(host) or settings.token or settings.ask_token):
        raise MathciteError(f"serving on {host} opens the library to others: set MATHCITE_TOKEN to a secret first")
    try:
        listener = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "no such address or port"
        raise MathciteError(f"can't listen on {host}:{port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an acknowledgement
    return listener


def run(agent: Agent, listener: socket.socket, settings: Settings) -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(sys.maxsize)  # or it runs pandas after every event
    import uvicorn

    from mathcite.agent.serving.service import Service
    from mathcite.agent.serving.watching import Watcher
    from mathcite.tools import worker
    from mathcite.ui.api.app import create_api
    from mathcite.ui.api.guard import Guard
    from mathcite.ui.page.page import mount_page

    worker.warm_up()
    service = Service(agent)
    api = create_api(service)
    app = Guard(mount_page(api, service), service, settings)
    api.openapi()
    _warm_up(agent)
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(f"mathcite is at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2, timeout_keep_alive=75)
    logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
    with closing(service.jobs), closing(Watcher(agent.library, service.jobs)) as watcher:
        watcher.start()
        uvicorn.Server(config).run([listener])


def _is_a_fault(record: logging.LogRecord) -> bool:
    """An open page holds a stream, which has to be cut when the server stops."""
    is_cut = record.exc_info and isinstance(record.exc_info[1], CancelledError)
    return not (is_cut or "graceful shutdown" in str(record.msg))


def _warm_up(agent: Agent) -> None:
    """Loading a model or collecting garbage holds the interpreter, and no request is answered meanwhile."""
    for question in ("why is $a^2 + b^2 = c^2$ in a right triangle?", "plot x"):
        with suppress(Unavailable):  # it may be up by the first request
            Agent(agent.library).ask(question)
    sys.setswitchinterval(0.001)  # the loop needs the interpreter several times for each reply
    # What survives a full collection is left out of the next, which is then short however full the caches are.
    gc.callbacks.append(lambda phase, about: gc.freeze() if (phase, about["generation"]) == ("stop", 2) else None)
    gc.set_threshold(700, 10, 2)
    gc.collect()
    threading.Thread(target=_collect_when_idle, daemon=True).start()


def _collect_when_idle() -> None:
    """Everything, once after each busy spell, since some of what was left out has since become garbage."""
    was_busy = False
    while True:
        before = time.process_time()
        time.sleep(_IDLE_SECONDS)
        is_busy = time.process_time() - before > 1
        if was_busy and not is_busy:
            gc.unfreeze()
            gc.collect()
        was_busy = is_busy
