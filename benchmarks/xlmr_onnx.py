#!/usr/bin/env python3
"""XLM-R base as a token classifier in ONNX Runtime int8, for timing only.

    xlmr_onnx.py build MODEL.onnx
    xlmr_onnx.py tag MODEL.onnx < text.txt

The encoder has the published weights. The head is untrained, so its labels mean nothing. The graph
uses the fused attention, layer norm and GELU that ONNX Runtime's own optimiser would put in.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

NAME, LAYERS, HEADS, WIDTH, LABELS = "FacebookAI/xlm-roberta-base", 12, 12, 768, 9


def build(path: str) -> None:
    from onnx import TensorProto, helper, numpy_helper, save
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from safetensors.numpy import load_file

    tensors = load_file(hf_hub_download(NAME, "model.safetensors"))
    nodes, weights = list[Any](), list[Any]()

    def node(kind: str, *inputs: Any, fused: bool = False, **options: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                weights.append(numpy_helper.from_array(value, f"weights{len(weights)}"))
            names.append(value if isinstance(value, str) else weights[-1].name)
        name, domain = f"node{len(nodes)}", "com.microsoft" if fused else None
        nodes.append(helper.make_node(kind, names, [name], name, domain=domain, **options))
        return name

    def pair(layer: str) -> tuple[Any, Any]:
        return tensors[f"roberta.{layer}.weight"], tensors[f"roberta.{layer}.bias"]

    def add_and_norm(x: str, skip: str, block: str) -> str:
        weight, bias = pair(f"{block}.dense")
        projected, norm = node("MatMul", x, weight.T), pair(f"{block}.LayerNorm")
        return node("SkipLayerNormalization", projected, skip, *norm, bias, fused=True)

    tables = [tensors[f"roberta.embeddings.{n}_embeddings.weight"] for n in ("word", "position")]
    x = node("Add", node("Gather", tables[0], "ids"), node("Gather", tables[1], "positions"))
    x = node("Add", x, tensors["roberta.embeddings.token_type_embeddings.weight"])
    x = node("LayerNormalization", x, *pair("embeddings.LayerNorm"))
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = [pair(f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        weight, bias = (np.concatenate(stack) for stack in zip(*parts, strict=True))
        attended = node("Attention", x, weight.T, bias, fused=True, num_heads=HEADS)
        x = add_and_norm(attended, x, f"{layer}.attention.output")
        weight, bias = pair(f"{layer}.intermediate.dense")
        wide = node("BiasGelu", node("MatMul", x, weight.T), bias, fused=True)
        x = add_and_norm(wide, x, f"{layer}.output")
    scores = node("MatMul", x, np.eye(WIDTH, LABELS, dtype=np.float32))

    describe = helper.make_tensor_value_info
    inputs = [describe(name, TensorProto.INT64, [1, "length"]) for name in ("ids", "positions")]
    outputs = [describe(scores, TensorProto.FLOAT, [1, "length", LABELS])]
    graph = helper.make_graph(nodes, NAME, inputs, outputs, weights)
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder) / "f32.onnx"
        save(helper.make_model(graph, opset_imports=sets, ir_version=8), exact)
        options = {"DefaultTensorType": TensorProto.FLOAT}
        quantize_dynamic(exact, path, weight_type=QuantType.QInt8, extra_options=options)


def tag(path: str) -> None:
    """Tags each line by itself, so that no time goes to padding."""
    tokenizer = Tokenizer.from_file(hf_hub_download(NAME, "tokenizer.json", local_files_only=True))
    tokenizer.enable_truncation(512)
    session = onnxruntime.InferenceSession(path)
    for line in sys.stdin:
        ids = np.array([tokenizer.encode(line).ids])
        (scores,) = session.run(None, {"ids": ids, "positions": np.arange(ids.size)[None] + 2})
        print(*scores[0].argmax(axis=1))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["build", model]:
            hf_hub_download(NAME, "tokenizer.json")
            build(model)
        case ["tag", model]:
            tag(model)
        case _:
            raise SystemExit(__doc__)
