"""A deep block inside a Cirq circuit, shortened by the transformer."""

import itertools

import cirq
import numpy as np
import sympy

import qnnc

qubits, angles = cirq.GridQubit.rect(1, 3), np.random.default_rng(0)
circuit = cirq.Circuit(cirq.ry(sympy.Symbol(f"x{k}")).on(qubit) for k, qubit in enumerate(qubits))
for a, b in 8 * list(itertools.combinations(qubits, 2)):
    circuit += [cirq.CNOT(a, b), cirq.rx(angles.normal()).on(a), cirq.ry(angles.normal()).on(b)]
circuit += cirq.measure(*qubits, key="m")

shorter = qnnc.transformer(circuit, target=cirq.CZTargetGateset())

for name, found in (("before", circuit), ("after", shorter)):
    print(name, sum(len(operation.qubits) == 2 for operation in found.all_operations()), "two-qubit gates")
