"""What the library's own embedder says of its words, and of a sample of its passages and sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mathcite.progress import progress_bar
from mathcite.retrievers.embedding.embedders import Vectors, load_embedder
from mathcite.retrievers.embedding.gpu import has_gpu, on_a_gpu
from mathcite.retrievers.learning.examples import Examples
from mathcite.retrievers.learning.space import unit
from mathcite.retrievers.storage.catalogue import embedded_text
from mathcite.retrievers.storage.passages import Stored

WIDTH = 128  # twice as many rank no better
_PASSAGES, _SHORTS, _MORE_ON_A_GPU = 2500, 4000, 8  # about two minutes and half a minute, on two cores
_LONGEST_SHORT, _TOGETHER = 300, 128  # characters; texts


class Targets(NamedTuple):
    rows: NDArray[np.intp]
    vectors: Vectors


class Lessons(NamedTuple):
    """All in the `WIDTH` directions along which the sample varies most."""

    words: Targets  # of the vocabulary
    passages: Targets
    shorts: Targets


def lessons(
    name: str, passages: Sequence[Stored], known: dict[int, Vectors], examples: Examples, progress: bool
) -> Lessons:
    """`known` has the vectors that the library has already, by passage id."""
    chance, more = np.random.default_rng(0), _MORE_ON_A_GPU if has_gpu() else 1

    def embedded(label: str, texts: dict[int, str]) -> dict[int, Vectors]:
        rows, found = list(texts), dict[int, Vectors]()
        gpu = on_a_gpu(name, len(rows))
        step = _TOGETHER * (_MORE_ON_A_GPU if gpu else 1)
        with progress_bar(progress, f"Embedding {label}", len(rows), label) as bar:
            for some in (rows[start : start + step] for start in range(0, len(rows), step)):
                found.update(zip(some, (gpu or load_embedder(name)).embed([texts[row] for row in some]), strict=True))
                bar.update(len(some))
        return found

    spelt = (
        field in ("words", "symbols") and examples.spellings.get(term) for field, term in examples.vocabulary.terms
    )
    words = embedded("words", {row: word for row, word in enumerate(spelt) if word})
    # Chosen first, so that the few with vectors, such as the starter notes, don't stand in for the rest.
    chosen = chance.permutation(len(passages))[: _PASSAGES * more].tolist()
    missing = {row: own for row in chosen if (own := passages[row]).id not in known}
    wholes = embedded(
        "passages", {row: embedded_text(own.title, own.heading, own.text) for row, own in missing.items()}
    )
    wholes |= {row: known[own.id] for row, own in enumerate(passages) if own.id in known}
    chosen = chance.permutation(len(examples.short_texts))[: _SHORTS * more].tolist()
    shorts = embedded("sentences", {row: examples.short_texts[row][:_LONGEST_SHORT] for row in chosen})

    # Each kind of text has its own mean, which says how long it is and nothing of what it is about.
    width = len(next(iter(wholes.values())))
    kinds = [np.array(list(own.values()), np.float32).reshape(-1, width) for own in (words, wholes, shorts)]
    kinds = [own - own.sum(axis=0) / max(1, len(own)) for own in kinds]
    sample = np.vstack(kinds[1:])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -WIDTH:]
    rows = (np.array(list(own), np.intp) for own in (words, wholes, shorts))
    return Lessons(*(Targets(own, unit(vectors @ axes)) for own, vectors in zip(rows, kinds, strict=True)))
