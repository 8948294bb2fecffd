"""A formula in the forms that other programs take."""

from contextlib import suppress
from dataclasses import dataclass

from mathcite.errors import FormulaError
from mathcite.formulas.formula import Formula, parse_copied
from mathcite.tools import worker

_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Exported:
    latex: str
    mathml: str
    python: str | None  # a SymPy program that binds it to `e`; None if part of it has no known meaning


def as_python(formula: Formula) -> str:
    import sympy

    return f"from sympy import *\n\n{sympy.python(formula.to_sympy())}\n"


def exported(latex: str, python: bool = True) -> Exported:
    formula, program = parse_copied(latex), None
    with suppress(FormulaError, TimeoutError, worker.Failure):  # SymPy works out 9^9^9 as it builds it
        program = worker.run(f"{__name__}:as_python", formula, seconds=_SECONDS) if python else None
    return Exported(
        formula.latex, formula.mathml.replace("<math", '<math xmlns="http://www.w3.org/1998/Math/MathML"', 1), program
    )
