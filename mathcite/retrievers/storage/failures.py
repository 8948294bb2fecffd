"""One error for whatever an index refuses. tantivy and Chroma each report a full disk in several ways."""

from collections.abc import Iterator
from contextlib import contextmanager


class IndexFailure(Exception):
    pass


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise IndexFailure(str(error)) from error
