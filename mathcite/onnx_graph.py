"""Building an ONNX graph from a model's published weights, so that it runs without torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
# Seven bits, because processors without VNNI add pairs of products in 16 bits, which eight would overflow.
_LEVELS = 63


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: str | NDArray[Any], also: tuple[str, ...] = (), **options: Any) -> str:
        """Add a node, and return the name of its first output. `also` names the others."""
        names = [self.constant(value) if isinstance(value, np.ndarray) else value for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [f"n{len(self._nodes)}", *also], **options))
        return str(self._nodes[-1].output[0])

    def constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def quick_linear(self, rows: str, weight: NDArray[np.float32]) -> str:
        """In int8, with one range for all the rows."""
        scales = np.abs(weight).max(axis=1) / _LEVELS + 1e-20
        whole = np.ascontiguousarray(np.rint(weight.T / scales).astype(np.int8))
        return self("DynamicQuantizeMatMul", rows, whole, scales, domain=RUNTIME)

    def model(self, inputs: list[ValueInfoProto], outputs: list[str]) -> ModelProto:
        typed = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "model", inputs, typed, self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)
