"""One answer's conversation with a model: search words, tool calls, a draft, and at most one repair."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from mathcite.agent.analysis import Findings
from mathcite.agent.answer import Answer, Check, Outcome, Status, Turn
from mathcite.agent.audience import Audience
from mathcite.agent.models.calling import Dialogue, ModelFailure, prompted
from mathcite.agent.synthesis import assembled, settled
from mathcite.agent.understanding import Intent, Question
from mathcite.agent.writing.toolbox import TOOLS, Call, Toolbox, calls_in, is_calling
from mathcite.agent.writing.vetting import Vetted, Vetter
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out, sentences, shorten
from mathcite.prompts import load_prompt
from mathcite.retrievers.showing.sources import body_of
from mathcite.sources.documents import Kind
from mathcite.tools.text_entailment import TextEntailment

_TOKENS = {None: 700, Audience.STUDENT: 700, Audience.EDUCATOR: 1000, Audience.RESEARCHER: 1200}
_REMEMBERED, _OF_EACH = 3, 700  # turns of the conversation, and characters of each answer
_HOPELESS = 6  # sentences left out, with none kept
_OPEN = re.compile(r"\$(?!\d)|\\[(\[]|\\begin")
_PASSAGE_LINE = re.compile(r'^\[\d+\] ".*', re.M)  # a small model copies its prompt out
_CITATIONS_AFTER = re.compile(r"([.!?])((?:\s*\[\d+(?:, ?\d+)*\])+)\.?")


def _recalled(history: Sequence[Turn | Answer]) -> str:
    return "".join(
        f"Earlier question: {turn.question[:_OF_EACH]}\n"
        f"Its answer: {shorten(body_of(turn.text[: 4 * _OF_EACH]), _OF_EACH)}\n\n"
        for turn in history[-_REMEMBERED:]
    )


def rewritten(dialogue: Dialogue, text: str, history: Sequence[Turn | Answer]) -> str:
    """A follow-up, as a question that stands alone."""
    reply = dialogue.reply(prompted("follow_up", f"{_recalled(history[-1:])}Follow-up: {text}"), 120)
    return reply.text.partition("\n")[0].strip()


def searches(dialogue: Dialogue, question: str) -> list[Call]:
    """The theorem's name, and other forms of the formula."""
    return [call for call in calls_in(dialogue.reply(prompted("searches", question), 80)) if call.tool == "search"]


def _finished(text: str, is_whole: bool) -> list[tuple[str, str]]:
    """Each sentence that has ended, with the space before it. A citation after the full stop belongs to it."""
    text = _CITATIONS_AFTER.sub(r"\2\1", _PASSAGE_LINE.sub("", text))
    if not is_whole and (opened := _OPEN.search(blank_out(text, delimited(text)))):
        text = text[: opened.start()]
    masked, pieces, at = blank_out(text, delimited(text), "§"), [], 0
    for line in re.finditer(r"[^\n]+(?:(?<=[:a-z,])\s*\n\s*§[^\n]*)*", masked):  # a display goes with its lead-in
        number = re.match(r"\s*(?:\d+[.)]\s+)?", line[0])
        skipped = number.end() if number else 0
        for place, (start, end) in enumerate(sentences(re.sub(r"\s", " ", text[line.start() + skipped : line.end()]))):
            start, end = line.start() + (skipped + start if place else 0), line.start() + skipped + end
            pieces.append((text[start:end].strip(), text[at:start]))
            at = end
    # The last may be unfinished, and the one before it may be waiting for its citation or its display.
    return pieces if is_whole else pieces[:-1] if pieces and len(pieces[-1][0]) > 8 else pieces[:-2]


@dataclass
class Drafting:
    question: Question
    findings: Findings
    plain: Answer  # what is said without a model
    caveat: str
    dialogue: Dialogue
    toolbox: Toolbox
    audience: Audience | None
    nli: TextEntailment | None
    show: Callable[[str], None]  # is given the answer so far, each time that more of it has passed

    def __post_init__(self) -> None:
        self._messages: list[BaseMessage] = []
        self._made: set[Call] = set()
        self.vetted = Vetted()
        self.was_repaired = False

    def begin(self, history: Sequence[Turn | Answer], is_thin: bool) -> None:
        known = "\n".join(settled(self.question, self.findings)[0])
        parts = [
            f"Passages:\n{self.toolbox.listed()}" * bool(self.toolbox.sources),
            _recalled(history).strip(),
            f"Already checked, and shown to the reader:\n{known}" * bool(known),
            load_prompt("thin_evidence") * is_thin,
            f"Question: {self.question.query.text}",
        ]
        style = load_prompt(f"for_{self.audience}") if self.audience else ""
        tools = "" if self.findings.is_settled else f"{load_prompt('using_tools')}\n{load_prompt('tools')}"
        self._messages = prompted("answer", "\n\n".join(filter(None, parts)), audience=style, tools=tools)

    def draft(self) -> list[Call]:
        """The model's next turn: the tools that it calls, or else its answer, which is vetted as it comes."""
        vetter, done = Vetter(self.question, self.findings, self.toolbox.sources, self.nli), 0
        self.vetted = vetter.vetted

        def take(text: str, is_whole: bool = False) -> bool:
            nonlocal done
            for sentence, gap in [] if is_calling(text) else _finished(text, is_whole)[done:]:
                before, done = self.vetted.text, done + 1
                vetter.add(sentence, gap)
                if self.vetted.text != before and self.vetted.supported and not vetter.outstanding:
                    self.show("\n\n".join([*self._opening(), self.vetted.text]))
            is_hopeless = self.vetted.left_out >= _HOPELESS and not self.vetted.supported
            return not (is_hopeless or self.needs_repair)

        may_call = (
            self.dialogue.steps_left > 2 and not self.findings.is_settled
        )  # one step to answer, and one to repair
        reply = self.dialogue.reply(self._messages, _TOKENS[self.audience], TOOLS if may_call else (), take)
        if calls := calls_in(reply):
            # As text, so that the same conversation suits a model with no tool calling.
            self._messages.append(AIMessage("\n".join(f"{call.tool}: {call.text}" for call in calls)))
            return calls
        if take(reply.text) and not self.dialogue.was_cut_short:
            take(reply.text, is_whole=True)
        if vetter.outstanding and not self.needs_repair:  # it ends on other solutions than the solver's
            self.vetted = Vetted(refuted=vetter.outstanding)
        self._messages.append(AIMessage(reply.text or "…"))
        return []

    def use_tools(self, calls: Sequence[Call]) -> None:
        results = [
            f"{call.tool} gave:\n{'The same.' if call in self._made else self.toolbox.run(call)}" for call in calls
        ]
        self._made.update(calls)
        self._messages.append(
            HumanMessage("\n\n".join([*results, *[load_prompt("answer_now")] * (self.dialogue.steps_left <= 2)]))
        )

    @property
    def needs_repair(self) -> bool:
        return bool(self.vetted.refuted) and not self.was_repaired and self.dialogue.steps_left > 0

    def ask_for_repair(self) -> None:
        self.was_repaired = True
        reasons = "\n".join(finding.reason for finding in self.vetted.refuted)
        self._messages.append(HumanMessage(f"{load_prompt('repair')}\n\n{reasons}"))

    def _opening(self) -> list[str]:
        if self.findings.is_settled:
            return settled(self.question, self.findings)[0]
        if self.plain.status == Status.NOT_FOUND and self.vetted.cited:
            return ["The library may not answer this: these passages were found by the model's own search words."]
        if not self.vetted.cited and self.plain.citations:
            return [body_of(self.plain.text), "The model adds this, of which only the equations were checked."]
        if not self.vetted.cited:
            return [
                "No source was found for this. The argument is the model's own, and only its equations were checked."
            ]
        return [self.caveat] if self.caveat else []

    def answer(self) -> Answer:
        """Raises `ModelFailure` if too little of the draft passed."""
        vetted = self.vetted
        is_an_argument = self.question.intent == Intent.WHY and vetted.unchecked > max(1, vetted.left_out)
        if not (vetted.cited or vetted.supported > 0 or (is_an_argument and not self.findings.is_settled)):
            raise ModelFailure("made a false step" if vetted.refuted else "wrote nothing that passed the checks")
        proofs = [hit for hit in self.plain.citations if hit.kind == Kind.PROOF and self.question.intent == Intent.WHY]
        if vetted.cited and proofs and proofs[0] not in vetted.cited and vetted.supported <= len(vetted.cited):
            raise ModelFailure("left out the proof")
        notes = [f"*A step of the model's was false, and is left out.* {each.reason}" for each in vetted.refuted]
        if vetted.miscited:
            notes.append("*Some of the model's citations were not borne out by the sources, and are left out.*")
        own = settled(self.question, self.findings)[1]
        cited = vetted.cited or ([] if self.findings.is_settled else self.plain.citations)
        false = [Check(each.formula or "", Outcome.REFUTED, each.reason) for each in vetted.refuted]
        return replace(
            self.plain,
            text=assembled([*self._opening(), vetted.text, *notes], cited, self.plain.read_as),
            status=Status.ANSWERED,
            citations=cited,
            checks=[*own, *vetted.checks, *false],
            model=self.dialogue.model.name,
            plots=[*self.plain.plots, *self.toolbox.plots],
        )
