"""A model whose weights are symbols."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import sympy

from qnnc.model import Gate, Model
from qnnc.model.angles import substituted
from qnnc.model.gates import elementary


class Weights:
    """Hands out fresh symbols, which can never be mistaken for a user's input."""

    def __init__(self, letter: str = "w") -> None:
        self.letter = letter
        self.symbols: list[sympy.Symbol] = []

    def new(self) -> sympy.Symbol:
        self.symbols.append(sympy.Dummy(f"{self.letter}{len(self.symbols)}"))
        return self.symbols[-1]


@dataclass(frozen=True, eq=False)
class Template:
    """The angles of `model` hold its inputs and, linearly, the `weights`."""

    model: Model
    weights: tuple[sympy.Symbol, ...]

    @classmethod
    def loosened(cls, model: Model) -> Template:
        """The model's shape: each trained angle becomes a weight."""
        weights = Weights()
        gates = [
            gate._replace(angles=(weights.new(),)) if is_trained(gate) else gate
            for gate in elementary(model.gates)
        ]
        return cls(model.with_gates(gates), tuple(weights.symbols))

    @property
    def positions(self) -> dict[sympy.Symbol, int]:
        return {symbol: k for k, symbol in enumerate(self.weights)}

    def bind(self, values: Iterable[float]) -> Model:
        numbers = {symbol: float(value) for symbol, value in zip(self.weights, values, strict=True)}
        return self.model.with_gates(
            gate._replace(angles=tuple(substituted(angle, numbers) for angle in gate.angles))
            for gate in self.model.gates
        )

    def random_weights(self, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(0, math.tau, len(self.weights))


def is_trained(gate: Gate) -> bool:
    """Multiples of π/4 are structure, such as a change of basis or part of a Toffoli gate."""
    return not gate.is_symbolic and any(abs(math.remainder(a, math.pi / 4)) > 1e-9 for a in gate.angles)
