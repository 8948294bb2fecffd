"""The numbers that LaTeX would print, worked out over a whole document and marked in the text of its files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from mathcite.sources.documents import Role, keep_lines
from mathcite.sources.latex.counters import LEVELS, STYLES, Counters
from mathcite.sources.latex.source import argument
from mathcite.sources.leads import counted
from mathcite.sources.marks import mark

PART = "\ue002{}\ue003"  # stands for the `\input` of the part with this index
_EVENT = re.compile(
    r"\\(?:(?P<edge>begin|end)\s*\{(?P<environment>[\w-]+\*?)\}|label(?:\[\w*\])?\s*\{(?P<label>[^{}]*)\}"
    r"|(?P<counting>(?:set|addto|(?:ref)?step)counter)\s*\{(?P<counter>\w+)\}(?:\s*\{\s*(?P<value>-?\d{1,6})\s*\})?"
    rf"|(?P<command>{'|'.join(LEVELS)}|item|(?:titled)?question|subpart|choice|CorrectChoice|caption|appendix|(?:front|main|back)matter|frame|maketitle|nonumber"
    r"|notag|tag)(?![a-zA-Z])(?P<star>\*?)|(?P<break>\\))|\ue002(?P<part>\d+)\ue003|\ue002=(?P<setting>[0-9a-f]+)\ue003"
)
_SETTING = re.compile(
    r"\\(?:renewcommand|g?def)\s*\{?\\the[a-zA-Z]+\}?\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:numberwithin|counterwithin|counterwithout)\*?\s*\{\w+\}\s*\{\w+\}"
)
_ROWS = frozenset("align alignat flalign gather eqnarray".split())
_EQUATIONS = _ROWS | {"equation", "multline"}
_LISTS = frozenset("enumerate inparaenum compactenum questions parts subparts choices oneparchoices".split())
_ITEM_FORMS = ("{1}.", "({a})", "{i}.", "{A}.")
_ITEM_STYLE = re.compile(rf"\\({'|'.join(STYLES)})(?:\*|\{{enum\w+\}})")


def with_settings_kept(body: str) -> str:
    """A change to how things are numbered holds from where it is made, so it has to outlast the expansion of macros."""
    return _SETTING.sub(lambda found: keep_lines(f"\ue002={found[0].encode().hex()}\ue003", found[0]), body)


class Printed(NamedTuple):
    word: str
    number: str


@dataclass
class _Open:
    environment: str
    outer: Printed  # what a label meant before it
    form: str = ""  # of a list's items, with the style in braces
    count: int = 0
    braces: int = 0  # that are open inside it
    number_at: int = 0  # where in the output the number of a display's row goes
    tag: str | None = None  # what the row prints in place of a number


class Numbering:
    """Call `marked` for the main file's body. It calls `take_in` where a part comes, which calls it again."""

    def __init__(self, counters: Counters, page: str, outlines_sections: bool, take_in: Callable[[int], None]) -> None:
        self.labels: dict[str, Printed] = {}
        self._counters, self._page, self._take_in = counters, page, take_in
        self._outlines_sections = outlines_sections  # with a slide of their own
        self._current = Printed("", "")
        self._open: list[_Open] = []
        self._row_labels: list[str] = []
        self._numbers_chapters, self._names_section = True, False
        self._last_count = 0

    def marked(self, body: str) -> str:
        output: list[str] = []
        at = 0
        for event in _EVENT.finditer(body):
            if event.start() < at:
                continue
            output.append(body[at : event.start()])
            if self._open:
                between = re.sub(r"\\[{}]", "", output[-1])
                self._open[-1].braces += between.count("{") - between.count("}")
            text, at = event[0], event.end()
            if event["setting"]:
                self._counters.change(bytes.fromhex(event["setting"]).decode())
                text = ""
            elif event["part"]:
                self._take_in(int(event["part"]))
                text = ""
            elif event["label"] is not None:
                text = self._label(event["label"].strip())
            elif event["edge"] == "begin":
                text = self._begin(event["environment"], body, at, output) + text
            elif event["edge"]:
                self._end(event["environment"], output)
            elif event["counter"]:
                self._count(event["counting"], event["counter"], int(event["value"] or 0))
                text = keep_lines("", text) if event["value"] or "step" in event["counting"] else text
            elif event["break"]:
                if self._open and self._open[-1].environment.rstrip("*") in _ROWS and not self._open[-1].braces:
                    self._end_row(self._open[-1], output)
            else:
                text = self._command(event["command"], bool(event["star"]), body, at) or text
            output.append(text)
        return "".join(output) + body[at:]

    def _display(self) -> _Open | None:
        return next((each for each in reversed(self._open[-5:]) if each.environment.rstrip("*") in _EQUATIONS), None)

    def _step(self, word: str, counter: str) -> str:
        self._current = Printed(word, self._counters.step(counter))
        return mark(Role.NUMBER, " ".join(self._current))

    def _label(self, label: str) -> str:
        self.labels[label] = self._current
        self._row_labels += [label] if self._display() else []
        section = mark(Role.SECTION, label) * self._names_section
        self._names_section = False
        return section + mark(Role.LABEL, f"{self._page}#{label}")

    def _begin(self, environment: str, body: str, at: int, output: list[str]) -> str:
        opened = _Open(environment, self._current)
        self._open.append(opened)
        self._names_section = False
        if environment.rstrip("*") in _EQUATIONS:
            opened.number_at, opened.tag = len(output), "" if environment.endswith("*") else None
            output.append("")
        elif environment in _LISTS:
            options = argument(body, at, optional=True)[0]
            opened.form = self._item_form(options)
            start = re.search(r"start\s*=\s*(\d{1,4})", options)
            opened.count = self._last_count if "resume" in options else int(start[1]) - 1 if start else 0
        elif environment == "frame" and "noframenumbering" not in argument(body, at, optional=True)[0]:
            return self._step("Slide", "framenumber")
        elif environment == "subequations":
            self._step("Equation", "equation")
            opened.form = self._current.number
        elif (theorem := self._counters.theorems.get(environment)) and theorem[1]:
            return self._step(*theorem)
        return ""

    def _item_form(self, options: str) -> str:
        """enumitem's `label=(\\alph*)`, or the short form `(a)`."""
        depth = sum(each.environment in _LISTS for each in self._open) - 1
        first = re.sub(r"\\(?:text)?(?:bf|it|rm|upshape|up)\b|[{}]|label\s*=", "", options.partition(",")[0]).strip()
        named = re.search(r"label\s*=\s*([^,]*)", options)
        if named and (style := _ITEM_STYLE.search(named[1])):
            before, after = (re.sub(r"\\[a-zA-Z]+|[{}\s]", "", side) for side in named[1].split(style[0], 1))
            return f"{before}{{{STYLES[style[1]]}}}{after}"
        if short := re.fullmatch(r"(\W?)([1aAiI])(\W{0,2})", first):
            return f"{short[1]}{{{short[2]}}}{short[3]}"
        return _ITEM_FORMS[3 if "choices" in self._open[-1].environment else min(depth, 3)]

    def _end(self, environment: str, output: list[str]) -> None:
        if environment not in (each.environment for each in self._open[-20:]):
            return
        while (closed := self._open.pop()).environment != environment:
            pass
        if environment.rstrip("*") in _EQUATIONS:
            self._end_row(closed, output)
        self._last_count = closed.count if environment in _LISTS else self._last_count
        self._current = closed.outer

    def _end_row(self, display: _Open, output: list[str]) -> None:
        number = display.tag
        group = next((each for each in self._open[-5:] if each.environment == "subequations"), None)
        if number is None and group:
            group.count += 1
            number = group.form + counted(group.count, "a")
        elif number is None:
            number = self._counters.step("equation")
        if number and display.number_at < len(output):
            output[display.number_at] += mark(Role.NUMBER, f"Equation {number}")
            self.labels |= dict.fromkeys(self._row_labels, Printed("Equation", number))
            self._row_labels = []
        display.tag = "" if display.environment.endswith("*") else None

    def _count(self, command: str, counter: str, value: int) -> None:
        if counter.startswith("enum") and self._open:
            self._open[-1].count = value + self._open[-1].count * (command != "setcounter")
        elif "step" in command:
            number = self._counters.step(counter)
            self._current = Printed(counter.title(), number) if command == "refstepcounter" else self._current
        else:
            self._counters.values[counter] = value + self._counters.values[counter] * (command == "addtocounter")

    def _command(self, name: str, is_starred: bool, body: str, at: int) -> str:
        """What the command becomes, if that is not itself."""
        innermost = self._open[-1] if self._open else _Open("", self._current)
        is_beamer = self._counters.document_class == "beamer"
        # The exam class names each list's items after it.
        if (
            name == "item"
            or innermost.environment.removeprefix("onepar") == re.sub("titled|correct", "", name.lower()) + "s"
        ):
            return self._item(innermost, body[at : at + 40].lstrip().startswith("[") and name == "item")
        if name in LEVELS:
            return self._division(name, is_starred) + f"\\{name}"
        if name in ("nonumber", "notag", "tag") and (display := self._display()):
            display.tag = self._tag(argument(body, at)[0]) if name == "tag" else ""
        elif name == "caption" and not is_starred:
            floats = [each.environment.rstrip("*") for each in self._open[-5:]]
            word = "table" if {"table", "longtable"}.intersection(floats) else "figure"
            if not any(name.startswith("sub") for name in floats):
                return self._step(word.title(), word) + r"\caption"
        elif name == "appendix":
            top = self._counters.lettered = "chapter" if self._counters.has_chapters else "section"
            self._counters.values[top] = 0
        elif name.endswith("matter"):
            self._numbers_chapters = name == "mainmatter"
        elif is_beamer and name in ("frame", "maketitle") and not any(e.environment == "frame" for e in self._open):
            return self._step("Slide", "framenumber") + r"\frame"
        return ""

    def _tag(self, latex: str) -> str:
        latex = re.sub(r"\\ref\{([^{}]*)\}", lambda found: self.labels.get(found[1], ("", ""))[1], latex)
        signs = {"ast": "*", "star": "⋆", "dagger": "†", "dag": "†", "prime": "'"}
        text = re.sub(r"\\([a-zA-Z]+)", lambda name: signs.get(name[1], ""), self._counters.filled(latex))
        return re.sub(r"[{}$^\s]", "", text) or "*"

    def _item(self, items: _Open, has_label: bool) -> str:
        if not items.form or has_label or items.environment not in _LISTS:
            return ""
        items.count += 1
        before, style, after = re.split("[{}]", items.form)
        label = before + counted(items.count, style) + after
        self._current = Printed("Item", label.rstrip(".") if items.form not in _ITEM_FORMS else label.strip(".()"))
        return rf"\item[{label}]"

    def _division(self, level: str, is_starred: bool) -> str:
        self._names_section = level in ("chapter", "section")
        reset = mark(Role.SECTION, "-") * self._names_section
        is_too_deep = level == "subsubsection" and self._counters.has_chapters
        if level == "section" and self._outlines_sections and not is_starred:
            self._counters.step("framenumber")
        if is_starred or is_too_deep or (level == "chapter" and not self._numbers_chapters):
            return reset
        return reset + self._step("Section" if "section" in level else level.title(), level)
