"""Prose as index terms."""

import itertools
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out

# Function words, and the words that make a sentence a question without saying what it is about.
STOP_WORDS = frozenset(
    """about actually after again all also always am an and another any anyone anything are aren around as at be because
    been before being both but by call called can cannot cant come comes could curious did didn do does doesn doesnt
    doing don done dont each either else even ever exactly explain for from get gets getting give given gives go got had
    has have having he hello help her here hey hi him his how however id if ill im in into is isn isnt it its ive just
    know let like ll look looks may me mean means might much must my need no nor not now of off ok okay on one only or
    other our out over own please pls question quick re really ref said same say says see seem seems seriously shall she
    should show shown so some someone something still such suppose tell than thank thanks that thats the their them then
    there theres these they thing things this those through to too true try trying understand up upon us use used using
    ve very via want wants was way we well were what whats when where whether which while who whom whose why will with
    within without wonder wondering would yes yet you your""".split()
)
_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.custom_stopword(sorted(STOP_WORDS)))
    .filter(Filter.stemmer("english"))
    .build()
)
# What one says for a symbol. A name that isn't here, such as Hom, is said as it is written.
_SAID = {
    "∑": "sum series", "∏": "product", "∫": "integral", "∮": "contour integral", "∬": "double integral",
    "lim": "limit", "limsup": "limit superior", "liminf": "limit inferior", "colim": "colimit",
    "∂": "partial derivative",
    "′": "derivative", "∇": "gradient", r"\sqrt{": "square root", r"\sqrt[": "root", "!": "factorial",
    r"\atop": "binomial coefficient", r"\begin{matrix}": "matrix", "∞": "infinity", "⌊": "floor", "⌈": "ceiling",
    "‖": "norm", "⟨": "inner product", "∪": "union", "⋃": "union", "∩": "intersection", "⋂": "intersection",
    "∖": "complement difference", "⊂": "subset", "⊆": "subset", "∅": "empty", "⊗": "tensor product",
    "⊕": "direct sum", "⨁": "direct sum", "∐": "coproduct", "∘": "composition", "≅": "isomorphic", "≡": "congruent",
    "mod": "modulo", "∣": "divides", "⊥": "orthogonal", "≤": "inequality", "≥": "inequality", "ℝ": "real",
    "ℂ": "complex", "ℚ": "rational", "ℤ": "integer", "ℕ": "natural", "π": "pi", "Γ": "gamma", "ζ": "zeta",
    "sin": "sine", "cos": "cosine", "tan": "tangent", "cot": "cotangent", "sec": "secant", "csc": "cosecant",
    "ln": "logarithm", "log": "logarithm", "exp": "exponential", "det": "determinant", "tr": "trace", "ker": "kernel",
    "Coker": "cokernel", "dim": "dimension", "deg": "degree", "sup": "supremum", "inf": "infimum", "max": "maximum",
    "min": "minimum", "gcd": "greatest common divisor", "lcm": "least common multiple", "Var": "variance",
    "Cov": "covariance", "Pr": "probability", "Aut": "automorphism", "Gal": "Galois", "Spec": "spectrum",
}  # fmt: skip
_COMMAND = re.compile(r"\\[a-zA-Z]+")


def stems(prose: str) -> list[str]:
    """A lone letter is a variable's name, which says nothing."""
    return list(itertools.chain(*map(_stems_in, prose.split())))


@lru_cache(maxsize=50_000)
def _stems_in(word: str) -> tuple[str, ...]:
    return tuple([stem for stem in _ANALYZER.analyze(_COMMAND.sub(" ", word)) if len(stem) > 1 or not stem.isascii()])


def words_of(text: str) -> list[str]:
    """The stems of the words around the formulas of a passage."""
    return stems(blank_out(text, delimited(text))) if text else []


def phrases(words: Sequence[str]) -> list[str]:
    """Each pair of neighbouring stems, in either order: "the limit of a sum" and "sum limit" are one phrase."""
    return [f"{a}_{b}" if a < b else f"{b}_{a}" for a, b in itertools.pairwise(words)]


def said(tokens: Iterable[str]) -> list[str]:
    """The stems of what one says in reading a formula out, so that "determinant" finds det A."""
    return list(itertools.chain(*map(_said, tokens)))


@lru_cache(maxsize=4096)
def _said(token: str) -> list[str]:
    return stems(_SAID.get(token) or (token if token[-1].isalpha() and len(token) > 2 else ""))
