"""Who plays teacher or student: a perceptron, an ansatz or a user's model."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from qnnc.ansatz import PERCEPTRONS, Template, parse_circuit, perceptron
from qnnc.ansatz.encoders import encoder_gates, network
from qnnc.api.training import MAX_QUBITS
from qnnc.errors import InputError
from qnnc.fitting.training import Network
from qnnc.formats import loading, model_json
from qnnc.formats.binding import named_inputs
from qnnc.formats.circuits import read_circuit
from qnnc.model import Model
from qnnc.study.study import digest

MOST_POSITIVE = 0.8
MAX_DRAWS = 200


@dataclass(frozen=True, eq=False)
class Role:
    """`template` is what a student trains and a random teacher draws. `trained` is a teacher as it is."""

    name: str
    template: Template
    trained: Model | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.template.model.inputs

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.name, model_json.to_dict(self.trained or self.template.model)])

    @cached_property
    def network(self) -> Network:
        return Network(self.template)

    def random_weights(self, features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Redrawn, as in the authors' code, while 80% or more of the first output's values are positive."""
        for _ in range(MAX_DRAWS):
            weights = self.template.random_weights(rng)
            if (self.network.outputs(weights, features)[:, 0] >= 0).mean() < MOST_POSITIVE:
                break
        return weights

    def teacher(self, features: np.ndarray, rng: np.random.Generator) -> Model:
        return self.trained or self.template.bind(self.random_weights(features, rng))


def cast(specs: Sequence[Any], qubits: int = 2, **options: Any) -> list[Role]:
    """A role for each name, file or model. `options` are those of `qnnc.load`, for the files.

    An ansatz has a qubit for each input of the first other role. If there is none, it has `qubits`.
    """
    roles = {k: _role(spec, options) for k, spec in enumerate(specs) if not _circuit(spec)}
    if not 1 <= qubits <= MAX_QUBITS:
        raise InputError(f"--qubits is {qubits}; give from 1 to {MAX_QUBITS}")
    inputs = next((role.inputs for role in roles.values()), tuple(f"x{k}" for k in range(qubits)))
    roles |= {k: _ansatz(spec, inputs) for k, spec in enumerate(specs) if _circuit(spec)}
    names = distinct_names([roles[k].name for k in range(len(specs))], specs)
    return [Role(name, roles[k].template, roles[k].trained) for k, name in enumerate(names)]


def listed_specs(specs: Any, option: str) -> list[Any]:
    """From text with commas, a sequence or one item."""
    if isinstance(specs, str):
        specs = (
            [specs] if os.path.exists(specs) else [part.strip() for part in specs.split(",") if part.strip()]
        )
    found = list(specs) if isinstance(specs, list | tuple) else [specs]
    if not found:
        raise InputError(f"{option} is empty; list at least one, with commas between them")
    return found


def distinct_names(names: list[str], specs: Sequence[Any]) -> list[str]:
    """Different things with one name are numbered, so that their rows are never averaged together."""
    seen: dict[str, list[Any]] = {}
    for name, spec in zip(names, specs, strict=True):
        if spec not in seen.setdefault(name, []):
            seen[name].append(spec)
    return [
        name if len(seen[name]) == 1 else f"{name} #{seen[name].index(spec) + 1}"
        for name, spec in zip(names, specs, strict=True)
    ]


def _circuit(spec: Any) -> tuple[str, int] | None:
    return parse_circuit(spec) if isinstance(spec, str) else None


def _ansatz(spec: str, inputs: Sequence[str]) -> Role:
    """With the perceptrons' encoding, so that only the trained part differs."""
    encoder = encoder_gates("x", list(map(sympy.Symbol, inputs)))
    return Role(spec.lower(), network(encoder, inputs, *parse_circuit(spec) or ("", 0)))


def _role(spec: Any, options: dict[str, Any]) -> Role:
    if isinstance(spec, str) and spec.lower() in PERCEPTRONS:
        return Role(spec.lower(), perceptron(spec.lower()))
    is_path = isinstance(spec, str | os.PathLike)
    if is_path and not os.path.exists(spec):
        raise InputError(
            f"{spec}: there is no such file or model; give a model's file or folder, an ansatz such as "
            f"c6x2, or one of {', '.join(PERCEPTRONS)}"
        )
    name = str(spec) if is_path else "model"
    template = _untrained(Path(spec), options) if is_path else None
    trained = None if template else loading.load(spec, **options).model
    role = Role(name, template or Template.loosened(trained), trained)  # type: ignore[arg-type]
    if not role.inputs:
        raise InputError(
            f"{name}: the model has no inputs, so it predicts nothing; give one that encodes data"
        )
    return role


def _untrained(path: Path, options: dict[str, Any]) -> Template | None:
    """A circuit file whose weights are still symbols: those that `inputs` does not name."""
    if not options.get("inputs") or options.get("weights") is not None:
        return None
    if path.is_dir() or model_json.is_model_file(path):
        return None
    source = read_circuit(path)
    inputs = named_inputs(options["inputs"], source.symbols)
    weights = [name for name in source.symbols if name not in inputs]
    if not weights:
        return None
    options = options | {"inputs": source.symbols, "data": None}
    model = loading.load(source, **options).model
    return Template(model.with_fields(inputs=inputs), tuple(map(sympy.Symbol, weights)))
