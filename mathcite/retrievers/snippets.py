"""The part of a passage that shows why it was found."""

from collections.abc import Collection

from mathcite.formulas.finding.prose import sentences, shorten
from mathcite.retrievers.words import words_of

MAX_SNIPPET = 300


def snippet(text: str, keywords: Collection[str], formula: str | None) -> str:
    """From the sentence that has the formula, or else the most keywords. No formula is cut."""
    if len(text) > MAX_SNIPPET:

        def worth(sentence: tuple[int, int]) -> tuple[bool, int]:
            part = text[slice(*sentence)]
            return bool(formula and formula in part), len(set(words_of(part)).intersection(keywords))

        text = text[max(sentences(text), key=worth, default=(0, 0))[0] :]
    return shorten(" ".join(text.split()), MAX_SNIPPET)
