"""A formula that a page shows as a picture, whose LaTeX is in its address or in the words that stand for it."""

import re
from urllib.parse import unquote

_RENDERER = re.compile(
    r"codecogs\.com/[\w.]+\?(.+)|(?:latex|math|tex|chart)[\w./]*\?(?:.*&)?(?:latex|math|tex|chl)=([^&]+)"
)
_SETTINGS = re.compile(r"\\(?:dpi|bg|fg)\{\w+\}|\\(?:bg_\w+|inline)\b|&space;")


def pictured_latex(address: str, words: str, is_marked: bool = False) -> str:
    """Empty if it is some other picture. `is_marked` says that the page calls it a formula."""
    is_latex = re.fullmatch(r"\$.+\$|\\[(\[].+\\[)\]]", words, re.DOTALL) or (
        re.search(r"[\\^=]", words) and not re.search(r"(?<![\\\w{])[a-zA-Z]{4,}", words)
    )
    if words and (is_marked or is_latex):
        return words.strip("$")
    found = _RENDERER.search(address[:5000])
    return (
        _SETTINGS.sub(" ", unquote(found[1] or found[2].replace("+", " " if "latex=" in address else "+")))
        if found
        else ""
    )
