"""Text to unit vectors, by any sentence-transformers model. Two of them run on ONNX, with no torch to import."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Protocol, cast

import numpy as np
from numpy.typing import NDArray

from mathcite.errors import MathciteError
from mathcite.hub import converted, model_file
from mathcite.settings import cores
from mathcite.tools.models import sentence_transformers

Vectors = NDArray[np.float32]

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-small-english-r2"
QUICK_EMBEDDER = "Xenova/all-MiniLM-L6-v2"  # the int8 ONNX export of sentence-transformers/all-MiniLM-L6-v2
MAX_TOKENS = {DEFAULT_EMBEDDER: 384, QUICK_EMBEDDER: 256}
_CONVERSION = 1  # raise it when `modernbert.convert` gives another graph
# Mathematics on unrelated subjects.
_UNRELATED = (
    "Every finite group of prime order is cyclic.",
    "Find the area under the curve $y = x^3$ between two points.",
    "The variance of a sum of independent random variables",
    "How many edges can a planar graph have?",
    r"$\det(A - \lambda I) = 0$",
)
_LOADING = threading.Lock()


@cache
def _cores(_process: int) -> ThreadPoolExecutor:
    """One pool for all callers, who are then served in turn. A forked child has none of its parent's threads."""
    return ThreadPoolExecutor(cores())


def on_every_core[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return list((map if len(items) < 2 else _cores(os.getpid()).map)(work, items))


def in_the_background[T, R](work: Callable[[T], R], item: T) -> Future[R]:
    return _cores(os.getpid()).submit(work, item)


def packed(tokens: Vectors) -> bytes:
    """Their directions, as int8. The first stands for the whole text, and the last, in place of the end mark, is their
    mean."""
    rows = np.vstack([tokens[:-1], tokens.mean(axis=0)])
    return bytes(np.rint(rows * (127 / np.abs(rows).max(axis=1, keepdims=True))).astype(np.int8).tobytes())


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors: ...


class OnnxEmbedder:
    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # in case it was imported before this package was
        self._name = name
        self._tokenizer = Tokenizer.from_file(model_file(name, "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS[name])
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one text to a core is quicker than every core on one text
        graph = (
            converted(name, f"int8-{_CONVERSION}.onnx", _convert)
            if name == DEFAULT_EMBEDDER
            else model_file(name, "onnx/model_quantized.onnx")
        )
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str], tokens: dict[str, bytes] | None = None) -> Vectors:
        """Each text's `packed` token vectors are put in `tokens`."""

        def pooled(text: str) -> Vectors:
            own = self.token_vectors(text)
            if tokens is not None:
                tokens[text] = packed(own)
            return cast(Vectors, own[0].copy() if self._name == DEFAULT_EMBEDDER else own.mean(axis=0))

        vectors: Vectors = np.stack(on_every_core(pooled, texts))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def token_vectors(self, text: str) -> Vectors:
        # Never in a batch: int8 scales are taken over the batch, so a vector would depend on its neighbours.
        ids = np.array([self._tokenizer.encode(text[: 20 * MAX_TOKENS[self._name]]).ids], dtype=np.int64)
        inputs = {"input_ids": ids}
        if self._name == QUICK_EMBEDDER:
            inputs |= {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = self._session.run(None, inputs)[0][0]
        return vectors


def _convert(config: str, weights: str, path: Path) -> None:
    from mathcite.retrievers.embedding.modernbert import convert

    path.write_bytes(convert(config, weights, MAX_TOKENS[DEFAULT_EMBEDDER]).SerializeToString())


class SentenceTransformerEmbedder:
    def __init__(self, name: str, max_tokens: int | None = None) -> None:
        self._model = sentence_transformers(f"the embedder {name}").SentenceTransformer(name)
        if max_tokens:
            self._model.max_seq_length = max_tokens

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.asarray(
            self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False), np.float32
        )


def load_embedder(name: str) -> Embedder:
    with _LOADING:
        return _load(name)


def default_embedder() -> OnnxEmbedder:
    return cast(OnnxEmbedder, load_embedder(DEFAULT_EMBEDDER))


@cache
def unrelated_cosine(name: str) -> float:
    """What the model gives texts that have nothing to do with each other: about 0 for some, and 0.7 for others."""
    vectors = load_embedder(name).embed(_UNRELATED)
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


@cache
def _load(name: str) -> Embedder:
    try:
        return OnnxEmbedder(name) if name in MAX_TOKENS else SentenceTransformerEmbedder(name)
    except MathciteError:
        raise
    except Exception as error:  # the hub's client, transformers and onnxruntime share no narrower class
        cause = str(error).strip().splitlines()[0].split(". ")[0] if str(error).strip() else type(error).__name__
        raise MathciteError(f"the embedding model {name} can't be downloaded or loaded: {cause}") from error
