"""Names and formulas of the library that start as what is being typed does."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from mathcite.errors import FormulaError
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.searching.spelling import CLOSERS
from mathcite.formulas.searching.tuples import tuples
from mathcite.retrievers.indexes.entries import Spelling
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.storage.catalogue import name_key
from mathcite.retrievers.storage.passages import Passages
from mathcite.retrievers.storage.scope import EVERYWHERE
from mathcite.retrievers.words import stems
from mathcite.sources.documents import headings_in

_LOOKED_AT, _TRIED, _LONGEST = 200, 300, 80  # characters typed; candidates; characters of a name
_FEWEST_LETTERS, _FEWEST_TOKENS, _STEM = 3, 3, 5
_LOOKED_FOR = 20  # passages of a formula
_DANGLING = re.compile(r"(?:\\[a-zA-Z]*|[\s^_{/(+\-*=<>,])*$")


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # Markdown: a name, or a formula between dollars
    start: int  # it replaces what was typed from here on
    card: str | None = None  # the name of the user's card that it is


def complete(typed: str, k: int, passages: Passages, indexes: Indexes) -> list[Completion]:
    offset = max(0, len(typed) - _LOOKED_AT)
    typed = typed[offset:]
    found = [*_formulas(typed, k, passages, indexes), *_names(typed, passages, indexes)]
    return [Completion(text, offset + start) for text, start in found[:k]]


def name_start(typed: str, name: str, whole: bool = False) -> int | None:
    """Where the last few words typed begin, if the name has them, the last perhaps unfinished. With
    `whole`, they may be all of it."""
    key = " " + re.sub(r"[-–]", " ", name_key(name))
    for word in list(re.finditer(r"(?<![^\s(])[^\W\d_]", typed))[-5:]:
        rest = re.sub(r"[-–]", " ", name_key(typed[word.start() :]))
        if len(rest) >= _FEWEST_LETTERS and f" {rest}" in key and (whole or f" {rest}" != key):
            return word.start()
    return None


def _names(typed: str, passages: Passages, indexes: Indexes) -> list[tuple[str, int]]:
    last = re.search(r"(?<![\\\w])[^\W\d_]+$", typed)
    if not last:
        return []
    # The index has stems, which a word that is nearly whole has already outgrown.
    prefix = (stems(last[0]) or [last[0].lower()])[0][:_STEM]
    earlier = {("title", term): 1.0 for term in stems(typed[: last.start()])[-2:]}
    titled = passages.by_ids(indexes.passages.best(earlier, _TRIED, EVERYWHERE, ("title", prefix)))
    names = {name for own in titled for name in (own.title, *headings_in(own.heading))}
    found = [
        (name, start) for name in names if len(name) <= _LONGEST and (start := name_start(typed, name)) is not None
    ]
    return sorted(found, key=lambda pair: (pair[1], len(pair[0]), pair[0]))


def _unfinished(typed: str) -> Iterator[tuple[str, int]]:
    """The formula that is being typed, as it stands and then cut back to where it made sense, and where it starts."""
    if typed.count("$") % 2:
        start = typed.rindex("$")
    else:
        spans = [span for span in find_formulas(typed) if span.outer_end == span.end]
        if not spans or not _DANGLING.fullmatch(typed[spans[-1].end :]) or typed[-1] == " ":
            return
        start = spans[-1].start
    source = typed[start:].lstrip("$")
    for text in (source, _DANGLING.sub("", source)):
        closers = "}" * (text.count("{") - text.count("}")) + ")" * (text.count("(") - text.count(")"))
        yield text + closers, start


def _position(wanted: Sequence[str], tokens: Sequence[str]) -> int:
    return f" {' '.join(tokens)} ".find(f" {' '.join(wanted)} ")


def _formulas(typed: str, k: int, passages: Passages, indexes: Indexes) -> list[tuple[str, int]]:
    for source, start in _unfinished(typed):
        with suppress(FormulaError):
            own = tuples(parse(source))
            wanted = list(own.tokens)
            while wanted and (wanted[-1] in CLOSERS or wanted[-1] == ")"):
                wanted.pop()
            if len(wanted) < _FEWEST_TOKENS:
                return []
            terms = {(field, term): 1.0 for field in ("layout", "tokens") for term in getattr(own, field)}
            near = indexes.formulas.bags(indexes.formulas.search(terms, _TRIED, EVERYWHERE))
            alike: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
            for number, spelling in zip(near.ids, map(Spelling._make, near.about), strict=True):
                tokens = tuple(spelling.tokens.split())
                if spelling.readable and len(tokens) > len(own.tokens) and _position(wanted, tokens) >= 0:
                    alike[tokens][number] = " ".join(spelling.latex.split()).rstrip(".,; ")
            best = sorted(alike, key=lambda tokens: (_position(wanted, tokens) > 0, -len(alike[tokens]), len(tokens)))
            shown = (_shown(alike[tokens], passages) for tokens in best)
            return [(f"${latex}$", start) for latex in islice(filter(None, shown), k)]
    return []


def _shown(spellings: dict[int, str], passages: Passages) -> str | None:
    """One that is in a passage which is not hidden."""
    having = passages.occurrences(spellings, _LOOKED_FOR)
    return next((spellings[number] for number in sorted(having, reverse=True) if passages.by_ids(having[number])), None)
