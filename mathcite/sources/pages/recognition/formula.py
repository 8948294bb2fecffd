"""One formula from its ink: by the model of print, or by the model of handwriting."""

import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from PIL import Image

from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.formula import parse
from mathcite.prompts import load_prompt
from mathcite.sources.pages.recognition import docling
from mathcite.sources.pages.recognition.beams import Search, likeliest
from mathcite.sources.pages.recognition.ink import centred, pieces
from mathcite.sources.pages.recognition.runtime import TILE, Runtime, State
from mathcite.sources.pages.recognition.tidying import marks, tidied, with_commands

PRINT, HANDWRITING = docling.MODEL, "HuggingFaceTB/SmolVLM-500M-Instruct"
_SECONDS, _WAIT = 60, 120  # for one model's reading, and for the readings before it
_BUSY = threading.Lock()  # one reading already takes every core
_AROUND = "<fake_token_around_image>"
# The reply is begun for it, up to a `>` that shares a token with whatever follows.
_PRINT_TURNS = (
    "<|start_of_role|>user<|end_of_role|><image>{}<|end_of_text|>\n"
    "<|start_of_role|>assistant<|end_of_role|><formula><loc_0><loc_0><loc_500><loc_500"
)
_HANDWRITING_TURNS = "<|im_start|>User:<image>{}<end_of_utterance>\nAssistant:"
# The model of handwriting sees these in plain letters far more often than people write them.
_RARE = re.compile(
    r"\\(?:begin|math|overline|underline|vec|hat|tilde|dot\b|bar|chi|var|perp|xi|zeta|iota|kappa|nu|eta|wp|ell|epsilon"
    r"|otimes|oplus|models|Alpha|Beta)|[&\n]"
)
_CIRCLING = re.compile(r"(.{2,40}?)\1{11}$", re.S)
_WIDE = 3  # times its height, past which handwriting needs two tiles
_MISCOUNT = 2  # the cost of each mark too many or too few
_SURE = 0.1  # the most doubt at which a picture is taken to be print


class Reading(NamedTuple):
    doubt: float
    latex: str
    model: str


@cache
def _loaded(name: str) -> Runtime:
    try:
        return Runtime(name)
    except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
        cause = str(error).strip().partition("\n")[0].split(". ")[0] or type(error).__name__
        raise MathciteError(f"the model {name} can't be downloaded or loaded: {cause}") from error


@contextmanager
def _alone() -> Iterator[None]:
    if not _BUSY.acquire(timeout=_WAIT):
        raise MathciteError("the recogniser is busy with other formulas, or with its download; try again shortly")
    try:
        yield
    finally:
        _BUSY.release()


def _unreadable(latex: str) -> float:
    if not latex:
        return 20
    try:
        items = parse(latex, tex=True).slt.children
    except FormulaError:
        return 10
    return 5 * any(item.kind == "unknown" for item in items) + 3 * (latex.count("{") != latex.count("}"))


def _circling(text: str) -> float:
    return 20 * bool(_CIRCLING.search(text[-500:]))


def _view(runtime: Runtime, turns: str, ink: Image.Image, tiles: int, stretch: float, margin: int) -> State:
    """The ink as large as fits on a row of tiles, with one side stretched at most so much more than the other."""
    across, down = (tiles * TILE - 2 * margin) / ink.width, (TILE - 2 * margin) / ink.height
    size = ink.width * min(across, stretch * down), ink.height * min(down, stretch * across)
    sheet = centred(ink.resize([max(1, int(side)) for side in size], Image.Resampling.LANCZOS), (tiles * TILE, TILE))
    parts = [sheet.crop((place * TILE, 0, (place + 1) * TILE, TILE)) for place in range(tiles) if tiles > 1]
    shown = "".join(f"{_AROUND}<row_1_col_{place + 1}><image>" for place in range(len(parts))) + "\n\n" * bool(parts)
    prompt = turns.replace("<image>", f"{shown}{_AROUND}<global-img><image>{_AROUND}")
    parts.append(sheet.resize((TILE, TILE), Image.Resampling.LANCZOS))
    return runtime.start(prompt, list(map(runtime.see, parts)))


def _printed(text: str) -> str:
    return tidied(text.removeprefix(">"))


def _print(ink: Image.Image) -> Reading | None:
    runtime, deadline = _loaded(PRINT), time.monotonic() + _SECONDS
    search = Search(
        width=3,
        margin=3,
        most_tokens=700,
        ends=("</formula>", "<|end_of_text|>"),
        cost=lambda text: _circling(text) + 1.5 * text.count(r"\begin"),
        final_cost=lambda text: _unreadable(_printed(text)),
    )
    view = _view(runtime, _PRINT_TURNS.format(load_prompt("read_print")), ink, tiles=2, stretch=2, margin=8)
    found = likeliest(runtime, [view], search, deadline)
    return found and Reading(found.doubt, _printed(found.text), PRINT)


def _handwritten(text: str) -> str:
    return tidied(with_commands(text))


def _handwriting(ink: Image.Image) -> Reading | None:
    runtime, deadline, count = _loaded(HANDWRITING), time.monotonic() + _SECONDS, pieces(ink)

    def final_cost(text: str) -> float:
        """It tends to skip symbols, which counting the marks shows."""
        fewest, most = marks(latex := _handwritten(text))
        return _unreadable(latex) + _MISCOUNT * min(4, max(0, fewest - count, count - most))

    search = Search(
        width=4,
        margin=6,
        most_tokens=150,
        ends=("<end_of_utterance>",),
        cost=lambda text: _circling(text) + 3 * len(_RARE.findall(text)),
        final_cost=final_cost,
    )
    # It errs differently when the ink fills its tile and when it keeps more of its shape.
    shapes = [(2, math.inf)] if ink.width > _WIDE * ink.height else [(1, math.inf), (1, 2)]
    turns = _HANDWRITING_TURNS.format(load_prompt("read_handwriting"))
    found = likeliest(runtime, [_view(runtime, turns, ink, *shape, margin=24) for shape in shapes], search, deadline)
    return found and Reading(found.doubt, _handwritten(found.text), HANDWRITING)


def _best(*readings: Reading | None) -> Reading:
    if found := [reading for reading in readings if reading and reading.latex]:
        return min(found)
    raise MathciteError("no formula could be read in it")


def read_ink(ink: Image.Image, is_handwritten: bool = False) -> Reading:
    """Unless it is known to be handwritten, the model of print reads it first, and the other if that one is unsure."""
    with _alone():
        printed = None if is_handwritten else _print(ink)
        if printed and printed.doubt < _SURE:
            return _best(printed)
        try:
            return _best(printed, _handwriting(ink))
        except MathciteError:
            if printed and printed.latex:  # as when only the first model has been downloaded
                return printed
            raise
