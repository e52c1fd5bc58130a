import cirq
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from qnnc.engine.circuit import CZ, RY, Circuit, Readout, Step
from qnnc.engine.objective import evaluate
from qnnc.engine.overlap import Overlap
from qnnc.engine.statevector import assemble
from qnnc.fitting.examples import Examples
from qnnc.fitting.optimise import minimise
from qnnc.fitting.simulate import run
from tests.engine import circuits
from tests.engine.circuits import COLUMNS, PARAMETERS, random_readout, random_steps

seeds, widths = st.integers(0, 2**32 - 1), st.integers(1, 6)


def random_case(seed, width, *, dense, first=0):
    rng = np.random.default_rng(seed)
    steps = random_steps(rng, width, 20, first=first)
    steps += random_steps(rng, width, 90 * dense, first=first, uploads=False)
    readout = random_readout(rng, width, 2)
    program = assemble(Circuit.of(steps, width), readout, rows=10**6 * dense)
    return steps, readout, program, rng.normal(size=first + PARAMETERS), 3 * rng.normal(size=(11, COLUMNS))


@given(seeds, widths, st.booleans())
def test_outputs_match_cirq(seed, width, dense):
    steps, readout, program, theta, rows = random_case(seed, width, dense=dense)
    found = run(program, theta, rows)
    for k in (0, 10):
        circuit = cirq.Circuit(circuits.cirq_operation(step, theta, rows[k]) for step in steps)
        state = circuit.unitary(cirq.LineQubit.range(width))[:, 0]
        expected = circuits.cirq_outputs(np.outer(state, state.conj()), readout)
        np.testing.assert_allclose(found[k], expected, atol=1e-12)


def test_a_long_fixed_run_becomes_a_matrix():
    assert random_case(0, 4, dense=True)[2].tail_size == 16


@given(seeds, widths, st.booleans(), st.booleans())
def test_gradients_match_finite_differences(seed, width, dense, softmax):
    _, _, program, theta, rows = random_case(seed, width, dense=dense, first=9)
    targets = np.random.default_rng(seed).dirichlet(np.ones(3), len(rows))
    examples = Examples.of(rows, targets, softmax=softmax, dtype=np.float64)
    circuits.assert_gradient_matches_finite_differences(
        examples.problem(program, np.array([0.1, 0.2])), theta
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-11)])
def test_the_loss_is_the_cross_entropy(dtype, tolerance):
    _, _, program, theta, rows = random_case(1, 4, dense=True, first=9)
    targets, head = np.random.default_rng(1).dirichlet(np.ones(3), len(rows)), theta[:9].reshape(3, 3)
    scores = run(program, theta, rows) @ head[:, :2].T + head[:, 2]
    problem = Examples.of(rows, targets, softmax=True, dtype=dtype).problem(program)
    expected = -(targets * log_softmax(scores, axis=1)).sum(1).mean()
    assert evaluate(problem, theta, np.empty_like(theta)) == pytest.approx(expected, abs=tolerance)


def test_a_wide_shallow_circuit_runs_on_its_light_cones():
    steps = [Step(RY, w, w, column=0, factor=1) for w in range(100)] + [
        Step(CZ, w, w + 1) for w in range(0, 100, 2)
    ]
    readout = Readout.of([[(1.0, [(wire, 1)])] for wire in range(100)], 100)
    found = run(assemble(Circuit.of(steps, 100), readout, 1), np.zeros(0), np.array([[0.3]]))
    np.testing.assert_allclose(found, np.sin(0.3) * np.cos(0.3))


@given(seeds, st.integers(1, 5))
def test_the_distance_matches_cirq_and_finite_differences(seed, width):
    rng = np.random.default_rng(seed)
    steps, theta = random_steps(rng, width, 30, uploads=False), rng.normal(size=PARAMETERS)
    target = cirq.testing.random_unitary(2**width, random_state=seed)
    ours = cirq.Circuit(circuits.cirq_operation(s, theta) for s in steps).unitary(cirq.LineQubit.range(width))
    problem = Overlap.of(Circuit.of(steps, width), target)
    expected = 1 - abs(np.vdot(target, ours)) / 2**width
    assert evaluate(problem, theta, np.empty_like(theta)) == pytest.approx(expected, abs=1e-12)
    circuits.assert_gradient_matches_finite_differences(problem, theta)


def test_the_optimiser_finds_a_one_qubit_gate():
    circuit = Circuit.of([Step(kind, 0, 0, k, factor=1) for k, kind in enumerate((2, 1, 2))], 1)
    problem = Overlap.of(circuit, cirq.testing.random_unitary(2, random_state=0))
    fit = minimise(problem, np.array([0.1, 0.5, 0.2]), steps=200, goal=1e-13)
    assert fit.reason == "reached"
    assert evaluate(problem, fit.theta, np.empty(3)) <= 1e-13
