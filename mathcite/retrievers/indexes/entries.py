"""What the tuple index holds of a passage, and of a formula. This is most of the work of indexing."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import NamedTuple
from zlib import crc32

import orjson

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.keeping import kept
from mathcite.formulas.searching import tuples
from mathcite.retrievers.storage.passages import Stored
from mathcite.retrievers.words import phrases, said, words_of

SCHEME = f"tuples {tuples.SCHEME}, fields 3"
FILTERS = ("collections", "kinds", "tags")
Term = tuple[str, str]  # a field, and a term of it


class Layout(NamedTuple):
    name: str
    bagged: tuple[str, ...]  # the fields that a candidate is scored by
    only_searched: tuple[str, ...]
    needs_mean_lengths: bool

    @property
    def fields(self) -> tuple[str, ...]:
        return self.bagged + self.only_searched


_WORD_FIELDS = ("title", "topics", "words", "question", "phrases", "symbols")
PASSAGES = Layout("passages", (*_WORD_FIELDS, "layout", "paths"), ("values",), True)
FORMULAS = Layout("formulas", ("layout", "paths", "shapes", "subformulas", "values"), ("tokens",), False)


class Entry(NamedTuple):
    id: int
    filters: dict[str, list[str]]
    texts: Sequence[str]  # for each of the layout's fields, its terms with spaces between
    bag: bytes  # the length of each bagged field, and then a hash of each of their terms, all of 32 bits
    about: str  # a `Place` or a `Spelling`, as JSON
    published: dict[str, object] | None = None  # what else a cluster holds of a passage


class Place(NamedTuple):
    document: int
    collection: str
    kind: str
    length: int
    is_opening: bool


class Spelling(NamedTuple):
    latex: str
    tokens: str  # with spaces between, as are the values
    values: str
    readable: bool


class Batch(NamedTuple):
    passages: list[Stored]
    openings: set[int]  # those of them that start a document
    formulas: list[tuple[int, str, str]]  # those that are new, each with its id and collection


class Entries(NamedTuple):
    passages: list[Entry]
    formulas: list[Entry]
    faults: list[tuple[bool, str | None, int]]  # whether a formula is unread, its unknown command, and its id


@cache
def _seed(field: str) -> int:
    return crc32(field.encode())


def hash_of(term: Term) -> int:
    return crc32(term[1].encode(), _seed(term[0]))


def _hashed(field: str, text: str) -> bytes:
    return array("I", map(crc32, text.encode().split(), repeat(_seed(field)))).tobytes() if text else b""


def bag_of(hashes: Sequence[bytes]) -> bytes:
    return array("I", [len(each) // 4 for each in hashes]).tobytes() + b"".join(hashes)


def lengths_in(bag: bytes, layout: Layout) -> Iterable[tuple[str, int]]:
    return zip(layout.bagged, array("I", bag[: 4 * len(layout.bagged)]), strict=True)


class _Parsed(NamedTuple):
    """As a few long strings, which take a fifth of the memory of many short ones."""

    texts: tuple[str, ...]  # as `FORMULAS` has them
    hashes: tuple[bytes, ...]
    said: str
    readable: bool
    unknown_command: str | None


@kept
def _parsed(latex: str) -> _Parsed:
    found = tuples.document_tuples(latex)
    texts = tuple([" ".join(getattr(found, name)) for name in FORMULAS.fields])
    hashes = tuple(map(_hashed, FORMULAS.bagged, texts, strict=False))
    return _Parsed(texts, hashes, " ".join(said(found.tokens)), found.readable, found.unknown_command)


def _as_json(about: Place | Spelling) -> str:
    return orjson.dumps(tuple(about)).decode()


def passage_terms(
    text: str, title: str = "", heading: str = "", question: str = "", tags: Sequence[str] = ()
) -> tuple[list[str], list[bytes]]:
    """The terms of each field of `PASSAGES`, and the hashes of those that are bagged."""
    formulas = [_parsed(span.source) for part in (title, text) for span in delimited(part)]
    named, words = words_of(f"{title} {heading}"), words_of(text)
    stems = (named, words_of(" ".join(tags)), words, words_of(question), phrases(named) + phrases(words))
    texts = [*map(" ".join, stems), " ".join([each.said for each in formulas])]
    hashes = list(map(_hashed, _WORD_FIELDS, texts, strict=True))
    for name in PASSAGES.fields[len(texts) :]:
        place = FORMULAS.fields.index(name)
        texts.append(" ".join([each.texts[place] for each in formulas]))
        if name in PASSAGES.bagged:
            hashes.append(b"".join([each.hashes[place] for each in formulas]))
    return texts, hashes


def _of_passage(passage: Stored, is_opening: bool) -> Entry:
    tags = orjson.loads(passage.tags)
    texts, hashes = passage_terms(passage.text, passage.title, passage.heading, passage.question, tags)
    filters = {"collections": [passage.collection], "kinds": [passage.kind], "tags": [tag.casefold() for tag in tags]}
    about = Place(passage.document, passage.collection, passage.kind, len(passage.text), is_opening)
    return Entry(passage.id, filters, texts, bag_of(hashes), _as_json(about))


def entries(batch: Batch) -> Entries:
    """Passages and their new formulas come together, so that each formula is parsed once."""
    made = Entries([_of_passage(passage, passage.id in batch.openings) for passage in batch.passages], [], [])
    for number, collection, latex in batch.formulas:
        own = _parsed(latex)
        about = _as_json(Spelling(latex, own.texts[-1], own.texts[-2], own.readable))
        made.formulas.append(Entry(number, {"collections": [collection]}, own.texts, bag_of(own.hashes), about))
        if own.unknown_command or not own.readable:
            made.faults.append((not own.readable, own.unknown_command, number))
    return made
