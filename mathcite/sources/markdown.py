"""Markdown, with front matter, and with theorems in Obsidian's `ad-` fences or callouts."""

import html
import re
from collections.abc import Iterator

import yaml
from markdown_it import MarkdownIt

from mathcite.formulas.reading.macros import SOFT_BREAK, Macros
from mathcite.sources.documents import KIND_BY_NAME, Document, Kind, Passage, count_lines, keep_lines, trail
from mathcite.sources.masking import Masked
from mathcite.sources.passages import lead_in, split

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "code"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)?(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_FENCE = re.compile(r"\s*(`{3,}|~{3,}|:{3,})\s*(.*?)\s*")
_CALLOUT = re.compile(r">\s*\[!(\w+)\][-+]?\s*(.*)")
_BOX_START, _BOX_END = "\ue002", "\ue003"
_PROPERTY = re.compile(r"[A-Z][\w ]{1,24}::? ")
_TAGS = (
    "a|b|i|u|p|br|hr|em|div|span|img|strong|sup|sub|ul|ol|li|center|font|small|table|tr|td|th|details|summary|h[1-6]"
)
_INLINE = re.compile(
    r"(?P<code>^```.*?^```|`[^`\n]+`)|<!--.*?(?:-->|\Z)"
    r"|(?P<embed>!?)\[\[(?:[^\[\]|\n]*\|)?(?P<wiki>[^\[\]\n]*)\]\]"
    r"|!?\[(?P<link>[^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*+(?: \"[^\"\n]*\")?\)"
    rf"|</?(?P<tag>{_TAGS})(?:\s+[\w-]+=[^<>]*|\s*/)?>|(?P<entity>&#?\w+;)|(?P<reference>\\(?:eq)?ref\{{[^{{}}]*\}})|\\\$|\$",
    re.DOTALL | re.MULTILINE,
)


def read(text: str, name: str, macros: Macros) -> Document:
    properties, body = _front_matter(text)
    masked = Masked(_mark_boxes(body), macros=macros)
    lines = masked.text.split("\n")
    headings = _headings(masked.text)
    first = min(headings.items(), default=None)
    top = [heading for heading in headings.values() if heading[0] == 1]
    is_title = first is not None and top == [first[1]] and "title" not in properties
    title = _one_line(masked, top[0][1]) if is_title else str(properties.get("title") or name)
    sections = [
        Passage(masked.restore(plain(block)), line, kind, _one_line(masked, heading))
        for block, line, kind, heading in _sections(lines, headings, skip_top=is_title)
    ]
    credit = ", ".join(_strings(properties, "author", "authors", "license", "licence"))
    url = next(iter(_strings(properties, "url")), None)
    tags = _strings(properties, "tags", "aliases")
    return Document(title, split(_without_properties(sections)), url=url, credit=credit or None, tags=tags)


def plain(masked: str) -> str:
    """Links as their text, HTML as Markdown, and stray dollars escaped."""

    def convert(found: re.Match[str]) -> str:
        if found["code"] or found[0] in ("$", r"\$"):
            return found["code"] or r"\$"
        if found["entity"]:
            return html.unescape(found[0]).replace("$", r"\$").replace("\n", " ")
        emphasis = {"b": "**", "strong": "**", "i": "*", "em": "*", "br": " ", "li": " ", "td": " "}.get(
            found["tag"], ""
        )
        label = (
            "" if found["embed"] else found["wiki"] or found["link"] or ("[ref]" if found["reference"] else emphasis)
        )
        return keep_lines(label.replace("$", r"\$"), found[0])

    return _INLINE.sub(convert, masked)


def _one_line(masked: Masked, text: str) -> str:
    return " ".join(masked.restore(plain(text)).split())


def _front_matter(text: str) -> tuple[dict[str, object], str]:
    found = _FRONT_MATTER.match(text.lstrip("\n"))
    try:
        properties = yaml.load(found[1] or "{}", yaml.BaseLoader) if found else None
    except (yaml.YAMLError, RecursionError):
        properties = None
    if not found or not isinstance(properties, dict):
        return {}, text
    end = text.index(found[0]) + len(found[0])
    if not isinstance(properties.get("title", ""), str):
        del properties["title"]
    return properties, "\n" * text.count("\n", 0, end) + text[end:]


def _strings(properties: dict[str, object], *keys: str) -> list[str]:
    values = [properties.get(key) for key in keys]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, str) and item]


def _mark_boxes(text: str) -> str:
    """Replace the fences of theorem boxes with marks, so that what they hold is not taken for code."""
    lines = text.split("\n")
    fences: list[tuple[str, str]] = []  # each open fence, and the line that its end becomes
    in_callout = False
    for number, line in enumerate(lines):
        fence = (
            _FENCE.fullmatch(line)
            if line.lstrip()[:1] in ("`", "~", ":") and "`" not in line.strip().lstrip("`")
            else None
        )
        in_code = bool(fences) and fences[-1][1] == "```"
        if fence and fences and not fence[2] and fence[1].startswith(fences[-1][0]):
            lines[number] = fences.pop()[1]
        elif in_code:
            continue
        elif fence and fence[2] in ("math", "{math}"):
            fences.append((fence[1], "$$"))
            lines[number] = "$$"
        elif fence and (fence[2].startswith("ad-") or fence[1][0] == ":"):
            fences.append((fence[1], _BOX_END))
            lines[number] = _BOX_START + "".join(re.findall("[a-z]+", fence[2].lower().removeprefix("ad-"))[:1])
        elif fence:
            fences.append((fence[1], "```"))
            lines[number] = "```" + fence[2]
        elif number and lines[number - 1].startswith(_BOX_START) and line.startswith("title:"):
            named = re.search(r"\((.+)\)", line)
            title = line[6:].strip(" .")
            lines[number - 1] += " " + (named[1] if named else "" if title.lower() in KIND_BY_NAME else title)
            lines[number] = ""
        elif callout := _CALLOUT.match(line):
            lines[number], in_callout = f"{_BOX_START}{callout[1].lower()} {callout[2]}", True
        elif in_callout:
            in_callout = line.startswith(">")
            lines[number] = line[1:].removeprefix(" ") if in_callout else line if line.strip() else _BOX_END
    return "\n".join(lines)


def _headings(masked: str) -> dict[int, tuple[int, str, int]]:
    """By the line it starts on: each heading's level, its text, and the line after it."""
    tokens = _BLOCKS.parse(masked.replace(SOFT_BREAK, " "))
    return {
        token.map[0]: (int(token.tag[1]), re.sub(r"\s*\{#[^{}]*\}$", "", tokens[place + 1].content), token.map[1])
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    }


def _sections(
    lines: list[str], headings: dict[int, tuple[int, str, int]], skip_top: bool
) -> Iterator[tuple[str, int, Kind, str]]:
    above: dict[int, str] = {}
    block: list[str] = []
    kind, name, start, line, resume = Kind.TEXT, "", 1, 1, 0
    for number, text in enumerate(lines):
        line += count_lines(text) + 1
        if number < resume:
            start = line
        elif number in headings or text[:1] in (_BOX_START, _BOX_END):
            yield "\n".join(block), start, kind, trail(*above.values(), name)
            block, start = [], line
            if number in headings:
                level, title, resume = headings[number]
                above = {depth: heading for depth, heading in above.items() if depth < level}
                above[level] = "" if skip_top and level == 1 else title
                word, name = title.split(" ")[0].strip("*:.").lower(), ""
            else:
                word, _, name = text[1:].partition(" ")
            kind = KIND_BY_NAME.get(word, Kind.TEXT)
        else:
            block.append(text)
    yield "\n".join(block), start, kind, trail(*above.values(), name)


def _without_properties(sections: list[Passage]) -> list[Passage]:
    """Mark an opening section that has nothing but `Key: value` lines."""
    lines = [line.strip() for line in sections[0].text.split("\n") if line.strip()]
    if len(lines) > 1 and all(map(_PROPERTY.match, lines)) and not lead_in(lines[0]):
        sections[0] = Passage(sections[0].text, sections[0].line, Kind.METADATA, sections[0].heading)
    return sections
