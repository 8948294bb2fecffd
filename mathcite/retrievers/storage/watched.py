"""The folders that have been added, and how, so that a server can follow their changes."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mathcite.retrievers.storage.catalogue import Catalogue

_KEY = "folder "


@dataclass(frozen=True)
class Watched:
    collection: str
    vectors: bool
    recognise: bool | None
    left_out: list[str] = field(default_factory=list)  # files that the user has removed, which must not come back


def watched_folders(catalogue: Catalogue) -> dict[str, Watched]:
    rows = catalogue.rows("SELECT key, value FROM meta WHERE key GLOB ?", f"{_KEY}*")
    return {key.removeprefix(_KEY): Watched(**json.loads(value)) for key, value in rows}


def watch(catalogue: Catalogue, folder: str, how: Watched) -> None:
    catalogue.set(_KEY + folder, json.dumps(asdict(how)))


def leave_out(catalogue: Catalogue, paths: list[str]) -> None:
    """Of files that are about to be removed. A folder that would have none left is no longer watched."""
    going = set(paths)
    for folder, how in watched_folders(catalogue).items():
        if own := [path for path in paths if Path(path).is_relative_to(folder)]:
            if going >= catalogue.files_under(folder).keys():
                catalogue.rows("DELETE FROM meta WHERE key = ?", _KEY + folder)
            else:
                watch(catalogue, folder, Watched(how.collection, how.vectors, how.recognise, [*how.left_out, *own]))
