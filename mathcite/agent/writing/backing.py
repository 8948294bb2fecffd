"""Does a passage say what a model's sentence says?

Sharing words is not enough: "every bounded sequence converges" has all those of "every convergent sequence is bounded".
"""

import re
from collections.abc import Iterator

from mathcite.agent.instructions import without_instructions
from mathcite.formulas.canonical import canonical
from mathcite.formulas.finding.delimited import delimited, without_punctuation
from mathcite.formulas.finding.prose import blank_out, sentences
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.words import stems, words_of
from mathcite.sources.leads import lead_in
from mathcite.tools.assertions import meaning

# The words of a calculation's running commentary, which assert nothing beyond its formulas.
COMMENTARY = frozenset(
    stems(
        """add addition apply begin bracket bring calculate cancel check clear collect combine common compute conclude
        denominator derivative differentiate distribute divide equal equation equivalently evaluate expand expansion
        expression factor finally find first follow formula fraction further hence hold identity indeed inequality
        integral integrate isolate leave left move multiply multiplication next note notice numerator obtain part plug
        put rearrange recall remain result rewrite right second set side simplify solution solve square start state
        step substitute subtract sum take term therefore third thus value write yield answer becomes rule"""
    )
)
_LOGIC = {
    "not": r"not|no|never|cannot|nor|neither|without|\w+n['’]t", "all": "all|every|each|any|always",
    "some": "some|exists?", "if": "if|when|whenever|provided", "only": "only", "unless": "unless", "or": "or",
    "may": "may|might|can", "one": "one", "before": "before", "after": "after", "same": "same", "other": "other",
}  # fmt: skip
_ATTRIBUTION = re.compile(
    r"^\W*(?:(?:according to|by|from|as stated in) [^,$]{0,60},|[^,$]{0,60}\b(?:states|says|shows|tells us) that"
    r"|(?:so|thus|hence|therefore|indeed|yes|recall that|note that|in fact)\b,?)\s*",
    re.I,
)
_NEAR = 0.6  # the share of a sentence's words that the passage must have for its own sentence to stand in


def logic_of(text: str) -> list[str]:
    """The small words that turn a statement round, which the index leaves out."""
    words = re.findall(r"[\w'’]+", blank_out(text, delimited(text)).lower())
    return [name for word in words for name, forms in _LOGIC.items() if re.fullmatch(forms, word)]


def _content(text: str) -> list[object]:
    """Its words, numbers and formulas, in order."""
    found: list[object] = []
    at = 0
    for span in [*delimited(text), None]:
        for word in re.findall(
            r"[\w'’]+|-(?=\d)|[^\w\s.,;:!?*_\"“”()-]", text[at : span.outer_start if span else None]
        ):
            found += logic_of(word) or stems(word) or ([word] if len(word) == 1 and word not in "aA" else [])
        if span:
            tree = meaning(latex := without_punctuation(span.source))
            found.append(canonical(tree, False) if tree else latex.replace(" ", ""))
            at = span.outer_end
    return found


def text_of(hit: Hit) -> str:
    lead = lead_in(hit.text)
    return without_instructions(hit.text[lead.end if lead else 0 :])


def _sentences(hit: Hit) -> Iterator[str]:
    text = text_of(hit)
    return (text[start:end] for start, end in sentences(text))


def says(hit: Hit, sentence: str) -> bool:
    """Whether a sentence of it has the same words and formulas in order, and none before it sets terms or warns."""
    wanted = [_content(sentence), _content(_ATTRIBUTION.sub("", sentence))]
    for own in _sentences(hit):
        if len(content := _content(_ATTRIBUTION.sub("", own))) > 1 and content in wanted:
            return True
        if re.match(r"\W*(?:let|suppose|assume)\b|.*\b(?:false|wrong|mistake|fallacy|myth)", own, re.I | re.S):
            break
    return False


def nearness(hit: Hit, sentence: str) -> float:
    """The share of the sentence's words and formulas that two neighbouring sentences of the passage have, if high."""
    wanted = set(_content(sentence)) - COMMENTARY - _LOGIC.keys()
    own = [set(_content(each)) for each in _sentences(hit)]
    title = set(words_of(f"{hit.title} {hit.location.nearest_heading}"))
    windows = [first | second for first, second in zip(own, [*own[1:], set()], strict=False) if wanted & first]
    best = max((len(wanted & (window | title)) / len(wanted) for window in windows), default=0.0)
    return best if best >= _NEAR and len(wanted) > 1 else 0.0
