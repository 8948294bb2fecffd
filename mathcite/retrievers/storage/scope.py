"""Which passages a search may find."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Scope:
    """A passage must have one of the values of each filter that has any."""

    collections: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # case-folded
    ids: tuple[int, ...] = ()

    @property
    def filters(self) -> dict[str, tuple[str | int, ...]]:
        """Those that have any values, by the index's name for each."""
        every: dict[str, tuple[str | int, ...]]
        every = {"collections": self.collections, "kinds": self.kinds, "tags": self.tags, "id": self.ids}
        return {name: values for name, values in every.items() if values}


EVERYWHERE = Scope()
