"""The tantivy indexes: passages by their words and tuples, and distinct formulas by their tuples."""

import math
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import FieldType, Occur, Query

Fields = Mapping[str, Sequence[str]]
Terms = Mapping[tuple[str, str], float]  # a weight for each (field, term)


class TupleIndex:
    """BM25 over fields whose terms are given, never tokenized here."""

    def __init__(self, folder: Path, fields: Sequence[str], stored: bool = False) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", indexed=True, fast=True)  # signed, or deleting by it does nothing
        builder.add_text_field("collection", tokenizer_name="raw", index_option="basic")
        for name in fields:
            builder.add_text_field(name, stored=stored, tokenizer_name="whitespace", index_option="freq")
        self._folder, self._schema = folder, builder.build()
        self._searcher: tantivy.Searcher | None = None

    def is_sound(self) -> bool:
        try:
            tantivy.Index.open(str(self._folder))
        except (ValueError, OSError):
            return False
        return True

    def _open(self) -> tantivy.Index:
        self._folder.mkdir(parents=True, exist_ok=True)
        index = tantivy.Index(self._schema, str(self._folder))
        index.config_reader("manual")
        return index

    def refresh(self) -> None:
        self._searcher = None

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._open()

    @contextmanager
    def writing(self, after: int, removed: Sequence[int]) -> Iterator[Callable[[int, str, Fields], None]]:
        """One commit.

        Ids past `after` are deleted first, so that a write which was cut short can simply be repeated.
        """
        writer = self._open().writer(num_threads=1)

        def add(number: int, collection: str, fields: Fields) -> None:
            document = tantivy.Document()
            document.add_integer("id", number)
            document.add_text("collection", collection)
            for name, terms in fields.items():
                document.add_text(name, " ".join(terms))
            writer.add_document(document)

        try:
            writer.delete_documents_by_query(Query.range_query(self._schema, "id", FieldType.Integer, after + 1))
            writer.delete_documents_by_query(Query.term_set_query(self._schema, "id", removed))
            yield add
            writer.commit()
        finally:
            writer.wait_merging_threads()

    def _current(self) -> tantivy.Searcher:
        searcher = self._searcher
        if searcher is None:
            searcher = self._searcher = self._open().searcher()
        return searcher

    def frequency(self, field: str, term: str, collections: Sequence[str] | None = None) -> int:
        if collections is None:
            return self._current().doc_freq(field, term)
        return self._count(self._within(self._term(field, term), collections))

    def size(self, collections: Sequence[str] | None = None) -> int:
        return (
            self._current().num_docs
            if collections is None
            else self._count(self._within(Query.all_query(), collections))
        )

    def _count(self, query: Query) -> int:
        return int(self._current().search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def rarity(self, field: str, term: str, collections: Sequence[str] | None = None) -> float:
        """BM25's inverse document frequency."""
        size = self.size(collections)
        frequency = min(size, self.frequency(field, term, collections))
        return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))

    def starting_with(self, field: str, prefix: str) -> list[str]:
        return [term for term, _ in self._current().terms_with_prefix(field, prefix)]

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, index_option="freq")

    def _within(self, query: Query, collections: Sequence[str]) -> Query:
        allowed = Query.const_score_query(Query.term_set_query(self._schema, "collection", collections), 0.0)
        return Query.boolean_query([(Occur.Must, query), (Occur.Must, allowed)])

    def search(self, terms: Terms, limit: int, collections: Sequence[str] | None) -> dict[int, float]:
        return {number: score for number, score, _ in self._top(self._current(), terms, limit, collections)}

    def search_stored(
        self, terms: Terms, limit: int, collections: Sequence[str] | None
    ) -> dict[int, dict[str, list[str]]]:
        """The terms of each hit, which is several times quicker than parsing its formula again."""
        searcher = self._current()
        return {
            number: {field: text.split() for field, (text,) in searcher.doc(address).to_dict().items()}
            for number, _, address in self._top(searcher, terms, limit, collections)
        }

    def _top(
        self, searcher: tantivy.Searcher, terms: Terms, limit: int, collections: Sequence[str] | None
    ) -> list[tuple[int, float, tantivy.DocAddress]]:
        if not terms:
            return []
        query = Query.boolean_query([(Occur.Should, self._weighted(term, weight)) for term, weight in terms.items()])
        hits = searcher.search(
            query if collections is None else self._within(query, collections), limit, count=False
        ).hits
        numbers = searcher.fast_field_values("id", [address for _, address in hits])
        return [(int(number or 0), *hit) for number, hit in zip(numbers, hits, strict=True)]

    def _weighted(self, term: tuple[str, str], weight: float) -> Query:
        return self._term(*term) if weight == 1 else Query.boost_query(self._term(*term), weight)
