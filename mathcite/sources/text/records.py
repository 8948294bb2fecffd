"""JSON Lines: one record, or one whole thread, on each line."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mathcite.errors import MathciteError
from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Document, Kind, Passage
from mathcite.sources.files.opening import read_lines
from mathcite.sources.files.tree import Job
from mathcite.sources.marks import unreserved
from mathcite.sources.markup.html import markdown_of
from mathcite.sources.masking import Masks, without_dollars
from mathcite.sources.passages import split


def read(job: Job) -> Iterator[Document]:
    seen: set[str | None] = set()
    for number, line in enumerate(read_lines(job.path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            json.dumps(record, ensure_ascii=False).encode()  # an escaped lone surrogate can't be stored
            documents = _documents(record, number)
        except json.JSONDecodeError as error:
            job.problem(f"not JSON ({error.msg.lower()} at column {error.colno})", number)
        except (ValueError, RecursionError, MathciteError) as error:
            job.problem(str(error), number)
        else:
            for document in documents:
                if document.record_id in seen:
                    job.problem(f"the id {document.record_id} is used by an earlier record", number)
                else:
                    seen.add(document.record_id)
                    yield document


def _field(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    if isinstance(value, dict | list):
        raise ValueError(f"`{name}` must be a string")
    return "" if value is None else str(value)


def _prose(record: dict[str, Any], name: str, macros: Macros) -> str:
    if name == "text" and name not in record:
        return markdown_of(_field(record, "body_html") or _field(record, "body"), macros)
    masks = Masks(macros)
    return masks.restore(without_dollars(masks.mask(unreserved(_field(record, name).replace("\r\n", "\n")))))


def _documents(record: object, line: int) -> list[Document]:
    if not isinstance(record, dict):
        raise ValueError("a record must be a JSON object")
    if isinstance(record.get("question"), dict):  # a thread whose question is a post like its answers
        record = {**record, "question": None, **record["question"]}
    answers, tags = record.get("answers"), record.get("tags") or []
    if not isinstance(answers, list | None) or not all(isinstance(answer, dict | str) for answer in answers or []):
        raise ValueError("`answers` must be a list of records")
    identifier = _field(record, "_id") or _field(record, "id")
    if not identifier:
        raise ValueError("a record needs `_id` or `id`")
    if answers is None and record.get("text") is None:
        raise ValueError("a record needs `text`, or `answers`")
    macros = Macros()
    title, question = " ".join(_prose(record, "title", macros).split()), _prose(record, "question", macros)
    tags = list(map(str, tags)) if isinstance(tags, list) else [str(tags)]

    def document(fields: dict[str, Any], record_id: str, text: str, kind: Kind) -> Document:
        passages = [replace(passage, line=line) for passage in split([Passage(text or title, line, kind)])]
        url = _field(fields, "url") or _field(record, "url") or None
        credit = ", ".join(filter(None, (_field(fields, "author"), _field(fields, "license")))) or None
        votes = fields["score"] if type(fields.get("score")) is int and abs(fields["score"]) < 2**31 else None
        is_accepted = fields.get("accepted") is True or record_id == _field(record, "accepted_answer_id")
        asked = question if kind == Kind.ANSWER else ""
        return Document(title, passages, record_id, url, credit, asked, tags, votes=votes, accepted=is_accepted)

    text = _prose(record, "text", macros)
    if answers is None:
        return [document(record, identifier, text, Kind.ANSWER if question else Kind.TEXT)]
    question = question or text
    documents = [document(record, identifier, question, Kind.QUESTION)]
    for number, answer in enumerate(answers, 1):
        fields = {"text": answer} if isinstance(answer, str) else answer
        own_id = _field(fields, "_id") or _field(fields, "id") or f"{identifier}/{number}"
        documents.append(document(fields, own_id, _prose(fields, "text", macros), Kind.ANSWER))
    return documents
