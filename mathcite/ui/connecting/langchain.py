"""A library as a LangChain retriever, and as tools for a LangChain agent."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from mathcite.agent.agent import Agent
from mathcite.agent.serving.desk import Desk
from mathcite.agent.serving.service import Service
from mathcite.errors import MathciteError
from mathcite.retrievers.library import Library
from mathcite.ui.connecting.toolkit import source, tools


class MathciteRetriever(BaseRetriever):
    library: Library
    k: int = 10
    collections: list[str] | None = None
    kinds: list[str] | None = None
    tags: list[str] | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        hits = self.library.search(
            query,
            self.k if k is None else k,
            collections=self.collections,
            kinds=self.kinds,
            tags=self.tags,
            explain=False,
        )
        return [
            Document(
                hit.text,
                id=hit.passage_id,
                metadata={name: value for name, value in asdict(source(hit)).items() if name != "text"}
                | {"source": hit.location.path, "score": hit.score, "formula": hit.formula},
            )
            for hit in hits
        ]


def _as_json(tool: Callable[..., Any]) -> Callable[..., str]:
    @wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return json.dumps(asdict(tool(**arguments)), ensure_ascii=False)
        except MathciteError as error:
            raise ToolException(str(error)) from None

    return call


def langchain_tools(library: Library | Agent) -> list[BaseTool]:
    """`search`, `ask`, `compare` and `solve`. Each gives JSON, or says what was wrong with its input."""
    service = Service(library if isinstance(library, Agent) else Agent(library))
    return [
        StructuredTool.from_function(_as_json(tool), handle_tool_error=True)
        for tool in tools(lambda: Desk(service, service.owner))
    ]
