"""An Idefics3 model's published weights as two int8 ONNX graphs, so that it runs without torch, and faster."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper
from safetensors import safe_open

from mathcite.onnx_graph import RUNTIME, Graph

_BLOCK = 64  # with one scale a row, the few huge activations would swamp the rest
_FLOAT, _INDEX = TensorProto.FLOAT, TensorProto.INT64
_typed = helper.make_tensor_value_info


class _Graph(Graph):
    def __init__(self, weights_file: str, prefix: str) -> None:
        self._weights, self._prefix = safe_open(weights_file, "numpy"), prefix
        super().__init__()

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        # They are bfloat16, which NumPy knows once onnx has been imported.
        whole = name if name.startswith(("model.", "lm_head.")) else f"{self._prefix}.{name}"
        return np.asarray(self._weights.get_tensor(whole), np.float32)  # type: ignore[no-untyped-call]

    def linear(self, rows: str, weight: NDArray[np.float32]) -> str:
        """Finer than `quick_linear`, and less than half as quick when the rows are many."""
        blocks = weight.reshape(len(weight), -1, _BLOCK)
        scales = np.abs(blocks).max(axis=2) / 127 + 1e-20
        whole = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        shape = {"N": weight.shape[0], "K": weight.shape[1], "bits": 8, "block_size": _BLOCK}
        return self("MatMulNBits", rows, whole, scales, accuracy_level=4, domain=RUNTIME, **shape)


def encoder(config_file: str, weights_file: str) -> ModelProto:
    """From a grey `tile`, with black as -1 and white as 1, the vectors that stand for it in a prompt."""
    whole = json.loads(Path(config_file).read_text())
    config, add = whole["vision_config"], _Graph(weights_file, "model.vision_model")

    def normalized(rows: str, name: str) -> str:
        scale, bias = add[f"{name}.weight"], add[f"{name}.bias"]
        return add("LayerNormalization", rows, scale, bias, epsilon=config["layer_norm_eps"])

    def affine(rows: str, name: str, has_outliers: bool = False) -> str:
        if has_outliers:
            largest = add("Add", add("ReduceMax", add("Abs", rows), np.array([-1])), np.array(1e-12, np.float32))
            product = add("Mul", add.quick_linear(add("Div", rows, largest), add[f"{name}.weight"]), largest)
        else:
            product = add.quick_linear(rows, add[f"{name}.weight"])
        return add("Add", product, add[f"{name}.bias"])

    kernel = add["embeddings.patch_embedding.weight"].sum(axis=1).reshape(config["hidden_size"], -1).T
    places = add["embeddings.position_embedding.weight"] + add["embeddings.patch_embedding.bias"]
    side, square = config["image_size"] // config["patch_size"], whole["scale_factor"]
    # Patches are put square by square, since each square becomes one token.
    order = np.arange(side**2).reshape(side // square, square, -1, square).transpose(0, 2, 1, 3).ravel()
    cut = add("Reshape", "tile", np.array([side, config["patch_size"]] * 2))
    patches = add("Reshape", add("Transpose", cut, perm=[0, 2, 1, 3]), np.array([1, side**2, -1]))
    state = add("Gather", add("Add", add("MatMul", patches, kernel), places), order, axis=1)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layers.{number}"
        rows = normalized(state, f"{layer}.layer_norm1")
        parts = (affine(rows, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        attended = add("MultiHeadAttention", *parts, num_heads=config["num_attention_heads"], domain=RUNTIME)
        state = add("Add", state, affine(attended, f"{layer}.self_attn.out_proj"))
        inner = add("FastGelu", affine(normalized(state, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1"), domain=RUNTIME)
        state = add("Add", state, affine(inner, f"{layer}.mlp.fc2", has_outliers=True))
    projection = add["model.connector.modality_projection.proj.weight"]
    squares = add("Reshape", normalized(state, "post_layernorm"), np.array([-1, projection.shape[1]]))
    return add.model([_typed("tile", _FLOAT, [config["image_size"]] * 2)], [add.linear(squares, projection)])


def decoder(config_file: str, weights_file: str, max_tokens: int) -> ModelProto:
    """From `tokens` and the keys and values before them, the next token's log-probabilities and all keys and values.

    `seen`, which is zero at the other tokens, stands in for the picture's.
    """
    whole = json.loads(Path(config_file).read_text())
    config, add = whole["text_config"], _Graph(weights_file, "model.text_model")
    heads = {"num_heads": config["num_attention_heads"], "kv_num_heads": config["num_key_value_heads"]}

    def normalized(rows: str, name: str) -> str:
        return add("SimplifiedLayerNormalization", rows, add[f"{name}.weight"], epsilon=config["rms_norm_eps"])

    turns = config["rope_theta"] ** -np.linspace(0, 1, config["head_dim"] // 2, endpoint=False)
    rotation = [add.constant(wave(np.outer(range(max_tokens), turns)).astype(np.float32)) for wave in (np.cos, np.sin)]
    table = add["embed_tokens.weight"]
    known = table.astype(np.float16)
    known[whole["image_token_id"]] = 0
    state = add("Add", add("Cast", add("Gather", known, "tokens"), to=_FLOAT), "seen")
    inputs = [
        _typed("tokens", _INDEX, ["beams", "new"]),
        _typed("seen", _FLOAT, [1, "new", config["hidden_size"]]),
        _typed("last", TensorProto.INT32, ["beams"]),
        _typed("length", TensorProto.INT32, []),
    ]
    outputs: list[str] = []
    for number in range(config["num_hidden_layers"]):
        layer = f"layers.{number}"
        past, present = ((f"{age}_keys_{number}", f"{age}_values_{number}") for age in ("past", "present"))
        inputs += [_typed(name, _FLOAT, ["beams", heads["kv_num_heads"], "old", config["head_dim"]]) for name in past]
        outputs += present
        joined = np.concatenate([add[f"{layer}.self_attn.{part}_proj.weight"] for part in "qkv"])
        packed = add.linear(normalized(state, f"{layer}.input_layernorm"), joined)
        given = (packed, "", "", *past, "last", "length", *rotation)
        attended = add("GroupQueryAttention", *given, also=present, do_rotary=1, domain=RUNTIME, **heads)
        state = add("Add", state, add.linear(attended, add[f"{layer}.self_attn.o_proj.weight"]))
        rows = normalized(state, f"{layer}.post_attention_layernorm")
        gate, inner = (add.linear(rows, add[f"{layer}.mlp.{part}_proj.weight"]) for part in ("gate", "up"))
        gated = add("Mul", add("Mul", gate, add("Sigmoid", gate)), inner)
        state = add("Add", state, add.linear(gated, add[f"{layer}.mlp.down_proj.weight"]))
    final = normalized(add("Gather", state, np.array(-1), axis=1), "norm")
    head = table if whole["tie_word_embeddings"] else add["lm_head.weight"]
    return add.model(inputs, [add("LogSoftmax", add.linear(final, head)), *outputs])
