"""Embedding many passages on a GPU, where torch has one."""

import shutil
from importlib.util import find_spec

from mathcite.retrievers.embedding.embedders import DEFAULT_EMBEDDER, MAX_TOKENS, Embedder, SentenceTransformerEmbedder

_FEWEST = 1000  # passages: the processor is through with fewer before torch has loaded
_PUBLISHED_AS = {"Xenova/all-MiniLM-L6-v2": "sentence-transformers/all-MiniLM-L6-v2"}


def has_gpu() -> bool:
    if not (shutil.which("nvidia-smi") and find_spec("sentence_transformers")):
        return False
    import torch

    return bool(torch.cuda.is_available())


def on_a_gpu(name: str, passages: int) -> Embedder | None:
    """The same model at full precision, in place of its ONNX form. sentence-transformers sorts what it is given into
    batches by length, and finds the GPU for any other model by itself."""
    if name not in MAX_TOKENS or passages < _FEWEST or not has_gpu():
        return None
    return SentenceTransformerEmbedder(_PUBLISHED_AS.get(name, DEFAULT_EMBEDDER), MAX_TOKENS[name])
