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


def opened(options: Namespace, scratch: str | None = None) -> Library:
    """A library in a `scratch` folder stays out of any cluster."""
    from mathcite.retrievers.library import Library

    embedder, reranker = (getattr(options, name, None) for name in ("embedder", "reranker"))
    is_scratch = bool(scratch and not options.library)
    return Library(options.library or scratch, embedder=embedder, reranker=reranker, progress=True, embedded=is_scratch)


def filters(options: Namespace) -> Filters:
    return {"collections": options.collection, "kinds": options.kind, "tags": options.tag}


def printed(options: Namespace, data: object, text: str) -> None:
    shown = json.dumps(data, ensure_ascii=False, indent=2, default=asdict) if options.json else CONTROL.sub("", text)
    print(shown, flush=True)
