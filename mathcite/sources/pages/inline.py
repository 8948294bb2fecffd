"""Where the formulas in a paragraph start and end, by its fonts and its spaces."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from mathcite.formulas.symbols import CLOSING, OPENING, PRODUCTS, RELATIONS, SET_OPERATIONS, SIGNS
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import Box
from mathcite.sources.pages.writing import NAMES, QUAD, SHORT_WORDS, SPACE, gap, is_letter, text_of, words

OPERATORS = RELATIONS | SIGNS | SET_OPERATIONS | PRODUCTS | set("⋅×÷∧∨⇒⇐⇔↔:|⩽⩾≦≧⊲⊳⋄≺≻⪯⪰⊻")
_EITHER = frozenset("+=()[]:;!/<>|")
_WORD_SPACE = 0.21  # between a thin space and the narrowest between words


class Guess(Enum):
    TEXT = auto()
    MATH = auto()
    EITHER = auto()  # digits, brackets and names, which belong to a formula that they touch


class Habits(NamedTuple):
    """Of a document."""

    has_math_letters: bool  # if not, its variables are in the text's italic
    has_math_commas: bool


def habits_of(boxes: list[Box], known: Habits) -> Habits:
    marked = {box.text for box in boxes if box.style == Style.MATH}
    letters = sum(len(text) == 1 and "a" <= text <= "z" for text in marked)
    return Habits(known.has_math_letters or letters > 0, known.has_math_commas or "," in marked)


def guesses(groups: list[list[Box]], habits: Habits) -> list[Guess]:
    letters = [word for word in groups if is_letter(word[0]) and len(word) > 3]
    is_italic = 2 * sum(word[0].style == Style.ITALIC for word in letters) > len(letters)
    return [_guess(groups, place, habits, is_italic) for place in range(len(groups))]


def _guess(groups: list[list[Box]], place: int, habits: Habits, is_italic: bool) -> Guess:
    word, text, style = groups[place], text_of(groups[place]), groups[place][0].style
    before = groups[place - 1][-1] if place else None
    after = groups[place + 1][0] if place + 1 < len(groups) else None
    touches = [
        box
        for box, is_near in (
            (before, before and gap(before, word[0]) < SPACE),
            (after, after and gap(word[-1], after) < SPACE),
        )
        if box and is_near
    ]
    has_scripts = bool(word[-1].below or word[-1].above)
    if style == Style.MATH:
        return Guess.TEXT if text in "∙†‡§¶□■" and not touches and (not before or not after) else Guess.MATH
    if style == Style.TYPED:
        return Guess.TEXT
    if not is_letter(word[0]):
        if text in ")]|" and has_scripts:
            return Guess.MATH
        if text.isdigit() and style == Style.ROMAN:
            is_among_italics = is_italic and before is not None and before.style == Style.ITALIC and is_letter(before)
            return Guess.MATH if has_scripts or (is_among_italics and habits.has_math_letters) else Guess.EITHER
        is_between_digits = len(touches) == 2 and all(box.text.isdigit() for box in touches)
        is_mark = (text == "." and is_between_digits) or (
            text in ",." and not habits.has_math_commas and after is not None and gap(word[0], after) < _WORD_SPACE
        )
        return (
            Guess.EITHER
            if (text in _EITHER or is_mark) and (style == Style.ROMAN or not habits.has_math_letters)
            else Guess.TEXT
        )
    if style == Style.ITALIC and not habits.has_math_letters:
        is_abbreviation = any(box.text in ".’" for box in touches[:1] if box is before) or (
            text in "ie"
            and after is not None
            and after.text == "."
            and place + 2 < len(groups)
            and text_of(groups[place + 2]) in ("e", "g")
        )
        is_beside_math = any(box.text in OPERATORS - {":"} for box in (before, after) if box) or any(
            box.style == Style.MATH or box.text.isdigit() for box in touches
        )
        is_word = text.lower() in SHORT_WORDS and (is_italic or len(text) > 1) and not is_beside_math
        return (
            Guess.MATH
            if len(text) < 4
            and not is_abbreviation
            and (has_scripts or not is_word)
            and (len(text) < 2 or has_scripts or is_beside_math or (len(text) == 2 and not is_italic))
            else Guess.TEXT
        )
    if style != Style.BOLD and (word[-1].below or (has_scripts and style == Style.ITALIC and len(text) < 4)):
        return Guess.MATH
    if style == Style.BOLD and len(text) == 1:
        near = [groups[at] for at in (place - 1, place + 1) if 0 <= at < len(groups)]
        return (
            Guess.TEXT
            if any(other[0].style == Style.BOLD and len(other) > 1 for other in near)
            or (after in touches and after.text in ".)" and after.style == Style.BOLD)
            else Guess.MATH
        )
    if style == Style.ROMAN and (text in NAMES or (has_scripts and len(text) < 3 and text not in SHORT_WORDS)):
        return Guess.MATH if has_scripts else Guess.EITHER
    if style == Style.ROMAN and len(text) == 1 and "α" <= text <= "ω":
        return Guess.MATH
    # An upright name, such as Spec, stands closer to its argument than words do to each other.
    is_applied = (
        after is not None
        and gap(word[-1], after) < _WORD_SPACE
        and (after.text in "([" or after.style == Style.MATH)
        and after.left > word[-1].left
    )
    return (
        Guess.EITHER
        if style == Style.ROMAN and is_applied and len(text) < 7 and text.lower() not in SHORT_WORDS - {"a"}
        else Guess.TEXT
    )


def runs(boxes: list[Box], habits: Habits) -> Iterator[tuple[list[Box], bool]]:
    """The paragraph in pieces, each with whether it is a formula."""
    groups = list(words(boxes))
    kinds = guesses(groups, habits)
    done = start = 0
    while start < len(groups):
        end = start + 1
        while kinds[start] != Guess.TEXT and end < len(groups) and kinds[end] != Guess.TEXT and _goes_on(groups, end):
            end += 1
        first, last = _trimmed(groups, kinds, start, end) if kinds[start] != Guess.TEXT else (start, start)
        if first < last:
            yield [box for word in groups[done:first] for box in word], False
            yield [box for word in groups[first:last] for box in word], True
            done = last
        start = end
    yield [box for word in groups[done:] for box in word], False


def _goes_on(groups: list[list[Box]], place: int) -> bool:
    """Two operands with a word's space between them are two formulas."""
    before, after = groups[place - 1 : place + 1]
    left, right, space = before[-1], after[0], gap(before[-1], after[0])
    if left.text in ":;" and left.style != Style.MATH:  # the sentence's own has no space before it
        return space < 0.3 or (place > 1 and gap(groups[place - 2][-1], left) > 0.06)
    if right.text == "(" and "".join(map(text_of, groups[place + 1 : place + 2])) == "mod":
        return True
    is_joined = (
        left.text in OPERATORS
        or (right.text in OPERATORS and right.left > left.left)
        or left.text == ","
        or "mod" in (text_of(before), text_of(after))
    )
    is_spaced = (
        left.is_tall
        or right.is_tall
        or left.is_built
        or right.is_built
        or left.text == "."
        or right.text == "."
        or text_of(before) in NAMES
        or text_of(after) in NAMES
    )
    return space < (
        2 * QUAD
        if is_joined
        else 0.32
        if is_spaced and right.left > left.left
        else _WORD_SPACE
        if right.text in "(["
        else 0.26
    )


def _trimmed(groups: list[list[Box]], kinds: list[Guess], start: int, end: int) -> tuple[int, int]:
    """Without the sentence's own brackets and punctuation. It is empty if nothing shows it to be mathematics."""
    while start < end:
        first, last = groups[start][0], groups[end - 1][-1]
        signs = [word[0].text for word in groups[start:end]]
        depths = [0]
        for sign in signs:
            depths.append(depths[-1] + (sign in OPENING) - (sign in CLOSING))
        is_plain = not (last.below or last.above) and kinds[end - 1] == Guess.EITHER
        outer = [sign for sign, depth in zip(signs, depths, strict=False) if depth == 1]
        is_aside = (
            first.text == "("
            and last.text == ")"
            and 0 not in depths[1:-1]
            and "," not in outer
            and any(sign in RELATIONS for sign in outer)
        )
        if is_plain and (last.text in ":;/,.([" or (last.text in ")]" and (depths[-1] < 0 or is_aside))):
            end -= 1
        elif (
            kinds[start] == Guess.EITHER
            and (first.text in ":;!/,.)]" or (first.text in "([" and depths[-1] > 0 and min(depths[1:]) > 0))
            and not (first.text == "]" and "[" in signs)
        ):
            start += 1
        else:
            is_sum = any(sign in "=+<>" for sign in signs[1:-1]) and any(map(str.isdigit, signs))
            return (start, end) if Guess.MATH in kinds[start:end] or is_sum else (start, start)
    return start, start
