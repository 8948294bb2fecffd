"""A small library of the held-out passages and some rivals, in which the real search is scored with each space."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson
from numpy.typing import NDArray

from mathcite.progress import progress_bar
from mathcite.retrievers.back_ends import BackEnds
from mathcite.retrievers.indexes.updating import Updater
from mathcite.retrievers.learning.held_out import Probe
from mathcite.retrievers.learning.space import Space
from mathcite.retrievers.ranking.ranker import LEARNED_ALONE
from mathcite.retrievers.searching import Searcher
from mathcite.retrievers.storage.catalogue import Catalogue
from mathcite.retrievers.storage.passages import Stored
from mathcite.settings import Settings
from mathcite.sources.documents import Document, Kind, Passage

_DEPTH = 10


def _documents(passages: Sequence[Stored]) -> Iterator[Document]:
    in_order = sorted(passages, key=lambda own: own.id)
    for number, (_, group) in enumerate(groupby(in_order, lambda own: (own.document, own.title))):
        first, *_ = own = list(group)
        parts = [Passage(each.text, None, Kind(each.kind), each.heading) for each in own]
        yield Document(first.title, parts, str(number), question=first.question, tags=orjson.loads(first.tags))


def _score(probe: Probe, searcher: Searcher) -> float:
    hits = searcher.search(probe.query, _DEPTH, LEARNED_ALONE, {"explain": False, "collapse": False})
    right = {own.text for own in probe.right}
    return next((1 / math.log2(place) for place, hit in enumerate(hits, 2) if hit.text in right), 0.0)


def scores(
    spaces: Sequence[Space | None], probes: Sequence[Probe], rivals: Sequence[Stored], progress: bool
) -> NDArray[np.float64]:
    """A row for each space, with the nDCG@10 of each probe. Any one of its right passages will do."""
    found, settings = np.zeros((len(spaces), len(probes))), replace(Settings(), opensearch_url=None, chroma_url=None)
    with (
        TemporaryDirectory(prefix="mathcite-trial-") as scratch,
        closing(Catalogue(Path(scratch, "catalogue.sqlite"))) as catalogue,
        closing(BackEnds(Path(scratch), catalogue, settings)) as back_ends,
    ):
        catalogue.put(
            "trial", "trial", "", False, _documents([*rivals, *(own for probe in probes for own in probe.right)])
        )
        updater = Updater(catalogue, back_ends.indexes, None, progress)
        updater.update_tuples()
        searcher = Searcher(back_ends.indexes.source, back_ends.indexes, None)
        with progress_bar(progress, "Testing", found.size, "queries") as bar:
            for row, space in zip(found, spaces, strict=True):
                updater.change_space(space)
                for column, probe in enumerate(probes):
                    row[column] = _score(probe, searcher)
                    bar.update()
    return found
