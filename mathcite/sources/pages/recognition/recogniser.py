"""Pictures of pages, slides and boards, written into a draft by way of the image-to-text model."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from tqdm import tqdm

from mathcite.errors import MathciteError
from mathcite.formulas.reading.tokens import join, tokenize
from mathcite.formulas.symbols import NAMED_OPERATORS
from mathcite.sources.documents import Origin, Postponed
from mathcite.sources.draft import FlowDraft
from mathcite.sources.leads import titled

if TYPE_CHECKING:
    from PIL.Image import Image

    from mathcite.sources.files.tree import Job

_ELEMENT = re.compile(
    r"<(text|formula|title|section_header_level_\d|list_item|caption|footnote|code|otsl)>(.*?)</\1>", re.DOTALL
)
_TAG = re.compile(r"</?(?:loc_\d+|doctag|formula|_\w+_|[a-z]cel|[cr]hed|srow|nl|caption)>|<\|end_of_text\|>")
# The model spaces out the symbols of a formula in running text, and delimits only their scripts.
_SYMBOL = re.compile(r"(?:[^\W\d]|\d+(?:\.\d+)?|[^\w\s.\"“”$-]|:=|\.\.\.)?(?:\$[^$]+\$)*")


class Recogniser:
    def __init__(self, wanted: bool | None, progress: bool) -> None:
        self.reads_everything, self._progress = wanted is True, progress
        self._failure = "recognition is off" if wanted is False else ""

    def counted[T](self, items: Iterable[T], unit: str, is_slow: bool = True) -> Iterable[T]:
        is_shown = self._progress and (is_slow or self.reads_everything) and not self._failure
        return tqdm(items, "Recognising", unit=f" {unit}", disable=not is_shown, leave=False)

    def write(self, picture: Callable[[], Image], draft: FlowDraft, job: Job, why: str = "") -> bool:
        """Returns whether the model read it. `why` is what makes that necessary."""
        from mathcite.sources.pages.recognition.docling import recognise

        where = "" if draft.seconds is None else f" at {draft.seconds:.0f} s"
        try:
            reading = None if self._failure else recognise(picture())
        except MathciteError as error:
            self._failure, reading = str(error), None
        if reading is None:
            job.complain(Postponed(job.name, f"{why or 'it was not recognised'}, and {self._failure}", page=draft.page))
            return False
        elements = [
            (tag, text) for tag, inner in _ELEMENT.findall(reading.tags) if (text := _TAG.sub(" ", inner).strip())
        ]
        if not reading.is_whole:
            job.problem(f"the model lost its way{where}, and only what it had read by then is kept", page=draft.page)
            elements = elements[:-1] if reading.tags.endswith("</formula>") else elements
        elif not elements:
            job.note(f"the model found no text{where}", page=draft.page)
        if elements:
            draft.set_origin(Origin.RECOGNISED)
        for tag, text in elements:
            _write(tag, text, draft)
        return bool(elements)


def _write(tag: str, text: str, draft: FlowDraft) -> None:
    if tag == "formula":
        latex = join(
            token
            for token in tokenize(re.sub(r"(?<=\d) (?=[\d.])|(?<=\d\.) (?=\d)", "", text.strip("$ ")))
            if not token.isspace()
        )
        draft.formula(text if r"\text" in text else latex, True)
    elif tag == "code":
        draft.code(text, is_block=True)
    elif tag == "title" or tag.startswith("section"):
        title = draft.taken(lambda: _prose(text, draft))
        lead = titled(draft.one_line(title))
        draft.heading(1, title, lead._replace(number=draft.slide or lead.number))
    else:
        draft.item("") if tag == "list_item" else draft.paragraph()
        _prose(text.lstrip("·•▶ "), draft)


def _prose(text: str, draft: FlowDraft) -> None:
    text = unicodedata.normalize("NFC", re.sub("\u0338 ?(.)", "\\1\u0338", text)).replace(": =", ":=")
    words = re.findall(r"(?:\$[^$]+\$|\S)+", text)
    for is_symbols, group in groupby(words, lambda word: bool(_SYMBOL.fullmatch(word)) or word in NAMED_OPERATORS):
        run, after = list(group), ""
        while (
            run
            and run[-1] in (",", ";", ":", "(", "a", "A", "I", "?")
            and (len(run) < 2 or run[-2] not in "=<>+−≤≥≠∈→")
        ):
            after = f" {run.pop()}{after}"
        if is_symbols and any(character.isalpha() or character == "=" for character in "".join(run)) and run != ["a"]:
            draft.formula(
                " ".join("\\" * (word in NAMED_OPERATORS or word in "{}%#&") + word.replace("$", "") for word in run)
            )
            draft.write(f"{after} ".replace(" ,", ","))
        else:
            draft.write(" ".join(run) + after + " ")
