import cirq
import numpy as np
import pytest

from qnnc.ansatz import perceptron
from qnnc.fitting.training import Network
from qnnc.study.measures import grid, relative_entropy

# The angles that the authors' notebook prints.
TEACHER = [2.71445498, 6.15983847, 0.42413101, 3.25909447, 1.12698153, 6.09894061,
           0.71190692, 2.53589989, 4.63626810, 4.42684603, 2.65608236, 2.17727556]  # fmt: skip
RU = [-1.29812291, 0.40474697, -1.86097443, 0.60238058, 1.88735715, 0.37064767,
      0.17131456, 2.69266775, 0.67383890, 0.49481106, -0.14269316, 0.67648375]  # fmt: skip
QP = [-1.21932501, 0.38320979, 0.77235336, 2.20380734, 4.21354325, 1.11910696,
      0.61743702, 0.00240264, 0.81838043, -0.40763942, 0.83029504, 0.99196275]  # fmt: skip
CELLS = grid(np.full(2, -np.pi), np.full(2, np.pi))


def run(name, weights, points):
    return Network(perceptron(name)).outputs(np.array(weights), np.array(points))


def test_reference_outputs():
    points = [[0, 0], [1, -2]]
    assert run("ru", TEACHER, points).ravel() == pytest.approx([0.267721, 0.992168], abs=1e-6)
    assert run("qp", QP, points).ravel() == pytest.approx([0.950781, 0.910328], abs=1e-6)


def test_reference_relative_entropies():
    teacher = run("ru", TEACHER, CELLS)
    assert relative_entropy(teacher, run("qp", QP, CELLS)) == pytest.approx(0.1098, abs=1e-4)
    assert relative_entropy(teacher, run("ru", RU, CELLS)) == pytest.approx(0.00002, abs=1e-5)
    drawn = (run("ru-drawn", weights, CELLS) for weights in (TEACHER, RU))
    assert relative_entropy(*drawn) == pytest.approx(0.19, abs=0.01)


def test_a_constant_map_has_a_relative_entropy():
    assert relative_entropy(np.ones((100, 1)), np.zeros((100, 1))) == pytest.approx(0)


def test_toffoli_against_cirq():
    toffoli = perceptron("qp").model.circuit.all_operations()
    fixed = [op for op in toffoli if not cirq.is_parameterized(op)]
    a, b, c = cirq.LineQubit.range(3)
    expected = cirq.Circuit(cirq.CX(a, b), cirq.CX(a, b), cirq.TOFFOLI(a, b, c))
    assert cirq.equal_up_to_global_phase(cirq.Circuit(fixed).unitary(), expected.unitary())


@pytest.mark.parametrize(
    ("name", "degree"),
    [("qp-drawn", 1), ("fig4a", 1), ("fig4b", 1), ("fig10", 1), ("ru", 2), ("fig4c", 2), ("deep", 4)],
)
def test_only_uploads_raise_the_frequency(name, degree):
    weights = perceptron(name).random_weights(np.random.default_rng(0))
    line = np.column_stack([np.arange(16) * np.pi / 8, np.full(16, 0.7)])
    spectrum = abs(np.fft.rfft(run(name, weights, line).ravel()))
    assert np.flatnonzero(spectrum > 1e-9).max() == degree
