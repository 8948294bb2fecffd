"""Jupyter notebooks: their Markdown, their code, and the outputs that are formulas or Markdown."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Document, Unreadable
from mathcite.sources.files.opening import MAX_BINARY_BYTES, decoded, read_bytes
from mathcite.sources.files.tree import Job
from mathcite.sources.marks import unreserved
from mathcite.sources.text import markdown

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?')


class _Located(str):
    line: int


def _parsed(text: str) -> Any:
    """The JSON, in which each string knows its line. Values are met in the order in which they are written."""
    places, line, counted = iter(found.start() for found in _STRING.finditer(text) if not found[1]), 1, 0

    def locate(value: Any) -> Any:
        nonlocal line, counted
        if isinstance(value, tuple):
            return {key: locate(item) for key, item in value}
        if isinstance(value, str):
            start = next(places)
            line, counted, value = line + text.count("\n", counted, start), start, _Located(value)
            value.line = line
        return list(map(locate, value)) if isinstance(value, list) else value

    return locate(json.loads(text, object_pairs_hook=tuple))


def _lines(source: _Located | list[_Located]) -> list[tuple[str, int]]:
    pieces = [source] if isinstance(source, str) else source
    return [(line, piece.line) for piece in pieces for line in piece.encode(errors="replace").decode().splitlines()]


def _cell(cell: dict[str, Any]) -> Iterator[list[tuple[str, int]]]:
    lines = _lines(cell.get("source") or cell.get("input") or [])
    if lines and cell["cell_type"] == "code":
        yield [("```", lines[0][1]), *((text.replace("```", "'''"), at) for text, at in lines), ("```", lines[-1][1])]
    elif lines and cell["cell_type"] in ("markdown", "heading", "raw"):
        is_open = sum(text.lstrip().startswith("```") for text, _ in lines) % 2  # a cell's end closes its fence
        prose = [(("#" * cell.get("level", 0) + " ").lstrip() + text, at) for text, at in lines]
        yield prose + [("```", lines[-1][1])] * is_open
    for output in cell.get("outputs", ()):
        data = output.get("data", output)
        yield _lines(data.get("text/markdown") or data.get("text/latex") or data.get("latex") or [])


def read(job: Job) -> Iterator[Document]:
    try:
        notebook = _parsed(decoded(read_bytes(job.path, MAX_BINARY_BYTES // 2)))  # pictures make notebooks large
        cells = notebook["cells"] if "cells" in notebook else [c for s in notebook["worksheets"] for c in s["cells"]]
        blocks = [block for cell in cells for block in _cell(cell) if block]
    except json.JSONDecodeError as error:
        raise Unreadable(f"it is not JSON ({error.msg.lower()} at line {error.lineno})") from None
    except KeyError, TypeError, AttributeError:
        raise Unreadable("it is JSON, but not a Jupyter notebook") from None
    lines = [line for block in blocks for line in (*block, ("", block[-1][1]))]
    document = markdown.document(unreserved("\n".join(text for text, _ in lines)), job.path.stem, Macros())
    document.passages = [replace(passage, line=lines[(passage.line or 1) - 1][1]) for passage in document.passages]
    yield document
