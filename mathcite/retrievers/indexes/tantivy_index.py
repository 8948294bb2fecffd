"""A tuple index in a folder: tantivy for the postings, and SQLite for each entry's bag, which is fetched by its id."""

import json
import mmap
import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from tantivy import FieldType, Occur, Query

from mathcite.retrievers.indexes.bags import Record
from mathcite.retrievers.indexes.entries import FILTERS, Entry, Layout, Term, lengths_in
from mathcite.retrievers.indexes.tuple_index import Terms, TupleIndex, Writer
from mathcite.retrievers.storage.catalogue import AMONG
from mathcite.retrievers.storage.failures import reported
from mathcite.retrievers.storage.scope import EVERYWHERE, Scope

_BAGS = "bags.sqlite"
_EXPANSIONS = 20


class _Opened(NamedTuple):
    searcher: tantivy.Searcher
    bags: sqlite3.Connection


class _Writer(NamedTuple):
    layout: Layout
    postings: tantivy.IndexWriter
    bags: sqlite3.Connection

    @reported()
    def add(self, entries: Sequence[Entry]) -> None:
        fields = self.layout.fields
        for entry in entries:
            document = tantivy.Document()
            document.add_integer("id", entry.id)
            for name, values in entry.filters.items():
                for value in values:
                    document.add_text(name, value)
            for name, text in zip(fields, entry.texts, strict=True):
                if text:
                    document.add_text(name, text)
            for name, length in lengths_in(entry.bag, self.layout) if self.layout.needs_mean_lengths else ():
                document.add_integer(f"{name}_length", length)
            self.postings.add_document(document)
        with self.bags:  # a bag that the postings don't lead to yet does no harm
            self.bags.executemany("REPLACE INTO bags VALUES (?, ?, ?)", [(e.id, e.bag, e.about) for e in entries])

    @reported()
    def commit(self) -> None:
        self.bags.execute("PRAGMA wal_checkpoint")  # which syncs, so that a power cut can't leave postings without bags
        self.postings.commit()


class TantivyIndex(TupleIndex):
    def __init__(self, folder: Path, layout: Layout) -> None:
        super().__init__(layout)
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", indexed=True, fast=True)  # signed, or deleting by it does nothing
        for name in FILTERS:
            builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
        for name in layout.fields:
            builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
        for name in layout.bagged if layout.needs_mean_lengths else ():
            builder.add_integer_field(f"{name}_length", fast=True)
        self._folder, self._schema = folder, builder.build()
        self._opened: _Opened | None = None

    def is_sound(self) -> bool:
        try:
            tantivy.Index.open(str(self._folder))
        except ValueError, OSError:
            return False
        return (self._folder / _BAGS).exists()

    def damage(self) -> str | None:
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
            except ValueError, LookupError, TypeError:
                damaged += 1
        with reported(), closing(self._connect()) as bags:
            damaged += bags.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok"
        return f"has {damaged} damaged file{'s' * (damaged > 1)}" if damaged else None

    def _open(self) -> tantivy.Index:
        self._folder.mkdir(parents=True, exist_ok=True)
        index = tantivy.Index(self._schema, str(self._folder))
        index.config_reader("manual")
        return index

    def _connect(self) -> sqlite3.Connection:
        bags = sqlite3.connect(self._folder / _BAGS, timeout=60, check_same_thread=False)
        bags.executescript("""PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS bags (id INTEGER PRIMARY KEY, bag BLOB NOT NULL, about TEXT NOT NULL)""")
        return bags

    def refresh(self) -> None:
        self._opened = None  # not closed, since another thread may be searching
        super().refresh()

    @reported()
    def clear(self) -> None:
        self.refresh()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._open()
        self._connect().close()

    @contextmanager
    def writing(self, after: int, removed: Sequence[int]) -> Iterator[Writer]:
        with reported():
            postings, bags = self._open().writer(num_threads=1), self._connect()
        try:
            with reported(), bags:
                postings.garbage_collect_files()  # a killed commit leaves a file that the same commit can't write again
                postings.delete_documents_by_query(Query.range_query(self._schema, "id", FieldType.Integer, after + 1))
                postings.delete_documents_by_query(Query.term_set_query(self._schema, "id", removed))
                bags.execute(f"DELETE FROM bags WHERE id > ? OR id {AMONG}", (after, json.dumps(removed)))
            yield _Writer(self.layout, postings, bags)
        finally:
            bags.close()
            with suppress(ValueError):  # a merge that fails leaves the segments as they were
                postings.wait_merging_threads()

    def _current(self) -> _Opened:
        if (opened := self._opened) is None:
            with reported():
                opened = self._opened = _Opened(self._open().searcher(), self._connect())
        return opened

    def ids(self) -> Iterator[int]:
        bagged = {number for (number,) in self._current().bags.execute("SELECT id FROM bags")}
        return filter(bagged.__contains__, self.members(EVERYWHERE, self.count(EVERYWHERE) + 1))

    def members(self, scope: Scope, limit: int) -> list[int]:
        return self._top(Query.all_query(), limit, scope)

    def count(self, scope: Scope, term: Term | None = None) -> int:
        searcher = self._current().searcher
        if scope == EVERYWHERE and not term:
            return searcher.num_docs
        query = self._within(self._term(term) if term else Query.all_query(), scope)
        return int(searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def look_up(self, terms: Sequence[Term]) -> list[int]:
        frequency = self._current().searcher.doc_freq
        return [frequency(*term) for term in terms]

    def best(self, terms: Terms, limit: int, scope: Scope, prefix: Term | None = None) -> list[int]:
        if prefix:
            whole = self._current().searcher.terms_with_prefix(*prefix)[:_EXPANSIONS]
            terms = {**terms, **{(prefix[0], term): 1.0 for term, _ in whole}}
        clauses = [(Occur.Should, Query.boost_query(self._term(term), weight)) for term, weight in terms.items()]
        return self._top(Query.boolean_query(clauses), limit, scope)

    @reported()
    def records(self, ids: Sequence[int]) -> list[Record]:
        sql = "SELECT b.id, b.bag, b.about FROM json_each(?) wanted CROSS JOIN bags b ON b.id = wanted.value"
        return self._current().bags.execute(sql, (json.dumps(ids),)).fetchall()

    def aggregate(self, aggregations: dict[str, Any]) -> dict[str, Any]:
        return self._current().searcher.aggregate(Query.all_query(), aggregations)

    def _term(self, term: Term) -> Query:
        return Query.term_query(self._schema, *term, index_option="freq")

    def _within(self, query: Query, scope: Scope) -> Query:
        allowed = [Query.term_set_query(self._schema, name, list(values)) for name, values in scope.filters.items()]
        clauses = [(Occur.Must, Query.const_score_query(clause, 0.0)) for clause in allowed]
        return Query.boolean_query([(Occur.Must, query), *clauses]) if clauses else query

    def _top(self, query: Query, limit: int, scope: Scope) -> list[int]:
        searcher = self._current().searcher
        hits = searcher.search(self._within(query, scope), limit, count=False).hits
        return [int(number or 0) for number in searcher.fast_field_values("id", [address for _, address in hits])]
