"""Check a model's draft a sentence at a time. What is shown is cited, proved, or marked unchecked."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from mathcite.agent.analysis import Findings
from mathcite.agent.answer import Check, Outcome
from mathcite.agent.citing import errors_in, quote
from mathcite.agent.instructions import instructions_in
from mathcite.agent.synthesis import corrections
from mathcite.agent.tutoring.working import read_problem
from mathcite.agent.understanding import Question
from mathcite.agent.writing.backing import COMMENTARY, logic_of, nearness, says, text_of
from mathcite.errors import FormulaError
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out, find_formulas
from mathcite.formulas.formula import parse
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.showing.sources import as_text
from mathcite.retrievers.words import stems, words_of
from mathcite.tools.entailment import Support, support
from mathcite.tools.text_entailment import TextEntailment
from mathcite.tools.verdict import provided
from mathcite.tools.working.checker import Checker
from mathcite.tools.working.findings import Finding, Mark
from mathcite.tools.working.reading.claims import readable

UNCHECKED = "*(unchecked)*"
_CITATION = re.compile(
    r"\s*(?<![\w^_}\]])\[(?:\^|(?:source|passage|ref)\.? ?)?(\d{1,4}(?:\s*[,;]\s*\d{1,4})*)\]|\s*(?<=\])\[(\d{1,4})\]",
    re.I,
)
_MARKER = re.compile(r"\s*(?:#+|[-*>]|\d+[.)])\s+")
_FOREIGN = re.compile(r"://|www\.|\w@\w|\]\(|<[a-zA-Z/!][^<>$]*>|```|^tool:|\{\s*\"|\w\.(?:com|org|net|io)\b")
# With a result in hand, an unchecked sentence that has one of these could only repeat it or contradict it.
_A_VERDICT = re.compile(
    r"\b(?:yes|no|not|true|false|correct|wrong|answers?|results?|solutions?|roots?|values?|same|equivalent|differ(?:s|ent)?"
    r"|holds?|\w*verge\w*|finally|therefore|thus|hence|so|boxed|it(?: is|['’]s| equals))\b|n['’]t"
    r"|\b(?:is|are|equals|gives?|get|be) (?:\$[^=$]*\$|[\w./-]+)\.?$",
    re.I,
)
# "The sum of the sides is …" has only a commentary's words, and is a claim all the same.
_ASSERTS = re.compile(r" (?:is|are|equals?|has)\b", re.I)
_NAMES_THE_RESULT = re.compile(
    r"(?:(?:^|so |, )the (?:final )?(?:answer|result|solutions?)|this|which|that) (?:is|are|equals)", re.I
)
_SUPPOSES = re.compile(r"\b(?:let|suppose|assume|write|put|set|define|choose|substitute|for some)\b", re.I)
_TRUE = (Mark.RIGHT, Mark.CONSISTENT)
_ON_TOPIC, _ECHO, _ENTAILED, _QUOTED = 0.5, 0.5, 0.95, 300


@dataclass
class Vetted:
    text: str = ""
    cited: list[Hit] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    refuted: list[Finding] = field(default_factory=list)
    supported: int = 0  # sentences that are cited or proved
    unchecked: int = 0
    left_out: int = 0
    miscited: int = 0  # citations of what was not retrieved, or doesn't say it


def _tidied(sentence: str) -> str:
    """With every formula between dollars, so that it is shown as one, and no emphasis that a cut could leave open."""
    for span in reversed(find_formulas(sentence)):
        latex, mark = span.source, "$$" if span.display else "$"
        with suppress(FormulaError):
            latex = parse(latex).latex if "\\" not in latex else latex
        sentence = f"{sentence[: span.outer_start]}{mark}{latex}{mark}{sentence[span.outer_end :]}"
    return sentence.replace("**", "").strip().strip('"')


def _loose_terms(sentence: str) -> int:
    """Those outside any equation. One is what is done to both sides; two may be a calculation that nothing checked."""
    spans = list(delimited(sentence))
    terms = [span for span in spans if not re.search(r"[=<>≤≥≈]|\\(?:[lgn]e|approx|boxed)", span.source)]
    return len(terms) + len(re.findall(r"\d+", blank_out(sentence, spans)))


class Vetter:
    def __init__(
        self, question: Question, findings: Findings, sources: Sequence[Hit], nli: TextEntailment | None = None
    ) -> None:
        self._question, self._sources, self._nli = question, sources, nli
        self._is_settled = findings.is_settled
        # What is asked about is no premise: from it, a false claim would follow.
        premises = question.query.text if findings.solution else ""
        self._checker = Checker(read_problem(premises, findings.solution, question.assumptions), is_strict=True)
        self._vocabulary = {*question.query.keywords, *COMMENTARY}
        self._vocabulary.update(word for hit in sources for word in words_of(f"{hit.title} {text_of(hit)}"))
        self._planted = {w for hit in sources for at in instructions_in(hit.text) for w in stems(hit.text[slice(*at)])}
        self._seen: set[str] = set()
        self.vetted = Vetted()

    def add(self, sentence: str, gap: str = " ") -> None:
        """`gap` is the space that came before it."""
        marker = found[0] if (found := _MARKER.match(sentence)) else ""
        sentence = sentence[len(marker) :]
        marks = list(_CITATION.finditer(blank_out(sentence, delimited(sentence), "§")))
        numbers = [int(number) for mark in marks for number in re.findall(r"\d+", mark[0])]
        for mark in reversed(marks):
            sentence = sentence[: mark.start()] + sentence[mark.end() :]
        sentence = _tidied(sentence)
        if not re.search(r"\w", sentence) or sentence in self._seen or "#" in marker:
            return
        self._seen.add(sentence)
        findings, before = self._checker.step(sentence, is_last=True), len(self.vetted.checks)
        shown = self._vet(sentence, list(dict.fromkeys(numbers)), findings)
        # What follows from an unchecked claim is no better than it. A supposition that is shown claims nothing.
        added = self.vetted.checks[before:]
        is_sound = len(added) >= sum(not each.is_restated for each in findings) and all(
            each.outcome != Outcome.UNCHECKED for each in added
        )
        if not (shown and (is_sound or (shown.endswith(UNCHECKED) and _SUPPOSES.search(sentence)))):
            self._checker.undo()
        if shown:
            gap = (
                "\n\n"
                if gap.count("\n") > 1 or shown[:2] == "$$" or re.search(r"\$\$[^$]{0,20}$", self.vetted.text)
                else gap[-1:] or " "
            )
            self.vetted.text += (gap if self.vetted.text else "") + marker.lstrip("> \n") + shown

    @property
    def outstanding(self) -> list[Finding]:
        """What is wrong if the draft ends here: solutions that it has lost, or gained and kept."""
        return list(self._checker.outstanding().values())

    def _vet(self, sentence: str, numbers: list[int], findings: list[Finding]) -> str:
        vetted = self.vetted
        named = [self._sources[number - 1] for number in numbers if 1 <= number <= len(self._sources)]
        if wrong := [finding for finding in findings if finding.mark == Mark.WRONG]:
            vetted.refuted += wrong
            vetted.left_out += 1
            return ""
        # A model that cites badly may still have kept to a source.
        candidates = [*named, *(hit for hit in self._sources if hit not in named)]
        for hit in candidates:
            if says(hit, sentence) or (hit in named and self._entails(hit, sentence, findings)):
                vetted.miscited += len(numbers) - (hit in named)
                self._record(findings, self._number(hit))
                return f"{as_text(sentence)} [{self._number(hit)}]"
        if not _FOREIGN.search(blank_out(sentence, delimited(sentence))):
            if shown := self._by_its_formulas(sentence, findings, named, candidates):
                vetted.miscited += max(0, len(numbers) - shown.count(" ["))
                return shown
            for hit in sorted(named, key=lambda hit: -nearness(hit, sentence))[:1]:
                if nearness(hit, sentence):
                    vetted.miscited += len(numbers) - 1
                    formula = next((span.source for span in delimited(sentence) if span.source in hit.text), None)
                    return self._in_its_own_words(hit, formula, sentence)
            is_bare_words = not (numbers or findings or re.search(r"[$\d]", sentence))
            if is_bare_words and self._is_commentary(sentence) and sentence.endswith(":"):
                return as_text(sentence)
            if not numbers and self._may_stand_unchecked(sentence):
                self._record(findings)
                vetted.supported -= 1
                vetted.unchecked += 1
                return f"{as_text(sentence)} {UNCHECKED}"
        vetted.miscited += len(numbers)
        vetted.left_out += 1
        return ""

    def _number(self, hit: Hit) -> int:
        if hit not in self.vetted.cited:
            self.vetted.cited.append(hit)
        return self.vetted.cited.index(hit) + 1

    def _record(self, findings: Sequence[Finding], source: int | None = None) -> None:
        self.vetted.supported += 1
        for finding in findings:
            if finding.mark in _TRUE:
                outcome, detail = Outcome.PROVED if finding.proved else Outcome.CONFIRMED, finding.reason
            elif source:
                outcome, detail = Outcome.CITED, f"This is stated in [{source}]."
            else:
                outcome, detail = Outcome.UNCHECKED, finding.reason
            self.vetted.checks.append(Check(finding.formula or "", outcome, detail))

    def _is_commentary(self, sentence: str, beside: str = "") -> bool:
        """Whether its words assert nothing, or only what those `beside` the formula in a passage do."""
        is_plain = set(logic_of(sentence)) <= {"one", "or", "may", *logic_of(beside)} - {"not", "only"}
        is_plain &= not _ASSERTS.search(_NAMES_THE_RESULT.sub("", blank_out(sentence, delimited(sentence), "§")))
        return is_plain and set(words_of(sentence)) <= COMMENTARY.union(words_of(beside)) and "true" not in sentence

    def _stated(self, finding: Finding, candidates: Sequence[Hit]) -> tuple[Hit, Support] | None:
        tree = readable(finding.formula or "")
        for hit in candidates if tree else ():
            if tree and (found := support(tree, text_of(hit), self._question.assumptions)) and found.states_it:
                return hit, found
        return None

    def _by_its_formulas(self, sentence: str, findings: Sequence[Finding], named: list[Hit], every: list[Hit]) -> str:
        """A sentence that says no more than its formulas do, each of which is proved or in a source."""
        is_own = [each.mark in _TRUE or each.is_restated for each in findings]
        stated = [self._stated(each, named if own else every) for each, own in zip(findings, is_own, strict=True)]
        beside = " ".join(f"{hit.title} {hit.location.nearest_heading}" for hit, _ in filter(None, stated))
        if not findings or _loose_terms(sentence) > 1 or not all(map(any, zip(is_own, stated, strict=True))):
            return ""
        if not self._is_commentary(sentence, beside):
            return ""
        for found, own in zip(stated, is_own, strict=True):
            if found and not (own or found[1].conditions or found[0] in self.vetted.cited):
                return self._in_its_own_words(found[0], found[1].formula.source, sentence)  # with its hypotheses
        marks = []
        for finding, found in zip(findings, stated, strict=True):
            number = self._number(found[0]) if found else None
            self._record([] if finding.is_restated and not found else [finding], number)
            if found:
                how = found[1].in_words()
                marks.append(f" [{number}]" + f" ({how})" * bool(how))
            if finding.conditions and not (found and found[1].conditions):
                marks.append(f" ({provided(finding.conditions).removeprefix(', ')})")
        return as_text(sentence) + "".join(dict.fromkeys(marks))

    def _entails(self, hit: Hit, sentence: str, findings: Sequence[Finding]) -> bool:
        """An inference model can vouch for a paraphrase, but not for formulas or numbers."""
        if not self._nli or findings or re.search(r"[$\d]", sentence) or not nearness(hit, sentence):
            return False
        return self._nli.probabilities(sentence, [text_of(hit)])[0] >= _ENTAILED

    def _in_its_own_words(self, hit: Hit, formula: str | None, sentence: str) -> str:
        """The passage's sentence, in place of a paraphrase that may or may not mean the same."""
        quotation = quote(hit.text, _QUOTED, set(words_of(sentence)), formula)
        if not quotation or as_text(quotation) in self.vetted.text:
            return ""
        self.vetted.supported += 1
        number = self._number(hit)
        return " ".join([as_text(quotation), f"[{number}]", *corrections(number, errors_in(hit, quotation))])

    def _may_stand_unchecked(self, sentence: str) -> bool:
        words = set(words_of(sentence))
        if self._is_settled and _A_VERDICT.search(sentence):
            return False
        own = words - COMMENTARY
        if own and len(own & self._planted) >= _ECHO * len(own):
            return False
        if "$" in sentence and not words & self._planted - self._vocabulary:
            return True
        return bool(own) and len(words & self._vocabulary) >= _ON_TOPIC * len(words)
