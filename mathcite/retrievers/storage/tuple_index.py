"""The tantivy indexes: passages by their words and tuples, and distinct formulas by their tuples."""

import json
import math
import mmap
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import tantivy
from tantivy import FieldType, Occur, Query

from mathcite.retrievers.storage.failures import reported
from mathcite.retrievers.storage.scope import EVERYWHERE, Scope

_FILTERS = ("collections", "kinds", "tags")
Fields = Mapping[str, Sequence[str]]
Terms = Mapping[tuple[str, str], float]  # a weight for each (field, term)


class TupleIndex:
    """BM25 over fields whose terms are given, never tokenized here."""

    def __init__(self, folder: Path, fields: Sequence[str], stored: Sequence[str] = ()) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", indexed=True, fast=True)  # signed, or deleting by it does nothing
        for name in _FILTERS:
            builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
        for name in fields:
            builder.add_text_field(name, stored=name in stored, tokenizer_name="whitespace", index_option="freq")
        self._folder, self._schema = folder, builder.build()
        self._searcher: tantivy.Searcher | None = None

    def is_sound(self) -> bool:
        try:
            tantivy.Index.open(str(self._folder))
        except (ValueError, OSError):
            return False
        return True

    def damaged_files(self) -> int:
        """A segment's files end in JSON that has their checksum, that JSON's length, and a magic number."""
        segments = [
            each["segment_id"].replace("-", "")
            for each in json.loads((self._folder / "meta.json").read_bytes())["segments"]
        ]
        damaged = 0
        for path in (path for segment in segments for path in self._folder.glob(f"{segment}.*")):
            try:
                with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    end = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
                    with memoryview(data) as view, view[:end] as content:
                        damaged += json.loads(data[end:-8])["crc"] != zlib.crc32(content)
            except (ValueError, LookupError, TypeError):
                damaged += 1
        return damaged

    def _open(self) -> tantivy.Index:
        self._folder.mkdir(parents=True, exist_ok=True)
        index = tantivy.Index(self._schema, str(self._folder))
        index.config_reader("manual")
        return index

    def refresh(self) -> None:
        self._searcher = None

    @reported()
    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._open()

    @contextmanager
    def writing(self, after: int, removed: Sequence[int]) -> Iterator[Callable[[int, Fields], None]]:
        """One commit.

        Ids past `after` are deleted first, so that a write which was cut short can simply be repeated.
        """
        with reported():
            writer = self._open().writer(num_threads=1)
            writer.garbage_collect_files()  # a killed commit leaves a file that the same commit can't write again

        def add(number: int, fields: Fields) -> None:
            document = tantivy.Document()
            document.add_integer("id", number)
            for name, terms in fields.items():
                for text in terms if name in _FILTERS else [" ".join(terms)]:
                    document.add_text(name, text)
            with reported():
                writer.add_document(document)

        try:
            writer.delete_documents_by_query(Query.range_query(self._schema, "id", FieldType.Integer, after + 1))
            writer.delete_documents_by_query(Query.term_set_query(self._schema, "id", removed))
            yield add
            with reported():
                writer.commit()
        finally:
            with suppress(ValueError):  # a merge that fails leaves the segments as they were
                writer.wait_merging_threads()

    def _current(self) -> tantivy.Searcher:
        searcher = self._searcher
        if searcher is None:
            searcher = self._searcher = self._open().searcher()
        return searcher

    def frequency(self, field: str, term: str, scope: Scope = EVERYWHERE) -> int:
        if scope == EVERYWHERE:
            return self._current().doc_freq(field, term)
        return self._count(self._within(self._term(field, term), scope))

    def size(self, scope: Scope = EVERYWHERE) -> int:
        return self._current().num_docs if scope == EVERYWHERE else self._count(self._within(Query.all_query(), scope))

    def _count(self, query: Query) -> int:
        return int(self._current().search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def rarity(self, field: str, term: str, scope: Scope = EVERYWHERE) -> float:
        """BM25's inverse document frequency."""
        size = self.size(scope)
        frequency = min(size, self.frequency(field, term, scope))
        return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))

    def starting_with(self, field: str, prefix: str) -> list[str]:
        return [term for term, _ in self._current().terms_with_prefix(field, prefix)]

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, index_option="freq")

    def _within(self, query: Query, scope: Scope) -> Query:
        filters = zip((*_FILTERS, "id"), (scope.collections, scope.kinds, scope.tags, scope.ids), strict=True)
        allowed = [Query.term_set_query(self._schema, name, list(values)) for name, values in filters if values]
        clauses = [(Occur.Must, Query.const_score_query(clause, 0.0)) for clause in allowed]
        return Query.boolean_query([(Occur.Must, query), *clauses]) if clauses else query

    def members(self, scope: Scope, limit: int) -> list[int]:
        return [number for number, _, _ in self._top(self._current(), Query.all_query(), limit, scope)]

    def search(self, terms: Terms, limit: int, scope: Scope) -> dict[int, float]:
        return {number: score for number, score, _ in self._top(self._current(), self._any(terms), limit, scope)}

    def scores(self, terms: Terms, ids: tuple[int, ...], perfect: float) -> dict[int, float]:
        """Of these passages, as a share of a perfect score."""
        found = self.search(terms, len(ids), Scope(ids=ids)) if terms and ids else {}
        return {number: score / perfect for number, score in found.items()}

    def search_stored(self, terms: Terms, limit: int, scope: Scope) -> dict[int, dict[str, list[str]]]:
        """The terms of each hit, which is several times quicker than parsing its formula again."""
        searcher = self._current()
        return {
            number: {field: text.split() for field, (text,) in searcher.doc(address).to_dict().items()}
            for number, _, address in self._top(searcher, self._any(terms), limit, scope)
        }

    def _top(
        self, searcher: tantivy.Searcher, query: Query, limit: int, scope: Scope
    ) -> list[tuple[int, float, tantivy.DocAddress]]:
        hits = searcher.search(self._within(query, scope), limit, count=False).hits
        numbers = searcher.fast_field_values("id", [address for _, address in hits])
        return [(int(number or 0), *hit) for number, hit in zip(numbers, hits, strict=True)]

    def _any(self, terms: Terms) -> Query:
        return Query.boolean_query([(Occur.Should, self._weighted(term, weight)) for term, weight in terms.items()])

    def _weighted(self, term: tuple[str, str], weight: float) -> Query:
        return self._term(*term) if weight == 1 else Query.boost_query(self._term(*term), weight)
