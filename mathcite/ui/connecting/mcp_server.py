"""The tools as an MCP server, on standard input and output or over HTTP."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.applications import Starlette

from mathcite.agent.serving.desk import Desk
from mathcite.agent.serving.service import Service
from mathcite.agent.serving.users import User
from mathcite.errors import MathciteError
from mathcite.ui.connecting.toolkit import tools

_user: ContextVar[User] = ContextVar("user")


def _explaining(tool: Callable[..., object]) -> Callable[..., object]:
    """The SDK withholds the message of any other exception."""

    @wraps(tool)
    def call(**arguments: object) -> object:
        try:
            return tool(**arguments)
        except MathciteError as error:
            raise ToolError(str(error)) from None

    return call


def _server(service: Service, user_of: Callable[[Any], User]) -> MCPServer:
    async def identify(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        _user.set(user_of(ctx.request))
        return await call_next(ctx)

    server = MCPServer("mathcite", version=version("mathcite"), log_level=None, middleware=[identify])
    for tool in tools(lambda: Desk(service, _user.get())):
        server.add_tool(_explaining(tool), annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    return server


def over_stdio(service: Service) -> None:
    _server(service, lambda _: service.owner).run("stdio")


def over_http(service: Service) -> Starlette:
    """With no sessions, so that each call is by whoever the guard found its own request to be from."""
    checked_by_the_guard = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    return _server(service, lambda request: request.state.user).streamable_http_app(
        stateless_http=True, json_response=True, transport_security=checked_by_the_guard
    )
