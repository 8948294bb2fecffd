"""Whether the indexes have what the catalogue says that they have."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mathcite.errors import Unavailable
from mathcite.retrievers.indexes.updating import Updater
from mathcite.retrievers.storage.catalogued import Catalogued
from mathcite.retrievers.storage.failures import IndexFailure

_PAGE, _PROBED, _NEIGHBOURS = 2000, 50, 10
_FINDABLE = 0.8  # of the probes: the search is approximate, and misses a few in a sound store


@dataclass(slots=True)
class Checkup:
    passages: int = 0
    vectors: int = 0
    mended: list[str] = field(default_factory=list)  # faults that were found, and are gone
    faults: list[str] = field(default_factory=list)  # those that remain


def _differences(name: str, unit: str, wanted: set[int], held: list[int]) -> Iterator[str]:
    if missing := len(wanted.difference(held)):
        yield f"{name} lacks {missing:,} of {len(wanted):,} {unit}"
    if stray := len(held) - len(wanted.intersection(held)):
        yield f"{name} has {stray:,} {unit} too many"


def tuple_faults(updater: Updater) -> Iterator[str]:
    for index in (updater.indexes.passages, updater.indexes.formulas):
        index.refresh()
        table = index.layout.name
        wanted = {row[0] for row in updater.catalogue.rows(f"SELECT id FROM {table}")}
        try:
            if damage := index.damage() if index.is_sound() else "is missing":
                yield f"the tuple index of {table} {damage}"
            else:
                yield from _differences("the tuple index", table, wanted, list(index.ids()))
        except (ValueError, OSError, IndexFailure) as error:
            yield f"the tuple index of {table} can't be read ({error.args[-1]})"


def _faults_of(collection: str, ids: list[int], updater: Updater) -> Iterator[str]:
    """A damaged store can count rightly, and still have lost half of its vectors."""
    name, source = f"the vector store of {collection}", Catalogued(updater.catalogue)
    with updater.indexes.store.using(source.state) as store:
        if differences := list(_differences(name, "vectors", set(ids), store.ids(collection))):
            yield from differences
            return
        for start in range(0, len(ids), _PAGE):
            numbers, vectors = source.vectors(ids[start : start + _PAGE], [collection])
            held = store.vectors(collection, numbers)
            if not np.allclose([held[number] for number in numbers], vectors, atol=1e-5):
                yield f"{name} has vectors that differ from the catalogue's"
                return
        _, probes = source.vectors(random.Random(0).sample(ids, min(len(ids), _PROBED)), [collection])
        nearest = (source.vectors(store.nearest(probe, _NEIGHBOURS, [collection]), [collection])[1] for probe in probes)
        found = sum(len(near) > 0 and (near @ probe).max() > 0.999 for near, probe in zip(nearest, probes, strict=True))
        if found < _FINDABLE * len(probes):
            yield f"{name} finds only {found} of {len(probes)} vectors that it was searched for"


def store_faults(updater: Updater) -> Iterator[str]:
    catalogue = updater.catalogue
    sql = "SELECT id FROM passages JOIN vectors USING (digest) WHERE collection = ? AND embedder = ?"
    for collection in catalogue.collections() if Catalogued(catalogue).state().has_vectors else ():
        ids = [row[0] for row in catalogue.rows(sql, collection, updater.embedder)]
        try:
            yield from _faults_of(collection, ids, updater)
        except Unavailable:  # a server that is down is not damaged
            raise
        except Exception as error:  # Chroma raises several kinds, and a damaged store any of them
            cause = str(error.__cause__ or error).partition("\n")[0]
            yield f"the vector store of {collection} can't be read ({cause})"


def check_up(updater: Updater, rebuild: bool) -> Checkup:
    """Nothing is rebuilt from a catalogue that is itself damaged."""
    catalogue = updater.catalogue
    if (said := catalogue.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
        return Checkup(faults=[f"the catalogue is damaged ({' '.join(said.split())}): restore it from a backup"])
    checkup = Checkup(catalogue.count("1"))
    for faults, condemn, update in (
        (tuple_faults, updater.condemn_tuples, updater.update_tuples),
        (store_faults, updater.condemn_store, updater.update_store),
    ):
        found = [] if rebuild else list(faults(updater))
        if rebuild or found:
            condemn()
            update()
            left = list(faults(updater))
            checkup.mended += [fault for fault in found if fault not in left]
            checkup.faults += left
    checkup.vectors = catalogue.count("p.in_store")
    return checkup
