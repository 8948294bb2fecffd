"""Progress through a long stage, as a bar on the terminal or as reports to a listener."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

# It is given the stage, how much is done, and the total.
listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


class _Reported(tqdm):  # type: ignore[type-arg]
    def display(self, *_: Any, **__: Any) -> None:
        if report := listener.get():
            report(self.desc, int(self.n), int(self.total or 0))


def progress_bar(shown: bool, label: str, total: int, unit: str) -> tqdm[Any]:
    if total and listener.get():
        return _Reported(total=total, desc=label, disable=False, leave=False)
    return tqdm(total=total, desc=label, unit=f" {unit}", disable=not (shown and total), delay=0.5, smoothing=0.05)
