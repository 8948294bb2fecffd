"""Names and formulas of the library that start as what is being typed does."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mathcite.errors import FormulaError
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.searching.spelling import CLOSERS
from mathcite.formulas.searching.tuples import tuples
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue, name_key
from mathcite.retrievers.storage.indexes import Indexes
from mathcite.retrievers.storage.scope import EVERYWHERE
from mathcite.retrievers.words import stems
from mathcite.sources.documents import headings_in

_LOOKED_AT, _TRIED, _LONGEST = 200, 300, 80  # characters typed; candidates; characters of a name
_FEWEST_LETTERS, _FEWEST_TOKENS, _STEM = 3, 3, 5
_DANGLING = re.compile(r"(?:\\[a-zA-Z]*|[\s^_{/(+\-*=<>,])*$")


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # Markdown: a name, or a formula between dollars
    start: int  # it replaces what was typed from here on
    card: str | None = None  # the name of the user's card that it is


def complete(typed: str, k: int, catalogue: Catalogue, indexes: Indexes) -> list[Completion]:
    offset = max(0, len(typed) - _LOOKED_AT)
    typed = typed[offset:]
    found = [*_formulas(typed, catalogue, indexes), *_names(typed, catalogue, indexes)]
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


def _names(typed: str, catalogue: Catalogue, indexes: Indexes) -> list[tuple[str, int]]:
    last = re.search(r"(?<![\\\w])[^\W\d_]+$", typed)
    if not last:
        return []
    # The index has stems, which a word that is nearly whole has already outgrown.
    prefix = (stems(last[0]) or [last[0].lower()])[0][:_STEM]
    terms = [*indexes.passages.starting_with("title", prefix)[:20], *stems(typed[: last.start()])[-2:]]
    ids = list(indexes.passages.search({("title", term): 1.0 for term in terms}, _TRIED, EVERYWHERE)) if terms else []
    sql = f"SELECT d.title, p.heading FROM passages p JOIN documents d ON d.id = p.document WHERE p.id {AMONG}"
    names = {name for title, heading in catalogue.rows(sql, ids) for name in (title, *headings_in(heading))}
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


def _formulas(typed: str, catalogue: Catalogue, indexes: Indexes) -> list[tuple[str, int]]:
    for source, start in _unfinished(typed):
        with suppress(FormulaError):
            own = tuples(parse(source))
            wanted = list(own.tokens)
            while wanted and (wanted[-1] in CLOSERS or wanted[-1] == ")"):
                wanted.pop()
            if len(wanted) < _FEWEST_TOKENS:
                return []
            terms = {(field, term): 1.0 for field in ("layout", "tokens") for term in getattr(own, field)}
            near = {
                n: found["tokens"] for n, found in indexes.formulas.search_stored(terms, _TRIED, EVERYWHERE).items()
            }
            longer = [
                n for n, tokens in near.items() if len(tokens) > len(own.tokens) and _position(wanted, tokens) >= 0
            ]
            sql = f"""SELECT id, latex FROM formulas WHERE id {AMONG} AND NOT unread AND EXISTS (
                SELECT 1 FROM occurrences o JOIN passages p ON p.id = o.passage WHERE o.formula = formulas.id)"""
            rows = catalogue.rows(sql, longer)
            spelt = {tuple(near[n]): " ".join(latex.split()).rstrip(".,; ") for n, latex in rows}
            uses = Counter(tuple(near[n]) for n, _ in rows)
            best = sorted(spelt, key=lambda tokens: (_position(wanted, tokens) > 0, -uses[tokens], len(tokens)))
            return [(f"${spelt[tokens]}$", start) for tokens in best]
    return []
