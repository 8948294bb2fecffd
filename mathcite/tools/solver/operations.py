"""The one table of what can be computed, and `compute`, which runs an entry in the worker."""

from importlib import import_module
from typing import NamedTuple

from mathcite.tools import worker
from mathcite.tools.solver.task import Misread, Solution, Task

SECONDS = 10.0


class Operation(NamedTuple):
    function: str  # `module.function` in this package; it is imported only in the worker
    asked_by: str  # a pattern for the words that ask for it
    options: str = ""  # the options that it honours: with any other, the question is not understood
    words: str = ""  # words that say nothing more than the operation itself does


_FORM = "simplify form simplest write express leave as your in to should contain only with positive exponents"
_EQUATIONS = "equation equations inequality inequalities system systems"
_MATRIX = "matrix its"

_MODULAR = ("evaluate", "simplify", "solve", "modular inverse")

# Each whose pattern is in a question, and that accounts for all of it, is tried in this order.
OPERATIONS = {
    "Laplace transform": Operation("calculus.differential.laplace", r"laplace(?: transform)?", "", "inverse take"),
    "plot": Operation("calculus.graphs.plot", r"plot|graph|sketch|draw", "range", "curve show"),
    "Taylor polynomial": Operation(
        "calculus.series.taylor",
        r"taylor|maclaurin",
        "terms degree at for",
        "expand expansion series polynomial centered centred",
    ),
    "convergence": Operation(
        "calculus.series.convergence",
        r"converges?|convergent|diverges?|divergent|convergence",
        "",
        "whether or sum series sequence improper integral test radius interval absolutely conditionally infinite",
    ),
    "terms": Operation("calculus.series.terms", r"sequence", "terms", "write list"),
    "implicit derivative": Operation(
        "calculus.several_variables.implicit",
        r"implicit(?:ly)?",
        "at",
        "differentiate differentiation derivative use using by to",
    ),
    "gradient": Operation("calculus.several_variables.gradient", r"gradient|grad", "at", "vector"),
    "divergence": Operation("calculus.several_variables.divergence", r"divergence|div", "at", "vector field"),
    "curl": Operation("calculus.several_variables.curl", r"curl", "at", "vector field"),
    "Laplacian": Operation("calculus.several_variables.laplacian", r"laplacian", "at"),
    "tangent": Operation("calculus.functions.tangent", r"tangent", "at", "equation line to curve graph write"),
    "extrema": Operation(
        "calculus.functions.extrema",
        r"extrema|extreme|maxim(?:um|a|i[sz]e)|minim(?:um|a|i[sz]e)|max|min|largest|smallest|greatest|least|highest|lowest"
        r"|critical|stationary|turning",
        "range",
        "all local relative absolute global point points identify classify them as or neither",
    ),
    "domain": Operation("calculus.functions.domain", r"domain|excluded", "intervals", "specify implied natural"),
    "average value": Operation("calculus.functions.average", r"(?:average|mean) (?:value|height)", "range decimals"),
    "arc length": Operation("calculus.functions.arc_length", r"(?:arc )?length", "range decimals", "curve graph"),
    "area": Operation(
        "calculus.functions.area",
        r"area",
        "range decimals",
        "under between bounded enclosed by curve curves graph graphs region",
    ),
    "differentiate": Operation(
        "calculus.basics.differentiate",
        r"differentiate|derivative|slope|gradient|rate of change",
        "for order at decimals",
        "partial instantaneous curve graph point tangent line to",
    ),
    "integrate": Operation(
        "calculus.basics.integrate",
        r"integrate|integral|anti ?derivatives?|primitive|all functions with derivative",
        "for range decimals",
        "definite indefinite improper double triple iterated general most describe",
    ),
    "limit": Operation("calculus.basics.limit", r"limit|lim", "approach at left right decimals", "sequence"),
    "sum": Operation(
        "calculus.basics.add_up", r"sum|add up|add together|add", "for range integers decimals", "series infinite all"
    ),
    "line": Operation(
        "algebra.lines.line",
        r"line",
        "",
        "equation write through passing passes point points with slope parallel perpendicular to which has",
    ),
    "slope": Operation(
        "algebra.lines.slope", r"slope", "", "line through passing passes between points parallel perpendicular to"
    ),
    "distance": Operation(
        "algebra.matrices.distance", r"distance|midpoint", "", "between points line segment joining which connects them"
    ),
    "determinant": Operation("algebra.matrices.determinant", r"determinant|det", "", _MATRIX),
    "matrix inverse": Operation("algebra.matrices.inverse", r"inverse|invert", "", _MATRIX),
    "rank": Operation("algebra.matrices.rank", r"rank", "", _MATRIX),
    "row reduce": Operation(
        "algebra.matrices.row_reduce", r"rref|row reduce|reduced (?:row )?echelon form", "", _MATRIX + " to"
    ),
    "trace": Operation("algebra.matrices.trace", r"trace", "", _MATRIX),
    "transpose": Operation("algebra.matrices.transpose", r"transpose", "", _MATRIX),
    "null space": Operation("algebra.matrices.null_space", r"null ?space|kernel", "", _MATRIX + " basis"),
    "eigenvalues": Operation(
        "algebra.matrices.eigenvalues", r"eigen ?(?:values?|vectors?)", "", _MATRIX + " all corresponding"
    ),
    "dot product": Operation("algebra.matrices.dot", r"(?:dot|scalar|inner) product", "", "vectors"),
    "cross product": Operation("algebra.matrices.cross", r"(?:cross|vector) product", "", "vectors"),
    "modular inverse": Operation(
        "algebra.whole_numbers.modular_inverse", r"inverse", "", "modular multiplicative modulo"
    ),
    "inverse function": Operation("calculus.functions.inverse", r"inverse|invert"),
    "gcd and lcm": Operation(
        "algebra.whole_numbers.common",
        r"gcd|gcf|hcf|lcm|(?:greatest|highest) common (?:divisor|factor)|(?:least|lowest) common multiple",
    ),
    "divisors": Operation("algebra.whole_numbers.divisors", r"factors|divisors", "", "all list positive"),
    "primality": Operation("algebra.whole_numbers.is_prime", r"prime", "", "number"),
    "counting": Operation(
        "algebra.whole_numbers.count",
        r"(?:how many|number of) (?:ways|combinations|permutations|arrangements)",
        "",
        "in there to we choose pick select arrange order from distinct different objects items things people books",
    ),
    "statistics": Operation(
        "probability.describe",
        r"mean|average|median|mode|variance|standard deviation|expected|expectation",
        "decimals",
        "sample population numbers data",
    ),
    "partial fractions": Operation(
        "algebra.forms.partial_fractions",
        r"partial frac(?:tion)?s?",
        "",
        "split into decompose decomposition write express as in",
    ),
    "complete the square": Operation("algebra.forms.complete_the_square", r"complete the square", "", "in on"),
    "single logarithm": Operation(
        "algebra.forms.single_logarithm",
        r"(?:single|one) (?:logarithm|log)",
        "",
        "write express combine condense as into",
    ),
    "coefficient": Operation("algebra.forms.coefficient", r"coefficient", "", "in expansion"),
    "equation with roots": Operation(
        "algebra.forms.with_roots", r"(?:equation|polynomial) (?:with|whose)", "", "quadratic solutions roots zeros"
    ),
    "scientific notation": Operation(
        "algebra.forms.scientific", r"scientific notation", "", "simplify write express number in convert to"
    ),
    "angle": Operation(
        "algebra.forms.angle",
        r"(?:in|into|to) (?:degrees?|radians?)",
        "",
        "convert angle from degree degrees radian radians measure giving",
    ),
    "intervals": Operation("calculus.functions.as_intervals", r"interval notation", "", "write express set in using"),
    "factor": Operation(
        "algebra.expressions.factor",
        r"prime factors|factor(?:ed|i[sz]e|i[sz]ation)?(?: over the (?:integers|rationals))?",
        "",
        "completely fully polynomial prime primes into trinomial",
    ),
    "expand": Operation(
        "algebra.expressions.expand",
        r"expand|multiply out|distribute|(?:remove|get rid of|open) the (?:brackets|parentheses)",
        "",
        "simplify binomial product",
    ),
    "multiply": Operation("algebra.forms.multiply", r"multiply|product", "decimals", "simplify by"),
    "divide": Operation("algebra.forms.divide", r"divide|quotient", "decimals", "simplify by"),
    "solve": Operation(
        "algebra.equations.solve",
        r"solve|solutions?|solution set|subject|rearrange|isolate|simultaneous|roots|zeros|zeroes|satisf(?:y|ies)",
        "for range real intervals decimals",
        _EQUATIONS
        + " linear nonlinear quadratic polynomial rational radical logarithmic exponential trigonometric absolute "
        "compound proportion differential initial problem general homogeneous "
        "separable bernoulli euler recurrence relation "
        "express restricting attention congruence congruences all make complex "
        "analytically algebraically explicitly giving which lie to or",
    ),
    "simplify": Operation(
        "algebra.expressions.simplify",
        r"simplif(?:y|ied)|reduce|combine(?: like terms)?|collect like terms"
        r"|add or subtract|rationali[sz]e the denominator"
        r"|perform the (?:indicated )?operations?",
        "decimals",
        _FORM + " fraction improper radicals radical rational lowest terms completely fully power complex number",
    ),
    "evaluate": Operation("algebra.expressions.evaluate", r"", "decimals", "using matrix at round"),
    "distribution": Operation("probability.distribution", r"", "decimals", "probability"),
    "derivative of an equation": Operation("calculus.several_variables.implicit", r"", "at"),
}


def compute(task: Task, seconds: float = SECONDS) -> Solution | None:
    """None if the task makes no sense, or no result passed its check. Raises `TimeoutError`."""
    try:
        solution: Solution | None = worker.run(f"{__name__}:perform", task, seconds=seconds)
    except worker.Failure:
        return None
    return solution


def perform(task: Task) -> Solution | None:
    from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported
    from mathcite.tools.calculus import Nonexistent, Unsolved

    if task.operation not in _MODULAR and any(part.text == "mod" for node in task.operands for part in node.walk()):
        return None  # the others would work over the reals, and ignore it
    module, _, name = OPERATIONS[task.operation].function.rpartition(".")
    try:
        solution: Solution = getattr(import_module(f"{__package__}.{module}"), name)(task)
    except Nonexistent as error:
        return Solution(error.reason, None, f"Find ${error}$")
    except Misread, Unsolved, Unsupported, Uncertain, Undefined, NotImplementedError:
        return None
    return solution
