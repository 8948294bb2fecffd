"""A cross-encoder reads the query and a passage together, which is slow: only the best few are given to it."""

from collections.abc import Sequence

import numpy as np

from mathcite.errors import MathciteError
from mathcite.tools.models import sentence_transformers

DEPTH = 10
_WEIGHT = 4.0


class Reranker:
    def __init__(self, name: str) -> None:
        package = sentence_transformers(f"the reranker {name}")
        try:
            self._model = package.CrossEncoder(name, max_length=384)
        except Exception as error:  # the hub's client and transformers share no narrower class
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise MathciteError(f"the reranker {name} can't be downloaded or loaded: {cause}") from error
        if self._model.num_labels != 1:
            raise MathciteError(f"{name} is not a reranker: it gives {self._model.num_labels} scores, not one")

    def shares(self, query: str, passages: Sequence[str]) -> list[float]:
        """What to add to each score. By rank, since models score on scales of their own; and never less than 0."""
        scores = self._model.predict([(query, passage) for passage in passages], show_progress_bar=False)
        return [_WEIGHT / (2 + int(rank)) for rank in np.argsort(np.argsort(-scores))]
