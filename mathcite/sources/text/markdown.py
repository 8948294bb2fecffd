"""Markdown, as Obsidian, Jekyll, MkDocs, Quarto and MyST write it."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from mathcite.formulas.reading.macros import SOFT_BREAK, Macros
from mathcite.sources.documents import (
    KIND_BY_NAME,
    UNKNOWN_REFERENCE,
    Document,
    Kind,
    Passage,
    Role,
    count_lines,
    keep_lines,
)
from mathcite.sources.draft import Draft
from mathcite.sources.files.opening import read_text
from mathcite.sources.files.tree import Job, Tree
from mathcite.sources.latex.source import without_comments
from mathcite.sources.leads import lead_in, titled
from mathcite.sources.marks import link, mark, marks_in, take_marks, unmarked, unreserved
from mathcite.sources.masking import Masks
from mathcite.sources.text.boxes import BOX_END, BOX_START, QUARTO_WORDS, mark_boxes, name_in
from mathcite.sources.text.dialects import CODE, with_dollars, with_numbers

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "code"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)?(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_PROPERTY = re.compile(r"[A-Z][\w ]{1,24}::? ")
_TAGS = (
    "a|b|i|u|p|br|hr|em|div|span|img|strong|sup|sub|ul|ol|li|center|font|small|table|tr|td|th|details|summary|h[1-6]"
)
_INLINE = re.compile(
    r":(?:begin_tab|width|end_tab):(?:`[^`\n]*`)?|:(?:eq)?label:`(?P<label>[^`\n]+)`|(?::(?:eq|num)?ref:|\{(?:eq|(?:prf:|num)?ref)\})`(?P<role>[^`\n]+)`"
    rf"|{CODE}|\{{%[^{{}}\n]*%\}}|\{{\{{<[^{{}}\n]*>\}}\}}|\{{:[^{{}}\n]*\}}"
    r"|\{#(?P<anchor>[\w:.-]+)[^{}\n]*\}|(?<![\w@])@(?P<quarto>(?i:"
    + "|".join(QUARTO_WORDS)
    + r"|eq|sec|fig|tbl)-[\w-]*\w)"
    r"|(?P<embed>!?)\[\[(?P<page>[^\[\]|#\n]*)(?P<part>[^\[\]|\n]*)(?:\|(?P<shown>[^\[\]\n]*))?\]\]"
    r"|(?P<image>!?)\[(?P<link>[^\[\]]*)\]\((?P<address>(?:[^()\s]|\([^()\s]*\))*+)(?: \"[^\"\n]*\")?\)"
    rf"|</?(?P<tag>{_TAGS})(?:\s+[\w-]+=[^<>]*|\s*/)?>|(?P<entity>&#?\w+;)|\\(?:eq)?ref\{{(?P<equation>[^{{}}]*)\}}|\\\$|\$",
    re.DOTALL | re.MULTILINE,
)
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "br": " ", "li": " ", "td": " "}


def needs(tree: Tree, path: Path) -> list[Path]:
    """Obsidian keeps a vault's macros in preamble.sty."""
    return list(filter(None, (tree.find(folder, "preamble.sty") for folder in reversed(tree.above(path)))))


def _definitions(tree: Tree, *styles: Path) -> Macros:
    macros = Macros()
    macros.learn(without_comments("\n".join(map(tree.text, styles))))
    return macros


def read(job: Job) -> Iterator[Document]:
    styles, text = needs(job.tree, job.path), read_text(job.path)
    is_vault = "%%" in text and bool(
        styles or "[[" in text or any((up / ".obsidian").is_dir() for up in job.path.parents)
    )
    yield document(text, job.path.stem, Macros(job.tree.once(_definitions, *styles)), is_vault)


def document(text: str, name: str, macros: Macros, is_vault: bool = False) -> Document:
    properties, body = _front_matter(text)
    printed: dict[str, str] = {}  # by label
    masks = Masks(macros)
    masked = masks.mask(with_numbers(with_dollars(mark_boxes(body), macros, is_vault), printed))
    headings = _headings(masked)
    top = [heading for heading in headings.values() if heading[0] == 1]
    is_title = bool(headings) and top == [headings[min(headings)]] and "title" not in properties
    lines = _numbered_boxes(masked.split("\n"), printed)
    usual = Kind.EXERCISE if titled(str(properties.get("title", ""))).kind == Kind.EXERCISE else Kind.TEXT
    draft = Draft(masks, lambda part: _plain(part, printed), usual)
    title = draft.one_line(top[0][1] if is_title else "") or str(properties.get("title") or name)
    _outline(lines, headings, is_title, draft)
    credit = ", ".join(_strings(properties, "author", "authors", "license", "licence"))
    url = next(iter(_strings(properties, "url")), None)
    tags = _strings(properties, "tags", "aliases")
    return Document(title, _without_properties(draft.passages()), url=url, credit=credit or None, tags=tags)


def _numbered_boxes(lines: list[str], printed: dict[str, str]) -> list[str]:
    """Quarto and MyST count the labelled boxes of each kind."""
    counts: Counter[str] = Counter()
    for place, line in enumerate(lines):
        word = line.lstrip(BOX_END)[1:].partition(" ")[0]
        if BOX_START in line[:2] and word in KIND_BY_NAME and (labels := take_marks(line)[1]):
            counts[word] += 1
            printed[labels[0][2].removeprefix("@")] = number = f"{word.title()} {counts[word]}"
            lines[place] += mark(Role.NUMBER, number)
    return lines


def _plain(masked: str, printed: dict[str, str]) -> str:
    """Links as their text, HTML as Markdown, template tags gone, and stray dollars escaped."""

    def convert(found: re.Match[str]) -> str:
        if found["code"] or re.fullmatch(r"\[\[[\d\s.-]+,[\d\s.,-]+\]\]", found[0]):  # a list of numbers is no link
            return found[0]
        if found[0] in ("$", r"\$"):
            return r"\$"
        if found["entity"]:
            return unreserved(html.unescape(found[0])).replace("$", r"\$").replace("\n", " ")
        marks, text = "", _EMPHASIS.get(found["tag"], "")
        if label := found["label"] or found["anchor"]:
            marks = mark(Role.LABEL, f"@{label}") + mark(Role.LABEL, f"#{label}")
        elif label := found["role"] or found["quarto"] or found["equation"]:
            label = label[0].lower() + label[1:] if found["quarto"] else label
            marks, text = mark(Role.LINK, "@#"[bool(found["equation"])] + label), printed.get(label, UNKNOWN_REFERENCE)
            text = text.strip("()") if found[0].startswith(r"\ref") else text
        elif found["page"] is not None:
            marks = link(found["page"].strip().replace(":", "").replace("%", "%25"))
            text = "" if found["embed"] else found["shown"] or found["page"] + found["part"]
        elif found["link"] is not None:
            marks, text = "" if found["image"] else link(found["address"]), found["link"]
        return keep_lines(marks + text.replace("$", r"\$"), found[0])

    return _INLINE.sub(convert, masked)


def _front_matter(text: str) -> tuple[dict[str, object], str]:
    found = _FRONT_MATTER.match(text.lstrip("\n"))
    try:
        properties = yaml.load(found[1] or "{}", yaml.BaseLoader) if found else None
    except yaml.YAMLError, RecursionError:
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


def _headings(masked: str) -> dict[int, tuple[int, str, int]]:
    """By the line it starts on: each heading's level, its text, and the line after it."""
    tokens = _BLOCKS.parse(masked.replace(SOFT_BREAK, " ").replace(BOX_END, ""))
    return {
        token.map[0]: (int(token.tag[1]), tokens[place + 1].content, token.map[1])
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level and BOX_START not in tokens[place + 1].content
    }


def _outline(lines: list[str], headings: dict[int, tuple[int, str, int]], skip_top: bool, draft: Draft) -> None:
    line, resume, is_placed = 1, 0, False
    for number, text in enumerate(lines):
        if text.startswith(BOX_END):
            draft.close()
            text, is_placed = text.lstrip(BOX_END), False
        if number in headings:
            level, title, resume = headings[number]
            plain = draft.one_line(title)
            draft.heading(level, "" if skip_top and level == 1 else title, titled(plain))
            labels = [re.sub(r"[^\w -]", "", plain).replace(" ", "-"), *re.findall(r"\{#([\w:.-]+)", title)]
            draft.add(
                "".join(mark(Role.LABEL, sign + label) for label in labels for sign in "#@"[: 1 + (label != labels[0])])
            )
        if number < resume:
            is_placed = False
        elif text.startswith(BOX_START):
            word, _, title = text[1:].partition(" ")
            lead, counted = (
                titled(unmarked(title)),
                [value for _, what, value in take_marks(title)[1] if what == Role.NUMBER],
            )
            kind = lead.kind if lead.kind != Kind.TEXT else KIND_BY_NAME.get(word, Kind.TEXT)
            draft.open(kind, marks_in(title) + name_in(unmarked(title)), lead.number or "".join(counted))
            is_placed = False
        else:
            draft.add(("" if is_placed else mark("line", line)) + text + "\n")
            is_placed = True
        line += count_lines(text) + 1


def _without_properties(passages: list[Passage]) -> list[Passage]:
    """Mark an opening passage that has nothing but `Key: value` lines."""
    lines = [line.strip() for passage in passages[:1] for line in passage.text.split("\n") if line.strip()]
    if len(lines) > 1 and all(map(_PROPERTY.match, lines)) and not lead_in(lines[0]) and not passages[0].heading:
        passages[0] = replace(passages[0], kind=Kind.METADATA)
    return passages
