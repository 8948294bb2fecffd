"""An open model in this process: its published weights, as int8, on ONNX Runtime."""

import json
import operator
import subprocess
import sys
import threading
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGenerationChunk, ChatResult

from mathcite.errors import MathciteError
from mathcite.settings import cores

# The first that the hub gives. A mirror may carry only the second, which is weaker at mathematics.
DEFAULTS = ("Qwen/Qwen2.5-1.5B-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
_FILES = ["*.safetensors", "*.json", "*.txt", "*.jinja", "*.model"]
# Blocks keep the few huge activations of such models from swamping the rest: with one scale a row, SmolLM2 babbles.
_CONVERSION = "-p int8 -e cpu --extra_options block_size=128 prune_lm_head=true hf_token=false"
_CONTEXT, _MOST_TOKENS, _PIECE = 4096, 1024, 64
_LOADING = threading.Lock()


class _Runtime:
    def __init__(self, folder: Path) -> None:
        import onnxruntime_genai as genai

        config = genai.Config(str(folder))
        threads = min(cores(), 8)
        config.overlay(json.dumps({"model": {"decoder": {"session_options": {"intra_op_num_threads": threads}}}}))
        self._model = genai.Model(config)
        self._tokenizer = genai.Tokenizer(self._model)
        parameters = genai.GeneratorParams(self._model)
        self._context = min(_CONTEXT, int(parameters.get_search_options()["max_length"]))
        parameters.set_search_options(max_length=self._context, do_sample=False, repetition_penalty=1.0)
        self._generator, self._lock = genai.Generator(self._model, parameters), threading.Lock()

    def pieces(self, messages: list[dict[str, str]], most: int) -> Iterator[str]:
        """The reply. While the prompt is being read the pieces are empty, so that the caller can give up."""
        prompt = self._tokenizer.apply_chat_template(json.dumps(messages), add_generation_prompt=True)
        tokens, generator = self._tokenizer.encode(prompt), self._generator
        if len(tokens) >= self._context - _PIECE:
            raise MathciteError(f"the prompt is longer than the {self._context:,} tokens that it reads")
        while not self._lock.acquire(timeout=1):
            yield ""
        try:
            # Reading a prompt costs more than replying, so what it shares with the last one is kept.
            earlier = generator.get_sequence(0) if generator.token_count() else []
            shared = sum(takewhile(bool, map(operator.eq, earlier[:-1], tokens[:-1], strict=False)))
            if len(earlier):
                generator.rewind_to(shared)
            for start in range(shared, len(tokens), _PIECE):
                generator.append_tokens(tokens[start : start + _PIECE])
                yield ""
            decoder = self._tokenizer.create_stream()
            for _ in range(most):
                generator.generate_next_token()
                if generator.is_done():
                    return
                yield decoder.decode(generator.get_next_tokens()[0])
        finally:
            self._lock.release()


class LocalChat(BaseChatModel):
    model_name: str
    runtime: Any
    max_tokens: int = _MOST_TOKENS

    @property
    def _llm_type(self) -> str:
        return "mathcite-local"

    def _stream(self, messages: list[BaseMessage], *_: Any, **__: Any) -> Iterator[ChatGenerationChunk]:
        # A turn's marks, such as <|im_end|>, must stay text when a passage or a question has them.
        turns = [
            {"role": turn["role"], "content": str(turn["content"]).replace("<|", "< |")}
            for turn in convert_to_openai_messages(messages)
        ]
        for piece in self.runtime.pieces(turns, self.max_tokens):
            yield ChatGenerationChunk(message=AIMessageChunk(content=piece))

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return generate_from_stream(self._stream(messages))


def _converted(name: str) -> Path:
    """The folder of the int8 model, which is made once and kept in the hub's cache."""
    from huggingface_hub import cached_assets_path

    source = Path(name).expanduser()
    if (source / "genai_config.json").exists():
        return source
    stamp = f"{source.resolve()} {source.stat().st_mtime}" if source.is_dir() else name
    return cached_assets_path("mathcite", "local") / f"{source.name}-{zlib.crc32((stamp + _CONVERSION).encode()):x}"


def _convert(name: str, folder: Path) -> None:
    from huggingface_hub import snapshot_download

    source = Path(name).expanduser()
    weights = source if source.is_dir() else snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*")
    print(f"Preparing {name} for this computer. This is done once, and takes a minute or two.", file=sys.stderr)
    with TemporaryDirectory(dir=folder.parent) as scratch:  # so that no other process sees half of it
        places = ["-i", str(weights), "-o", f"{scratch}/model", "-c", f"{scratch}/cache"]
        command = [sys.executable, "-P", "-m", "onnxruntime_genai.models.builder", *places, *_CONVERSION.split()]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise MathciteError(done.stderr.strip().rpartition("\n")[2] or "converting it ran out of memory")
        Path(scratch, "model").rename(folder)


@cache
def _load(name: str) -> LocalChat:
    folder = _converted(name)
    if not folder.exists():
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _convert(name, folder)
    return LocalChat(model_name=name, runtime=_Runtime(folder))


def local_model(name: str = "") -> LocalChat:
    """`name` is a model on the hub, or a folder."""
    if find_spec("onnxruntime_genai") is None:
        raise MathciteError("a local model needs torch and onnxruntime-genai: run `make install-models`")
    faults = []
    with _LOADING:
        # One that is already here comes first, so that only the first use touches the network.
        for each in [name] if name else sorted(DEFAULTS, key=lambda each: not _converted(each).exists()):
            try:
                return _load(each)
            except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
                cause = str(error).strip().partition("\n")[0]
                faults.append(f"{each} can't be downloaded or loaded: {cause}")
    raise MathciteError("; ".join(faults))
