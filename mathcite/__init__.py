"""Checked and cited answers to mathematical questions."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mathcite.agent.agent import Agent
    from mathcite.agent.answer import Answer, Status
    from mathcite.agent.models.budget import Budget
    from mathcite.agent.tutoring.tutor import Tutor
    from mathcite.agent.tutoring.working import check_steps
    from mathcite.errors import FormulaError, MathciteError
    from mathcite.formulas.finding.prose import find_formulas
    from mathcite.formulas.formula import Formula, parse
    from mathcite.retrievers.hits import Hit
    from mathcite.retrievers.library import Library
    from mathcite.tools.compare import compare
    from mathcite.tools.verdict import Relation, Verdict
    from mathcite.ui.connecting.langchain import MathciteRetriever, langchain_tools

__all__ = [
    "Agent", "Answer", "Budget", "Formula", "FormulaError", "Hit", "Library", "MathciteError", "MathciteRetriever",
    "Relation", "Status", "Tutor", "Verdict", "check_steps", "compare", "find_formulas", "langchain_tools", "parse",
]  # fmt: skip

# Each is imported on first use, so that parsing a formula doesn't wait for LangGraph.
_HOMES = {
    "Agent": "agent.agent", "Answer": "agent.answer", "Status": "agent.answer", "FormulaError": "errors",
    "MathciteError": "errors", "find_formulas": "formulas.finding.prose", "Formula": "formulas.formula",
    "parse": "formulas.formula", "Hit": "retrievers.hits", "Library": "retrievers.library", "compare": "tools.compare",
    "Relation": "tools.verdict", "Verdict": "tools.verdict", "Tutor": "agent.tutoring.tutor",
    "check_steps": "agent.tutoring.working", "Budget": "agent.models.budget",
    "MathciteRetriever": "ui.connecting.langchain", "langchain_tools": "ui.connecting.langchain",
}  # fmt: skip

# ONNX Runtime reports its start to Microsoft as it is imported, before its own switch can be reached.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# httpcore2 2.19 can't connect with a timeout of over 24 days, which is how the hub's client is told to wait for good.
for _name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if os.environ.get(_name, "").isdecimal():
        os.environ[_name] = str(min(int(os.environ[_name]), 7 * 24 * 3600))


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mathcite' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"mathcite.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
