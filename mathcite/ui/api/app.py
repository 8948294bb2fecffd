"""The routes as one application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from mathcite.agent.serving.service import Service
from mathcite.ui.api import asking, completions, entering, keeping, owning, tutoring
from mathcite.ui.api.guard import HEALTHY
from mathcite.ui.api.refusals import RESPONSES, handle_errors
from mathcite.ui.connecting.mcp_server import over_http

THREADS = 256  # most only wait, for a search's turn, the checker or a model


def create_api(service: Service) -> FastAPI:
    """It needs a `Guard` in front of it, to say who each request is from."""
    mcp = over_http(service)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = THREADS
        async with mcp.router.lifespan_context(mcp):
            yield

    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="mathcite", version=version("mathcite"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.service = service
    handle_errors(app)
    for part in (asking, entering, tutoring, keeping, owning, completions):
        app.include_router(part.router, responses=RESPONSES, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.router.routes.extend(mcp.routes)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return HEALTHY

    return app
