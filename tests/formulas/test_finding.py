import pytest

from mathcite import find_formulas
from mathcite.formulas.finding.prose import sentences, shorten


@pytest.mark.parametrize(
    ("prose", "sources"),
    [
        ("Let $m$ be even, so $m^3$ is even.", ["m", "m^3"]),
        ("Tea is $2 and cake is $13, so $t+c=15$.", ["t+c=15"]),
        ("It costs $5-$10, or $1,200.50 (about $3 each) or 5$ or 10$.", []),
        (r"A \$ sign, and $2 x$, and $ y $.", ["2 x", "y"]),
        (r"On \([1, 3]\) we have \(h(s) \ge 2\).", ["[1, 3]", r"h(s) \ge 2"]),
        ("So\n$$\n\\prod_{j=1}^{3} j = 6\n$$\nholds.", [r"\prod_{j=1}^{3} j = 6"]),
        (r"Then \[ 3\left[ p+\big(q-2\big) \right] \] is it.", [r"3\left[ p+\big(q-2\big) \right]"]),
        (r"\begin{align*} a &= b \\[2pt] &= c \end{align*}", [r"a &= b \\[2pt] &= c"]),
        (r"$f = 1 \text{ if $x > 0$}$ here", [r"f = 1 \text{ if $x > 0$}"]),
        ("Run `echo $HOME $PATH` first.", []),
        ("A lone $ sign.\n\nAnd $x$ later.", ["x"]),
        ("why is |<u, v>|^2 <= <u,u><v,v>?", ["|<u, v>|^2 <= <u,u><v,v>"]),
        ("is x^2 a square (when x>0)?", ["x^2", "x>0"]),
        ("the derivative of x^3 sin x, please", ["x^3 sin x"]),
        ("If pₖ ≤ qₖ, why does qₖ converge?", ["pₖ ≤ qₖ", "qₖ"]),
        ("differentiate ln(cos x) or 1/(1+sin x)", ["ln(cos x)", "1/(1+sin x)"]),
        ("is sqrt(ab) = sqrt a sqrt b", ["sqrt(ab) = sqrt a sqrt b"]),
        ("solve for x 2x+3=7", ["2x+3=7"]),
        ("I'd say it's a well-known p-value, e.g. 1990-1995 and/or http://a.b/c_d", []),
    ],
)
def test_finding(prose, sources):
    found = find_formulas(prose)
    assert [span.source for span in found] == sources
    assert [prose[span.start : span.end] for span in found] == sources


def test_a_shortened_text_keeps_a_formula_whole_or_leaves_it_out():
    text = r"With that change the summand is $\frac{k^{2} + 3}{\sqrt{k^{4} + 1}}$ for every index."
    for limit in range(10, len(text)):
        short = shorten(text, limit)
        assert len(short) <= limit
        assert short.count("$") in (0, 2)


def test_no_sentence_ends_inside_a_formula():
    text = "Take $a. B$ now, i.e. Here. So $$x = 1.$$ Then stop."
    assert [text[a:b] for a, b in sentences(text)] == ["Take $a. B$ now, i.e. Here.", "So $$x = 1.$$", "Then stop."]
