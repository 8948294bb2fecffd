"""Checked and cited answers to mathematical questions."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mathcite.agent.agent import Agent
    from mathcite.agent.answer import Answer, Status
    from mathcite.errors import FormulaError, MathciteError
    from mathcite.formulas.finding.prose import find_formulas
    from mathcite.formulas.formula import Formula, parse
    from mathcite.retrievers.hits import Hit
    from mathcite.retrievers.library import Library
    from mathcite.tools.compare import compare
    from mathcite.tools.verdict import Relation, Verdict

__all__ = [
    "Agent", "Answer", "Formula", "FormulaError", "Hit", "Library", "MathciteError", "Relation", "Status", "Verdict",
    "compare", "find_formulas", "parse",
]  # fmt: skip

# Each is imported on first use, so that parsing a formula doesn't wait for LangGraph.
_HOMES = {
    "Agent": "agent.agent", "Answer": "agent.answer", "Status": "agent.answer", "FormulaError": "errors",
    "MathciteError": "errors", "find_formulas": "formulas.finding.prose", "Formula": "formulas.formula",
    "parse": "formulas.formula", "Hit": "retrievers.hits", "Library": "retrievers.library", "compare": "tools.compare",
    "Relation": "tools.verdict", "Verdict": "tools.verdict",
}  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mathcite' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"mathcite.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
