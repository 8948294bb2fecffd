"""Text to unit vectors, by any sentence-transformers model. The default one runs on ONNX, with no torch to import."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from mathcite.errors import MathciteError

Vectors = NDArray[np.float32]
T = TypeVar("T")
R = TypeVar("R")

# The int8 ONNX export of sentence-transformers/all-MiniLM-L6-v2.
DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 256
_LOADING = threading.Lock()


def on_every_core(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors: ...


class OnnxEmbedder:
    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(_model_file(name, "tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one text to a core is quicker than every core on one text
        self._session = onnxruntime.InferenceSession(
            _model_file(name, "onnx/model_quantized.onnx"), options, ["CPUExecutionProvider"]
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        means: Vectors = np.stack(on_every_core(lambda text: self.token_vectors(text).mean(axis=0), texts))
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return means

    def token_vectors(self, text: str) -> Vectors:
        # Never in a batch: int8 scales are taken over the batch, so a vector would depend on its neighbours.
        ids = np.array([self._tokenizer.encode(text[: 20 * _MAX_TOKENS]).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = self._session.run(None, inputs)[0][0]
        return vectors


class SentenceTransformerEmbedder:
    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise MathciteError(f"the embedder {name} needs sentence-transformers: run `make install-models`") from None
        self._model = SentenceTransformer(name)

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.asarray(
            self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False), np.float32
        )


def _model_file(name: str, file: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)  # so that only the first use touches the network
    return cached if isinstance(cached, str) else str(hf_hub_download(name, file))


def load_embedder(name: str) -> Embedder:
    with _LOADING:
        return _load(name)


def default_embedder() -> OnnxEmbedder:
    return cast(OnnxEmbedder, load_embedder(DEFAULT_EMBEDDER))


@cache
def _load(name: str) -> Embedder:
    try:
        return OnnxEmbedder(name) if name == DEFAULT_EMBEDDER else SentenceTransformerEmbedder(name)
    except MathciteError:
        raise
    except Exception as error:  # the hub's client, transformers and onnxruntime share no narrower class
        cause = str(error).strip().splitlines()[0].split(". ")[0] if str(error).strip() else type(error).__name__
        raise MathciteError(f"the embedding model {name} can't be downloaded or loaded: {cause}") from error
