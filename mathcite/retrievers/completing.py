"""Names of the library that start as what is being typed does, and formulas that have its symbols in any order."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

from mathcite.errors import FormulaError
from mathcite.formulas.finding.delimited import without_punctuation
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.searching.regions import overlap, regions, symbols
from mathcite.formulas.searching.spelling import CLOSERS
from mathcite.formulas.searching.tuples import Tuples, tuples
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
_BY_ORDER, _SPATIAL = (0.0, 2.5, 7.5, 9.5), 3.0  # logarithms of odds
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
        marks = Counter(re.findall(r"\\.|[{}()]", text))
        yield text + "}" * (marks["{"] - marks["}"]) + ")" * (marks["("] - marks[")"]), start


def _order(wanted: Sequence[str], tokens: Sequence[str]) -> int:
    """3 if the formula starts as typed, 2 if it has that in one piece, 1 if with gaps, and 0 if in another order."""
    place, rest = f" {' '.join(tokens)} ".find(f" {' '.join(wanted)} "), iter(tokens)
    return 3 if place == 0 else 2 if place > 0 else int(all(token in rest for token in wanted if token not in CLOSERS))


def _formulas(typed: str, k: int, passages: Passages, indexes: Indexes) -> list[tuple[str, int]]:
    # Out of order, a bracket may close before it has been opened, which only a document's rules allow.
    for as_tex, (source, start) in product((False, True), _unfinished(typed)):
        with suppress(FormulaError):
            own = tuples(parse(source, tex=as_tex))
            return [(f"${latex}$", start) for latex in _wholes(own, k, passages, indexes)]
    return []


def _wholes(own: Tuples, k: int, passages: Passages, indexes: Indexes) -> list[str]:
    """The formulas that have every symbol of this part of one."""
    wanted, entered = list(own.tokens), Counter(symbols(own.tokens))
    while wanted and (wanted[-1] in CLOSERS or wanted[-1] == ")"):
        entered -= Counter([wanted.pop()])
    if len(wanted) < _FEWEST_TOKENS:
        return []
    index, by_symbols = indexes.formulas, {("tokens", token): 1.0 for token in own.tokens}
    by_layout = by_symbols | {("layout", term): 1.0 for term in own.layout}
    near = index.bags(number for terms in (by_layout, by_symbols) for number in index.search(terms, _TRIED, EVERYWHERE))
    alike: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for number, spelling in zip(near.ids, map(Spelling._make, near.about), strict=True):
        tokens = tuple(spelling.tokens.split())
        has_all = all(tokens.count(symbol) >= count for symbol, count in entered.items())
        if has_all and spelling.readable and len(tokens) > len(own.tokens):
            alike[tokens][number] = without_punctuation(spelling.latex)

    def likelihood(tokens: tuple[str, ...]) -> float:
        choices = math.comb(len(symbols(tokens)), entered.total())  # a long formula has any few symbols by chance
        spatial = overlap(regions(own.tokens), regions(tokens))
        prior = (math.log(len(alike[tokens])) - math.log(choices)) / 3  # as a quotient it could round to 0
        return _BY_ORDER[_order(wanted, tokens)] + _SPATIAL * spatial + prior

    shown = (_shown(alike[tokens], passages) for tokens in sorted(alike, key=likelihood, reverse=True))
    return list(islice(filter(None, shown), k))


def _shown(spellings: dict[int, str], passages: Passages) -> str | None:
    """One that is in a passage which is not hidden."""
    having = passages.occurrences(spellings, _LOOKED_FOR)
    return next((spellings[number] for number in sorted(having, reverse=True) if passages.by_ids(having[number])), None)
