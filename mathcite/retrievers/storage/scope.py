"""Which passages a search may find."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Scope:
    """A passage must have one of the values of each filter that has any."""

    collections: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # case-folded
    ids: tuple[int, ...] = ()


EVERYWHERE = Scope()
