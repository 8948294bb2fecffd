"""`Desk`: the service as one user has it. Every way in goes through here, so a rule is written once."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from mathcite.agent import recognition
from mathcite.agent.agent import Event, Options
from mathcite.agent.answer import Answer, Status
from mathcite.agent.illustrating import illustration
from mathcite.agent.serving import sittings
from mathcite.agent.serving.conversations import Conversations, Exchange
from mathcite.agent.serving.jobs import Jobs
from mathcite.agent.serving.service import Service
from mathcite.agent.serving.users import Role, User
from mathcite.agent.tutoring.tutor import Tutor
from mathcite.agent.tutoring.withholding import HINTS_ONLY, verdict_without_values, working_without_values
from mathcite.agent.tutoring.working import as_steps, check_steps, solved
from mathcite.errors import Forbidden, MathciteError, NotFound
from mathcite.retrievers.completing import Completion, name_start
from mathcite.retrievers.hits import Hit, Hits, Related
from mathcite.retrievers.people.cards import Cards
from mathcite.retrievers.people.classroom import Classroom
from mathcite.retrievers.people.notes import Notes, PassageNote
from mathcite.retrievers.query import Query, formula_query, read_query
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.searching import Filters, SearchOptions
from mathcite.tools.compare import compare
from mathcite.tools.exporting import Exported, exported
from mathcite.tools.solver.task import Solution
from mathcite.tools.verdict import Verdict
from mathcite.tools.working.findings import Working

_REMEMBERED = 50  # answers that a follow-up can reach back to
_MOST_OWN = 3  # notes among a search's hits, and cards among completions


@dataclass(frozen=True, slots=True)
class InContext:
    passage: Hit
    before: list[Hit]
    after: list[Hit]
    notes: list[PassageNote]  # the user's own


class Desk:
    """It is made for one request, and so has the class's mode as that then is."""

    def __init__(self, service: Service, user: User) -> None:
        self._service, self.user = service, user
        self.is_owner = user.role == Role.OWNER
        self.hints_only = not self.is_owner and service.is_hints_only()
        self.library = service.library.without_solutions() if self.hints_only else service.library
        self.models = service.models(user)

    def spend(self) -> None:
        self._service.rate.spend(self.user)

    @property
    def _keeps_things(self) -> bool:
        return self.user.name is not None and not self._service.library.back_ends.only_reads()

    def _name(self) -> str:
        self._service.must_be_the_writer()
        if self.user.name is None:
            raise Forbidden("nothing is kept for a token that many share: use a learner's link")
        return self.user.name

    def _owned(self, what: str) -> Service:
        if not self.is_owner:
            raise Forbidden(f"only the server's owner can {what}")
        self._service.must_be_the_writer()
        return self._service

    @property
    def jobs(self) -> Jobs:
        return self._owned("change the library").jobs

    @property
    def classroom(self) -> Classroom:
        return self._owned("see or change the class").classroom

    def set_hints_only(self, is_on: bool) -> None:
        self._owned("see or change the class").set_hints_only(is_on)

    @property
    def cards(self) -> Cards:
        return Cards(self._service.database, self._name())

    @property
    def notes(self) -> Notes:
        return Notes(self._service.database, self._name())

    @property
    def conversations(self) -> Conversations:
        return Conversations(self._service.database, self._name(), self.hints_only)

    def conversation(self, conversation: str) -> list[Exchange]:
        if not (exchanges := self.conversations.exchanges(conversation)):
            raise NotFound(f"you have no conversation with the id {conversation!r}")
        return exchanges

    def stream(
        self,
        question: str,
        *,
        conversation: str | None = None,
        model: str | None = None,
        illustrate: bool = False,
        **options: Unpack[Options],
    ) -> Iterator[Event]:
        """What is wrong with the request is raised here, before the first event. With `illustrate`, the answer may come
        a second time, with a graph."""
        self.spend()
        agent = self._service.agent_for(self.user, model, self.hints_only)
        question = read_query(question).text
        self.library.searcher.scope({name: options.get(name) for name in ("collections", "kinds", "tags")})  # type: ignore[arg-type]
        if conversation is not None:
            kept = self.conversations.to_continue(conversation)[-_REMEMBERED:]
            earlier = [each.answer for each in kept if each.answer.question]  # a hidden one has none
            options["history"] = [*earlier, *options.get("history", ())]
            cited = next((each.citations[0].passage_id for each in reversed(earlier) if each.citations), None)
            options["about"] = options.get("about") or (cited if cited and self.library.neighbours(cited) else None)

        def events() -> Iterator[Event]:
            for event in agent.stream(question, **options):
                if not isinstance(event, Answer):
                    yield event
                    continue
                if event.status != Status.ANSWERED and self.user.role == Role.LEARNER:
                    self._service.classroom.note_unanswered(self._name(), event.question or question)
                answer = event
                try:
                    if illustrate and event.result is not None:
                        yield event
                        answer = replace(event, plots=[plot]) if (plot := illustration(event)) else event
                finally:
                    if conversation is not None:
                        self.conversations.append(conversation, Exchange(question, answer))
                yield answer

        return events()

    def ask(self, question: str, *, conversation: str | None = None, **options: Unpack[Options]) -> Answer:
        *_, answer = self.stream(question, conversation=conversation, **options)
        assert isinstance(answer, Answer)
        return answer

    def _with_notes(self, query: Query, hits: list[Hit], k: int, options: SearchOptions) -> Hits:
        is_filtered = options.get("collections") or options.get("kinds") or options.get("tags")
        own = self.notes.search(query)[:_MOST_OWN] if self._keeps_things and not is_filtered else []
        return Hits([*(replace(hit, score=hit.score + (hits[0].score if hits else 0)) for hit in own), *hits][:k])

    def search(
        self, query: str, k: int = 10, using: Collection[str] = SIGNALS, **options: Unpack[SearchOptions]
    ) -> Hits:
        self.spend()
        read = read_query(query)
        return self._with_notes(read, self.library.search(read, k, using, **options), k, options)

    def search_formulas(self, latex: str, k: int = 10, context: str = "", **options: Unpack[SearchOptions]) -> Hits:
        self.spend()
        hits = self.library.search_formulas(latex, k, context, **options)
        return self._with_notes(formula_query(latex), hits, k, options)

    def similar(self, passage_id: str, k: int = 10, **options: Unpack[SearchOptions]) -> list[Hit]:
        self.spend()
        return self.library.similar(passage_id, k, **options)

    def related(self, text: str, k: int = 8, **filters: Unpack[Filters]) -> Related:
        self.spend()
        return self.library.related(text, k, **filters)

    def passage(self, passage_id: str, before: int = 1, after: int = 1) -> InContext:
        around = self.library.neighbours(passage_id, before, after)
        place = next((n for n, hit in enumerate(around) if hit.passage_id == passage_id), None)
        if place is None:
            raise NotFound(f"the library has no passage with the id {passage_id!r}")
        notes = self.notes.all(passage_id) if self._keeps_things else []
        return InContext(around[place], around[:place], around[place + 1 :], notes)

    def picture(self, passage_id: str) -> bytes:
        self.spend()
        if self.hints_only:
            raise Forbidden(f"{HINTS_ONLY}, and a whole page may show a solution")
        return self.library.picture(passage_id)

    def complete(self, typed: str, k: int = 8) -> list[Completion]:
        cards = (
            (card, name_start(typed, card.name, whole=True))
            for card in (self.cards.all() if self._keeps_things else ())
        )
        own = [Completion(f"${card.latex}$", start, card.name) for card, start in cards if start is not None]
        return [*own[:_MOST_OWN], *self.library.complete(typed, k)][:k]

    def compare(self, a: str, b: str, assume: Iterable[str] = ()) -> Verdict:
        self.spend()
        verdict = compare(a, b, assume)
        return replace(verdict_without_values(verdict), counterexample=None) if self.hints_only else verdict

    def check_steps(self, steps: str | Iterable[str], problem: str = "") -> Working:
        self.spend()
        working = check_steps(steps, problem)
        return working_without_values(working) if self.hints_only else working

    def solve(self, problem: str) -> Solution:
        self.spend()
        if self.hints_only:
            raise Forbidden(f"{HINTS_ONLY}: ask, for a hint")
        if found := solved(read_query(problem).text):
            return found[1]
        raise MathciteError("the solver can't do that. Name the operation, as in `integrate x e^x` or `solve x^2 = 4`")

    def tutor(self) -> Tutor:
        own, name = self._service.agent, self.user.name if self._keeps_things else None
        return Tutor(own.library, own.model, name, budget=own.budget, hints_only=self.hints_only)

    def sitting(self) -> sittings.Sitting:
        return sittings.load(self._service.database, self._name(), self.hints_only)

    def work(self, typed: str) -> None:
        """Go on with the user's sitting: each line is a step or a command, as in a `Lesson`."""
        lines, tutor = as_steps(read_query(typed).text), self.tutor()
        with self._service.turn_of(self._name()):
            sitting = self.sitting()
            for line in lines:
                self.spend()
                sitting.take(tutor, line.strip())
                sittings.save(self._service.database, self._name(), sitting)

    def export(self, latex: str) -> Exported:
        self.spend()
        return exported(latex, python=not self.hints_only)  # SymPy works out the numbers as it builds a formula

    def read_picture(self, data: bytes) -> recognition.Recognised:
        self.spend()
        return recognition.read_picture(data, self._service.agent.model)

    def read_strokes(self, strokes: Sequence[Sequence[tuple[float, float]]]) -> recognition.Recognised:
        self.spend()
        return recognition.read_strokes(strokes, self._service.agent.model)
