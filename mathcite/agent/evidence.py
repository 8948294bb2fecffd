"""Which of the passages found really bear on the question. docs/answers.md says where the weights come from."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mathcite.agent.understanding import Intent, Question
from mathcite.formulas.finding.prose import sentences
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.library import STARTER, Library
from mathcite.retrievers.reranking import Closeness
from mathcite.retrievers.words import stems, words_of
from mathcite.sources.documents import Kind
from mathcite.tools.entailment import Strength, Support, support
from mathcite.tools.text_entailment import TextEntailment, as_statement

Keywords = Mapping[str, tuple[float, bool]]  # for each stem: its rarity, and whether the library has it

_READ_CLOSELY = 20
_READ_FOR_ENTAILMENT, _ENTAILED_IN_WORDS = 8, 0.15
_ENOUGH_WORDS = 5  # with fewer, a question's words say less of what it is about than its formulas do
_USUAL_ALIGNMENT = 0.55
_THRESHOLD = 0.29
_STARTER_HANDICAP = 0.3
_ENTAILED = {Strength.SAME: 0.45, Strength.ALGEBRA: 0.42, Strength.INSTANCE: 0.3, Strength.SIDE: 0.3}
_BY_KIND = {
    Kind.THEOREM: 0.12, Kind.ANSWER: 0.12, Kind.PROOF: -0.03, Kind.DEFINITION: -0.03, Kind.TEXT: -0.1,
    Kind.REMARK: -0.15,
    Kind.EXERCISE: -0.25, Kind.QUESTION: -0.1,
}  # fmt: skip
_ASKING = frozenset(stems("prove proof state statement define definition meaning"))
_ASSERTS_NOTHING = (Kind.EXERCISE, Kind.QUESTION)
_CAPITALISED = re.compile(
    r"(?<=[^.?!:\s]\s)[A-Z][a-zà-ÿ]{2,}|[A-Z][a-zà-ÿ]{2,}(?=-[A-Z]|['’]s)|(?<=-)[A-Z][a-zà-ÿ]{2,}"
)
_BEFORE_A_RESULT = re.compile(
    r"(\w+)(?:['’]s?)? (?:theorem|lemma|inequality|conjecture|formula|identity|paradox|test|rule|law)\b"
)


@dataclass(frozen=True)
class Evidence:
    hit: Hit
    support: Support | None
    rank: float
    relevance: float  # above 0, the passage is taken to answer the question

    @property
    def states_it(self) -> bool:
        return self.support is not None and self.support.states_it


def _names(question: Question, keywords: Keywords) -> set[str]:
    """Whom or what the question names: a passage on "the Yoneda lemma" that lacks "Yoneda" is on something else."""
    prose = question.query.prose
    capitalised = [] if prose.isupper() or prose.istitle() else _CAPITALISED.findall(prose)
    unheard_of = {
        stem for stem in stems(" ".join(_BEFORE_A_RESULT.findall(prose))) if not keywords.get(stem, (0, True))[1]
    }
    return unheard_of.union(stems(" ".join(capitalised))) & keywords.keys()


def _labels(hit: Hit) -> list[set[str]]:
    return [set(words_of(label)) for label in (hit.title, hit.location.nearest_heading, *hit.tags)]


def _word_sets(hit: Hit) -> list[set[str]]:
    """The words of each sentence, and of each label with the kind of thing that it labels."""
    kind = set(stems(hit.kind))
    return [set(words_of(hit.text[start:end])) for start, end in sentences(hit.text)] + [
        label | kind for label in _labels(hit)
    ]


def _support(question: Question, hit: Hit) -> Support | None:
    if hit.kind in _ASSERTS_NOTHING or not question.formulas:
        return None
    return support(question.formulas[0], hit.text, question.assumptions)


def _without_closeness(question: Question, hit: Hit, found: Support | None, keywords: Keywords) -> float:
    signals = hit.signals
    rank = 0.1 * signals.words + 0.45 * signals.tuples + 0.4 * signals.formula + _BY_KIND.get(hit.kind, 0)
    if len(keywords) < _ENOUGH_WORDS and not question.query.formulas:  # such a question is a title
        overlaps = [len(label & keywords.keys()) / len(label | keywords.keys()) for label in _labels(hit) if label]
        rank += 0.3 * max(overlaps, default=0) ** 2
    if question.intent == Intent.DEFINE and hit.kind == Kind.DEFINITION:
        rank += 0.17
    # A proof may only be using the formula on the way to something else.
    return rank + (_ENTAILED[found.strength] if found else 0) * (0.6 if hit.kind == Kind.PROOF else 1)


def weigh(question: Question, hits: Sequence[Hit], keywords: Keywords, library: Library) -> list[Evidence]:
    """The likeliest hits, best first, with what is entailed moved up."""
    keywords = {stem: known for stem, known in keywords.items() if stem not in _ASKING} or keywords
    scored = []
    for hit in (hit for hit in hits if hit.kind != Kind.METADATA):
        found = _support(question, hit)
        scored.append((hit, found, _without_closeness(question, hit, found, keywords)))
    scored = sorted(scored, key=lambda item: -(item[0].signals.vector or 0) - item[2])[:_READ_CLOSELY]
    close = library.closeness(question.query, [hit for hit, _, _ in scored])
    names, total = _names(question, keywords), sum(rarity for rarity, _ in keywords.values()) or 1.0
    wordiness = min(1, len(question.query.keywords) / _ENOUGH_WORDS)
    weighed, answering = [], set()
    for place, (hit, found, rank) in enumerate(scored):
        own = set(words_of(f"{hit.kind} {hit.location.heading or ''} {hit.text}")).union(*_labels(hit))
        covered = sum(rarity for stem, (rarity, _) in keywords.items() if stem in own) / total
        cosine, alignment = close[place] if close else Closeness(0.1 + 0.5 * covered, 0.45 + 0.2 * covered)
        aligned = wordiness * (alignment - _USUAL_ALIGNMENT)
        relevance = cosine + 1.5 * aligned + 0.4 * (hit.signals.formula + hit.signals.tuples) + 0.3 * bool(found)
        if names and not found:
            missing = names - own
            relevance -= 0.6 if any(not keywords[name][1] for name in missing) else 0.25 * (missing == names)
        has_all = len(keywords) > 1 and any(keywords.keys() <= words for words in _word_sets(hit))
        if has_all:
            relevance += 0.15
        if not question.query.formulas:  # of a few words, each must be there
            relevance -= (1 - covered) * min(0.7, 1.5 * (1 - wordiness))
        elif not found:  # and with few words, the formula itself must
            relevance -= 0.3 * (1 - wordiness) * (1 - covered)
        rank += cosine + 1.4 * aligned
        if hit.collection == STARTER:
            rank -= _STARTER_HANDICAP
        elif has_all or (found and hit.kind != Kind.PROOF):
            answering.add(hit.passage_id)
        weighed.append(Evidence(hit, found, rank, relevance - _THRESHOLD))
    # Starter notes come after all of the user's own that surely bear on the question.
    ceiling = max(
        (item.rank for item in weighed if item.hit.passage_id in answering and item.relevance > 0), default=math.inf
    )
    weighed = [
        replace(item, rank=min(item.rank, ceiling - 0.01)) if item.hit.collection == STARTER else item
        for item in weighed
    ]
    return sorted(weighed, key=lambda evidence: -evidence.rank)


def with_text_entailment(question: Question, evidence: Sequence[Evidence], model: TextEntailment) -> list[Evidence]:
    """Move up the best passages whose words entail the question's, and furthest those whose formulas do as well."""
    best = [] if question.intent == Intent.DEFINE else evidence[:_READ_FOR_ENTAILMENT]
    found = model.probabilities(as_statement(question.query.as_document), [item.hit.text for item in best])
    moved = [
        replace(item, rank=item.rank + _ENTAILED_IN_WORDS * p * (1 + item.states_it))
        for item, p in zip(best, found, strict=True)
    ]
    return sorted([*moved, *evidence[len(best) :]], key=lambda item: -item.rank)
