"""Random compilations, heavy on corner cases. Teachers are Qiskit circuits, so Qiskit is their reference."""

from dataclasses import dataclass

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Gate, Parameter, ParameterVector
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import SparsePauliOp, Statevector

from qnnc.targets.registry import registry_names

GATES = [g for g in get_standard_gate_name_mapping().values() if isinstance(g, Gate) and g.num_qubits]
NOISE = "[calibration]\ntwo_qubit_error = 0.02\none_qubit_error = 0.001\nreadout_error = 0.03\n"
DEVICES = {
    "lone": 'gates = ["rz", "sx"]\nqubits = 1\n',
    "pair": 'gates = ["rz", "rx", "iswap"]\nqubits = 2\n' + NOISE,
    "islands": 'gates = ["rz", "sx", "x", "cz"]\nqubits = 6\ncouplers = [[0, 1], [1, 2], [4, 5]]\n' + NOISE,
    "one-way": 'gates = ["u1", "u2", "u3", "cx"]\ndirected = true\ncouplers = [[7, 3], [3, 9], [2, 3]]\n',
    "root": 'gates = ["rz", "sx", "sqrt_iswap"]\ncouplers = [[0, 1], [1, 2], [2, 3], [3, 4]]\n' + NOISE,
}
TARGETS = [*registry_names(), *DEVICES, "fake_manila", "fake_yorktown", "fake_armonk", "fake_kyoto"]
RECIPE = """
[[pass]]
name = "template"
when = ["ansatz"]
starts = 2
calls = 50
[[pass]]
name = "blocks"
when = ["unitary", "certified", "wide"]
effort = 0.02
[[pass]]
name = "distil"
when = ["accuracy", "predictions", "outputs"]
effort = 0.015
rows = 256
[[pass]]
name = "finetune"
angles = false
seconds = 0.02
[[pass]]
name = "pulses"
seconds = 0.03
[[pass]]
name = "finetune"
seconds = 0.03
"""


@dataclass
class RandomJob:
    """`read[k]` is the qubit of bit k. An observable is a list of (coefficient, {bit: letter})."""

    circuit: QuantumCircuit
    inputs: list
    read: list
    observables: list
    target: str
    options: dict

    def bound(self, row):
        gates = self.circuit.remove_final_measurements(inplace=False)
        return gates.assign_parameters(dict(zip(self.inputs, row, strict=True)), strict=False)

    def outputs(self, features):
        terms = [
            [("".join(p.values()), [self.read[k] for k in p], c) for c, p in observable]
            for observable in self.observables
        ]
        sums = [SparsePauliOp.from_sparse_list(t, self.circuit.num_qubits) for t in terms]
        states = (Statevector(self.bound(row)) for row in features)
        return np.array([[state.expectation_value(s).real for s in sums] for state in states])


def pick(rng, *options):
    return options[rng.integers(len(options))]


def random_job(seed):
    rng = np.random.default_rng(seed)
    target = pick(rng, *TARGETS)
    room = {"lone": 1, "fake_armonk": 1, "pair": 2}.get(target, 4)
    width = min(pick(rng, 1, 2, 3, 3, 4), room + (rng.random() < 0.1))
    count = pick(rng, 0, 1, 2, 2, 3, 3, 4, 4)
    inputs = pick(rng, list(ParameterVector("x", count)), [Parameter(name) for name in "wbtä"[:count]])
    circuit = _circuit(rng, width, inputs, entangles=rng.random() < (0.3 if target == "fake_kyoto" else 0.9))
    inputs = [symbol for symbol in inputs if symbol in circuit.parameters]
    read = list(range(width))
    if rng.random() < 0.4:
        read = rng.permutation(width)[: rng.integers(1, width + 1)].tolist()
        circuit = QuantumCircuit(width, len(read)).compose(circuit)
        circuit.measure(read, range(len(read)))
    job = RandomJob(circuit, inputs, read, [[(1.0, {k: "Z"})] for k in range(len(read))], target, {})
    job.options = {"inputs": [symbol.name for symbol in inputs] or None, "seed": int(rng.integers(9))}
    if rng.random() < 0.5:
        job.observables = [_observable(rng, len(read)) for _ in range(rng.integers(1, 4))]
        job.options["observables"] = list(map(_text, job.observables))
    _add_request(rng, job)
    return job


def _circuit(rng, width, inputs, *, entangles):
    circuit, busy = QuantumCircuit(width), max(1, width - (rng.random() < 0.2))
    gates = [gate for gate in GATES if gate.num_qubits <= (min(busy, 3) if entangles else 1)]
    for layer in range(pick(rng, 0, 1, 2, 3, 3, 4)):
        for k, symbol in enumerate(inputs if layer == 0 or rng.random() < 0.2 else ()):
            angle = pick(rng, *[symbol] * 9, 2 * symbol + 1, symbol * inputs[0], symbol.sin())
            if rng.random() < 0.15:
                _append(rng, circuit, pick(rng, *(g for g in gates if g.params)), busy, angle)
            else:
                pick(rng, circuit.ry, circuit.ry, circuit.rx, circuit.rz)(angle, k % busy)
        for qubit in range(busy):
            circuit.u(*rng.uniform(-3, 3, 3), qubit)
        for _ in range(busy):
            _append(
                rng, circuit, pick(rng, *gates), busy, pick(rng, 0.0, np.pi, 1e-9, *rng.uniform(-3, 3, 5))
            )
        for qubit in range((busy - 1) * entangles):
            circuit.cx(qubit, qubit + 1)
    for symbol in inputs[:1] * (rng.random() < 0.2):
        circuit.rz(symbol, width - 1)  # no Z can see it
    return circuit


def _append(rng, circuit, gate, busy, angle):
    angles = [angle, *rng.uniform(-3, 3, 3)][: len(gate.params)]
    circuit.append(gate.base_class(*angles), rng.permutation(busy)[: gate.num_qubits].tolist())


def _observable(rng, bits):
    letters = pick(rng, "Z", "Z", "XYZ")

    def product():
        chosen = rng.permutation(bits)[: pick(rng, 0, 1, 1, 1, 2, 3)]
        return {int(k): pick(rng, *letters) for k in chosen}

    return [(pick(rng, 1.0, 1.0, 1.0, -0.5, 0.0, 300.0), product()) for _ in range(pick(rng, 1, 1, 2, 3))]


def _text(observable):
    return " ".join(f"{c:+}" + "".join(f"*{p}{k}" for k, p in product.items()) for c, product in observable)


def _add_request(rng, job):
    options, modes = job.options, [None, None, "unitary", "outputs"]
    if rng.random() < 0.7:
        scores, scale = pick(rng, 1, 2, 3), pick(rng, 1, 1, 4, 4, 4, 0, 1e-6, 1e9)
        weights, bias = rng.normal(size=(scores, len(job.observables))), 0.2 * rng.normal(size=scores)
        options["head"] = {"weights": scale * weights, "bias": scale * bias}
    if job.inputs and rng.random() < 0.85:
        labelled, shape = (
            "head" in options and pick(rng, 0, 0, 0, 0, *range(1, 7)),
            pick(rng, *["plain"] * 4, *_SHAPES),
        )
        options["data"] = _rows(rng, job, pick(rng, 1, 2, 5, 12, 60, 60, 150), shape, labelled)
        if rng.random() < 0.5:
            options["validation"] = _rows(
                rng, job, pick(rng, 1, 5, 20, 20), pick(rng, shape, "plain"), labelled
            )
        modes += [None, None, None, "predictions"] * ("head" in options)
    options |= {
        "keep": pick(rng, *modes),
        "tolerance": pick(rng, None, None, None, None, 0, 1e-3, 0.05, 0.2, 5),
        "max_two_qubit": pick(rng, None, None, None, None, None, 0, 2, 6, 1000),
        "freeze_head": rng.random() < 0.3,
        "freeze_encoder": rng.random() < 0.3,
        "permute": rng.random() < 0.6,
        "shots": pick(rng, 1024, 1024, 1024, 1),
        **({"ansatz": pick(rng, "c2", "c9"), "layers": 1} if rng.random() < 0.08 else {}),
    }


_SHAPES = {
    "plain": lambda x: x,
    "one constant": lambda x: np.column_stack([np.full(len(x), 0.3), x[:, 1:]]),
    "all constant": lambda x: 0 * x,
    "binary": np.sign,
    "huge": lambda x: 1e3 * x,
    "tiny": lambda x: 1e-7 * x,
    "offset": lambda x: 1e3 + x,
}


def _rows(rng, job, count, shape, labelled):
    """`labelled` is 0 for no labels, 1 for a single one, 2 for the teacher's distorted, or else its own."""
    features = _SHAPES[shape](rng.uniform(-1, 1, (count, len(job.inputs))))
    if not labelled:
        return features, None
    head = job.options["head"]
    scores = job.outputs(features) @ head["weights"].T + head["bias"]
    if scores.shape[1] == 1:
        return features, scores[:, 0] * {1: 0, 2: 1e6}.get(labelled, 1) + 0.25
    return features, {1: np.zeros(count, int), 2: scores.argmin(1)}.get(labelled, scores.argmax(1))
