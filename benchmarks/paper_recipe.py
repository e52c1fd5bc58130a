"""Times the paper's `dual_annealing` call on qnnc's engine and on Qiskit's `Operator`.

    python benchmarks/paper_recipe.py

Both get the same teacher, student, settings and seed. Times are CPU seconds on one thread. A second table
compares the recipes' optimisers.
"""

import time

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import Operator
from scipy.optimize import dual_annealing
from threadpoolctl import threadpool_limits

from qnnc.ansatz import layered
from qnnc.compiler.recipe import read_recipe
from qnnc.engine.objective import evaluate
from qnnc.fitting.optimisers import Optimiser
from qnnc.fitting.unitaries import distance_problem, unitary_of
from qnnc.passes.template import template

CASES = (("c15", 7, "c15", 2), ("c15", 7, "c15", 4), ("c6", 2, "c9", 6), ("c6", 2, "c2", 6))
RECIPES = ("paper", "paper-l1", "paper-l2", "paper-nelder-mead", "paper-evolution", "paper-bfgs", "default")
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


def compare_with_qiskit():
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


def compare_recipes(seeds=10):
    print("\n| Recipe | d, c15x7 to c15x4 | s |\n|---|---|---|")
    teacher, student = layered("c15", 4, 7), layered("c15", 4, 4)
    rngs = [np.random.default_rng(seed) for seed in range(seeds)]
    targets = [unitary_of(teacher.bind(teacher.random_weights(rng)).gates, range(4)) for rng in rngs]
    for recipe in RECIPES:
        options = template.__kwdefaults__ | read_recipe(recipe)[0].options
        search, gaps = Optimiser(options["optimiser"], options["starts"], options["calls"]), []
        start = time.process_time()
        for seed, target in enumerate(targets):
            problem = distance_problem(student, target, options["distance"])
            fit = search.run(problem, len(student.weights), np.random.default_rng([seed, 1]))
            gaps.append(evaluate(distance_problem(student, target), fit.theta, np.zeros(len(fit.theta))))
        print(f"| `{recipe}` | {np.mean(gaps):.3f} | {(time.process_time() - start) / seeds:.2f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_with_qiskit()
        compare_recipes()
