"""One process that serves the chat page and the API."""

import os
import socket
import sys

from mathcite.errors import MathciteError
from mathcite.retrievers.library import Library
from mathcite.settings import Settings
from mathcite.ui.guard import Guard, is_loopback


def listen(host: str, port: str, token: str | None) -> socket.socket:
    if not is_loopback(host) and not token:
        raise MathciteError(f"serving on {host} opens the library to others: set MATHCITE_TOKEN to a secret first")
    try:
        listener = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "no such address or port"
        raise MathciteError(f"can't listen on {host}:{port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an acknowledgement
    return listener


def run(library: Library, listener: socket.socket, settings: Settings) -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    import uvicorn

    from mathcite.agent.agent import Agent
    from mathcite.agent.models.budget import budget_of
    from mathcite.tools import worker
    from mathcite.ui.api import create_api
    from mathcite.ui.chat import mount_chat

    worker.warm_up()
    agent = Agent(library, settings.model, nli=settings.nli, budget=budget_of(settings))
    library.search("a first search loads the model and the indexes")
    app = Guard(mount_chat(create_api(agent), agent), settings.token)
    host, port = listener.getsockname()[:2]
    print(
        f"mathcite is at http://{f'[{host}]' if ':' in host else host}:{port} (Ctrl-C stops it)",
        file=sys.stderr,
        flush=True,
    )
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)).run([listener])
