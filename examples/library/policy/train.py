"""Trains the example's policy, and writes it as an ONNX model: train.py [policy.onnx]

Five small networks each learn to imitate a controller that drives to a goal. They see only goals
that are in front of the robot and near it. The action is their mean, and the confidence falls as
they disagree, which they do about a goal unlike any that they have seen.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

MEMBERS, HIDDEN = 5, 32
STEPS, BATCH = 3000, 128
NEAREST, FARTHEST, WIDEST_BEARING = 0.05, 4.0, 1.3


def lessons(random, *shape):
    """Features (distance, and the bearing's cosine and sine), and the teacher's `v` and `w`."""
    distance = NEAREST + (FARTHEST - NEAREST) * random.random(shape) ** 2
    bearing = random.uniform(-WIDEST_BEARING, WIDEST_BEARING, shape)
    features = np.stack([distance, np.cos(bearing), np.sin(bearing)], -1)
    forward = 0.4 * np.tanh(2 * distance) * np.cos(bearing) ** 2
    return features, np.stack([forward, np.tanh(1.5 * bearing)], -1)


def predict(weights, features):
    """Each member's hidden layer and action."""
    w1, b1, w2, b2 = weights
    hidden = np.maximum(features @ w1 + b1, 0)
    return hidden, hidden @ w2 + b2


def gradients(weights, features, wanted):
    hidden, actions = predict(weights, features)
    at_output = (actions - wanted) / BATCH
    at_hidden = at_output @ weights[2].swapaxes(1, 2) * (hidden > 0)
    return [
        features.swapaxes(1, 2) @ at_hidden,
        at_hidden.sum(1, keepdims=True),
        hidden.swapaxes(1, 2) @ at_output,
        at_output.sum(1, keepdims=True),
    ]


def train(random):
    """Adam, on the squared error. Each member has its own start and its own lessons."""
    shapes = [(3, HIDDEN), (1, HIDDEN), (HIDDEN, 2), (1, 2)]
    weights = [random.normal(0, 0.5, (MEMBERS, *shape)) for shape in shapes]
    moments = [(np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
    for step in range(STEPS):
        rate = 0.02 * (1 - step / STEPS)
        slopes = gradients(weights, *lessons(random, MEMBERS, BATCH))
        for weight, slope, (mean, square) in zip(weights, slopes, moments, strict=True):
            mean[:] += 0.1 * (slope - mean)
            square[:] += 0.01 * (slope**2 - square)
            weight[:] -= rate * mean / (np.sqrt(square) + 1e-8)
    return weights


def tolerated_variance(weights, random):
    """The one that gives a confidence of a half, such that 999 lessons in 1,000 get 0.9 or more."""
    _, actions = predict(weights, lessons(random, 10_000)[0])
    return 9 * np.quantile(actions.var(0).mean(-1), 0.999)


class Graph:
    def __init__(self):
        self.nodes, self.constants = [], []

    def constant(self, value, dtype=np.float32):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def add(self, operator, *inputs, name=None, **attributes):
        name = name or f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name


def add_features(graph):
    """From `goal_x, goal_y, x, y, qz, qw`, where the last two are of the robot's quaternion."""
    add, constant = graph.add, graph.constant
    axes = np.eye(6)

    def combine(*columns):
        return add("MatMul", "observation", constant(np.stack(columns, 1)))

    def turn(vector):
        """By minus half the yaw, which the quaternion holds the cosine and the sine of."""
        across = add("MatMul", vector, constant([[0, -1], [1, 0]]))
        return add("Add", add("Mul", vector, cosine), add("Mul", across, sine))

    sine, cosine = combine(axes[4]), combine(axes[5])
    goal = turn(turn(combine(axes[0] - axes[2], axes[1] - axes[3])))
    distance = add("Max", add("ReduceL2", goal, axes=[1]), constant(1e-6))
    return add("Concat", distance, add("Div", goal, distance), axis=1)


def export(weights, tolerated):
    graph = Graph()
    add, constant = graph.add, graph.constant
    w1, b1, w2, b2 = map(constant, weights)
    hidden = add("Relu", add("Add", add("MatMul", add_features(graph), w1), b1))
    actions = add("Add", add("MatMul", hidden, w2), b2)
    spread = add("Sub", actions, add("ReduceMean", actions, axes=[0], keepdims=0, name="action"))
    variance = add("ReduceMean", add("Mul", spread, spread), keepdims=0)
    add("Div", constant(tolerated), add("Add", variance, constant(tolerated)), name="confidence")

    def tensor(name, *shape):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    inputs, outputs = [tensor("observation", 1, 6)], [tensor("action", 1, 2), tensor("confidence")]
    whole = helper.make_graph(graph.nodes, "policy", inputs, outputs, graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)


def main():
    random = np.random.default_rng(1)
    weights = train(random)
    model = export(weights, tolerated_variance(weights, random))
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, sys.argv[1] if sys.argv[1:] else str(Path(__file__).with_name("policy.onnx")))


if __name__ == "__main__":
    main()
