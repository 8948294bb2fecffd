"""The image-to-text model, which writes a page as DocTags and its formulas as LaTeX."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from mathcite.errors import MathciteError

MODEL = "ibm-granite/granite-docling-258M"
_TILE, _MOST_TILES = 512, 4  # along the longer side
_LINES_A_TILE = 8  # with more, it starts to invent
_TOKENS_A_LINE, _MOST_TOKENS = 250, 4096
_REPEATS = 120  # tokens


class Reading(NamedTuple):
    tags: str
    is_whole: bool  # False if the model was stopped for going round in circles


@cache
def _loaded() -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoModelForImageTextToText, AutoProcessor
        from transformers.utils import logging
    except ImportError:
        raise MathciteError("the model that reads pictures is not installed (`make install-models`)") from None
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        # Half precision doubles its speed on a processor that has it, and is far slower on one that doesn't.
        has_half = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
        model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.bfloat16 if has_half else torch.float32)
        return AutoProcessor.from_pretrained(MODEL), model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
    except OSError as error:
        raise MathciteError(f"{MODEL} can't be fetched ({str(error).partition(chr(10))[0]})") from None


def _ink(picture: Image.Image) -> tuple[Image.Image, int]:
    """Dark on light, cut to what is on it; and how many lines that is in."""
    grey = ImageOps.autocontrast(picture.convert("L"))
    if np.median(np.asarray(grey)) < 128:  # a blackboard
        picture, grey = ImageOps.invert(picture), ImageOps.invert(grey)
    ink = grey.point(lambda value: 255 * (value < 128))
    box = ink.getbbox()
    if box is None or np.ptp(np.asarray(picture.convert("L"))) < 30:
        return picture, 0
    rows = np.asarray(ink.crop(box)).max(axis=1)
    return ImageOps.expand(picture.crop(box), max(picture.size) // 80 + 4, "white"), 1 + int(
        np.sum(rows[1:] > rows[:-1])
    )


def _is_circling(tokens: list[int]) -> bool:
    """Whether it ends in the same few tokens for long, or in the same line four times."""
    tails = ((period, tokens[-max(_REPEATS, 4 * period) :]) for period in range(1, len(tokens) // 4))
    return len(tokens) >= _REPEATS and any(tail[period:] == tail[:-period] for period, tail in tails)


def recognise(picture: Image.Image) -> Reading:
    picture, lines = _ink(picture)
    if not lines:
        return Reading("", True)
    processor, model = _loaded()
    is_formula = picture.height < 250 and lines < 6
    if is_formula:  # stretched, or on one tile, it misreads scripts and goes round in circles
        side = max(picture.height, picture.width // 2)
        tiles, picture = 2, ImageOps.pad(picture, (2 * side, side), color="white")
    else:  # shading and frames hide the gaps between lines, so few of them prove nothing
        tiles = _MOST_TILES if lines > 2 * _LINES_A_TILE or (lines < 4 and picture.height > picture.width) else 2
    request = "Convert formula to LaTeX." if is_formula else "Convert this page to docling."
    content = [{"type": "image"}, {"type": "text", "text": request}]
    prompt = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    inputs = processor(
        text=prompt,
        images=[picture],
        return_tensors="pt",
        do_image_splitting=True,
        size={"longest_edge": tiles * _TILE},
    ).to(model.device, model.dtype)
    start, most = inputs["input_ids"].shape[1], _TOKENS_A_LINE * (lines + 1) if is_formula else _MOST_TOKENS

    def circling(tokens: Any, *_: object, **__: object) -> Any:
        return tokens.new_full((1,), _is_circling(tokens[0, start:][-600:].tolist())).bool()

    written = model.generate(
        **inputs, max_new_tokens=most, do_sample=False, use_cache=True, stopping_criteria=[circling]
    )[0, start:].tolist()
    tags = processor.decode(written)
    return Reading(
        f"<formula>{tags}</formula>" if is_formula and "<formula>" not in tags else tags,
        not _is_circling(written) and len(written) < most,
    )
