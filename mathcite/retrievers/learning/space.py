"""One space for words and formula tuples. A text's vector is the sum of its terms', so a passage's comes straight from
the bag that the tuple index keeps, and none is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import orjson
import safetensors.numpy
from numpy.typing import NDArray

from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.indexes.entries import Term, hash_of
from mathcite.retrievers.query import Query
from mathcite.retrievers.words import phrases, said

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Hashes = NDArray[np.uint32]
# A word has one vector wherever it stands, and counts twice in a title.
WORD_FIELDS = {"words": 1, "title": 2, "topics": 1, "question": 1}
FORMULA_FIELDS = ("symbols", "layout", "paths")
UNTRAINED = "the library has not been trained: run `mathcite train`"
_WORD_WEIGHT = 2  # a formula has many tuples, and they overlap


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """A text with no known term stays at 0."""
    return np.asarray(vectors / np.maximum(1e-9, np.linalg.norm(vectors, axis=-1, keepdims=True)), np.float32)


def joined(fields: Iterable[bytes]) -> Hashes:
    return np.frombuffer(b"".join(fields), np.uint32)


def hashes_of(query: Query) -> Hashes:
    terms = {"words": list(query.keywords), "phrases": phrases(query.keywords)}
    terms["symbols"] = said(token for found in query.formulas for token in found.tuples.tokens)
    for field in ("layout", "paths"):
        terms[field] = [term for found in query.formulas for term in getattr(found.tuples, field)]
    return np.array([hash_of((field, term)) for field, own in terms.items() for term in own], np.uint32)


class Vocabulary:
    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.is_word = np.array([field == "words" for field, _ in terms])
        self.is_of_formula = np.array([field in FORMULA_FIELDS for field, _ in terms])
        every = [
            (hash_of((own, term)), column, weight)
            for column, (field, term) in enumerate(terms)
            for own, weight in (WORD_FIELDS.items() if field == "words" else [(field, 1)])
        ]
        listed = np.array(every, np.int64)
        self._hashes, self._columns, self._weights = np.ascontiguousarray(listed[listed[:, 0].argsort()].T)

    def counts(self, bags: Sequence[Hashes]) -> csr_array:
        """A row for each bag, and a column for each term."""
        from scipy.sparse import csr_array

        rows = np.repeat(np.arange(len(bags)), list(map(len, bags)))
        # In order of hash, which makes the look-ups several times quicker.
        keys = np.sort(np.concatenate([np.zeros(0, np.int64), *bags]) << 31 | rows)
        places = self._hashes.searchsorted(keys >> 31).clip(max=len(self._hashes) - 1)
        is_known = self._hashes[places] == keys >> 31
        cells = (keys[is_known] & 2**31 - 1, self._columns[places[is_known]])
        return csr_array((self._weights[places[is_known]], cells), (len(bags), len(self.terms)), np.float32)

    def weighted(self, counts: csr_array) -> csr_array:
        """Whole numbers, so that training can give a term its weight by repeating it."""
        weighted = counts.copy()
        weighted.data = np.rint(np.sqrt(counts.data) * np.where(self.is_word[counts.indices], _WORD_WEIGHT, 1))
        return weighted.astype(np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    terms: list[Term]
    table: NDArray[np.float16]  # a row for each term
    spellings: dict[str, str]  # of the stems that are common enough to be shown
    subjects: list[list[str]]  # the stems that name each
    centres: NDArray[np.float16]  # of the subjects

    def packed(self) -> bytes:
        rest = orjson.dumps({"terms": self.terms, "spellings": self.spellings, "subjects": self.subjects})
        return safetensors.numpy.save({"table": self.table, "centres": self.centres, "rest": np.frombuffer(rest, "u1")})

    @classmethod
    def unpacked(cls, data: bytes) -> Space:
        arrays = safetensors.numpy.load(data)
        rest = orjson.loads(arrays["rest"].tobytes())
        rest["terms"] = list(map(tuple, rest["terms"]))
        return cls(table=arrays["table"], centres=arrays["centres"], **rest)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.terms)

    @cached_property
    def _rows(self) -> Vectors:
        return self.table.astype(np.float32)

    @cached_property
    def _lengths(self) -> Vectors:
        return np.asarray(np.maximum(1e-9, np.linalg.norm(self._rows, axis=1)))

    def embed(self, bags: Iterable[Hashes]) -> Vectors:
        return unit(self.vocabulary.weighted(self.vocabulary.counts(list(bags))) @ self._rows)

    def pulls(self, vector: Vectors) -> Vectors:
        """How far each term draws a text toward the vector. These are the weights that soft cosine gives a query."""
        # Not by BLAS, whose threads would go on spinning beside the embedder's.
        return np.asarray(np.einsum("td,d->t", self._rows, vector))

    def cosines(self, vector: Vectors) -> Vectors:
        return self.pulls(vector) / self._lengths
