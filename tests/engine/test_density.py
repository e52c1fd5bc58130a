import cirq
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qnnc.engine import density
from qnnc.engine.circuit import DEPOLARISE, RELAX, RZZ, Circuit, Step
from qnnc.fitting.examples import Examples
from qnnc.fitting.simulate import run
from tests.engine import circuits
from tests.engine.circuits import COLUMNS, PARAMETERS, random_readout, random_steps


def noisy_case(seed, width, first=0):
    rng, steps = np.random.default_rng(seed), []
    for step in random_steps(rng, width, 14, first=first, relaxed=False):
        if step.kind < RZZ and rng.random() < 0.3:
            step = Step(*step[:3], offset=rng.integers(-4, 5) * np.pi / 2)
        steps += [
            step,
            Step(DEPOLARISE, *step[1:3], factor=0.95),
            Step(RELAX, step[1], step[1], factor=0.9, offset=0.8),
        ]
    readout = random_readout(rng, width, 2)
    program = density.assemble(Circuit.of(steps, width), readout)
    return steps, readout, program, rng.normal(size=first + PARAMETERS), rng.normal(size=(3, COLUMNS))


def channel(step, theta, row):
    qubits = [cirq.LineQubit(int(wire)) for wire in dict.fromkeys(step[1:3])]
    if step.kind == DEPOLARISE:
        return cirq.depolarize((1 - step.factor) * (1 - 0.25 ** len(qubits)), len(qubits)).on(*qubits)
    if step.kind == RELAX:
        dephasing = cirq.phase_damp(1 - step.offset**2 / step.factor)
        return [cirq.amplitude_damp(1 - step.factor).on(*qubits), dephasing.on(*qubits)]
    return circuits.cirq_operation(step, theta, row)


@given(st.integers(0, 2**32 - 1), st.integers(1, 5))
def test_noisy_outputs_match_cirq(seed, width):
    steps, readout, program, theta, rows = noisy_case(seed, width)
    circuit = cirq.Circuit(channel(step, theta, rows[2]) for step in steps)
    result = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(
        circuit, qubit_order=cirq.LineQubit.range(width)
    )
    expected = circuits.cirq_outputs(result.final_density_matrix, readout)
    np.testing.assert_allclose(run(program, theta, rows)[2], expected, atol=1e-10)


@given(st.integers(0, 2**32 - 1), st.integers(1, 5))
def test_noisy_gradients_match_finite_differences(seed, width):
    _, _, program, theta, rows = noisy_case(seed, width, first=6)
    examples = Examples.of(rows, np.eye(2)[[0, 1, 1]], softmax=True, dtype=np.float64)
    circuits.assert_gradient_matches_finite_differences(examples.problem(program), theta)
