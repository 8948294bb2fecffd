import pytest
from reading import SAMPLES, formulas, passages, read, texts, trees, written

from mathcite.sources.documents import Note, Role

PREAMBLE = r"""\documentclass{book}
\usepackage{mine}
\newtheorem{thm}{Theorem}[section]\newtheorem{lem}[thm]{Lemma}\newtheorem*{rem}{Remark}
\newtheorem{exercise}{Exercise}[chapter]
\title{A book}\author{The authors}
\begin{document}
"""


def article(tmp_path, body, preamble=""):
    return read(
        written(tmp_path, "a.tex", rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}")
    )


@pytest.fixture
def book(tmp_path):
    written(tmp_path, "mine.sty", r"\DeclareMathOperator{\Spec}{Spec}\newcommand{\thmref}[1]{Theorem~\ref{#1}}")
    written(
        tmp_path, "main.tex", PREAMBLE + "\\include{parts/one}\n\\input parts/Two\n\\input{parts/one}\\end{document}"
    )
    written(
        tmp_path,
        "parts/one.tex",
        "\\chapter{Rings}\\newcommand{\\A}{\\mathcal A}\n\\section{Primes}\n"
        "\\begin{lem}\\label{small}$\\Spec \\A$ is small.\\end{lem}\n\n"
        "\\begin{thm}[Big]\\label{big}It is big, unlike in Lemma \\ref{late}.\\end{thm}",
    )
    written(
        tmp_path,
        "parts/two.TEX",
        "\\chapter{Fields}\n\\section{Towers}\\section{Roots}\n\\begin{lem}\\label{late}$\\A$ again.\\end{lem}\n"
        "\\begin{rem}By \\thmref{big} and \\cref{small}.\\end{rem}\n"
        "\\begin{proof}[Proof of \\thmref{big}]Clear.\\end{proof}\n"
        "\\begin{exercise}\\begin{enumerate}[label=(\\alph*)]\\item One.\n\\item Two.\\end{enumerate}\\end{exercise}",
    )
    return tmp_path


def test_a_project_is_numbered_as_latex_would_and_each_file_is_read_once(book):
    assert [(p.line, p.number, p.text) for p in passages(read(book))] == [
        (3, "Lemma 1.1.1", r"$\operatorname{Spec} \mathcal A$ is small."),
        (5, "Theorem 1.1.2", "It is big, unlike in Lemma 2.2.1."),
        (3, "Lemma 2.2.1", r"$\mathcal A$ again."),
        (4, "", "By Theorem 1.1.2 and Lemma 1.1.1."),
        (5, "", "Clear."),
        (6, "Exercise 2.1", "- (a) One.\n- (b) Two."),
    ]
    assert (Role.PROVES, "main#big") in passages(read(book))[4].names


def test_a_main_file_brings_its_parts(book):
    assert texts(read(book / "main.tex")) == texts(read(book))


def test_a_chapter_that_is_commented_out_still_has_the_macros(book):
    written(book, "parts/three.tex", r"$\Spec R$")
    assert r"$\operatorname{Spec} R$" in texts(read(book))


def test_equations_are_numbered_by_row(tmp_path):
    body = r"""\section{A}\begin{equation}a=b\label{one}\end{equation}
    \begin{align}c&=d\nonumber\\ e&=\begin{cases}1\\2\end{cases}\label{two}\\ f&=g\tag{$*$}\label{star}\end{align}
    \begin{subequations}\begin{gather}h\\i\label{sub}\end{gather}\end{subequations}
    \appendix\section{B}\label{b}See \eqref{one}, \eqref{two}, \eqref{star}, \eqref{sub}, \ref{b} and \ref{none}."""
    documents = article(tmp_path, body, r"\numberwithin{equation}{section}")
    assert texts(documents)[-1] == "See (1.1), (1.2), (*), (1.3b), A and [ref]."


def test_references_to_another_document(tmp_path):
    start = r"\documentclass{article}\newtheorem{lemma}{Lemma}\externaldocument[b-]{b}\begin{document}"
    written(tmp_path, "a.tex", start + r"By Lemma \ref{b-key}.")
    written(tmp_path, "b.tex", start + r"\begin{lemma}One.\end{lemma}\begin{lemma}\label{key}Two.\end{lemma}")
    first = passages(read(tmp_path))[0]
    assert (first.text, first.names[0]) == ("By Lemma 2.", (Role.LINK, "b#key"))


@pytest.mark.parametrize(
    ("preamble", "body", "formula"),
    [
        (r"\newcommand{\R}{\ensuremath{\mathbb{R}}}", r"The set \R\ is large.", r"\mathbb{R}"),
        (r"\NewDocumentCommand{\nrm}{O{2} m}{\|#2\|_{#1}}", r"$\nrm{x}+\nrm[p]{y}$", r"\|x\|_2+\|y\|_p"),
        (
            r"\newenvironment{mat}{\begin{pmatrix}}{\end{pmatrix}}",
            r"$\begin{mat}a\\b\end{mat}$",
            r"\begin{pmatrix}a\\b\end{pmatrix}",
        ),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", r"\be x=1 \ee", "x=1"),
        (r"\newcommand{\x}{a}\providecommand{\x}{b}", r"$\x$", "a"),
        ("", r"\verb|$| and $y$ % $", "y"),
        ("", r"\[ x \quad\text{by \ref{a}} \]", r"x \quad\text{by [ref]}"),
    ],
)
def test_macros_and_delimiters(tmp_path, preamble, body, formula):
    assert formulas(article(tmp_path, body, preamble)) == trees(formula)


def test_thmtools_and_a_counter_of_ones_own(tmp_path):
    preamble = r"\declaretheorem[name=Satz,numberwithin=section]{satz}\renewcommand{\thesection}{\Roman{section}}"
    (passage,) = passages(article(tmp_path, r"\setcounter{section}{3}\section{A}\begin{satz}So.\end{satz}", preamble))
    assert (passage.kind, passage.number) == ("theorem", "Satz IV.1")


def test_beamer():
    assert [(p.line, p.number, p.heading) for p in passages(read(SAMPLES / "talk.tex"))] == [
        (9, "Slide 2", "Completing the square"),
        (16, "Slide 3", "The formula › Roots"),
    ]


def test_a_problem_sheet_is_numbered_by_its_list(tmp_path):
    body = "\\begin{enumerate}\n\\item First.\n\\item Second."
    body += "\\begin{enumerate}\n\\item Part.\\end{enumerate}\\end{enumerate}"
    found = passages(article(tmp_path, body, r"\title{Homework 5}"))
    assert [(p.number, p.text) for p in found] == [
        ("Exercise 1", "1. First."),
        ("Exercise 2", "2. Second.\n- (a) Part."),
    ]


def test_what_is_left_out_is_told_with_its_line(tmp_path):
    problems = []
    text = (
        "\\documentclass{article}\n\\begin{document}\nA.\n\\input{gone}\n\\begin{tikzcd}A\\end{tikzcd}\n\\end{document}"
    )
    read(written(tmp_path, "a.tex", text), problems)
    assert [(type(each), each.line) for each in problems] == [(Note, 4), (Note, 5)]


def test_a_cycle_is_refused_and_each_file_is_still_read_once(tmp_path):
    written(tmp_path, "a.tex", "Ant.\n\\input{b}")
    written(tmp_path, "b.tex", "Bee.\n\n\\input{a}")
    problems = []
    assert texts(read(tmp_path, problems)) == ["Ant.", "Bee."]
    assert [(each.line, each.message) for each in problems] == [
        (3, r"\input{a} is cyclic (a.tex → b.tex → a.tex), and was not followed")
    ]


@pytest.mark.parametrize("command", [r"\input{../secret}", r"\input{%s}", r"\subimport{../}{secret}", r"\input{link}"])
def test_no_input_leaves_the_folder(tmp_path, command):
    secret = written(tmp_path, "secret.tex", "Private.")
    main = written(
        tmp_path, "in/main.tex", r"\documentclass{article}\begin{document}Public. " + command.replace("%s", str(secret))
    )
    (tmp_path / "in" / "link.tex").symlink_to(secret)
    for path in (main, main.parent):
        problems = []
        assert texts(read(path, problems)) == ["Public."]
        assert any("outside" in each.message and each.path == str(main) for each in problems)


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        (r"\DeclarePairedDelimiter{\ab}{|}{|}", r"$\ab*{x}+\ab[\big]{y}$", "$|x|+|y|$"),
        (r"\newif\ifdraft", r"\ifdraft A\else B\fi\iffalse C\ifx D\fi E\fi. $a\iff b$", r"B. $a\iff b$"),
        ("", "A.\n\\endinput\nB.", "A."),
        ("", r"2\textsuperscript{10} at \SI{3}{\meter\per\second}\sout{ no}", "2^10 at 3 meter per second"),
        ("", r"\begin{tabularx}{3cm}{lX}a&&1\end{tabularx}\vskip 2cm \url{a/~b--c}", "a |  | 1  a/~b--c"),
        ("", r"\begin{align}a_{\substack{i\\j}}\label{a}\end{align}\section{B}\eqref{a}", "(1)"),
        (
            "",
            r"\begin{align*}a\stepcounter{equation}\tag{\theequation}\label{a}\end{align*}\section{B}\eqref{a}",
            "(1)",
        ),
        (
            "",
            r"\begin{equation}a\label{a}\end{equation}\renewcommand{\theequation}{A.\arabic{equation}}"
            r"\begin{equation}b\label{b}\end{equation}\section{B}\crefrange{a}{b}",
            "Equation (1) to Equation (A.2)",
        ),
    ],
)
def test_what_latex_would_print(tmp_path, preamble, body, expected):
    assert texts(article(tmp_path, body, preamble))[-1] == expected


def test_an_input_that_a_macro_makes(tmp_path):
    for number in (1, 2):
        written(tmp_path, f"ch/l{number}.tex", r"\begin{lemma}So.\end{lemma}")
    preamble = r"\newtheorem{lemma}{Lemma}\newcommand{\lec}[1]{\input{ch/l#1}}\def\home{ch}"
    assert [p.number for p in passages(article(tmp_path, r"\lec{1}\input{\home/l2}", preamble))] == [
        "Lemma 1",
        "Lemma 2",
    ]


def test_a_formula_that_changes_between_overlays_is_read_as_it_ends(tmp_path):
    text = r"\documentclass{beamer}\begin{document}\begin{frame}$y=\only<1>{1}\only<2>{2}$\end{frame}"
    assert formulas(read(written(tmp_path, "a.tex", text))) == trees("y=2")
