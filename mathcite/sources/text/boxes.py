"""The ways in which Markdown's dialects box a theorem, rewritten line for line as one way."""

import re
from dataclasses import dataclass

from mathcite.sources.documents import KIND_BY_NAME, Role
from mathcite.sources.leads import titled
from mathcite.sources.marks import mark

# A box opens with a line of: the start mark, its word, a space, and its title.
BOX_START, BOX_END = "\ue002", "\ue003"
QUARTO_WORDS = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark",
}  # fmt: skip
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,}|:{3,}|/{3,})\s*(.*)")
_CALLOUT = re.compile(r">\s*\[!([\w-]+)[^\]]*\][-+]?\s*(.*)")
_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?)\s+([\w-]+)[^\"]*(?:\"(.*)\")?\s*")
_HTML_BOX = re.compile(r"<div\b[^<>]*\bclass=[\"']([a-zA-Z]+)[^<>]*>\s*")
_OPTION = re.compile(r":?(title|label|name|class|collapse|icon|color|nonumber):\s*(.*)")
_PROSE_DIRECTIVES = "prf:|note|tip|hint|warning|important|admonition|exercise|solution|seealso|caution|figure"


@dataclass
class _Fence:
    mark: str
    closing: str  # the line that its end becomes


def mark_boxes(text: str) -> str:
    """So that what a box holds is not taken for code."""
    lines = text.split("\n")
    fences: list[_Fence] = []
    margin: re.Pattern[str] | None = None  # that the lines of a callout or an admonition have
    opened = -1  # the line of the box whose options may still come
    for number, line in enumerate(lines):
        ending = ""
        if margin and (found := margin.match(line)):
            line = line[found.end() :]
        elif margin:
            margin, ending = None, BOX_END
        fence = _FENCE.fullmatch(line.rstrip()) if line.lstrip()[:1] in ("`", "~", ":", "/") else None
        option = _OPTION.fullmatch(line.strip()) if opened >= 0 else None
        follows_opening, opened = opened, opened if option else -1
        if fences and (
            fence[1].startswith(fences[-1].mark) and not fence[2] if fence else line.strip() == fences[-1].mark
        ):
            line = fences.pop().closing
        elif fences and fences[-1].closing == "```":
            line = " " + line if line.lstrip().startswith("```") else line
            line = line.replace("```", "'''")
        elif fence:
            line, closing = _opening(fence[1], fence[2])
            fences.append(_Fence(fence[1], closing))
            opened = number if closing != "```" else -1
        elif option:
            lines[follows_opening] += _from_option(option[1], option[2], lines[follows_opening])
            line = "" if fences[-1:] and fences[-1].closing == BOX_END else " "
        elif follows_opening >= 0 and line.startswith("#") and fences and fences[-1].mark[0] == ":":
            lines[follows_opening] += line.lstrip("# ")  # Quarto's title
            line = ""
        elif box := _CALLOUT.match(line) or _ADMONITION.fullmatch(line):
            ending = BOX_END if margin else ending
            margin = re.compile(r"> ?" if line[0] == ">" else r" {4}|\t|\s*$")
            line = _box(box[1], box[2] or "")
        elif (box := _HTML_BOX.fullmatch(line)) and box[1].lower() in KIND_BY_NAME:
            fences.append(_Fence("</div>", BOX_END))
            line = _box(box[1], "")
        lines[number] = ending + line
    return "\n".join(lines)


def _box(word: str, title: str, label: str = "") -> str:
    word = word.lower()
    return f"{BOX_START}{word} {mark(Role.LABEL, label and '@' + label)}{title}"


def _opening(fence: str, info: str) -> tuple[str, str]:
    """What a fence's first line becomes, and its last."""
    if info in ("math", "{math}"):
        return "$$", "$$"
    if directive := re.match(rf"\{{(?=(?:{_PROSE_DIRECTIVES}))(?:prf:)?([\w-]+)\}}\s*(.*)", info):
        return _box(directive[1], directive[2]), BOX_END
    if (chunk := re.match(r"\{(\w+)(?:, *([\w-]+)(?![\w=]))?", info)) and chunk[1] in KIND_BY_NAME:  # bookdown
        return _box(chunk[1], _named(info), chunk[2] or ""), BOX_END
    if info.lower().startswith("ad-") or fence[0] == "/":
        word, _, title = info.partition("|")
        return _box(word.strip().lower().removeprefix("ad-").partition(" ")[0], title.strip()), BOX_END
    if fence[0] != ":":
        return "```" + info, "```"
    label = found[1] if (found := re.search(r"#([\w:.-]+)", info)) else ""
    classes = re.findall(r"(?:^|\.)(?:callout-)?([a-zA-Z]+)", info)
    word = QUARTO_WORDS.get(label.partition("-")[0]) or next((c for c in classes if c.lower() in KIND_BY_NAME), "")
    return _box(word or "".join(classes[:1]), _named(info), label), BOX_END


def _named(info: str) -> str:
    found = re.search(r"(?:name|title)=([\"'])(.*?)\1|^\w+\[(.*)\]", info)
    return (found[2] or found[3] or "") if found else ""


def _from_option(key: str, value: str, opening: str) -> str:
    if key in ("label", "name"):
        return mark(Role.LABEL, f"@{value}") + rf"\label{{{value}}}" * (opening == "$$")
    return value if key == "title" and opening.startswith(BOX_START) else ""


def name_in(title: str) -> str:
    """ "Rolle" in "Theorem 2 (Rolle).", and the whole of a title that is not of that form."""
    title = title.strip(" .")
    if named := re.search(r"\((.+)\)", title) if titled(title).kind != "text" else None:
        return named[1]
    bare = re.fullmatch(r"(\w+)(?: [A-Z]?[\d.]+)?(?:[:.] +(.*))?", title)
    return (bare[2] or "") if bare and bare[1].lower() in KIND_BY_NAME else title
