"""How much of a model one answer may use."""

from dataclasses import dataclass

from mathcite.errors import MathciteError
from mathcite.settings import Settings


@dataclass(frozen=True, slots=True)
class Budget:
    steps: int = 6  # calls to the model
    tokens: int = 30_000  # sent and received, in all of them
    seconds: float = 180.0  # for all of them. A model that sends nothing for a quarter of this is given up on

    def __post_init__(self) -> None:
        if not (self.steps > 0 and self.tokens > 0 and 0 < self.seconds < 1e6):
            raise MathciteError("a budget's steps, tokens and seconds must be positive numbers")


def budget_of(settings: Settings) -> Budget:
    try:
        return Budget(seconds=float(settings.model_seconds)) if settings.model_seconds else Budget()
    except ValueError:
        raise MathciteError(f"a model's seconds must be a number, not {settings.model_seconds!r}") from None
