import base64
import io
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib import mathtext, rc_context
from PIL import Image, ImageOps
from scripted import BROKEN

from mathcite import parse
from mathcite.agent.models.loading import Model, load_model
from mathcite.agent.models.local import LocalChat
from mathcite.agent.recognition import MAX_BYTES, Recognised, read_picture, read_strokes
from mathcite.errors import MathciteError
from mathcite.sources.pages.pictures import encoded
from mathcite.sources.pages.recognition import formula, ink
from mathcite.sources.pages.recognition.tidying import marks, tidied, with_commands

# x² + 1
STROKES = [
    [(0, 42), (16, 61), (34, 82)],
    [(33, 41), (18, 60), (1, 81)],
    [(42, 18), (47, 11), (56, 10), (61, 16), (57, 26), (43, 39), (64, 38)],
    [(80, 60), (116, 59)],
    [(98, 42), (99, 79)],
    [(134, 38), (147, 22), (146, 82)],
]


def printed(latex):
    with rc_context({"mathtext.fontset": "cm"}):
        mathtext.math_to_image(f"${latex}$", data := io.BytesIO(), dpi=300, format="png")
    return ImageOps.expand(Image.open(data).convert("RGB"), 20, "white")


def photographed(picture):
    """On grainy paper that is lit from one side."""
    levels = np.asarray(ImageOps.expand(picture.convert("L"), 150, "white"), float) * 0.7 + 60
    levels = levels * np.linspace(0.45, 1, levels.shape[1]) + np.random.default_rng(0).normal(0, 3, levels.shape)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


@pytest.fixture
def built_in(monkeypatch):
    monkeypatch.setattr(formula, "read_ink", lambda *_, **__: formula.Reading(0, "y", "built in"))
    return Recognised("y", "built in")


def test_print_and_strokes_are_read_at_once():
    latex = r"\frac{a+b}{2}\geq\sqrt{ab}"
    with ThreadPoolExecutor() as pool:
        picture = pool.submit(read_picture, encoded(ImageOps.invert(printed(latex)), "JPEG"))
        drawing = pool.submit(read_strokes, [[(x / 1000 - 5, y / 1000) for x, y in stroke] for stroke in STROKES])
    assert (parse(picture.result().latex).slt, picture.result().model) == (parse(latex).slt, formula.PRINT)
    assert drawing.result() == Recognised("x^{2}+1", formula.HANDWRITING)


@pytest.mark.parametrize("spoil", [photographed, lambda picture: ImageOps.invert(photographed(picture))])
def test_a_photograph_of_paper_or_a_blackboard_is_cut_to_its_ink(spoil):
    written = ink.drawn(ink.lines_of(STROKES))
    found = ink.cleaned(spoil(written))
    assert np.allclose(found.size, written.size, atol=5)
    assert ink.pieces(found) == 4
    assert marks("x^{2}+1") == (4, 4)


@pytest.mark.parametrize(
    ("written", "latex"),
    [
        (r"\alpha x ^ { 1 2 } \, .", r"\alpha x^{12}"),
        (r"\begin{array} { r l } & { a = b } \\ \end{array}", "a=b"),
        (r"\begin{array} { c } a \\ b \end{array}", r"\begin{array}{c}a\\b\end{array}"),
        (r"x \text { if so}", r"x\text{ if so}"),
        (r"\left\{ x \right.", r"\left\{x\right."),
        (r"lim_{x}sinx+\cos y+...", r"\lim_{x}\sin x+\cos y+\ldots"),
    ],
)
def test_tidying(written, latex):
    assert tidied(with_commands(written)) == latex


@pytest.mark.parametrize("reply", ["x^2+1", "$$x^2+1$$", "```latex\n\\[x^2+1\\]\n```", "It is $x^2+1$."])
def test_a_model_that_sees_is_used(server, reply):
    model = load_model(server.says(reply))
    for read, given in ((read_strokes, STROKES), (read_picture, encoded(printed("x^2+1")))):
        assert read(given, model) == Recognised("x^2+1", model.name)
        kind, _, data = server.last_message[0]["image_url"]["url"].partition(",")
        assert (kind, Image.open(io.BytesIO(base64.b64decode(data))).format) == ("data:image/png;base64", "PNG")


@pytest.mark.parametrize("reply", [400, BROKEN, "", "NONE", "Please attach the file.", r"\frac{1", "x+" * 1500])
def test_a_model_that_fails_gives_way(server, built_in, reply):
    assert read_strokes(STROKES, load_model(server.says(reply))) == built_in


def test_words_in_a_formula_are_not_a_refusal(server):
    latex = r"f(A) \text{ is the image of $A$}"
    assert read_strokes(STROKES, load_model(server.says(latex))).latex == latex


def test_the_local_model_is_not_asked(built_in):
    assert read_strokes(STROKES, Model("local", LocalChat(model_name="local", runtime=None))) == built_in


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "not a picture"),
        (lambda: encoded(printed("x"), "PNG")[:200], "damaged"),
        (lambda: bytes(MAX_BYTES + 1), "larger than"),
        (lambda: encoded(Image.new("1", (12_000, 12_000)), "PNG"), "pixels"),
        (lambda: encoded(Image.new("RGBA", (1, 1)), "PNG"), "blank"),
        (lambda: encoded(photographed(Image.new("L", (200, 90), "white")), "JPEG"), "blank"),
    ],
)
def test_bad_pictures(make, cause):
    with pytest.raises(MathciteError, match=cause):
        read_picture(make())


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        ([], "nothing"),
        ([[], []], "nothing"),
        ([[(3, 4)], [(3, 4)]], "only a dot"),
        ([[(0, 0), (1, math.nan)]], "finite"),
        ([[(0, 0), (math.inf, 1)]], "finite"),
        ([[(0, 0), (1, 2, 3)]], "pairs"),
        ([[(0, 0)] * (ink.MAX_POINTS + 1)], "more than"),
    ],
)
def test_bad_strokes(strokes, cause):
    with pytest.raises(MathciteError, match=cause):
        read_strokes(strokes)


@pytest.mark.parametrize("stroke", [[(-1e308, 0), (1e308, 0)], [(0, 0), (0, 1e-300)]])
def test_a_line_of_any_length_is_drawn(stroke):
    assert ink.pieces(ink.drawn(ink.lines_of([stroke]))) == 1


def test_a_model_that_is_not_to_be_had_is_named(monkeypatch):
    monkeypatch.setattr(formula, "HANDWRITING", "not a name")
    with pytest.raises(MathciteError, match="not a name can't be downloaded"):
        read_strokes(STROKES)
    monkeypatch.setattr(formula, "_print", lambda _: formula.Reading(1, "y", "unsure"))
    assert read_picture(encoded(printed("y"))) == Recognised("y", "unsure")
