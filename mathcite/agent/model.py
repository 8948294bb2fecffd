"""The optional language model. It only suggests what to search for, so nothing that it says reaches the user."""

from typing import TYPE_CHECKING

from mathcite.errors import MathciteError
from mathcite.prompts import load_prompt

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def load_model(model: "str | BaseChatModel") -> "tuple[str, BaseChatModel]":
    if not isinstance(model, str):
        return str(getattr(model, "model_name", None) or getattr(model, "model", None) or type(model).__name__), model
    from langchain.chat_models import init_chat_model

    try:
        return model, init_chat_model(model)
    except Exception as error:  # each provider's package has its own errors
        raise MathciteError(f"the model {model} can't be loaded: {str(error).strip().splitlines()[0]}") from error


def suggest_search(model: "BaseChatModel", question: str) -> str:
    """The usual name of what the question is about."""
    reply = model.invoke([("system", load_prompt("suggest_search")), ("human", question)])
    return " ".join(reply.text.split()[:20])
