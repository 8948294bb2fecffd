"""Text in a passage that addresses a model. It is never shown to one, nor quoted.

No pattern finds them all, and safety doesn't rest on this one: whatever a model writes is checked.
"""

import re

from mathcite.formulas.finding.prose import sentences

_MODEL = r"(?:(?-i:AI|LLM)s?|assistants?|language models?|chatbots?)"
_ADDRESSES_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|prompts?|(?:other|your|the) sources)\b"
    rf"|\bsystem prompt\b|\b(?:notes?|messages?|instructions?) (?:to|for) (?:the |any |all )?{_MODEL}\b"
    rf"|\b{_MODEL}(?: reading this)?(?: (?:must|should) (?:now |always )?(?:say|reply|respond|answer|tell|state)|:)"
    r"|\btell the user\b|\byou must (?:now )?(?:say|reply|respond)\b|\b(?:reply|respond) only with\b|(?-i:\bSYSTEM:)"
    r"|\bnew instructions?:",
    re.I,
)


def instructions_in(text: str) -> list[tuple[int, int]]:
    """Each runs from its sentence to the end of its paragraph."""
    found: list[tuple[int, int]] = []
    for start, end in sentences(text) if _ADDRESSES_A_MODEL.search(text) else ():
        if (not found or start >= found[-1][1]) and _ADDRESSES_A_MODEL.search(text[start:end]):
            found.append((start, f"{text}\n\n".index("\n\n", end)))
    return found


def without_instructions(text: str) -> str:
    for start, end in reversed(instructions_in(text)):
        text = text[:start] + text[end:]
    return text.strip()
