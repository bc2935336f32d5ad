"""Writes the tests' ONNX models, sound and broken: models.py FOLDER"""

import sys
from pathlib import Path

from onnx import TensorProto, helper

FLOAT, DOUBLE, INT64 = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.INT64


def tensor(name, kind=FLOAT, shape=None):
    return helper.make_tensor_value_info(name, kind, shape)


def node(output, operator, *inputs, **attributes):
    return helper.make_node(operator, inputs, output.split(), **attributes)


def constant(name, value, kind=FLOAT):
    return node(name, "Constant", value=helper.make_tensor(name, kind, [], [value]))


def model(nodes, outputs=("action", "confidence"), inputs=None):
    outputs = [tensor(output) if isinstance(output, str) else output for output in outputs]
    graph = helper.make_graph(nodes, "test", inputs or [tensor("x", shape=[2])], outputs)
    whole = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    return whole.SerializeToString()


SURE = constant("confidence", 1)
FIRST = [constant("zero", 0, INT64), node("first", "Gather", "x", "zero")]


def scaled(factor):
    """The action is the input times the factor, and the confidence its first element."""
    scaling = [constant("factor", factor), node("action", "Mul", "x", "factor")]
    return model([*FIRST, *scaling, node("confidence", "Identity", "first")])


def counting(extra_rounds):
    """Adds 1 to the input, as often as its first element says and then some more."""
    steps = [
        constant("one", 1),
        node("after", "Add", "before", "one"),
        node("more", "Identity", "on"),
    ]
    flags = [tensor(name, TensorProto.BOOL, []) for name in ("on", "more")]
    inputs = [tensor("round", INT64, []), flags[0], tensor("before")]
    body = helper.make_graph(steps, "body", inputs, [flags[1], tensor("after")])
    loop = [
        constant("extra", extra_rounds),
        node("sum", "Add", "first", "extra"),
        node("rounds", "Cast", "sum", to=INT64),
        node("action", "Loop", "rounds", "", "x", body=body),
    ]
    return model([*FIRST, *loop, SURE])


NEGATED = node("action", "Neg", "x")
LOOKUP = [node("index", "Cast", "first", to=INT64), node("action", "Gather", "x", "index")]
MODELS = {
    "double": scaled(2),
    "triple": scaled(3),
    "counting": counting(0),
    "slow": counting(5000),
    "root": model([node("action", "Sqrt", "x"), SURE]),
    "lookup": model([*FIRST, *LOOKUP, SURE]),
    "choice": model([node("action", "ArgMax", "x"), SURE], [tensor("action", INT64), "confidence"]),
    "unsure": model([NEGATED], [tensor("action", DOUBLE)], [tensor("x", DOUBLE, [2])]),
    "free": model([NEGATED, SURE], inputs=[tensor("x", shape=["batch", "width"])]),
    "two_heads": model(
        [NEGATED, node("value", "Abs", "x"), constant("trust", 0.5)], ["action", "value", "trust"]
    ),
    "two_inputs": model(
        [node("action", "Add", "x", "y")], ["action"], [tensor(name, shape=[2]) for name in "xy"]
    ),
    "whole_input": model([NEGATED], [tensor("action", INT64)], [tensor("x", INT64, [2])]),
    "wide_confidence": model([NEGATED, node("confidence", "Abs", "x")]),
    "truncated": scaled(2)[:60],
    "empty": b"",
}

for name, content in MODELS.items():
    (Path(sys.argv[1]) / f"{name}.onnx").write_bytes(content)
