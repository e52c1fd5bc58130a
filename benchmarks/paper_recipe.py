"""Times the paper's `dual_annealing` call on qnnc's engine and on Qiskit's `Operator`.

    python benchmarks/paper_recipe.py

Both get the same teacher, student, settings and seed. Times are CPU seconds on one thread.
"""

import time

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import Operator
from scipy.optimize import dual_annealing
from threadpoolctl import threadpool_limits

from qnnc.ansatz import layered
from qnnc.fitting.optimisers import Optimiser
from qnnc.fitting.unitaries import distance_problem, unitary_of

CASES = (("c15", 7, "c15", 2), ("c15", 7, "c15", 4), ("c6", 2, "c9", 6), ("c6", 2, "c2", 6))
SETTINGS = {"initial_temp": 5230.0, "restart_temp_ratio": 2e-5, "visit": 2.62, "accept": -5.0, "maxfun": 1000}


def on_engine(student, target):
    fit = Optimiser("dual-annealing").run(
        distance_problem(student, target), len(student.weights), np.random.default_rng(0)
    )
    return fit.loss, fit.evaluations


def on_qiskit(student, target):
    circuit, angles = QuantumCircuit(4), ParameterVector("w", len(student.weights))
    for name, qubits, symbols in student.model.gates:
        # Qiskit's qubit 0 is the least significant bit, and Cirq's the most.
        getattr(circuit, name)(*(angles[student.positions[s]] for s in symbols), *(3 - q for q in qubits))

    def distance(theta):
        return 1 - abs(np.vdot(target, Operator(circuit.assign_parameters(theta)).data)) / len(target)

    fit = dual_annealing(distance, [(-np.pi, np.pi)] * len(angles), seed=np.random.default_rng(0), **SETTINGS)
    return fit.fun, fit.nfev


def timed(method, student, target):
    start = time.process_time()
    loss, calls = method(student, target)
    return time.process_time() - start, loss, calls


def main():
    on_engine(layered("c2", 2, 1), np.eye(4))  # loads the compiled kernel
    print("| Teacher to student | qnnc: s, d, calls | Qiskit: s, d, calls | Speed-up |\n|---|---|---|---|")
    for teacher_name, teacher_layers, name, layers in CASES:
        teacher, student = layered(teacher_name, 4, teacher_layers), layered(name, 4, layers)
        target = unitary_of(teacher.bind(teacher.random_weights(np.random.default_rng(0))).gates, range(4))
        ours, theirs = (timed(method, student, target) for method in (on_engine, on_qiskit))
        cells = " | ".join("{:.3f}, {:.3f}, {}".format(*run) for run in (ours, theirs))
        print(
            f"| {teacher_name}x{teacher_layers} to {name}x{layers} | {cells} | {theirs[0] / ours[0]:.0f}x |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
