"""Rank the passages found, and say how likely each is to answer the question. `benchmarks/asking.py` fits both."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np

from mathcite.agent.understanding import Intent, Question
from mathcite.agent.weighing.clues import Reading
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.searching import STARTER
from mathcite.tools.entailment import Support
from mathcite.tools.text_entailment import TextEntailment, as_statement

Weights = Mapping[str, Sequence[float]]  # for each clue: its weight in the rank, and in the log-odds

WEIGHTS_FILE = files("mathcite.agent.weighing") / "weights.json"
_LIKELY, _SURE = 0.2, 0.7
_READ_FOR_ENTAILMENT, _ENTAILED_IN_WORDS = 8, 1.5
_STARTER_HANDICAP = 2.0


@dataclass(frozen=True)
class Evidence:
    hit: Hit
    support: Support | None
    rank: float

    @property
    def probability(self) -> float:
        """That the passage answers the question."""
        return self.hit.relevance or 0.0

    @property
    def states_it(self) -> bool:
        return self.support is not None and self.support.states_it

    @property
    def answers(self) -> bool:
        return self.probability >= _LIKELY


def chance(hits: Iterable[Hit]) -> float:
    """That at least one of these answers the question."""
    return 1 - math.prod(1 - (hit.relevance or 0) for hit in hits)


@cache
def weights(has_vectors: bool) -> Weights:
    table: Weights = json.loads(WEIGHTS_FILE.read_text())["with vectors" if has_vectors else "without vectors"]
    return table


def ranks(readings: Sequence[Reading], table: Weights) -> list[tuple[float, dict[str, float]]]:
    """Each passage's rank, and its clues with one more: how much of the best that there is it has to itself."""
    found = [sum(table[name][0] * value for name, value in reading.clues.items()) for reading in readings]
    # The starter notes are there for when the user's own have nothing, so they are no rivals to those.
    own = [rank for rank, reading in zip(found, readings, strict=True) if reading.hit.collection != STARTER]
    totals = {False: np.logaddexp.reduce(own), True: np.logaddexp.reduce(found)}
    return [
        (rank, {**clues, "share": float(rank - totals[hit.collection == STARTER]) / 3, "constant": 1.0})
        for rank, (hit, _, clues) in zip(found, readings, strict=True)
    ]


def weigh(readings: Sequence[Reading], table: Weights) -> list[Evidence]:
    """Best first."""
    weighed, own = [], []
    for (hit, found, _), (rank, clues) in zip(readings, ranks(readings, table), strict=True):
        probability = (1 + math.tanh(sum(table[name][1] * value for name, value in clues.items()) / 2)) / 2
        is_starter = hit.collection == STARTER
        weighed.append(Evidence(replace(hit, relevance=probability), found, rank - _STARTER_HANDICAP * is_starter))
        is_to_the_point = clues["has every keyword"] or (found and not clues["proves"]) or probability > _SURE
        if not is_starter and weighed[-1].answers and is_to_the_point:
            own.append(rank)
    # Starter notes come after the best of the user's own that surely bear on the question.
    ceiling = max(own, default=math.inf) - 0.01
    weighed = [
        replace(item, rank=min(item.rank, ceiling)) if item.hit.collection == STARTER else item for item in weighed
    ]
    return sorted(weighed, key=lambda evidence: -evidence.rank)


def with_text_entailment(question: Question, evidence: Sequence[Evidence], model: TextEntailment) -> list[Evidence]:
    """Move up the best passages whose words entail the question's, and furthest those whose formulas do as well."""
    best = [] if question.intent == Intent.DEFINE else evidence[:_READ_FOR_ENTAILMENT]
    found = model.probabilities(as_statement(question.query.as_document), [item.hit.text for item in best])
    moved = [
        replace(item, rank=item.rank + _ENTAILED_IN_WORDS * p * (1 + item.states_it))
        for item, p in zip(best, found, strict=True)
    ]
    return sorted([*moved, *evidence[len(best) :]], key=lambda item: -item.rank)
