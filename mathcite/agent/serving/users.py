"""Who is asking, and how often they may."""

import math
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from enum import StrEnum

from mathcite.errors import TooFast

_GUESTS_AT_AN_ADDRESS = 10  # a room can share one token and one address
_MOST_REMEMBERED = 10_000


class Role(StrEnum):
    OWNER = "owner"  # changes the library, and teaches the class
    LEARNER = "learner"
    GUEST = "guest"  # has the token that may only ask


@dataclass(frozen=True, slots=True)
class User:
    role: Role
    name: str | None = None  # what is made is kept under it; with none, nothing is kept
    address: str = ""


class Rate:
    """A token bucket for each learner. The owner has no limit."""

    def __init__(self, per_minute: int, what: str) -> None:
        self._per_minute, self._what = per_minute, what
        self._buckets: OrderedDict[object, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, user: User) -> None:
        if user.role == Role.OWNER:
            return
        is_guest = user.role == Role.GUEST  # who can take a new name at will
        key, most = (user.role, user.address if is_guest else user.name), self._per_minute
        most *= _GUESTS_AT_AN_ADDRESS if is_guest else 1
        with self._lock:
            left, then = self._buckets.pop(key, (most, time.monotonic()))
            left = min(most, left + (time.monotonic() - then) * most / 60)
            self._buckets[key] = (left - (left >= 1), time.monotonic())
            if len(self._buckets) > _MOST_REMEMBERED:
                self._buckets.popitem(last=False)
        if left < 1:
            wait = math.ceil((1 - left) * 60 / most)
            raise TooFast(f"you can make {most:,} {self._what} a minute: try again in {wait} s", wait)
