"""A copy of all that can't be rebuilt, made while others read and write."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from mathcite.errors import MathciteError

UPLOADS = "uploads"


def back_up(library: Path, target: Path) -> None:
    """The folder appears whole or not at all."""
    if target.is_relative_to(library):
        raise MathciteError(f"{target}: a backup can't be inside its library")
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise MathciteError(f"{target}: it exists; name a new folder")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch:
            (draft := Path(scratch, "library")).mkdir()
            for path in library.glob("*.sqlite"):
                with (
                    closing(sqlite3.connect(path, timeout=60)) as own,
                    closing(sqlite3.connect(draft / path.name)) as copy,
                ):
                    own.backup(copy)
            if (library / UPLOADS).is_dir():
                shutil.copytree(library / UPLOADS, draft / UPLOADS, ignore=shutil.ignore_patterns(".*"))
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise MathciteError(f"{target}: the backup was not made ({error})") from error
