"""A sample of a library as counts of terms: its passages, their sentences, and the pairs that belong together."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out, sentences
from mathcite.progress import progress_bar
from mathcite.retrievers.indexes.entries import PASSAGES, Term, passage_terms
from mathcite.retrievers.learning.space import FORMULA_FIELDS, WORD_FIELDS, Hashes, Vocabulary, joined
from mathcite.retrievers.storage.passages import Stored
from mathcite.retrievers.words import stems
from mathcite.tools.pool import in_order, processes_for

_READ_TOGETHER, _SENTENCES_EACH, _SHORTEST = 200, 4, 30
_MOST_WORDS, _MOST_OTHERS, _FEWEST_USES = 15_000, 40_000, 3
_WORD = re.compile(r"[^\W\d_]+")


class _Read(NamedTuple):
    """What is learned from some passages. Terms are counted once for each passage that has them."""

    uses: Counter[Term]
    words: Counter[str]
    wholes: list[Hashes]
    bodies: list[Hashes]  # less the title, tags and question
    parts: list[list[tuple[str, Hashes]]]  # a few sentences of each


class Examples(NamedTuple):
    vocabulary: Vocabulary
    uses: NDArray[np.intp]  # of each term, in passages
    spellings: dict[str, str]  # the commonest word with each stem
    passages: csr_array
    short_texts: list[str]  # titles and sentences
    shorts: csr_array
    # The two sides of each pair, and the document that it is from.
    firsts: csr_array
    seconds: csr_array
    documents: NDArray[np.intp]


def read_terms(passages: list[Stored]) -> _Read:
    read = _Read(Counter(), Counter(), [], [], [])
    for own in passages:
        tags = orjson.loads(own.tags)
        texts, hashes = passage_terms(own.text, own.title, own.heading, own.question, tags)
        read.uses.update(
            {
                ("words" if field in WORD_FIELDS else field, term)
                for field, text in zip(PASSAGES.bagged, texts, strict=False)
                for term in text.split()
                if "@" not in term  # a tuple with its location is too rare to learn from
            }
        )
        for text in (own.text, own.title, own.heading, own.question, *tags):
            read.words.update(_WORD.findall(blank_out(text, delimited(text))))
        read.wholes.append(joined(hashes))
        read.bodies.append(joined(passage_terms(own.text)[1]))
        said = [own.text[start:end] for start, end in sentences(own.text) if end - start >= _SHORTEST]
        said = random.Random(own.text).sample(said, min(len(said), _SENTENCES_EACH))
        read.parts.append([(text, joined(passage_terms(text)[1])) for text in said])
    return read


def _commonest(uses: Counter[Term]) -> list[Term]:
    ranked = sorted(uses, key=lambda term: (-uses[term], term))
    others = [term for term in ranked if term[0] in ("phrases", *FORMULA_FIELDS) and uses[term] >= _FEWEST_USES]
    return [term for term in ranked if term[0] == "words"][:_MOST_WORDS] + others[:_MOST_OTHERS]


def _spellings(words: Counter[str]) -> dict[str, str]:
    """A name keeps its capital: it is the word that hardly ever goes without one."""
    by_stem: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in words.items():
        for stem in stems(word):
            by_stem[stem][word] = count * (10 if word.islower() else 1)
    return {stem: own.most_common(1)[0][0] for stem, own in by_stem.items()}


def examples(passages: Sequence[Stored], progress: bool) -> Examples:
    read = _Read(Counter(), Counter(), [], [], [])
    pages = (list(passages[start : start + _READ_TOGETHER]) for start in range(0, len(passages), _READ_TOGETHER))
    with (
        progress_bar(progress, "Reading", len(passages), "passages") as bar,
        closing(in_order(read_terms, pages, processes_for(len(passages)))) as each,
    ):
        for more in each:
            read.uses.update(more.uses)
            read.words.update(more.words)
            read.wholes.extend(more.wholes)
            read.bodies.extend(more.bodies)
            read.parts.extend(more.parts)
            bar.update(len(more.wholes))
    vocabulary = Vocabulary(_commonest(read.uses))
    wholes, bodies = vocabulary.counts(read.wholes), vocabulary.counts(read.bodies)
    homes = np.repeat(np.arange(len(passages)), list(map(len, read.parts)))
    parts = vocabulary.counts([hashes for own in read.parts for _, hashes in own])
    titles = list(dict.fromkeys(own.title for own in passages if own.title))
    pairs = (
        ((wholes - bodies).maximum(0), bodies),  # a title or a question, and the body or the answer
        (parts, (wholes[homes] - parts).maximum(0)),  # a sentence, and the rest of its passage
        (parts * vocabulary.is_of_formula, parts * ~vocabulary.is_of_formula),  # a formula, and its sentence
    )
    firsts, seconds = (vstack(side, "csr") for side in zip(*pairs, strict=True))
    documents = np.array([own.document for own in passages])[np.r_[: len(passages), homes, homes]]
    kept = np.flatnonzero((firsts.sum(axis=1) > 1) & (seconds.sum(axis=1) > 1))
    shorts = vstack([parts, vocabulary.counts([joined(passage_terms(title)[1]) for title in titles])], "csr")
    return Examples(
        vocabulary,
        np.array([read.uses[term] for term in vocabulary.terms]),
        _spellings(read.words),
        wholes,
        [*(text for own in read.parts for text, _ in own), *titles],
        shorts,
        firsts[kept],
        seconds[kept],
        documents[kept],
    )
