"""Whether the indexes have what the catalogue says that they have."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mathcite.retrievers.storage.catalogue import Catalogue
from mathcite.retrievers.storage.indexes import Indexes
from mathcite.retrievers.storage.scope import EVERYWHERE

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


def tuple_faults(catalogue: Catalogue, indexes: Indexes) -> Iterator[str]:
    indexes.refresh()
    for table, index in (("passages", indexes.passages), ("formulas", indexes.formulas)):
        wanted = {row[0] for row in catalogue.rows(f"SELECT id FROM {table}")}
        try:
            if damaged := index.damaged_files():
                yield f"the tuple index of {table} has {damaged} damaged file{'s' * (damaged > 1)}"
            else:
                yield from _differences("the tuple index", table, wanted, index.members(EVERYWHERE, index.size() + 1))
        except (ValueError, OSError) as error:
            yield f"the tuple index of {table} can't be read ({error})"


def _faults_of(collection: str, ids: list[int], indexes: Indexes) -> Iterator[str]:
    """A damaged store can count rightly, and still have lost half of its vectors."""
    name = f"the vector store of {collection}"
    with indexes.using_store() as store:
        if differences := list(_differences(name, "vectors", set(ids), store.ids(collection))):
            yield from differences
            return
        for start in range(0, len(ids), _PAGE):
            numbers, vectors = indexes.vectors(ids[start : start + _PAGE])
            if not np.allclose(store.vectors(collection, numbers), vectors, atol=1e-5):
                yield f"{name} has vectors that differ from the catalogue's"
                return
        _, probes = indexes.vectors(random.Random(0).sample(ids, min(len(ids), _PROBED)))
        nearest = (indexes.vectors(store.nearest(probe, _NEIGHBOURS, [collection]))[1] for probe in probes)
        found = sum(len(near) > 0 and (near @ probe).max() > 0.999 for near, probe in zip(nearest, probes, strict=True))
        if found < _FINDABLE * len(probes):
            yield f"{name} finds only {found} of {len(probes)} vectors that it was searched for"


def store_faults(catalogue: Catalogue, indexes: Indexes) -> Iterator[str]:
    sql = "SELECT id FROM passages JOIN vectors USING (digest) WHERE collection = ? AND embedder = ?"
    for collection in catalogue.collections() if indexes.has_vectors() else ():
        try:
            yield from _faults_of(
                collection, [row[0] for row in catalogue.rows(sql, collection, indexes.embedder)], indexes
            )
        except Exception as error:  # Chroma raises several kinds, and a damaged store any of them
            yield f"the vector store of {collection} can't be read ({str(error).partition(chr(10))[0]})"


def check_up(catalogue: Catalogue, indexes: Indexes, rebuild: bool, progress: bool) -> Checkup:
    """It needs the library's lock. Nothing is rebuilt from a catalogue that is itself damaged."""
    if (said := catalogue.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
        return Checkup(faults=[f"the catalogue is damaged ({' '.join(said.split())}): restore it from a backup"])
    checkup = Checkup(catalogue.count("1"))
    for faults, condemn, update in (
        (tuple_faults, indexes.condemn_tuples, indexes.update_tuples),
        (store_faults, indexes.condemn_store, indexes.update_store),
    ):
        found = [] if rebuild else list(faults(catalogue, indexes))
        if rebuild or found:
            condemn(catalogue)
            update(catalogue, progress)
            left = list(faults(catalogue, indexes))
            checkup.mended += [fault for fault in found if fault not in left]
            checkup.faults += left
    checkup.vectors = catalogue.count("p.in_store")
    return checkup
