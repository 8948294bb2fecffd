"""From a model's name to a LangChain chat model."""

import re
from typing import TYPE_CHECKING, NamedTuple

from mathcite.errors import MathciteError
from mathcite.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

LOCAL = "local"
HOW_TO_TURN_ONE_ON = (
    "`--model local` runs an open one on this computer, and `--model` also takes a name such as `ollama:qwen3`. "
    "In the web page, choose one under *Options*."
)
_TIMEOUT = 300  # only so that an abandoned request ends: a budget decides how long an answer waits


class Model(NamedTuple):
    name: str
    chat: BaseChatModel


def load_model(model: str | BaseChatModel | Model | None) -> Model | None:
    if isinstance(model, Model):
        return model
    if model is None or (isinstance(model, str) and model.strip().lower() in ("", "none")):
        return None
    if not isinstance(model, str):
        name = getattr(model, "model_name", None) or getattr(model, "model", None)
        return Model(name if isinstance(name, str) else type(model).__name__, model)
    model = model.strip()
    if model.partition(":")[0] == LOCAL:
        from mathcite.agent.models.local import local_model

        local = local_model(model.partition(":")[2])
        return Model(local.model_name, local)
    try:
        return _at_address(model) if re.match("https?://", model, re.I) else _from_provider(model)
    except Exception as error:  # each provider's package has its own errors
        cause = str(error).strip().partition("\n")[0]
        raise MathciteError(f"the model {_without_password(model)} can't be loaded: {cause}") from error


def _without_password(name: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", name)


def _from_provider(name: str) -> Model:
    from langchain.chat_models import init_chat_model

    if name.startswith(("openai:", "anthropic:")):
        return Model(name, init_chat_model(name, timeout=_TIMEOUT, max_retries=1))
    return Model(name, init_chat_model(name))


def _at_address(address: str) -> Model:
    """`http://host/v1#name`. With no name, it is the first that the server lists."""
    import httpx
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    base, _, name = address.partition("#")
    base = base.rstrip("/").removesuffix("/chat/completions")
    base += "" if httpx.URL(base).path.strip("/") else "/v1"
    # Always a key of our own: the client would otherwise send OPENAI_API_KEY to whoever this is.
    key = Settings().model_key or "none"
    if not name:
        try:
            listed = httpx.get(f"{base}/models", headers={"Authorization": f"Bearer {key}"}, timeout=5)
            name = str(listed.json()["data"][0]["id"])
        except httpx.HTTPError, ValueError, LookupError, TypeError:
            name = "default"  # a server with one model takes any name, and one that is down may come up
    chat = ChatOpenAI(model=name, base_url=base, api_key=SecretStr(key), timeout=_TIMEOUT, max_retries=1)
    return Model(f"{name} at {httpx.URL(base).netloc.decode()}", chat)
