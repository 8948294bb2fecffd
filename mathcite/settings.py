"""Settings come from flags, then `MATHCITE_*`, then these defaults."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path


def _variable(name: str) -> str | None:
    return os.environ.get(f"MATHCITE_{name}") or None


def cores() -> int:
    """Those that this process may use."""
    return os.process_cpu_count() or 1


def default_library() -> Path:
    return user_data_path("mathcite", appauthor=False) / "library"


@dataclass(frozen=True)
class Settings:
    library: str | None = field(default_factory=lambda: _variable("LIBRARY"))
    embedder: str | None = field(default_factory=lambda: _variable("EMBEDDER"))
    reranker: str | None = field(default_factory=lambda: _variable("RERANKER"))
    model: str | None = field(default_factory=lambda: _variable("MODEL"))
    model_key: str | None = field(default_factory=lambda: _variable("MODEL_KEY"), repr=False)
    model_seconds: str | None = field(default_factory=lambda: _variable("MODEL_SECONDS"))
    audience: str | None = field(default_factory=lambda: _variable("AUDIENCE"))
    learner: str | None = field(default_factory=lambda: _variable("LEARNER"))
    nli: str | None = field(default_factory=lambda: _variable("NLI"))
    mirror: str | None = field(default_factory=lambda: _variable("MIRROR"))
    opensearch_url: str | None = field(default_factory=lambda: _variable("OPENSEARCH_URL"), repr=False)
    chroma_url: str | None = field(default_factory=lambda: _variable("CHROMA_URL"), repr=False)
    cluster_name: str = field(default_factory=lambda: _variable("CLUSTER_NAME") or "mathcite")
    shards: str = field(default_factory=lambda: _variable("SHARDS") or "1")
    replicas: str = field(default_factory=lambda: _variable("REPLICAS") or "1")
    host: str = field(default_factory=lambda: _variable("HOST") or "127.0.0.1")
    port: str = field(default_factory=lambda: _variable("PORT") or "7860")
    url: str | None = field(default_factory=lambda: _variable("URL"))
    token: str | None = field(default_factory=lambda: _variable("TOKEN"), repr=False)
    ask_token: str | None = field(default_factory=lambda: _variable("ASK_TOKEN"), repr=False)
