"""What can be seen of whether a passage answers a question, as numbers from 0 to about 1."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mathcite.agent.understanding import Intent, Question
from mathcite.formulas.finding.prose import sentences
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.ranking.closeness import closeness
from mathcite.retrievers.storage.token_cache import TokenCache
from mathcite.retrievers.words import stems, words_of
from mathcite.sources.documents import UNASSERTED, Kind
from mathcite.tools.entailment import Strength, Support, support

Keywords = Mapping[str, tuple[float, bool]]  # for each stem: its rarity, and whether the library has it

_READ_CLOSELY = 14
_UNRELATED = 0.15  # the cosine of the passages that a very small library lacks
_NEARBY_LINES = 40
_ENTAILED = 4.0  # what it adds to a search's score, in choosing the passages to read closely
_ENOUGH_WORDS = 5  # with fewer, a question's words say less of what it is about than its formulas do
_SIGNALS = ("phrases", "symbols", "notation", "paths", "subformulas", "operators", "whole", "opening", "length")
_KINDS = {
    "states": (Kind.THEOREM, Kind.ANSWER), "defines": (Kind.DEFINITION,), "proves": (Kind.PROOF,),
    "asks": UNASSERTED, "remarks": (Kind.REMARK,), "illustrates": (Kind.EXAMPLE,),
}  # fmt: skip
_ASKING = frozenset(stems("prove proof state statement define definition meaning"))
_RESULTS = frozenset(stems("theorem lemma inequality conjecture formula identity paradox test rule law principle"))
_FOR_A_NAME = re.compile(r"\b(?:called|name[ds]?|means?|term for|word for|defin\w+)\b", re.I)
UNSAID = _ASKING | _RESULTS  # words of a question that its answer need not have
_EMPHASISED = re.compile(r"(?<![\w*^{])(\*{1,2})([^\s*][^*]{0,80})\1")
_HYPOTHESIS = re.compile(r"\b(?:Let|Suppose|If|Given|For (?:all|any|every))\b[^.$]{0,80}\$")
_CAPITALISED = re.compile(
    r"(?<=[^.?!:\s]\s)[A-Z][a-zà-ÿ]{2,}|[A-Z][a-zà-ÿ]{2,}(?=-[A-Z]|['’]s)|(?<=-)[A-Z][a-zà-ÿ]{2,}"
)
_BEFORE_A_RESULT = re.compile(
    r"(\w+)(?:['’]s?)? (?:theorem|lemma|inequality|conjecture|formula|identity|paradox|test|rule|law)\b"
)


class Reading(NamedTuple):
    hit: Hit
    support: Support | None
    clues: dict[str, float]


def _names(question: Question, keywords: Keywords) -> set[str]:
    """Whom or what the question names: a passage on "the Yoneda lemma" that lacks "Yoneda" is on something else."""
    prose = question.query.prose
    capitalised = [] if prose.isupper() or prose.istitle() else _CAPITALISED.findall(prose)
    unheard_of = {
        stem for stem in stems(" ".join(_BEFORE_A_RESULT.findall(prose))) if not keywords.get(stem, (0, True))[1]
    }
    return unheard_of.union(stems(" ".join(capitalised))) & keywords.keys()


def read(
    question: Question, hits: Sequence[Hit], keywords: Keywords, has_vectors: bool, cache: TokenCache | None = None
) -> list[Reading]:
    """The likeliest of the hits. A library with no vectors is read without a model."""
    keywords = {stem: known for stem, known in keywords.items() if stem not in _ASKING} or keywords
    supported = [(hit, _support(question, hit)) for hit in hits if hit.kind != Kind.METADATA]
    supported = sorted(supported, key=lambda pair: -pair[0].score - _ENTAILED * bool(pair[1]))[:_READ_CLOSELY]
    close = closeness(question.query, [hit for hit, _ in supported], cache) if has_vectors and supported else []
    names, best = _names(question, keywords), max((hit.score for hit in hits), default=0.0)
    usual = (sum(other.cosine for other in close) + _UNRELATED * (_READ_CLOSELY - len(close))) / _READ_CLOSELY
    readings = []
    for place, (hit, found) in enumerate(supported):
        clues = {name: getattr(hit.signals, name) for name in _SIGNALS}
        clues |= {name: float(hit.kind in kinds) for name, kinds in _KINDS.items()}
        clues |= _by_words(question, hit, keywords, names, bool(found)) | _by_formula(question, hit, found)
        clues["search"] = (hit.score - best) / 5
        clues |= _by_form(question, hit, keywords)
        if close:
            clues |= close[place]._asdict()
            clues["stands out"] = close[place].cosine - usual
            # The words that lead up to a theorem, or its proof, may be nearer to the question than it is.
            around = (near for near, (other, _) in zip(close, supported, strict=True) if _are_neighbours(hit, other))
            clues["aligns nearby"] = 3 * (max(near.alignment for near in around) - min(c.alignment for c in close))
        readings.append(Reading(hit, found, clues))
    return readings


def _are_neighbours(first: Hit, second: Hit) -> bool:
    distance = abs((first.location.line or 0) - (second.location.line or 0))
    return first.document_id == second.document_id and distance < _NEARBY_LINES


def _support(question: Question, hit: Hit) -> Support | None:
    if hit.kind in UNASSERTED or not question.formulas:
        return None
    return support(question.formulas[0], hit.text, question.assumptions)


def _brevity(question: Question) -> float:
    return max(0.0, 1 - len(question.query.keywords) / _ENOUGH_WORDS)


def _by_formula(question: Question, hit: Hit, found: Support | None) -> dict[str, float]:
    return {
        "entails": float(bool(found and found.strength >= Strength.ALGEBRA)),
        "entails in part": float(bool(found)),
        # A proof may only be using the formula on the way to something else.
        "entails in passing": float(bool(found) and hit.kind == Kind.PROOF),
        "lacks the formula": _brevity(question)
        * (bool(question.query.formulas) and not found)
        * (1 - hit.signals.whole),
    }


def _by_form(question: Question, hit: Hit, keywords: Keywords) -> dict[str, float]:
    """A term is set in emphasis where it is defined, and a statement opens with its hypotheses."""
    names_a_result = bool(_RESULTS & keywords.keys())
    is_a_term = _brevity(question) > 0 and not question.query.formulas and question.intent != Intent.WHY
    wants_a_definition = (question.intent == Intent.DEFINE or is_a_term) and not names_a_result
    stressed = [set(words_of(found[2])) for found in _EMPHASISED.finditer(hit.text)]
    return {
        "defines what is asked": float(wants_a_definition and hit.kind == Kind.DEFINITION),
        "names what is asked": float(hit.kind == Kind.DEFINITION and bool(_FOR_A_NAME.search(question.query.prose))),
        "states what is asked": float(names_a_result and hit.kind == Kind.THEOREM),
        "stresses the term": wants_a_definition * _likest(stressed, set(keywords)),
        "has hypotheses": float(_HYPOTHESIS.search(hit.text) is not None),
    }


def _likest(phrases: Sequence[set[str]], wanted: set[str]) -> float:
    wanted = wanted - _RESULTS or wanted
    overlaps = (len(phrase & wanted) / len(phrase - _RESULTS | wanted) for phrase in phrases if phrase & wanted)
    return max(overlaps, default=0.0) ** 2


def _by_words(question: Question, hit: Hit, keywords: Keywords, names: set[str], entails: bool) -> dict[str, float]:
    wanted, kind = keywords.keys(), set(stems(hit.kind))
    labels = [set(words_of(label)) for label in (hit.title, hit.location.nearest_heading, *hit.tags)]
    said = [set(words_of(hit.text[start:end])) for start, end in sentences(hit.text)]
    own = kind.union(words_of(hit.location.heading or ""), *labels, *said)
    total = sum(rarity for rarity, _ in keywords.values()) or 1.0
    covered = sum(keywords[stem][0] for stem in wanted & own) / total
    missing = set() if entails else names - own
    is_only_words = not question.query.formulas
    return {
        "covers": covered,
        "has every keyword": float(
            len(wanted) > 1 and any(wanted <= words for words in [*said, *(label | kind for label in labels)])
        ),
        "is titled so": _likest(labels, set(wanted)) * is_only_words,
        "is headed so": _likest(labels[1:2], set(wanted)) * is_only_words,
        "lacks one of few words": (1 - covered) * min(1.0, 2 * _brevity(question)) * is_only_words,
        "lacks the names": float(bool(missing) and missing == names),
        "lacks an unheard-of name": float(any(not keywords[name][1] for name in missing)),
    }
