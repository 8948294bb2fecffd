"""What has to be settled in Markdown before its formulas are found: other delimiters, comments, equations' numbers."""

import html
import re

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Role, keep_lines
from mathcite.sources.marks import mark
from mathcite.sources.markup.pictured import pictured_latex

CODE = r"(?P<code>^```.*?^```|`[^`\n]+`)"
_FORMS = (
    r"(?:\$|\{math\})`(?P<ticked>[^`\n]+)`\$?",  # GitHub and MyST
    r"(?P<computed>`(?:r|\{\w+\}) [^`\n]+`)",
    CODE,
    r"<!--.*?(?:-->|\Z)|<(?P<block>style|script)\b[^<>]*>.*?</(?P=block)>|<(?P<struck>del|strike)>.*?</(?P=struck)>",
    r"(?P<comment>%%.{0,5000}?%%)",
    r"\\\\\((?P<doubled>.{1,500}?)\\\\\)|^\\\\\[(?P<display>.{1,2000}?)\\\\\]",  # kramdown
    r"\{[{%]<? ?katex\b(?P<options>[^{}\n]*)\}\}?(?P<tagged>.{1,5000}?)\{[{%]<? ?(?:/|end)katex[^{}\n]*\}\}?",
    r"\$latex (?P<blog>[^$\n]+)\$|\[latex\](?P<coded>.{1,2000}?)\[/latex\]",  # WordPress
    r"!\[(?P<alt>[^\[\]\n]*)\]\((?P<address>https?://(?:[^()\s]|\([^()\s]*\))*+)\)",
    r"<img\b[^<>]*?\bsrc=\"(?P<source>https?://[^\"]*)\"[^<>]*>",
    r"(?<![^\W\d])(?P<base>[^\W\d]|(?<!\d)\d{1,9}|\([^()$\n]{1,40}\))(?P<scripts>(?:<su[bp]>[^<>$\[\n]{1,40}</su[bp]>)+)",
    r"^(?P<definition>\\(?:(?:re)?newcommand|DeclareMathOperator|def)\b[^\n$]*\})[ \t]*$",  # Quarto
    r"\(\\#(?P<equation>eq:[\w-]+)\)|\\@ref\((?P<reference>[\w:-]+)\)",  # bookdown
    r"^\((?P<target>[\w:.-]+)\)=[ \t]*$|(?<=\$\$)[ \t]*\((?P<named>[a-zA-Z][\w:.-]+)\)[ \t]*$",  # MyST
)
_FORM = re.compile("|".join(_FORMS), re.DOTALL | re.MULTILINE)
_NUMBERING = re.compile(r"\\(label|tag)\*?\{([^{}]*)\}|\\begin\{(?:equation|align|gather)\}")
_ROW_OR_GROUP = re.compile(r"\\\\|\\begin|\\end|\\.|[{}]")


def with_dollars(text: str, macros: Macros, is_vault: bool) -> str:
    """Only in an Obsidian vault is `%%` a comment: elsewhere it is R's remainder, or a notebook's magic."""

    def rewritten(found: re.Match[str]) -> str:
        latex = found["ticked"] or found["doubled"] or found["blog"] or found["coded"] or found["tagged"]
        if address := found["address"] or found["source"]:
            latex = pictured_latex(html.unescape(address), found["alt"] or "")
        if found["code"] or (address and not latex) or (found["comment"] and not is_vault):
            return found[0]
        if found["scripts"] and not re.search(r">(?:st|nd|rd|th)<", found["scripts"]):
            scripts = re.findall(r"<su(.)>([^<>]*)", html.unescape(found["scripts"]))
            latex = found["base"] + "".join(f"{'^' if side == 'p' else '_'}{{{inner}}}" for side, inner in scripts)
        elif found["scripts"] or found["computed"]:
            return found[0].replace("$", ".")
        if found["display"] or "display" in (found["options"] or ""):
            return f"$${found['display'] or latex}$$"
        macros.learn(found["definition"] or "")
        named = {"equation": r"\label{%s}", "reference": r"\ref{%s}", "target": "{#%s}", "named": " :eqlabel:`%s`"}
        others = "".join(form % found[group] for group, form in named.items() if found[group])
        return keep_lines(f"${latex.strip()}$" if latex else others, found[0])

    return _FORM.sub(rewritten, text)


def _rows(display: str) -> list[str]:
    """Of an `align` or a `gather`, each of which has a number."""
    if not (start := re.search(r"\\begin\{(?:align|gather)\}", display)):
        return [display]
    cuts, depth = [0], 0
    for found in _ROW_OR_GROUP.finditer(display, start.end()):
        depth += (found[0] in ("{", r"\begin")) - (found[0] in ("}", r"\end"))
        cuts += [found.end()] * (found[0] == r"\\" and not depth)
    return [display[low:high] for low, high in zip(cuts, [*cuts[1:], None], strict=True)]


def with_numbers(text: str, printed: dict[str, str]) -> str:
    """Displays are counted as MathJax counts them: those with a label, or in a numbered environment."""
    if not re.search(r"\\label|\\tag|ref\{|\\begin\{[eag]|\{#eq-|:eqlabel:", text):
        return text
    parts, at, count = [], 0, 0
    for span in delimited(text):
        written = text[span.outer_start : span.outer_end]
        after = re.match(r"\s*(?:\{#(eq-[\w-]+)|:eqlabel:`([^`\n]+))", text[span.outer_end : span.outer_end + 100])
        if reference := re.fullmatch(r"\\(?:eq)?ref\{[^{}]*\}", span.source):
            parts += [text[at : span.outer_start], keep_lines(reference[0], written)]
            at = span.outer_end
        elif span.display and (after or _NUMBERING.search(written)):
            parts.append(text[at : span.outer_start])
            at = span.outer_start
            for row in (row for row in _rows(written) if not re.search(r"\\no(?:number|tag)", row)):
                found = _NUMBERING.findall(row)
                number = next((value for command, value in found if command == "tag"), "") or str(count := count + 1)
                labels = [value for command, value in found if command == "label"]
                printed |= dict.fromkeys([*labels, *filter(None, after.groups() if after else ())], f"({number})")
                parts += [mark(Role.NUMBER, f"Equation {number}"), *(mark(Role.LABEL, f"#{each}") for each in labels)]
    return "".join(parts) + text[at:]
