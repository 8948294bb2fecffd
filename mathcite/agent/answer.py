"""What `ask` gives back."""

from dataclasses import dataclass, field
from enum import StrEnum

from mathcite.retrievers.hits import Hit
from mathcite.retrievers.showing.sources import body_of
from mathcite.tools.plotting import Plot


class Status(StrEnum):
    ANSWERED = "answered"
    NOT_FOUND = "not_found"
    UNCLEAR = "unclear"


class Outcome(StrEnum):
    PROVED = "proved"
    CONFIRMED = "confirmed"  # by a second route, such as substituting back, that is not a proof
    REFUTED = "refuted"
    CITED = "cited"  # a passage states it
    UNCHECKED = "unchecked"


class Activity(StrEnum):
    """The Task Jar's six tasks: two each for retrieving, analyzing and synthesizing."""

    QUERY = "query"
    CONSULT = "consult"
    ANNOTATE = "annotate"
    INDEX = "index"
    APPLY = "apply"
    COMMUNICATE = "communicate"


@dataclass(frozen=True, slots=True)
class Check:
    claim: str  # LaTeX
    outcome: Outcome
    detail: str


@dataclass(frozen=True, slots=True)
class Step:
    task: Activity
    detail: str


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # Markdown, in which `[1]` is the first of the citations
    status: Status
    citations: list[Hit] = field(default_factory=list)
    result: str | None = None  # LaTeX
    model: str | None = None
    read_as: str = ""
    checks: list[Check] = field(default_factory=list)
    trace: list[Step] = field(default_factory=list)
    question: str = ""  # as it would be asked alone, if it was a follow-up
    plots: list[Plot] = field(default_factory=list)
    marks: dict[str, Outcome] = field(default_factory=dict)  # for the text's formulas, by their LaTeX

    def _repr_markdown_(self) -> str:
        body = body_of(self.text)
        return "\n\n".join([body, *(f"![A graph]({plot.address})" for plot in self.plots)]) + self.text[len(body) :]


@dataclass(frozen=True, slots=True)
class Partial:
    """The text that has passed its checks so far. Each replaces the one before."""

    text: str


def continuation(shown: str, text: str) -> str:
    """What to add, where the text that has been shown can't be taken back."""
    return text[len(shown) :] if text.startswith(shown) else f"\n\n(That is replaced by this.)\n\n{text}"


@dataclass(frozen=True, slots=True)
class Turn:
    """As much of an earlier `Answer` as a follow-up needs."""

    question: str
    text: str
