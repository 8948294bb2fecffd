"""What was read, as the terminal shows it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mathcite.retrievers.hits import Report
    from mathcite.sources.documents import Document, Problem

_SHOWN_KINDS = 10


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed_notes(notes: Sequence[Problem]) -> list[str]:
    """The first of those that say the same, with how many more there are."""
    alike: dict[str, list[Problem]] = {}
    for note in notes:
        alike.setdefault(note.message.partition(":")[0] if "parsed" in note.message else note.message, []).append(note)
    groups = sorted(alike.values(), key=lambda group: ("understood" in group[0].message, -len(group)))
    lines = [
        str(group[0]).removeprefix(f"{Path.cwd()}/") + f" (and {len(group) - 1:,} more)" * (len(group) > 1)
        for group in groups[:_SHOWN_KINDS]
    ]
    rest = sum(map(len, groups[_SHOWN_KINDS:]))
    return lines + [f"and {rest:,} more; --json lists them"] * bool(rest)


def summary(report: Report) -> list[str]:
    counts = [count(report.documents, "document"), count(report.passages, "passage"), count(report.formulas, "formula")]
    lines = [
        f"Added to {report.collection}: {', '.join(counts)}."
        if report.documents
        else f"Nothing new for {report.collection}."
    ]
    for number, noun, fate in (
        (report.unread_formulas, "formula", "could not be parsed; indexed as tokens"),
        (report.unchanged_files, "file", "unchanged"),
        (report.removed_files, "file", "no longer there; removed"),
        (report.unsupported_files, "file", "skipped"),
    ):
        lines += [f"  {count(number, noun)} {fate}"] if number else []
    return lines + [f"  Licence: {report.licence}"] * bool(report.licence)


def account(report: Report) -> str:
    return "\n".join(
        [
            *summary(report),
            *["Skipped or not understood:"] * bool(report.notes),
            *(f"  {line}" for line in listed_notes(report.notes)),
        ]
    )


def document_entry(path: str, document: Document) -> str:
    from mathcite.retrievers.showing.sources import CAUTIONS, position

    parts = [
        f"# {document.title or document.record_id}\n" + ", ".join(filter(None, (path, document.url, document.credit)))
    ]
    for passage in document.passages:
        where = (
            position(passage.line, passage.page, passage.seconds).replace(":", "line ", bool(passage.line)).strip(", ")
        )
        facts = (where, passage.kind, passage.number, passage.heading, CAUTIONS.get(passage.origin))
        parts.append(f"[{' · '.join(filter(None, facts))}]\n{passage.text}")
    return "\n\n".join(parts) + "\n"
