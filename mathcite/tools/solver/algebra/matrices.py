"""Determinants, inverses, ranks, null spaces, eigenvalues, and the products of vectors."""

from typing import Any

import sympy

from mathcite.formulas.tree import Node, build
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import tidiest
from mathcite.tools.solver.algebra.real_line import polynomial_roots
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.solver.work import Work


def _matrix(task: Task, square: bool = True) -> tuple[Work, Any, str]:
    _, node = givens.expression(task)
    node = node.children[0] if node.text == "det" and "determinant" in task.words else node
    work = Work(node)
    matrix = work.value(node)
    if not isinstance(matrix, sympy.MatrixBase) or (square and not matrix.is_square):
        raise Misread
    return work, matrix, math(node)


def _numeric(task: Task, square: bool = True) -> tuple[Work, Any, str]:
    """With letters in it, a matrix's rank and its spaces depend on their values."""
    work, matrix, shown = _matrix(task, square)
    if matrix.free_symbols:
        raise Misread
    return work, matrix, shown


def whole(vector: Any) -> Any:
    """A multiple with no fractions in it."""
    vector = vector.applyfunc(tidiest)
    return (
        vector * sympy.ilcm(1, *(term.as_coeff_Mul()[0].q for entry in vector for term in sympy.Add.make_args(entry)))
    ).expand()


def determinant(task: Task) -> Solution:
    work, matrix, shown = _matrix(task)
    value = tidiest(matrix.det())
    work.confirm(value - matrix.det(method="berkowitz"))
    return Solution(
        f"The determinant is ${work.latex(value)}$.",
        work.latex(value),
        f"Find the determinant of {shown}",
        "by a second method",
        rule="determinant",
    )


def inverse(task: Task) -> Solution:
    work, matrix, shown = _matrix(task)
    if tidiest(matrix.det()) == 0:
        return Solution("There is no inverse: the determinant is $0$.", None, f"Invert {shown}")
    found = tidiest(matrix.inv())
    work.confirm(found * matrix - sympy.eye(matrix.rows))
    provided = f", provided that ${work.latex(tidiest(matrix.det()))} \\ne 0$" if matrix.det().free_symbols else ""
    rule = "inverse of a 2 by 2 matrix" * (matrix.rows == 2)
    return Solution(
        f"The inverse is ${work.latex(found)}${provided}.",
        work.latex(found),
        f"Invert {shown}",
        "by multiplying back",
        rule=rule,
    )


def rank(task: Task) -> Solution:
    _, matrix, shown = _numeric(task, square=False)
    found = matrix.rank(simplify=True)
    check = "against the dimension of the null space" * (found + len(matrix.T.nullspace(simplify=True)) == matrix.rows)
    return Solution(f"The rank is ${found}$.", str(found), f"Find the rank of {shown}", check)


def row_reduce(task: Task) -> Solution:
    work, matrix, shown = _numeric(task, square=False)
    reduced = tidiest(matrix.rref(simplify=True)[0])
    work.confirm(*(reduced * vector for vector in matrix.nullspace()))
    return Solution(
        f"The reduced row echelon form is ${work.latex(reduced)}$.",
        work.latex(reduced),
        f"Row reduce {shown}",
        "against the null space",
    )


def trace(task: Task) -> Solution:
    work, matrix, shown = _matrix(task)
    result = work.latex(tidiest(matrix.trace()))
    return Solution(f"The trace is ${result}$.", result, f"Find the trace of {shown}", "by exact arithmetic")


def transpose(task: Task) -> Solution:
    work, matrix, shown = _matrix(task, square=False)
    return Solution(
        f"The transpose is ${work.latex(matrix.T)}$.", work.latex(matrix.T), f"Transpose {shown}", "entry by entry"
    )


def null_space(task: Task) -> Solution:
    work, matrix, shown = _numeric(task, square=False)
    basis = [whole(vector) for vector in matrix.nullspace(simplify=True)]
    work.confirm(*(matrix * vector for vector in basis))
    result = r"\left\{" + ", ".join(map(work.latex, basis)) + r"\right\}" if basis else r"\emptyset"
    statement = (
        f"A basis of the null space is ${result}$."
        if basis
        else "The null space has only the zero vector, so its basis is empty."
    )
    return Solution(
        statement, result, f"Find the null space of {shown}", "by multiplying back", rule="rank-nullity theorem"
    )


def eigenvalues(task: Task) -> Solution:
    work, matrix, shown = _numeric(task)
    unknown = sympy.Symbol("λ")
    polynomial = matrix.charpoly(unknown).as_expr()
    roots = list(polynomial_roots(polynomial, unknown))
    if not all(is_exact for _, is_exact in roots):
        if "eigenvectors" in task.words or "vectors" in task.words:
            raise Misread
        result = ", ".join(str(root.evalf(8)).replace("*I", "i") for root, _ in roots)
        return Solution(f"The eigenvalues are about ${result}$.", result, f"Find the eigenvalues of {shown}")
    values = sorted((root for root, _ in roots), key=lambda root: root.as_real_imag())
    shifted = [matrix - value * sympy.eye(matrix.rows) for value in values]
    work.confirm(*(one.det(method="berkowitz") for one in shifted))
    result = ", ".join(map(work.latex, values))
    statement = f"The eigenvalue{'s are' if len(values) > 1 else ' is'} ${result}$."
    if any("vector" in word for word in task.words):
        spaces = [", ".join(work.latex(whole(vector)) for vector in one.nullspace(simplify=True)) for one in shifted]
        pairs = list(zip(map(work.latex, values), spaces, strict=True))
        statement += (
            " The eigenvectors are spanned by " + "; ".join(f"${space}$ for ${value}$" for value, space in pairs) + "."
        )
        result = "; ".join(f"{value}: {space}" for value, space in pairs)
    steps = (f"The characteristic polynomial is ${work.latex(sympy.factor(polynomial))}$.",)
    return Solution(
        statement,
        result,
        f"Find the eigenvalues of {shown}",
        "by the determinant of each shifted matrix",
        steps,
        "characteristic equation",
    )


def as_column(node: Node) -> Node:
    """A vector written as a tuple, as a matrix."""
    is_vector = node.kind == "tuple" or node.text in ("angled", "inner", "[]")
    return build("matrix", *(build("list", part) for part in node.children)) if is_vector else node


def _listed(task: Task) -> list[Node]:
    """The operands, less the letters that only name what is asked for: "the distance d"."""
    parts = [
        part for node in givens.flattened(task.operands) for part in (node.children if node.kind == "list" else [node])
    ]
    return [part for part in parts if not givens.is_name(part)]


def _vectors(task: Task, count: int) -> tuple[Work, list[Any], str]:
    nodes = [as_column(own.body if (own := givens.definition(node)) else node) for node in _listed(task)]
    work = Work(*nodes)
    vectors = list(map(work.value, nodes))
    if len(vectors) != count or not all(
        isinstance(v, sympy.MatrixBase) and 1 in v.shape and len(v) == len(vectors[0]) for v in vectors
    ):
        raise Misread
    return (
        work,
        [vector.reshape(len(vector), 1) for vector in vectors],
        " and ".join(f"${work.vector(v)}$" for v in vectors),
    )


def dot(task: Task) -> Solution:
    work, (u, v), shown = _vectors(task, 2)
    result = work.latex(tidiest(u.dot(v)))
    return Solution(
        f"The dot product is ${result}$.", result, f"Find the dot product of {shown}", "by exact arithmetic"
    )


def cross(task: Task) -> Solution:
    work, (u, v), shown = _vectors(task, 2)
    if len(u) != 3:
        raise Misread
    product = tidiest(u.cross(v))
    work.confirm(product.dot(u), product.dot(v))
    return Solution(
        f"The cross product is ${work.vector(product)}$.",
        work.vector(product),
        f"Find the cross product of {shown}",
        "to be perpendicular to both",
    )


def distance(task: Task) -> Solution:
    work, (p, q), shown = _vectors(task, 2)
    found = {
        "distance": work.latex(tidiest((p - q).norm())),
        "midpoint": work.vector(tidiest((p + q) / 2)),
    }
    asked = [word for word in found if word in task.words]
    statement = " ".join(f"The {word} is ${found[word]}$." for word in asked)
    return Solution(
        statement,
        ", ".join(found[word] for word in asked),
        f"Find the {' and '.join(asked)} of {shown}",
        "by exact arithmetic",
        rule="distance formula" * ("distance" in asked),
    )
