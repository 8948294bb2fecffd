"""Beam search for the text that is likeliest given several views of one picture."""

import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from mathcite.sources.pages.recognition.runtime import Runtime, State

_TRIED = 8  # next tokens, for each text


class Candidate(NamedTuple):
    score: float
    text: str
    tokens: tuple[int, ...] = ()

    @property
    def doubt(self) -> float:
        """The negative log-probability of a token, on average."""
        return -self.score / (len(self.tokens) + 1)


class Search(NamedTuple):
    width: int
    margin: float  # a text this much less likely than the best is dropped, so that clear pictures are read quickly
    most_tokens: int
    ends: Collection[str]
    cost: Callable[[str], float]  # of the start of a text, for what the model believes too readily
    final_cost: Callable[[str], float]


def likeliest(runtime: Runtime, views: Sequence[State], search: Search, deadline: float) -> Candidate | None:
    """None if no text was finished. The views' prompts are of one length."""
    ends, count = {runtime.tokenizer.token_to_id(end) for end in search.ends}, len(views)
    state = State(
        np.concatenate([view.chances for view in views]),
        [np.concatenate(parts) for parts in zip(*(view.past for view in views), strict=True)],
    )
    beams, finished = [Candidate(0.0, "")], list[Candidate]()
    for _ in range(search.most_tokens):
        grown: list[tuple[Candidate, int]] = []
        for place, chances in enumerate(state.chances.reshape(len(beams), count, -1).mean(axis=1)):
            beam = beams[place]
            before = beam.score + search.cost(beam.text)
            for token in np.argpartition(chances, -_TRIED)[-_TRIED:].tolist():
                score, tokens = before + float(chances[token]), (*beam.tokens, token)
                if token not in ends:
                    text = runtime.tokenizer.decode(tokens, skip_special_tokens=False)
                    grown.append((Candidate(score - search.cost(text), text, tokens), place))
                elif chances[token] > chances.max() - search.margin:
                    cost = search.cost(beam.text) + search.final_cost(beam.text)
                    finished.append(beam._replace(score=score - cost))
        grown.sort(reverse=True)
        # Scores only fall, so a text that is behind a finished one can't win.
        least = max([grown[0][0].score - search.margin, *(each.score for each in finished)])
        kept = [(beam, place) for beam, place in grown[: search.width] if beam.score > least]
        if not kept or time.monotonic() > deadline:
            break
        beams = [beam for beam, _ in kept]
        texts = [place * count + view for _, place in kept for view in range(count)]
        state = runtime.step(state, texts, [beam.tokens[-1] for beam in beams for _ in range(count)])
    return max(finished, default=None)
