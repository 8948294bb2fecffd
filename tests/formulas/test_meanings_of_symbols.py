import pytest
from hypothesis import given
from hypothesis import strategies as st

from mathcite.formulas.finding.meanings import key_of, meanings, symbols_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("where λ is the wavelength", {"λ": "the wavelength"}),
        ("Let G be a group.", {"G": "a group"}),
        ("Let $f \\colon X \\to Y$ be a *continuous map* such that $f(0)=0$.", {"f": "a continuous map"}),
        ("Let $a, b$ and $c_1$ be integers with $a<b$.", dict.fromkeys(["a", "b", "c_1"], "integers")),
        (
            "$$E=mc^2$$\n\nwhere $m$ is the mass and $c$ is the speed\nof light, and $E$ the energy.",
            {"m": "the mass", "c": "the speed of light", "E": "the energy"},
        ),
        ("Here $\\bar{x}$ denotes the mean of $X$.", {"\\barx": "the mean of $X$"}),
        ("The set of all primes is denoted by $\\mathbb{P}$.", {"\\mathbbP": "The set of all primes"}),
        ("We write $\\sigma_X$ for the standard deviation.", {"σ_X": "the standard deviation"}),
        ("For every prime ideal $P$ we have it.", {"P": "prime ideal"}),
        ("where\n- $n$ is the sample size\n- $p$ is the chance", {"n": "the sample size", "p": "the chance"}),
        ("It follows that $x$ is the same as $y$, and the proof shows $z$.", {}),
        ("Let $x + y$ be the sum. If $f$ is continuous, it is a good idea.", {}),
        ("Here $n := [F:K]$ and $K$ denotes the prime field.", {"K": "the prime field"}),
        ("Below the plane $z=1$, of course, $A$ is a set.", {}),
        ("Let $A$ and $v$ be a matrix and a vector respectively.", {}),
        ("We do not assume that $M$ is a manifold.", {}),
        ("Now $G=(V,E)$ will always be a simple graph.", {"G": "a simple graph"}),
        ("It is normal with mean $\\mu$ and variance $\\sigma^2$.", {"μ": "mean", "σ^2": "variance"}),
        ("Let $\\epsilon > 0$ be given, and take a small $\\delta$.", {}),
        ("The determinant of $A$ is the product.", {}),
    ],
)
def test_what_a_text_says_its_symbols_are(text, expected):
    assert {each.symbol: each.phrase for each in meanings(text)} == expected


PIECES = st.sampled_from(
    [" ", "  ", "\t", "\u00a0", "\u2028", "\n", "\n\n", "\n- ", "*", ".", "so", "$y$", "$$z$$", "\ue000", "é"]
)


@given(st.lists(PIECES, max_size=20).map("".join))
def test_what_comes_before_moves_nothing(before):
    text = f"{before} Next.  Let  $G$ be a *finite* group"
    assert meanings(text)[-1][:4] == ("G", "G", "a finite group", text.index("$G$"))


def test_a_symbol_is_one_however_it_is_written():
    assert key_of(r"\varepsilon_{0}") == key_of("ε_0") == key_of(r"\epsilon_0")
    assert symbols_in(r"\frac{\lambda_i}{\sin x} + \text{if} \mathbf{v}'") == ["λ_i", "x", r"\mathbfv'"]
