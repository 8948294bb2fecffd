"""A ModernBERT encoder's published weights as an int8 ONNX graph, so that it runs without torch, and faster."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
# Seven bits, because processors without VNNI add pairs of products in 16 bits, which eight would overflow.
_LEVELS = 63


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        names = [self._constant(value) if isinstance(value, np.ndarray) else value for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def linear(self, rows: str, weight: NDArray[np.float32]) -> str:
        scale = np.abs(weight).max(axis=1) / _LEVELS + 1e-20
        whole = np.ascontiguousarray(np.rint(weight.T / scale).astype(np.int8))
        return self("DynamicQuantizeMatMul", rows, whole, scale, domain=_RUNTIME)

    def linear_by_token(self, rows: str, weight: NDArray[np.float32]) -> str:
        """With a range for each token, where one for the whole text would be set by a few huge values."""
        largest = self("Add", self("ReduceMax", self("Abs", rows), np.array([-1])), np.array(1e-12, np.float32))
        return self("Mul", self.linear(self("Div", rows, largest), weight), largest)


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
        *turned, value = (add.linear(rows, part) for part in np.split(weights[f"{layer}.attn.Wqkv.weight"], 3))
        query, key = (
            add("RotaryEmbedding", part, np.array([0]), *rotations[is_global], domain=_RUNTIME) for part in turned
        )
        bias = [] if is_global else ["", "", window_here]
        attended = add("MultiHeadAttention", query, key, value, *bias, num_heads=heads, domain=_RUNTIME)
        state = add("Add", state, add.linear(attended, weights[f"{layer}.attn.Wo.weight"]))
        rows = normalized(state, f"{layer}.mlp_norm")
        inner, gate = (add.linear(rows, part) for part in np.split(weights[f"{layer}.mlp.Wi.weight"], 2))
        gated = add("Mul", add("Gelu", inner, domain=_RUNTIME), gate)
        state = add("Add", state, add.linear_by_token(gated, weights[f"{layer}.mlp.Wo.weight"]))
    output = helper.make_tensor_value_info(normalized(state, "final_norm"), TensorProto.FLOAT, [1, "tokens", width])
    tokens = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    return helper.make_model(
        helper.make_graph(add.nodes, "modernbert", [tokens], [output], add.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
