import itertools

import pytest

from mathcite import parse
from mathcite.tools.assumptions import read_assumptions
from mathcite.tools.entailment import support
from mathcite.tools.refuter import refutations

GEOMETRIC = r"For $|r| < 1$, $$\sum_{j=0}^\infty r^j = \frac{1}{1-r}.$$"
IDENTITIES = [
    r"\sin^2 x + \cos^2 x = 1",
    r"\cosh^2 x - \sinh^2 x = 1",
    r"\sec^2 x - \tan^2 x = 1",
    "(a+b)^2 = a^2 + 2ab + b^2",
    "(a+b)(a-b) = a^2 - b^2",
    r"\sum_{k=1}^n k = \frac{n(n+1)}{2}",
    r"\binom{n+1}{2} = \frac{n(n+1)}{2} + 0^2",
    r"e^{x+y} = e^x e^y",
    r"\ln(xy) = \ln x + \ln y",
    r"\frac{x^2}{x \cdot x} = 1",
]


def found(claim, passage, assume=()):
    return support(parse(claim).opt, passage, read_assumptions(assume))


@pytest.mark.parametrize(
    ("claim", "passage", "words"),
    [
        ("(x+y)^2 = y^2+2xy+x^2", "So $(a+b)^2 = a^2+2ab+b^2$.", "with $a = x$, $b = y$"),
        (
            r"\sum_{k=1}^m k^3 = (m(m+1)/2)^2",
            r"$\sum_{i=1}^n i^3 = \frac{n^2(n+1)^2}{4}$",
            "with $n = m$, after a little algebra",
        ),
        ("|<u,v>|^2 <= <u,u><v,v>", r"Then $|\langle u,v\rangle| \le \|u\| \|v\|$.", "after a little algebra"),
        ("p^2+q^2 >= 2pq", r"Now $2pq = 2qp < p^2+q^2+0 = q^2+p^2$.", ""),
        ("p+q >= 2sqrt(pq)", r"$\frac{p+q}{2} \ge \sqrt{pq}$", "after a little algebra"),
        ("sin(2t)^2+cos(2t)^2 = 1", r"$\sin^2 x+\cos^2 x = 1$", "with $x = 2 t$"),
        ("(x+1)^2 = x^2+2x+1", "$(a+b)^2 = a^2+2ab+b^2$", "with $a = 1$, $b = x$"),
        (r"\sum_{k=0}^\infty (1/2)^k = 1/(1-1/2)", GEOMETRIC, r"with $r = \frac{1}{2}$"),
        (r"\sum_{k=0}^\infty q^k = 1/(1-q)", GEOMETRIC, "with $r = q$, provided that $|q| < 1$"),
    ],
)
def test_support_shows_its_substitution(claim, passage, words):
    assert found(claim, passage).in_words() == words


@pytest.mark.parametrize(
    ("claim", "passage", "assume"),
    [
        (r"\sum_{k=0}^\infty 2^k = 1/(1-2)", GEOMETRIC, []),
        (r"\sum_{k=0}^\infty q^k = 1/(1-q)", GEOMETRIC, ["q > 2"]),
        ("(1/2)^2 + 1/2 >= 2(1/2)^1", r"For every natural number $n$, $n^2 + n \ge 2n^1$.", []),
        ("(x+y)^2 = x^2+y^2", "It is a mistake to think that $(a+b)^2 = a^2+b^2$.", []),
        ("(x+y)^2 = x^2+y^2", "But $(a+b)^2 = a^2+b^2$ is false.", []),
        ("x^2+y^2 = z^2", "Suppose that $a^2+b^2 = c^2$.", []),
        ("x^2+y^2 < 2xy+1", r"$a^2+b^2 \le 2ab+1$", []),
        ("x^2+y^2 <= 2xy", r"$a^2+b^2 \ge 2ab$", []),
        ("(AB)^T = A^T B^T", "$(AB)^T = B^T A^T$", []),
        ("d/dx (x^x) = x x^(x-1)", r"$\frac{d}{dx}(x^n) = n x^{n-1}$", []),
        ("x > 0", "Clearly $y > 0$.", []),
    ],
)
def test_no_support(claim, passage, assume):
    assert found(claim, passage, assume) is None


def test_unrelated_true_identities_never_support_each_other():
    for claim, stated in itertools.product(IDENTITIES, repeat=2):
        assert (found(claim, f"We have ${stated}$.") is not None) == (claim == stated), (claim, stated)


@pytest.mark.parametrize(
    "passage",
    [
        "For all real $a$ and $b$, $(a+b)^2 = a^2+b^2$.",
        r"The first squares add up to $\sum_{k=1}^n k^2 = \frac{n(n+1)(2n+3)}{6}$.",
        r"Hence $\frac{d}{dx} \sin(x^2) = \cos(x^2)$.",
        r"So $7 \cdot 8 = 54$.",
    ],
)
def test_a_false_general_claim_is_refuted(passage):
    assert len(refutations(passage)) == 1


@pytest.mark.parametrize(
    "passage",
    [
        "For all real $a$ and $b$, $(a+b)^2 = a^2+2ab+b^2$.",
        "Solve $x^2 = x + 1$.",
        "The golden ratio always has $x^2 = x + 1$, where $x > 1$.",
        "Suppose that $(a+b)^2 = a^2+b^2$.",
        "In characteristic two, for all $a$ and $b$, $(a+b)^2 = a^2+b^2$.",
        "By the theorem, $a^2+b^2 = c^2$.",
        r"We always have $\sqrt{x^2} = x + 0$.",
        r"For all $n \ge 5$, $2^n > n^2$.",
        r"Let $ab = 0$. The formula is then $(a+b)^2 = a^2+b^2$.",
        r"That gives $0 = 1$, a contradiction.",
        r"Thus $\frac{1}{3} = 0.33$.",
        r"The inverse has $e^{-1} = e/e$, and $1 + 1 = 0$, and $10000 - 0001 = 1111$.",
        r"For all integers $n$ greater than $4$, $2^n > n^2$.",
        r"So $\sqrt{-4} \cdot \sqrt{-9} = -6$.",
        r"For all $A$ and $B$, $AB - BA = A + B$.",
    ],
)
def test_nothing_else_is_refuted(passage):
    assert refutations(passage) == []
