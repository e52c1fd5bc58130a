import numpy as np
import pytest

from qnnc.ansatz import layered
from qnnc.engine.objective import evaluate
from qnnc.errors import InputError
from qnnc.fitting.optimisers import METHODS, Optimiser
from qnnc.fitting.unitaries import DISTANCES, distance_problem


def reference(distance, u, v):
    trace = np.vdot(u, v)
    gap = abs(v - u * trace / abs(trace))
    return {"hilbert-schmidt": 1 - abs(trace) / len(u), "l1": gap.sum(), "l2": np.linalg.norm(gap)}[distance]


def random_unitary(circuit, rng):
    return circuit.bind(circuit.random_weights(rng)).circuit.unitary()


@pytest.mark.parametrize("width", [2, 5])
@pytest.mark.parametrize("distance", DISTANCES)
def test_distances_and_gradients_against_cirq(distance, width):
    rng, student = np.random.default_rng(0), layered("c19", width, 1)
    target, theta = random_unitary(layered("c2", width, 2), rng), student.random_weights(rng)
    gradient, way = np.zeros(len(theta)), rng.normal(size=len(theta))
    loss = evaluate(distance_problem(student, target, distance), theta, gradient)
    below, at, above = (
        reference(distance, target, student.bind(theta + step * way).circuit.unitary())
        for step in (-1e-6, 0, 1e-6)
    )
    assert loss == pytest.approx(at)
    assert gradient @ way == pytest.approx((above - below) / 2e-6, rel=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_a_reachable_unitary_and_repeats(method):
    student = layered("c2", 2, 1)
    problem = distance_problem(student, random_unitary(student, np.random.default_rng(0)))
    first, second = (Optimiser(method, 2).run(problem, 4, np.random.default_rng(1)) for _ in range(2))
    assert first.loss < 1e-6
    assert evaluate(problem, first.theta, np.zeros(4)) == pytest.approx(first.loss, abs=1e-12)
    assert np.array_equal(first.theta, second.theta)


def test_time_running_out_keeps_the_best_so_far():
    problem = distance_problem(layered("c2", 2, 1), np.eye(4))
    fit = Optimiser("dual-annealing").run(problem, 4, np.random.default_rng(0), lambda: True)
    assert fit.evaluations == 1
    assert 0 < fit.loss < 1


def test_unknown_names():
    with pytest.raises(InputError, match="nelder-mead"):
        Optimiser("sgd")
    with pytest.raises(InputError, match="l1"):
        distance_problem(layered("c2", 2, 1), np.eye(4), "diamond")
