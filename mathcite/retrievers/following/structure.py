"""From a theorem to its proof and to where it is used, and back."""

from collections.abc import Iterable
from itertools import takewhile

from mathcite.retrievers.hits import Links
from mathcite.retrievers.showing.explaining import plain_hit
from mathcite.retrievers.storage.passages import Passages, Stored
from mathcite.retrievers.storage.scope import EVERYWHERE, Scope
from mathcite.sources.documents import Kind, Role

MOST_LINKS = 200
_MOST_ALIKE = 2000  # things with one name
_LONGEST = 60  # passages of one theorem or proof
_PROVED = (Kind.THEOREM, Kind.EXERCISE, Kind.EXAMPLE)
_BETWEEN = (Kind.TEXT, Kind.REMARK)  # what may stand between a statement and its proof
_MOST_BETWEEN = 3


def _shared_steps(path: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(path.split("/"), other.split("/"), strict=False))))


class Structure:
    def __init__(self, passages: Passages) -> None:
        self._passages = passages

    def _beside(self, passage: Stored, step: int, count: int) -> list[Stored]:
        """The passages after it in its document, or before it and nearest first."""
        ids = range(passage.id + step, passage.id + step * (count + 1), step)
        return self._passages.by_ids(ids, passage.document)[::step]

    def whole(self, passage: Stored) -> list[Stored]:
        """All the passages of the theorem, proof or section that this one is part of."""
        found = [passage]
        for earlier in self._beside(passage, -1, _LONGEST) if passage.continues else ():
            found.insert(0, earlier)
            if not earlier.continues:
                break
        for later in self._beside(passage, 1, _LONGEST):
            if not later.continues:
                break
            found.append(later)
        return found

    def _names(self, passages: Iterable[Stored], *roles: Role) -> list[str]:
        return self._passages.names([passage.id for passage in passages], roles)

    def _target(self, name: str, source: Stored) -> Stored | None:
        """A printed number is the same document's. Of several things with one label, it is the nearest."""
        found = [
            *self._passages.named(name, Role.LABEL, Scope((source.collection,)), _MOST_ALIKE),
            *self._passages.named(name, Role.NUMBER, EVERYWHERE, _MOST_ALIKE, source.document),
        ]
        return max(
            found,
            key=lambda each: (_shared_steps(each.path, source.path), -abs(each.id - source.id)),
            default=None,
        )

    def _pointing_at(self, passages: list[Stored], role: Role) -> list[Stored]:
        own, first, found = {passage.id for passage in passages}, passages[0], {}
        numbers = set(self._names(passages, Role.NUMBER))
        for name in self._names(passages, Role.LABEL, Role.NUMBER):
            document = first.document if name in numbers else None
            for source in self._passages.named(name, role, Scope((first.collection,)), MOST_LINKS, document):
                if source.id not in own and (target := self._target(name, source)) and target.id in own:
                    found[source.id] = source
        return sorted(found.values())[:MOST_LINKS]

    def proof(self, passage: Stored) -> list[Stored]:
        """The one that follows it, unless that is of something else; or the one that says it is of this."""
        statement = self.whole(passage)
        for later in self._beside(statement[-1], 1, _MOST_BETWEEN + 1) if passage.kind in _PROVED else ():
            if later.kind == Kind.PROOF and (named := self.statement(later)) and named.id == statement[0].id:
                return self.whole(later)
        return next((self.whole(each) for each in self._pointing_at(statement, Role.PROVES)), [])

    def statement(self, passage: Stored) -> Stored | None:
        """The first passage of what a proof proves."""
        if passage.kind != Kind.PROOF:
            return None
        proof = self.whole(passage)
        for name in self._names(proof, Role.PROVES):
            if (target := self._target(name, passage)) and target.kind != Kind.PROOF:
                return self.whole(target)[0]
        earlier = next(
            (each for each in self._beside(proof[0], -1, _MOST_BETWEEN + 1) if each.kind not in _BETWEEN), None
        )
        return self.whole(earlier)[0] if earlier and earlier.kind in _PROVED else None

    def links(self, passage: Stored) -> Links:
        own = self.whole(passage) if passage.kind != Kind.TEXT else [passage]
        proof, statement = self.proof(passage), self.statement(passage)
        inside = {each.id for each in (*own, *proof)} | {statement.id if statement else 0}
        after = self._beside(own[-1], 1, _MOST_BETWEEN)
        between = [
            each
            for each in after
            if proof
            and proof[0].document == each.document
            and each.id < proof[0].id <= after[-1].id + 1
            and each.kind in _BETWEEN
        ]
        names = self._names([*own, *between, *proof], Role.LINK)
        targets = (self._target(name, passage) for name in names[:MOST_LINKS])
        uses = sorted({target.id: target for target in targets if target and target.id not in inside}.values())
        # What a proof uses, its theorem rests on.
        users = (self.statement(each) or each for each in self._pointing_at(own, Role.LINK) if each.id not in inside)
        return Links(
            plain_hit(statement) if statement else None,
            list(map(plain_hit, proof)),
            list(map(plain_hit, uses)),
            list(map(plain_hit, {user.id: user for user in users if user.id not in inside}.values())),
        )
