"""What every verb needs: its settings, its library, and a way to print."""

import json
import re
from argparse import Namespace
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from mathcite.settings import Settings

if TYPE_CHECKING:
    from mathcite.retrievers.library import Library
    from mathcite.retrievers.searching import Filters

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a document's escape codes must not reach the terminal


def settings_of(options: Namespace) -> Settings:
    flags = {name: getattr(options, name, None) for name in ("model", "model_seconds", "nli", "audience", "learner")}
    return replace(Settings(), **{name: value for name, value in flags.items() if value is not None})


def opened(options: Namespace, folder: str | None = None) -> "Library":
    from mathcite.retrievers.library import Library

    embedder, reranker = (getattr(options, name, None) for name in ("embedder", "reranker"))
    return Library(options.library or folder, embedder=embedder, reranker=reranker, progress=True)


def filters(options: Namespace) -> "Filters":
    return {"collections": options.collection, "kinds": options.kind, "tags": options.tag}


def printed(options: Namespace, data: object, text: str) -> None:
    shown = json.dumps(data, ensure_ascii=False, indent=2, default=asdict) if options.json else CONTROL.sub("", text)
    print(shown, flush=True)
