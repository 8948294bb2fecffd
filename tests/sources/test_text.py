import json

import pytest
from reading import formulas, passages, read, texts, trees, written

from mathcite.sources.documents import Role, Unreadable


@pytest.mark.parametrize(
    "box",
    [
        "::: {#thm-rolle}\n## Rolle\nSo $f'(c)=0$.\n:::",
        '::: {.theorem name="Rolle"}\n\nSo $f\'(c)=0$.\n:::',
        '!!! theorem "Rolle"\n\n    So $f\'(c)=0$.',
        '??? note "Theorem (Rolle)"\n\n    So \\(f\'(c)=0\\).',
        "/// theorem | Rolle\n\nSo $f'(c)=0$.\n///",
        "```{prf:theorem} Rolle\n:label: rolle\nSo {math}`f'(c)=0`.\n```",
        "> [!theorem]+ Rolle\n>\n> So $`f'(c)=0`$.",
        "```ad-theorem\ntitle: Theorem 2 (Rolle).\nSo $f'(c)=0$.\n```",
    ],
)
def test_each_dialect_boxes_a_theorem(tmp_path, box):
    found = passages(read(written(tmp_path, "a.md", f"Before.\n\n{box}\nAfter.")))
    assert [(p.line, p.kind, p.heading, p.text) for p in found[1:]] == [
        (5, "theorem", "Rolle", "So $f'(c)=0$."),
        (4 + box.count("\n"), "text", "", "After."),
    ]


def test_quartos_references(tmp_path):
    text = "{{< include x >}}\n\n::: {#lem-a}\nSmall.\n:::\n\n$$a=b$$ {#eq-one}\n\nBy @lem-a and @eq-one, a@thm-b."
    found = passages(read(written(tmp_path, "a.qmd", text)))
    assert (found[0].number, found[1].text) == ("Lemma 1", "$$a=b$$\n\nBy Lemma 1 and (1), a@thm-b.")
    assert (Role.LINK, "@lem-a") in found[1].names


def test_jekyll(tmp_path):
    text = "{% raw %}\n$$ \\label{e} a=b $$\n{% endraw %}\n{: .wide}\n"
    text += "By \\eqref{e}, $\\eqref{e}$ and [this](/P/x), \\\\(c\\\\)."
    (passage,) = passages(read(written(tmp_path, "a.md", text)))
    assert passage.text == "$$a=b$$\n\nBy (1), (1) and this, $c$."
    assert (Role.LINK, "P/x") in passage.names


def test_a_listing_that_is_cut_hides_no_formula(tmp_path):
    code = "\n\n".join(f"price_{n} = '$' + str({n}) * 10" for n in range(100))
    documents = read(written(tmp_path, "a.md", f"```python\n{code}\n```\n\nSo $a=b$.\n\n```\nend\n```"))
    assert len(texts(documents)) > 1
    assert formulas(documents) == trees("a=b")


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebook_is_cited_by_the_lines_of_its_file(tmp_path, indent):
    output = {"output_type": "execute_result", "data": {"text/latex": ["$\\displaystyle x^{2}$"], "image/png": "AAAA"}}
    cells = [
        {"cell_type": "markdown", "metadata": {"source": "x"}, "source": ["# Squares\n", "\n", "Größe $a$."]},
        {"cell_type": "code", "source": "cost = '$'\nx**2", "outputs": [output]},
        {"cell_type": "markdown", "source": ["## More\n", "Then $b$."]},
    ]
    path = written(tmp_path, "a.ipynb", json.dumps({"cells": cells}, indent=indent))
    (document,) = read(path)
    assert (document.title, formulas([document])) == ("Squares", trees("a", "x^2", "b"))
    lines = path.read_text().split("\n")
    assert ["$a$" in lines[p.line - 1] for p in document.passages] == [True, indent is None]
    assert "Then" in lines[document.passages[1].line - 1]


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}'])
def test_what_is_not_a_notebook(tmp_path, text):
    with pytest.raises(Unreadable, match=r"not JSON|not a Jupyter"):
        read(written(tmp_path, "a.ipynb", text))


def test_subtitles_are_cited_by_the_second(tmp_path):
    cues = [
        f"{n + 1}\n01:{n:02}:00,500 --> 01:{n:02}:05,000\n<i>Minute</i> {n} is about\n$x_{{{n}}}$ and more.\n"
        for n in range(40)
    ]
    found = passages(read(written(tmp_path, "a.srt", "\n" + "\n".join(cues))))
    assert len(found) > 2
    assert all(p.text.startswith(f"Minute {int(p.seconds - 3600) // 60} is about $x_") for p in found)
    assert found[0].seconds == 3600.5


def test_rolling_captions_say_each_line_once_and_a_broken_cue_is_told(tmp_path):
    text = (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \nthe<00:00:01.500><c> limit</c>\n\n00:02.000 --> 00:03.000\nthe limit\n"
        "is &lt; one\n\n00:0x --> 00:04.000\nlost"
    )
    problems = []
    assert texts(read(written(tmp_path, "a.vtt", text), problems)) == ["the limit is < one"]
    assert "1 of its cues" in problems[0].message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A <!-- old: $$ wrong -->\n\nB $y$.\n\n$$z$$", "A\n\nB $y$.\n\n$$z$$"),
        ("In R a %% b is $w$, so 7 %% 2.", "In R a %% b is $w$, so 7 %% 2."),
        ("See [[it]]. %% not $$ yet %%", "See it."),
        (
            "x<sup>2</sup> and 10<sub>i</sub>, the 2<sup>nd</sup> of [[1, 2]]",
            "$x^{2}$ and $10_{i}$, the 2nd of [[1, 2]]",
        ),
        ("![](https://latex.codecogs.com/svg.latex?\\inline&space;x%5E2) ![A cat](https://a.b/c.png)", "$x^2$ A cat"),
        ("{{< katex >}}a{{< /katex >}}, {% katex display %}b{% endkatex %}, $latex c$", "$a$, $$b$$, $c$"),
        ("\\newcommand{\\E}{\\mathbb E}\n\n$\\E X$<style>p {}</style>", r"$\mathbb E X$"),
        ("$m = `r mean(df$x)`$ and $s$", "$m = `r mean(df.x)`$ and $s$"),
        ("$$a (\\#eq:a)$$ $$b$$ (two)\n\n\\@ref(eq:a), {eq}`two`", "$$a$$ $$b$$\n\n1, (2)"),
        ("```{math}\n:label: e\nx\n```\nBy {eq}`e`.", "$$x$$\nBy (1)."),
        (
            r"\begin{align}a_{\substack{i\\j}}\\b\label{b}\end{align} $$c\label{c}$$ \eqref{b} \eqref{c}",
            r"$$\begin{aligned}a_{{i,j}}\\b\end{aligned}$$ $$c$$ (2) (3)",
        ),
    ],
)
def test_nothing_is_lost_to_a_dialect(tmp_path, text, expected):
    assert texts(read(written(tmp_path, "a.md", text))) == [expected]


def test_a_notebooks_cells_are_apart(tmp_path):
    cells = [("markdown", "Use %%time on $a$.\n```\nopen"), ("code", "%%time\n# no heading"), ("markdown", "So $b$.")]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    assert formulas(read(written(tmp_path, "a.ipynb", text))) == trees("a", "b")


def test_a_sheets_solutions_belong_to_its_exercises(tmp_path):
    found = passages(
        read(written(tmp_path, "a.md", "## Exercises\n1. Add.\n1. Halve.\n## Solutions\n1. Two.\n2. One."))
    )
    assert [p.number for p in found] == ["Exercise 1", "Exercise 2", "", ""]
    assert (Role.PROVES, "Exercise 2") in found[3].names
