"""A search from end to end: check its filters, gather and score the candidates, and make hits of the best."""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from mathcite.errors import Forbidden, MathciteError
from mathcite.retrievers.following.numbers import numbered, references_in
from mathcite.retrievers.following.structure import Structure
from mathcite.retrievers.following.symbols import Symbols
from mathcite.retrievers.hits import Hit, Hits, Location, Signals
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking import cross_encoder, fusion
from mathcite.retrievers.ranking.keywords import mended, searched_stems
from mathcite.retrievers.ranking.ranker import BEYOND, USABLE, Pool, gather
from mathcite.retrievers.showing.duplicates import Seen
from mathcite.retrievers.showing.explaining import entailment, explained, location, plain_hit
from mathcite.retrievers.storage.catalogue import embedded_text
from mathcite.retrievers.storage.passages import Passages, Stored
from mathcite.retrievers.storage.scope import Scope
from mathcite.sources.documents import Kind

MAX_HITS = 1000
STARTER = "starter"
# The user's own material outranks the starter notes, and a note's text outranks its list of properties.
_STARTER_DISCOUNT, _METADATA_DISCOUNT = 0.2, 0.5
_MAX_CANDIDATES = 4000
_MAX_EXPLAINED = 100
_REPEATED = 0.03
_AT_ONCE = threading.BoundedSemaphore(2)  # more would only fight over the interpreter, and starve a server's loop
_SHARES = (*fusion.NAMES, "starter", "metadata", "repeated", "reranker")


class Filters(TypedDict, total=False):
    """A passage must have one of the values of each filter that is given."""

    collections: Iterable[str] | None
    kinds: Iterable[str] | None
    tags: Iterable[str] | None


class SearchOptions(Filters, total=False):
    documents: bool  # one hit for each document: its best passage
    collapse: bool  # of passages that repeat each other, show one; on by default
    explain: bool  # fill in `marked` and `match`; on by default
    entailment: bool  # fill in `entailment`


def listed(values: Iterable[str] | None) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values or ())


class Searcher:
    def __init__(
        self,
        passages: Passages,
        indexes: Indexes,
        reranker: cross_encoder.Reranker | None,
        hidden: Collection[str] = (),
    ) -> None:
        """`hidden` is the kinds that `passages` doesn't show, which then take up no places among the candidates."""
        self.passages, self._indexes, self.reranker, self._hidden = passages, indexes, reranker, hidden
        self.structure = Structure(passages)
        self.symbols = Symbols(passages, self.structure)

    def scope(self, filters: Filters) -> Scope:
        """A name that nothing has is a mistake, and is said to be one rather than finding nothing."""
        self._indexes.refresh()
        collections, kinds, tags = map(listed, (filters.get("collections"), filters.get("kinds"), filters.get("tags")))
        existing = self.passages.collections() if collections else []
        for name in collections:
            if name not in existing:
                raise MathciteError(
                    f"there is no collection named {name!r} (the library has: {', '.join(existing) or 'none'})"
                )
        for name in kinds:
            if name not in list(Kind):
                raise MathciteError(f"there is no kind of passage named {name!r} (there are: {', '.join(Kind)})")
            if name in self._hidden:
                raise Forbidden(f"passages of the kind {name!r} are hidden while the class is in hints-only mode")
        if self._hidden and not kinds:
            kinds = tuple(kind for kind in Kind if kind not in self._hidden)
        for name in tags:
            if not self._indexes.passages.size(Scope(tags=(name.casefold(),))):
                raise MathciteError(f"no passage has the tag {name!r}")
        collections = () if set(collections) == set(existing) else collections
        return Scope(collections, tuple(map(str, kinds)), tuple(tag.casefold() for tag in tags))

    def mended(self, query: Query) -> Query:
        self._indexes.refresh()
        return mended(query, self._indexes.passages)

    def pool(self, query: Query, k: int, using: Collection[str], scope: Scope) -> Pool:
        return gather(self.mended(query), k, using, scope, self.passages, self._indexes)

    def search(
        self,
        query: Query,
        k: int,
        using: Collection[str],
        options: SearchOptions,
        needs_formula: bool = False,
        but: Stored | None = None,
    ) -> Hits:
        """`but` is a passage to leave out, with those that repeat it."""
        using = listed(using)
        if not 1 <= k <= MAX_HITS:
            raise MathciteError(f"k must be from 1 to {MAX_HITS}")
        if not using or set(using) - set(USABLE):
            raise MathciteError(f"`using` takes any of {', '.join(USABLE)}")
        if unknown := options.keys() - SearchOptions.__optional_keys__:
            raise TypeError(f"a search has no option {min(unknown)!r}")
        with _AT_ONCE:
            hits = self._best(query, k, using, options, needs_formula, but)
            if options.get("entailment"):
                hits = [replace(hit, entailment=entailment(hit, query)) for hit in hits]
        return Hits(hits)

    def _best(
        self,
        query: Query,
        k: int,
        using: Collection[str],
        options: SearchOptions,
        needs_formula: bool,
        but: Stored | None,
    ) -> list[Hit]:
        scope, searched, wanted = self.scope(options), mended(query, self._indexes.passages), k
        while True:
            pool = gather(searched, wanted, using, scope, self.passages, self._indexes)
            shares = self._shares(query, pool)
            order = np.argsort(-shares.sum(axis=1), kind="stable").tolist()
            order = [n for n in order if not needs_formula or pool.ids[n] in pool.closest]
            chosen, repeats = self._choose(pool, order, k, options, but)
            depth = wanted + BEYOND
            has_no_more = len(order) == len(chosen) or len(order) < depth
            wanted = 4 * depth  # one long document can fill the whole pool
            if len(chosen) == k or has_no_more or wanted > _MAX_CANDIDATES:
                break
        hits = []
        for place, (row, passage) in enumerate(chosen):
            found = pool.closest.get(passage.id)
            values = dict(zip(fusion.NAMES, pool.values[row].tolist(), strict=True))
            hit = replace(
                plain_hit(passage, pool.keywords, found.latex if found else None),
                score=float(shares[row].sum()),
                signals=replace(Signals(**values), vector=pool.cosines.get(passage.id)),
                shares={name: share for name, share in zip(_SHARES, shares[row].tolist(), strict=True) if share},
                duplicates=tuple(repeats[place]),
            )
            is_explained = options.get("explain", True) and place < _MAX_EXPLAINED
            if is_explained:
                hit = replace(
                    explained(hit, pool.keywords, found), meanings=self.symbols.of_formula(passage, hit.formula)
                )
            hits.append(hit)
        return hits if needs_formula or but else self._numbered_first(query, scope, hits, options)[:k]

    def _numbered_first(self, query: Query, scope: Scope, hits: list[Hit], options: SearchOptions) -> list[Hit]:
        """ "Theorem 3.2" finds the thing with that printed number, ahead of whatever only mentions it."""
        things = (numbered(each, self.passages, self.structure, scope) for each in references_in(query.text))
        named = [plain_hit(thing[0]) for found in things for thing in found]
        if not named:
            return hits
        own, best = {hit.passage_id: hit for hit in hits}, hits[0].score if hits else 0.0
        for place, hit in enumerate(named):
            hit = own.get(hit.passage_id, hit)
            named[place] = replace(hit, score=best + 1, shares=hit.shares | {"number": best + 1 - hit.score})

        def identity(hit: Hit) -> object:
            return (hit.location.path, hit.document_id) if options.get("documents") else hit.passage_id

        return list({identity(hit): hit for hit in [*named, *hits, *reversed(named)]}.values())

    def _shares(self, query: Query, pool: Pool) -> NDArray[np.float64]:
        """What each of `_SHARES` adds to each passage's score."""
        fused = pool.values * fusion.weights(query, pool.table)
        scores = fused.sum(axis=1)
        starter = np.abs(scores) * [-_STARTER_DISCOUNT * (place.collection == STARTER) for place in pool.places]
        metadata = np.abs(scores) * [-_METADATA_DISCOUNT * (place.kind == Kind.METADATA) for place in pool.places]
        order = np.argsort(-scores - starter - metadata, kind="stable").tolist()
        repeated, reranked = np.zeros((2, len(order)))
        if query.is_formula:  # a near miss that fifty passages have must not push out every other
            counts: Counter[str] = Counter()
            for row in order:
                if (found := pool.closest.get(pool.ids[row])) and not found.signals.get("verbatim"):
                    repeated[row] = -_REPEATED * min(counts[found.latex], 10) * abs(scores[row])
                    counts[found.latex] += 1
        elif self.reranker and order:
            best = order[: cross_encoder.DEPTH]
            read = dict(self._stored(pool, best, len(best)))
            texts = [embedded_text(passage.title, passage.heading, passage.text) for passage in read.values()]
            reranked[list(read)] = self.reranker.shares(query.as_document, texts)
        return np.column_stack([fused, starter, metadata, repeated, reranked])

    def _stored(self, pool: Pool, rows: list[int], step: int) -> Iterator[tuple[int, Stored]]:
        """Loaded a few at a time, since most candidates are never shown."""
        for start in range(0, len(rows), step):
            ids = {pool.ids[row]: row for row in rows[start : start + step]}
            # An index may be a moment behind the catalogue, so what has gone from that is dropped here.
            passages = {passage.id: passage for passage in self.passages.by_ids(ids)}
            yield from ((row, passages[number]) for number, row in ids.items() if number in passages)

    def _choose(
        self, pool: Pool, order: list[int], k: int, options: SearchOptions, but: Stored | None
    ) -> tuple[list[tuple[int, Stored]], dict[int, list[Location]]]:
        """The passages to show, each with its row in the pool; and for each, where it is repeated."""
        if but:
            own = {but.document} if options.get("documents") else set()
            order = [row for row in order if pool.ids[row] != but.id and pool.places[row].document not in own]
        if options.get("documents"):
            best = {pool.places[row].document: row for row in reversed(order)}
            order = [row for row in order if best[pool.places[row].document] == row]
        chosen: list[tuple[int, Stored]] = []
        repeats: dict[int, list[Location]] = defaultdict(list)
        seen = Seen()
        if but:
            seen.first_with(but.text, -1)
        for row, passage in self._stored(pool, order, k + 3):
            first = seen.first_with(passage.text, len(chosen)) if options.get("collapse", True) else len(chosen)
            if first < len(chosen):
                repeats[first].append(location(passage))
            elif len(chosen) < k:
                chosen.append((row, passage))
            else:
                break
        return chosen, repeats

    def keywords(self, query: Query, filters: Filters) -> dict[str, tuple[float, bool]]:
        """For each keyword: how rare it is, and whether the library has it at all."""
        index, scope = self._indexes.passages, Scope(self.scope(filters).collections)
        stems = searched_stems(query)
        rarities = index.rarities([("words", stem) for stem in stems], scope).tolist()
        known = (index.frequencies([(field, stem) for stem in stems], scope) for field in ("words", "title", "topics"))
        return dict(zip(stems, zip(rarities, map(any, zip(*known, strict=True)), strict=True), strict=True))

    @property
    def has_vectors(self) -> bool:
        self._indexes.refresh()
        return self._indexes.state.has_vectors or bool(self._indexes.state.space_generation)
