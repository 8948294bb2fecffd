"""What a user typed, as it is stored."""

import unicodedata

from mathcite.errors import MathciteError

MAX_NAME = 100


def tidied(text: str, what: str, limit: int) -> str:
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode().strip().lstrip("\ufeff"))
    if not 0 < len(text) <= limit:
        raise MathciteError(f"{what} can't be empty, or have more than {limit:,} characters")
    return text
