"""sentence-transformers is an extra, and slow to import."""

from typing import Any

from mathcite.errors import MathciteError


def sentence_transformers(needed_by: str) -> Any:
    try:
        import sentence_transformers as package
    except ImportError:
        raise MathciteError(f"{needed_by} needs sentence-transformers: run `make install-models`") from None
    return package
