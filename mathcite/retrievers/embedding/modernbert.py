"""A ModernBERT encoder's published weights as an int8 ONNX graph, so that it runs without torch, and faster."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper
from safetensors.numpy import load_file

from mathcite.onnx_graph import RUNTIME, Graph


class _Graph(Graph):
    def linear_by_token(self, rows: str, weight: NDArray[np.float32]) -> str:
        """With a range for each token, where one for the whole text would be set by a few huge values."""
        largest = self("Add", self("ReduceMax", self("Abs", rows), np.array([-1])), np.array(1e-12, np.float32))
        return self("Mul", self.quick_linear(self("Div", rows, largest), weight), largest)


def convert(config_file: str, weights_file: str, max_tokens: int) -> ModelProto:
    """The graph takes one text's `input_ids`, of shape (1, tokens), and gives a vector for each token."""
    config = json.loads(Path(config_file).read_text())
    # They are bfloat16, which NumPy knows once onnx has been imported.
    weights = {name: value.astype(np.float32) for name, value in load_file(weights_file).items()}
    width, heads = config["hidden_size"], config["num_attention_heads"]
    add = _Graph()

    def normalized(rows: str, name: str) -> str:
        return add("LayerNormalization", rows, weights[f"{name}.weight"], epsilon=config["norm_eps"])

    def rotation(theta: float) -> list[str]:
        angles = np.outer(np.arange(max_tokens), theta ** -np.linspace(0, 1, width // heads // 2, endpoint=False))
        return [add("Identity", wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    rotations = {True: rotation(config["global_rope_theta"]), False: rotation(config["local_rope_theta"])}
    distance = np.abs(np.subtract.outer(np.arange(max_tokens), np.arange(max_tokens)))
    window = np.where(distance <= config["local_attention"] // 2, 0, -1e4).astype(np.float32)[None, None]
    length = add("Shape", "input_ids", start=1)
    window_here = add("Slice", window, np.array([0, 0]), add("Concat", length, length, axis=0), np.array([2, 3]))

    table = weights["embeddings.tok_embeddings.weight"].astype(np.float16)
    state = normalized(add("Cast", add("Gather", table, "input_ids"), to=TensorProto.FLOAT), "embeddings.norm")
    for number in range(config["num_hidden_layers"]):
        layer, is_global = f"layers.{number}", number % config["global_attn_every_n_layers"] == 0
        rows = normalized(state, f"{layer}.attn_norm") if number else state
        *turned, value = (add.quick_linear(rows, part) for part in np.split(weights[f"{layer}.attn.Wqkv.weight"], 3))
        query, key = (
            add("RotaryEmbedding", part, np.array([0]), *rotations[is_global], domain=RUNTIME) for part in turned
        )
        bias = [] if is_global else ["", "", window_here]
        attended = add("MultiHeadAttention", query, key, value, *bias, num_heads=heads, domain=RUNTIME)
        state = add("Add", state, add.quick_linear(attended, weights[f"{layer}.attn.Wo.weight"]))
        rows = normalized(state, f"{layer}.mlp_norm")
        inner, gate = (add.quick_linear(rows, part) for part in np.split(weights[f"{layer}.mlp.Wi.weight"], 2))
        gated = add("Mul", add("Gelu", inner, domain=RUNTIME), gate)
        state = add("Add", state, add.linear_by_token(gated, weights[f"{layer}.mlp.Wo.weight"]))
    tokens = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    return add.model([tokens], [normalized(state, "final_norm")])
