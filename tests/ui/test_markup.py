"""Whatever the text, the HTML has only the elements and attributes that the page itself writes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from mathcite import parse
from mathcite.ui.page.views.markup import chip, highlighted, rendered, typed

PIECES = [
    *"$ $$ ` ``` \" ' < > & * ** _ [ ] ( ) { } | \\ # - ~~~ x ^ [1] \ue010 \ue011".split(),
    *("\ue0100\ue011", "&#xe010;0&#xe011;"),
    *(
        "\n",
        "\n\n",
        " ",
        "    ",
        "|a|b|\n|-|-|\n",
        "<script>",
        "<img src=x onerror=y>",
        '" onclick="y',
        "](javascript:y)",
    ),
    *(
        "![",
        "<http://a.example>",
        "[1]: http://a.example",
        "</math>",
        "<mi>",
        "$x$",
        "&lt;",
        r"\text{",
        r"\operatorname{",
    ),
    *(r"\href{http://a.example}{", r"\color{", r"\boxed{", r"\nosuch", r"\hspace{", r"\label{", r"\tag{", r"\class{"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
PROSE = set("div p span small a mark em strong code pre br hr ul ol li blockquote table thead tbody tr th td".split())


@settings(max_examples=1500)
@given(TEXTS)
def test_text_stays_text(text):
    for page in (rendered(text, sources=("source", 1)), highlighted(text, "x", True), typed(text), chip(text, True)):
        for element in html.fragment_fromstring(page.replace("\r", ""), "div").iter():
            is_math = element.tag[0] == "m" and (
                element.tag == "math" or next(element.iterancestors("math"), None) is not None
            )
            assert is_math or element.tag in PROSE or element.tag[0] == "h"
            assert not any(name.startswith("on") or name == "src" for name in element.attrib)
            assert element.get("href") in (None, "#source-1")
            assert "url" not in element.get("style", "")


def test_a_chip_means_the_same_in_a_question():
    latex = html.fromstring(chip("x^23 + y_1z")).get("data-latex")
    assert parse(latex).slt == parse("x^23 + y_1z", tex=True).slt


@pytest.mark.parametrize(
    "latex", [r"\nosuch{x}", r"\xymatrix{a \ar[r] & b}", r"\frac{1}{", r"\begin{nosuch}x\end{nosuch}"]
)
def test_what_cannot_be_drawn_is_not_shown_as_markup(latex):
    assert "\\" not in html.fromstring(chip(latex)).text_content()


def test_prices_are_not_formulas():
    assert "<math" not in rendered("It costs $5, or $10 with a case.")
