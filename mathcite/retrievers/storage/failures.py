"""One error for whatever an index refuses. tantivy and Chroma each report a full disk in several ways."""

from collections.abc import Iterator
from contextlib import contextmanager

from mathcite.errors import MathciteError


class IndexFailure(Exception):
    pass


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except (IndexFailure, MathciteError):
        raise
    except Exception as error:
        raise IndexFailure(str(error)) from error
