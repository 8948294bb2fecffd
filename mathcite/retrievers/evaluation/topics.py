"""The queries of a test collection: JSON Lines, or the topic files of ARQMath and NTCIR."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, parse

from mathcite.errors import MathciteError
from mathcite.formulas.content_mathml import from_content, is_content
from mathcite.formulas.printing import to_latex
from mathcite.formulas.reading import mathml
from mathcite.sources.documents import Unreadable
from mathcite.sources.files.opening import read_lines

# By name, because a post's formulas have bare `<` in them.
_TAG = re.compile(
    r"</?(?:(p|br|hr|li|div|h\d|pre|blockquote)|span|a|b|i|em|strong|code|ul|ol|img|sup|sub|strike)"
    r"""(?:\s+[\w-]+=(?:"[^"]*"|'[^']*'))*\s*/?>"""
)


class Topic(NamedTuple):
    text: str
    is_formula: bool = False  # then `text` is one formula
    context: str = ""


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    try:
        return [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    except Unreadable as error:
        raise MathciteError(f"{path}: {error}") from None


def read_topics(path: Path) -> dict[str, Topic]:
    return dict(_from_xml(path) if path.suffix.lower() == ".xml" else _from_records(path))


def _from_records(path: Path) -> Iterator[tuple[str, Topic]]:
    for number, line in numbered_lines(path):
        try:
            record = json.loads(line)
            name, text = str(record["_id"] if "_id" in record else record["id"]), str(record["text"]).strip()
        except ValueError, KeyError, TypeError:
            raise MathciteError(f"{path}:{number}: a query is a JSON object with `_id` and `text`") from None
        is_formula = re.fullmatch(r"(\$\$?)[^$]+\1", text) is not None
        yield name, Topic(text, is_formula, str(record.get("title") or "") if is_formula else "")


def _from_xml(path: Path) -> Iterator[tuple[str, Topic]]:
    try:
        root = parse(path).getroot()
    except (ParseError, ValueError, LookupError) as error:
        raise MathciteError(f"{path}: not well-formed XML in UTF-8 ({error})") from None
    except OSError as error:
        raise MathciteError(f"{path}: {error.strerror}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    topics = list(root.iter("topic"))
    if not topics:
        raise MathciteError(f"{path}: there is no ARQMath or NTCIR topic in it")
    for place, topic in enumerate(topics, 1):
        name = (topic.get("number") or topic.findtext("num") or "").strip()
        if not name:
            raise MathciteError(f"{path}: topic {place} has no number")
        try:
            yield name, _arqmath(topic) if topic.get("number") else _ntcir(topic)
        except ValueError as error:
            raise MathciteError(f"{path}: the <{error}> in topic {name} can't be read") from None


def _arqmath(topic: Element) -> Topic:
    title, question = (
        html.unescape(_TAG.sub(lambda tag: "\n" * bool(tag[1]), topic.findtext(part, ""))).strip()
        for part in ("title", "question")
    )
    latex = html.unescape(topic.findtext("latex", "")).strip()
    return Topic(latex, True, title) if latex else Topic(f"{title}\n{question}")


def _ntcir(topic: Element) -> Topic:
    parts = [part for part in topic.iterfind("query/*") if part.tag in ("formula", "keyword")]
    if [part.tag for part in parts] == ["formula"]:
        return Topic(_latex(parts[0]), True)
    return Topic(", ".join(f"${_latex(p)}$" if p.tag == "formula" else (p.text or "").strip() for p in parts))


def _latex(formula: Element) -> str:
    if tex := formula.findtext(".//annotation[@encoding='application/x-tex']"):
        return tex.replace("%\n", "").strip()
    for wildcard in formula.iter("qvar"):
        wildcard.tag, wildcard.text = "mtext", "?" + wildcard.get("name", "")
    drawn = formula.find(".//annotation-xml[@encoding='MathML-Presentation']")
    if drawn is None and len(formula) and is_content(formula[0]):
        return to_latex(from_content(formula[0]))
    return " ".join(map(mathml.to_latex, formula if drawn is None else drawn))
