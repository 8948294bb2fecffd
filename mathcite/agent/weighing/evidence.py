"""Rank the passages found, and say how likely each is to answer the question. `benchmarks/asking.py` fits both."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from mathcite.agent.understanding import Intent, Question
from mathcite.agent.weighing.clues import Reading
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.searching import STARTER
from mathcite.tools.entailment import Support
from mathcite.tools.text_entailment import TextEntailment, as_statement

WEIGHTS_FILE = files("mathcite.agent.weighing") / "weights.json"
LIKELY_ENOUGH = 0.3
_READ_FOR_ENTAILMENT, _ENTAILED_IN_WORDS = 8, 1.5
_STARTER_HANDICAP = 2.0


@dataclass(frozen=True)
class Evidence:
    hit: Hit
    support: Support | None
    rank: float
    probability: float  # that the passage answers the question

    @property
    def states_it(self) -> bool:
        return self.support is not None and self.support.states_it

    @property
    def answers(self) -> bool:
        return self.probability >= LIKELY_ENOUGH


@cache
def weights() -> Mapping[str, Mapping[str, Sequence[float]]]:
    """With vectors and without: for each clue, its weight in the rank and in the log-odds."""
    table: dict[str, dict[str, list[float]]] = json.loads(WEIGHTS_FILE.read_text())
    return table


def weigh(readings: Sequence[Reading]) -> list[Evidence]:
    """Best first."""
    weighed, own = [], []
    for hit, found, clues in readings:
        table = weights()["with vectors" if "cosine" in clues else "without vectors"]
        rank, odds = (
            table["constant"][n] + sum(table[name][n] * value for name, value in clues.items()) for n in (0, 1)
        )
        probability = (1 + math.tanh(odds / 2)) / 2
        is_starter = hit.collection == STARTER
        weighed.append(Evidence(replace(hit, relevance=probability), found, rank - _STARTER_HANDICAP * is_starter, probability))
        if not is_starter and weighed[-1].answers and (clues["has every keyword"] or (found and not clues["proves"])):
            own.append(rank)
    # Starter notes come after the best of the user's own that surely bear on the question.
    ceiling = max(own, default=math.inf) - 0.01
    weighed = [replace(item, rank=min(item.rank, ceiling)) if item.hit.collection == STARTER else item for item in weighed]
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
