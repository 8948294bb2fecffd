"""`Service`: what all the users of one server share."""

import getpass
import threading
from weakref import WeakValueDictionary

from mathcite.agent.agent import Agent
from mathcite.agent.models.loading import LOCAL
from mathcite.agent.serving.jobs import Jobs
from mathcite.agent.serving.users import Rate, Role, User
from mathcite.errors import Forbidden
from mathcite.retrievers.people.classroom import Classroom
from mathcite.retrievers.people.database import Database
from mathcite.settings import Settings

ONLY_READS = "this server only searches and answers. The page, the class and all changes are on the library's writer"
NO_MODEL = "none"
QUESTIONS_A_MINUTE = 60


class Service:
    def __init__(self, agent: Agent) -> None:
        self.agent, self.library = agent, agent.library
        self.owner = User(Role.OWNER, Settings().learner or getpass.getuser())
        self.database = Database(self.library.folder)
        self.classroom = Classroom(self.database, self.owner.name or "")
        self.jobs = Jobs(self.library)
        self.rate = Rate(QUESTIONS_A_MINUTE, "questions, searches and checks")
        self._own_model = agent.model.name if agent.model else NO_MODEL
        self._agents: dict[str | None, Agent] = {self._own_model: agent}
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def must_be_the_writer(self) -> None:
        if self.library.back_ends.only_reads():
            raise Forbidden(ONLY_READS)

    def is_hints_only(self) -> bool:
        if (cluster := self.library.back_ends.cluster) and not self.library.back_ends.is_writer:
            if notice := cluster.notice():
                return bool(notice["hints_only"])
        return self.classroom.is_hints_only()

    def set_hints_only(self, is_on: bool) -> None:
        """The readers first: if they can't be told, nothing changes."""
        if (cluster := self.library.back_ends.cluster) and self.library.back_ends.is_writer:
            cluster.announce(hints_only=is_on)
        self.classroom.set_hints_only(is_on)

    def turn_of(self, name: str) -> threading.Lock:
        """A second line can be entered before the first is marked."""
        with self._lock:
            return self._turns.setdefault(name, threading.Lock())

    def models(self, user: User) -> list[str]:
        """No user can name an address for the server to call, and only the owner can start a download."""
        return list(dict.fromkeys([self._own_model, NO_MODEL, *[LOCAL] * (user.role == Role.OWNER)]))

    def agent_for(self, user: User, model: str | None, hints_only: bool) -> Agent:
        if model and model not in self.models(user):
            raise Forbidden(f"the models to choose from are {', '.join(self.models(user))}")
        key = None if hints_only else model or self._own_model
        with self._lock:
            if key not in self._agents:
                own = self.agent
                self._agents[key] = Agent(own.library, key, nli=own.nli, budget=own.budget, hints_only=hints_only)
            return self._agents[key]
