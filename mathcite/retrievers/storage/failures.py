"""One error for whatever an index refuses. tantivy and Chroma each report a full disk in several ways."""

from collections.abc import Iterator
from contextlib import contextmanager

from mathcite.errors import MathciteError


class IndexFailure(MathciteError):
    def __str__(self) -> str:
        return f"an index can't be read ({self.args[0]}): `mathcite doctor` rebuilds it"


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except MathciteError:
        raise
    except Exception as error:
        raise IndexFailure(str(error)) from error
