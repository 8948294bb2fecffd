"""Passages that say the same thing in nearly the same words."""

import itertools
import re
from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out
from mathcite.formulas.searching.tuples import document_tokens

_FEWEST_WORDS = 8  # with fewer, a passage means what its surroundings make it mean
_ALIKE = 0.8
_TAKING_BACK = frozenset(
    """not no t never cannot false true untrue wrong incorrect invalid fails fail mistake but however only if unless
    except provided let suppose assume""".split()
)
# Words, numbers, formulas, full stops, and signs: mathematics is not always between dollars.
_TOKEN = re.compile(r"""[^\W\d_]+|\d+(?:\.\d+)?|\$+|(?<![a-z]{2})-|[^\w\s,;:*`"'‘’“”()#–—-]""")
_SLIGHT = frozenset("a an the that we".split())


class Wording:
    def __init__(self, text: str) -> None:
        self._spans = list(delimited(text))
        masked = blank_out(text, self._spans, "$").casefold()
        self.words = [word[:1] if "$" in word else word for word in _TOKEN.findall(masked)]
        self.words = [word for word in self.words if word not in _SLIGHT]
        self.formula_count = len(self._spans)

    def _has_the_formulas_of(self, other: Wording) -> bool:
        pairs = zip(self._spans, other._spans, strict=True)
        return all(a.source == b.source or document_tokens(a.source) == document_tokens(b.source) for a, b in pairs)

    def repeats(self, other: Wording) -> bool:
        """One word can make another theorem, so only spelling may differ, and a short sentence at either end."""
        blocks = [block for block in Indel.opcodes(self.words, other.words).as_matching_blocks() if block.size]
        for before, after in itertools.pairwise(blocks):
            ours, theirs = self.words[before.a + before.size : after.a], other.words[before.b + before.size : after.b]
            first, second = ("".join(word for word in words if word != ".") for words in (ours, theirs))
            if first != second and not (min(len(first), len(second)) > 5 and _is_slip(first, second)):
                return False
        head, tail = blocks[0], blocks[-1]
        end = tail.a + tail.size
        return (
            _is_addition(self.words[: head.a][::-1], other.words[: head.b][::-1], "")
            and _is_addition(self.words[end:], other.words[tail.b + tail.size :], self.words[end - 1])
            and self._has_the_formulas_of(other)
        )


def _is_slip(first: str, second: str) -> bool:
    """One letter apart, though not as "periodic" and "aperiodic" are, nor the many kinds of morphism."""
    return (
        (first + second).isalpha()
        and OSA.distance(first, second) <= 1
        and first[0] == second[0]
        and "morphi" not in first
    )


def _is_addition(ours: list[str], theirs: list[str], last_shared: str) -> bool:
    """Whether at most one has more words, reading outwards, and those are a sentence that takes nothing back."""
    more = ours or theirs
    is_apart = not more or "." in (last_shared, more[0])
    return is_apart and not (ours and theirs) and not _TAKING_BACK.intersection(more)


class Seen:
    """The passages that are shown, each under its place in the ranking."""

    def __init__(self) -> None:
        self._by_count: dict[int, dict[int, Wording]] = defaultdict(dict)

    def first_with(self, text: str, place: int) -> int:
        """The place of an earlier passage that this one repeats, or else its own."""
        wording = Wording(text)
        if len(wording.words) - wording.formula_count < _FEWEST_WORDS:
            return place
        earlier = self._by_count[wording.formula_count]
        words = {number: other.words for number, other in earlier.items()}
        for *_, number in process.extract(
            wording.words, words, scorer=Indel.normalized_similarity, score_cutoff=_ALIKE
        ):
            if wording.repeats(earlier[number]):
                return number
        earlier[place] = wording
        return place
