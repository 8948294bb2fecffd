"""MediaWiki's text, by way of HTML that has the same lines."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from mathcite.sources.documents import Document, Passage
from mathcite.sources.files.opening import read_text
from mathcite.sources.files.tree import Job
from mathcite.sources.marks import unreserved
from mathcite.sources.markup.html import Page, parse
from mathcite.sources.markup.styled import StyledDraft
from mathcite.sources.markup.wiki_templates import printed

_MATH = re.compile(
    r"<(math|chem|ce)(\s[^<>]*)?>(.*?)</\1\s*>|<!--.*?-->|<nowiki>.*?</nowiki>", re.DOTALL | re.IGNORECASE
)
_HELD, _BREAK = re.compile("\ue004(\\d+)(\v*)\ue005"), "\v"
_NOT_LINKS = re.compile(r"\s*(?:category|[a-z]{2,3}(?:-[a-z]+)?):", re.IGNORECASE)
_FILES = re.compile(r"\s*(?:file|image):", re.IGNORECASE)
_DROPPED = frozenset("ref references gallery timeline imagemap includeonly graph score".split())
_BACK_MATTER = re.compile(
    r"^==\s*(?:see also|references|external links|further reading|bibliography)\s*==.*?(?=^==[^=]|\Z)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_STYLES = re.compile(r"'{5}|'{3}|'{2}")


def read(job: Job) -> Iterator[Document]:
    yield Document(job.path.stem.replace("_", " "), passages(read_text(job.path), 1, job))


def passages(text: str, first_line: int, job: Job) -> list[Passage]:
    walker = Page(StyledDraft(), job, first_line)
    walker.visit(parse(f"<html><body>{_Converter(text).html}"))
    return walker.draft.passages()


def _lines(text: str) -> int:
    return text.count("\n") + text.count(_BREAK)


def _breaks(count: int) -> str:
    """In a comment, where they can't end a paragraph."""
    return f"<!--{_BREAK * count}-->" if count > 0 else ""


class _Converter:
    def __init__(self, text: str) -> None:
        self._formulas: list[str] = []
        self._is_in_formula = False
        # TeX's braces would otherwise be read as templates.
        text = _BACK_MATTER.sub(lambda found: "\n" * _lines(found[0]), _MATH.sub(self._hold, unreserved(text)))
        converted = self._convert(mwparserfromhell.parse(re.sub("__[A-Z]+__", "", text), skip_style_tags=True))
        lines = "\n".join(map(_styled, converted.split("\n")))
        self.html = _HELD.sub(
            lambda held: self._formulas[int(held[1])], re.sub(r"\n(?=[ \t]*\n)", "\n<p>", lines)
        ).replace(_BREAK, "\n")

    def _hold(self, found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        line = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
        is_display = "block" in (found[2] or "") or re.fullmatch(r":+\s*", line)
        latex = re.sub(r"(?<!\\)[%$]", r"\\\g<0>", html.unescape(found[3]))  # MediaWiki prints these as they are
        self._formulas.append(f"<dt-math{' block' * bool(is_display)}>{html.escape(latex)}</dt-math>")
        return f"\ue004{len(self._formulas) - 1}{_BREAK * _lines(found[3])}\ue005"

    def _convert(self, code: Wikicode | None) -> str:
        pairs = ((node, self._node(node)) for node in (code.nodes if code else ()))
        return "".join(converted + _breaks(_lines(str(node)) - _lines(converted)) for node, converted in pairs)

    def _node(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.Text):
            return html.escape(node.value, quote=False)
        if isinstance(node, nodes.Heading):
            return f"<h{node.level}>{self._convert(node.title)}</h{node.level}>"
        if isinstance(node, nodes.Wikilink):
            return self._link(node)
        if isinstance(node, nodes.ExternalLink):
            return self._convert(node.title) if node.brackets else html.escape(str(node.url))
        if isinstance(node, nodes.Template):
            return self._template(node)
        if isinstance(node, nodes.Tag):
            return self._tag(node)
        return str(node) if isinstance(node, nodes.HTMLEntity) else ""

    def _link(self, node: nodes.Wikilink) -> str:
        target = str(node.title).strip()
        if _FILES.match(target):
            caption = re.sub(
                r"^(?:(?:thumb\w*|right|left|center|none|frame\w*|border|upright[^|]*"
                r"|\d*x?\d+ ?px|(?:alt|link)=[^|]*)\s*(?:\|\s*|$))*",
                "",
                self._convert(node.text),
            )
            return f"<p>{caption}<p>"
        if _NOT_LINKS.match(target) and (not node.text or target.lower().startswith("category")):
            return ""
        address = quote(target.partition("#")[0].replace("_", " ").replace("/", " "))
        return f'<a href="{address}">{self._convert(node.text or node.title)}</a>'

    def _template(self, node: nodes.Template) -> str:
        name = str(node.name).strip()
        if name.lower() == "tmath":
            return f"<dt-math>{html.escape(str(node.params[0].value))}</dt-math>" if node.params else ""
        outer, self._is_in_formula = self._is_in_formula, self._is_in_formula or name.lower() in ("math", "mvar")
        values = {str(each.name).strip().lower(): self._convert(each.value) for each in node.params}
        self._is_in_formula = outer
        if (known := printed(name, values)) is not None:
            return known
        if outer:  # left in, where it shows as a command that is not understood
            return f"<m>\\{re.sub('[^a-zA-Z]', '', name) or 'template'} </m>{','.join(values.values())}"
        # Any other is a citation, a banner or a box of facts, of which only formulas are worth keeping.
        wanted = (value for value in values.values() if _HELD.search(value) or "texhtml" in value)
        return "" if name.lower().startswith("cit") else "".join(f"<p>{value}<p>" for value in wanted)

    def _tag(self, node: nodes.Tag) -> str:
        tag = str(node.tag).strip().lower()
        if tag == "ref" and _HELD.search(str(node)):  # a note, and not just a citation
            return f"<dt-fn>{self._convert(node.contents)}</dt-fn>"
        if tag in _DROPPED:
            return ""
        if node.wiki_markup and tag in ("li", "dd", "dt", "hr"):
            return "<p>- " if tag == "li" else "<p>" if tag != "dd" else " "
        if tag in ("nowiki", "pre", "source", "syntaxhighlight"):
            text = html.escape(str(node.contents or ""))
            return text if tag == "nowiki" else f"<pre>{text}</pre>"
        tag = tag if tag.isalnum() else "span"
        style = ' class="texhtml"' if node.has("class") and "texhtml" in str(node.get("class")) else ""
        inner = self._convert(node.contents)
        before = _lines(str(node).partition(str(node.contents))[0]) if node.contents else 0
        return f"<{tag}{style}>{_breaks(before)}{inner}</{tag}>" if not node.self_closing else f"<{tag}> "


def _styled(line: str) -> str:
    """Apostrophes as italics and bold. As in MediaWiki, an odd one out is a prime, and a line's end closes both."""
    runs = _STYLES.findall(line)
    is_odd = (runs.count("''") + runs.count("'''''")) % 2 and (runs.count("'''") + runs.count("'''''")) % 2
    opened: list[str] = []

    def toggle(found: re.Match[str]) -> str:
        nonlocal is_odd
        tags, prime = {2: ["i"], 3: ["b"], 5: ["b", "i"]}[len(found[0])], ""
        if is_odd and tags == ["b"] and "i" in opened:
            tags, prime, is_odd = ["i"], "&#39;", False
        for tag in sorted(tags, key=lambda tag: -opened.index(tag) if tag in opened else 1):
            prime += f"</{tag}>" if tag in opened else f"<{tag}>"
            opened[:] = [other for other in opened if other != tag] if tag in opened else [*opened, tag]
        return prime

    return _STYLES.sub(toggle, line) + "".join(f"</{tag}>" for tag in reversed(opened)) if runs else line
