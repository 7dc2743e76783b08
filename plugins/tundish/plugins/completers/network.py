"""A small neural network.

It is written out in numpy because the transfer check trains it sixty times a target, and
scikit-learn's spends most of each small step on bookkeeping.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tundish.contracts.completer import Completer, Estimate, Examples
from tundish.contracts.detector import Matrix, State

Array = NDArray[Any]
Layers = list[tuple[Array, Array]]

_BATCH = 64
_RATE = 0.02
_DECAY = 0.1


class Network(Completer):
    """A neural network with two hidden layers, trained by back-propagation with AdamW."""

    name = "network"

    width: int = Field(32, ge=1, le=1024, description="Units in each hidden layer.")
    steps: int = Field(300, ge=1, description="Training steps, of 64 rows each.")

    def fit(self, examples: Examples, seed: int) -> State:
        origin = examples.rows.mean(axis=0)
        centre = examples.values.mean(axis=0)
        scale = examples.values.std()
        rows = (examples.rows - origin).astype(np.float32)
        values = ((examples.values - centre) / (scale or 1)).astype(np.float32)
        layers = self._train(rows, values, np.random.default_rng(seed))
        return {"layers": layers, "origin": origin, "centre": centre, "scale": scale}

    def predict(self, state: State, rows: Matrix) -> Estimate:
        answers = _forward(state["layers"], rows - state["origin"])[-1]
        return Estimate(state["centre"] + state["scale"] * answers)

    def _train(self, rows: Array, values: Array, random: np.random.Generator) -> Layers:
        sizes = [rows.shape[1], self.width, self.width, values.shape[1]]
        # The layers are views of one vector, so that a step updates them all at once.
        total = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
        flat, slope, drift, power = np.zeros((4, total), np.float32)
        layers, slopes = _views(flat, sizes), _views(slope, sizes)
        for weights, _ in layers:
            weights[:] = random.normal(0, len(weights) ** -0.5, weights.shape)
        for step, batch in enumerate(random.integers(len(rows), size=(self.steps, _BATCH))):
            _backward(layers, slopes, _forward(layers, rows[batch]), values[batch])
            drift += 0.1 * (slope - drift)
            power += 0.01 * (slope * slope - power)
            rate = _RATE * (1 - step / self.steps)
            flat -= rate * (drift / np.sqrt(power + 1e-8) + _DECAY * flat)
        return layers


def _views(flat: Array, sizes: list[int]) -> Layers:
    layers = []
    for inputs, outputs in pairwise(sizes):
        block, flat = np.split(flat, [(inputs + 1) * outputs])
        layers.append((block[outputs:].reshape(inputs, outputs), block[:outputs]))
    return layers


def _forward(layers: Layers, rows: Array) -> list[Array]:
    """The input, then what each layer puts out."""
    signals = [rows]
    for weights, bias in layers[:-1]:
        signals.append(np.maximum(signals[-1] @ weights + bias, 0))
    weights, bias = layers[-1]
    return [*signals, signals[-1] @ weights + bias]


def _backward(layers: Layers, slopes: Layers, signals: list[Array], values: Array) -> None:
    """Fill `slopes` with the gradient of half the sum of squared errors."""
    error = signals[-1] - values
    for depth in reversed(range(len(layers))):
        np.dot(signals[depth].T, error, out=slopes[depth][0])
        error.sum(axis=0, out=slopes[depth][1])
        if depth:
            error = (error @ layers[depth][0].T) * (signals[depth] > 0)
