"""Small subtrees such as x² recur in most formulas, so what is computed from one is kept."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

_KEPT = 20_000  # results of each function
_LONG, _MOST_OF_LONG = 1000, 200_000  # characters
_caches: list[Any] = []
_of_long = 0


def kept[F: Callable[..., Any]](function: F) -> F:
    _caches.append(lru_cache(_KEPT)(function))
    return cast(F, _caches[-1])


def make_room(length: int) -> None:
    """Before a formula is read. One result can be as large as its formula, so enough long ones empty every cache."""
    global _of_long
    _of_long += length * (length > _LONG)
    if _of_long > _MOST_OF_LONG:
        _of_long = 0
        for cache in _caches:
            cache.cache_clear()
