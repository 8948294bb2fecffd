"""A small image-to-text model in this process, on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mathcite.hub import converted, model_file
from mathcite.settings import cores

TILE, MAX_TOKENS = 512, 1024
_CONVERSION = 1  # raise it when `idefics` gives other graphs
Floats = NDArray[np.float32]


class State(NamedTuple):
    """Of several texts of one length."""

    chances: Floats  # each next token's log-probability
    past: list[Floats]


def _convert(config: str, weights: str, folder: Path) -> None:
    from mathcite.sources.pages.recognition import idefics

    folder.mkdir()
    (folder / "encoder.onnx").write_bytes(idefics.encoder(config, weights).SerializeToString())
    (folder / "decoder.onnx").write_bytes(idefics.decoder(config, weights, MAX_TOKENS).SerializeToString())


class Runtime:
    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # in case it was imported before this package was
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(cores(), 8)
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or each graph's threads slow the other's
        folder = converted(name, f"int8-{_CONVERSION}", _convert)
        self._encoder, self._decoder = (
            onnxruntime.InferenceSession(folder / f"{part}.onnx", options, ["CPUExecutionProvider"])
            for part in ("encoder", "decoder")
        )
        self.tokenizer = Tokenizer.from_file(model_file(name, "tokenizer.json"))
        _, self._seen, _, _, *self._past = self._decoder.get_inputs()

    def see(self, tile: Image.Image) -> Floats:
        vectors: Floats = self._encoder.run(None, {"tile": np.asarray(tile, np.float32) / 127.5 - 1})[0]
        return vectors

    def start(self, prompt: str, tiles: Sequence[Floats]) -> State:
        """The prompt has an `<image>` for each tile."""
        text = prompt.replace("<image>", "<image>" * len(tiles[0]))
        tokens = np.array([self.tokenizer.encode(text, add_special_tokens=False).ids])
        seen = np.zeros((*tokens.shape, self._seen.shape[-1]), np.float32)
        seen[tokens == self.tokenizer.token_to_id("<image>")] = np.concatenate(tiles)
        return self._run(tokens, seen, [np.zeros((1, x.shape[1], 0, x.shape[3]), np.float32) for x in self._past])

    def step(self, state: State, texts: list[int], tokens: list[int]) -> State:
        """Each of these texts, by its place in the state, continued with its token."""
        is_same = texts == list(range(len(state.chances)))
        past = state.past if is_same else [part[texts] for part in state.past]
        return self._run(np.array(tokens)[:, None], np.zeros((1, 1, self._seen.shape[-1]), np.float32), past)

    def _run(self, tokens: NDArray[np.int64], seen: Floats, past: list[Floats]) -> State:
        length = np.array(past[0].shape[2] + tokens.shape[1], np.int32)
        given = {"tokens": tokens, "seen": seen, "last": np.full(len(tokens), length - 1, np.int32), "length": length}
        chances, *present = self._decoder.run(None, given | {x.name: y for x, y in zip(self._past, past, strict=True)})
        return State(chances, present)
