"""The four tools that another program's model can call. Their docstrings are what that model reads."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from mathcite.agent.answer import Check, Status
from mathcite.agent.serving.desk import Desk
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.showing.sources import label, place, standing
from mathcite.tools.verdict import Relation


@dataclass
class Source:
    """A hit, less what would only fill a model's context."""

    passage_id: str
    title: str
    kind: str
    text: str
    place: str
    collection: str
    url: str | None
    credit: str | None
    caution: str


@dataclass
class Found:
    hits: list[Source]


@dataclass
class Answered:
    text: str
    status: Status
    result: str | None
    checks: list[Check]
    citations: list[Source]


@dataclass
class Compared:
    """A `Verdict`, whose slots the MCP SDK can't make a schema of."""

    relation: Relation
    proved: bool
    conditions: tuple[str, ...]
    counterexample: dict[str, str] | None
    reason: str


@dataclass
class Solved:
    statement: str
    result: str | None
    read_as: str
    steps: list[str]
    checked: str | None


def source(hit: Hit) -> Source:
    where = place(hit.location, hit.collection)
    return Source(
        hit.passage_id, label(hit), str(hit.kind), hit.text, where, hit.collection, hit.url, hit.credit, standing(hit)
    )


def tools(desk: Callable[[], Desk]) -> list[Callable[..., object]]:
    def search(query: str, k: int = 5, collections: list[str] | None = None) -> Found:
        """Find passages in the mathematics library by words, formulas or both. Write formulas as $LaTeX$ or in plain
        typing; ?a is a wildcard. A hit is only similar to the query, and need not support it."""
        return Found(list(map(source, desk().search(query, k, collections=collections, explain=False))))

    def ask(question: str, collections: list[str] | None = None) -> Answered:
        """Answer a mathematical question from the library. [1] in the text is the first citation, and `checks` says
        what was proved. The status is not_found when the library has no answer."""
        answer = desk().ask(question, collections=collections)
        return Answered(answer.text, answer.status, answer.result, answer.checks, list(map(source, answer.citations)))

    def compare(a: str, b: str, assume: list[str] | None = None) -> Compared:
        """Decide whether two expressions, equations or inequalities are equivalent, with a counterexample if they are
        not. `assume` takes facts such as "x > 0" or "n integer". `unknown` says nothing either way."""
        return Compared(**asdict(desk().compare(a, b, assume or ())))

    def solve(problem: str) -> Solved:
        """Compute exactly, as in "solve x^2 - 5x + 6 = 0", "integrate x e^x" or "eigenvalues of [[2,1],[1,2]]".
        `checked` says how the result was confirmed, and is null if it was not."""
        found = desk().solve(problem)
        return Solved(found.statement, found.result, found.read_as, list(found.steps), found.check or None)

    return [search, ask, compare, solve]
