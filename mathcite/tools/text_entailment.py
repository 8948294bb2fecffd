"""Whether a passage's words entail a statement, by a natural-language-inference cross-encoder.

It is a hint, not a check.
"""

import re
from collections.abc import Sequence

from mathcite.errors import MathciteError
from mathcite.tools.models import sentence_transformers

_ASKING = re.compile(
    r"\W*(?:is it true that|(?:how (?:do|can|to) (?:i |you |we )?)?(?:prove|show)(?: "
    r"that)?|why (?:is it that|does|do|is|are)|does|do)\s+",
    re.I,
)


def as_statement(question: str) -> str:
    """Such models are trained on statements, so the words that only ask are taken off."""
    return _ASKING.sub("", question, count=1).rstrip("?. ") + "."


class TextEntailment:
    def __init__(self, name: str) -> None:
        package = sentence_transformers(f"the inference model {name}")
        try:
            self._model = package.CrossEncoder(name, max_length=256)
            self._entails = {label.lower(): place for label, place in self._model.config.label2id.items()}["entailment"]
        except Exception as error:  # the hub's client and transformers share no narrower class
            raise MathciteError(f"{name} can't be downloaded, or is not a natural-language-inference model") from error

    def probabilities(self, statement: str, passages: Sequence[str]) -> list[float]:
        pairs = [(passage, statement) for passage in passages]
        scores = self._model.predict(pairs, apply_softmax=True, show_progress_bar=False) if pairs else []
        return [float(row[self._entails]) for row in scores]
