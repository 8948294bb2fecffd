"""Queries made from a library itself, and taken out of the passages that training sees.

They are chosen by a hash of their text, so that a training holds out much the same as the one before it.
"""

import random
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mathcite.errors import MathciteError
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import sentences
from mathcite.formulas.searching.regions import symbols
from mathcite.formulas.searching.spelling import as_latex
from mathcite.formulas.searching.tuples import document_tokens
from mathcite.retrievers.query import Query, formula_query, read_query
from mathcite.retrievers.storage.catalogue import digest_of
from mathcite.retrievers.storage.passages import Stored
from mathcite.retrievers.words import words_of
from mathcite.sources.documents import headings_in, trail

KINDS = ("titles", "sentences", "renamed formulas")
_MOST, _SHARE = 120, 0.08  # queries of each kind; of the passages
_MOST_TRIED = 2000  # passages, since each one's sentence is looked for in all of them
_MOST_UNDER_A_TITLE, _FEWEST_WORDS, _FEWEST_SYMBOLS, _LONGEST = 6, 4, 8, 400


class Probe(NamedTuple):
    kind: str
    query: Query
    right: list[Stored]  # as they are searched: without the title or the sentence that is asked


def _by_titles(passages: Sequence[Stored]) -> Iterator[Probe]:
    under, room = defaultdict(list), len(passages) * _SHARE
    for own in passages:
        for name in {own.title, *headings_in(own.heading)} - {""}:
            under[name].append(own)
    for name in sorted(under, key=digest_of):
        says_enough = len(name) <= _LONGEST and len(words_of(name)) + 2 * ("$" in name) > 1
        if says_enough and len(under[name]) <= min(room, _MOST_UNDER_A_TITLE):
            room -= len(under[name])
            right = [
                own._replace(
                    title=own.title * (own.title != name),
                    heading=trail(*(heading for heading in headings_in(own.heading) if heading != name)),
                )
                for own in under[name]
            ]
            yield Probe(KINDS[0], read_query(name), right)


def _by_a_sentence(own: Stored, everything: str) -> Probe | None:
    for start, end in sentences(own.text):
        asked, rest = own.text[start:end], own.text[:start] + own.text[end:]
        if len(asked) <= min(_LONGEST, len(rest)) and len(words_of(asked)) >= _FEWEST_WORDS:
            if everything.count(asked) > 1:
                return None  # training would read it in the other place
            return Probe(KINDS[1], read_query(asked), [own._replace(text=rest)])
    return None


def _by_a_formula(own: Stored) -> Probe | None:
    chance, names = random.Random(own.text), dict[str, str]()
    for alphabet in (string.ascii_lowercase, string.ascii_uppercase):
        letters = [letter for letter in alphabet if letter not in "dei"]
        names.update(zip(letters, chance.sample(letters, len(letters)), strict=True))
    for span in delimited(own.text):
        tokens = document_tokens(span.source) if len(span.source) <= _LONGEST else ()
        if len(symbols(tokens)) >= _FEWEST_SYMBOLS and names.keys() & tokens:
            with suppress(MathciteError):
                return Probe(KINDS[2], formula_query(as_latex(names.get(token, token) for token in tokens)), [own])
    return None


def probes(passages: Sequence[Stored]) -> list[Probe]:
    """No passage answers two."""
    most, found, taken = min(_MOST, int(len(passages) * _SHARE)), list[Probe](), set[int]()
    shuffled = sorted(passages, key=lambda own: digest_of(own.text))
    everything = "\0".join({text for own in passages for text in (own.text, own.question)})
    by_sentences = (_by_a_sentence(own, everything) for own in shuffled[:_MOST_TRIED])
    for offered in (_by_titles(passages), by_sentences, map(_by_a_formula, shuffled)):
        free = (probe for probe in offered if probe and not taken.intersection(own.id for own in probe.right))
        for probe in islice(free, most):
            found.append(probe)
            taken.update(own.id for own in probe.right)
    return found
