"""How much a trained model could have memorised of its rows."""

from collections.abc import Callable

import numpy as np

from qnnc.engine.circuit import NONE, RZZ, Circuit
from qnnc.fitting.simulate import assemble, run
from qnnc.fitting.translate import translate
from qnnc.model import Model

_PRIOR = 3.0  # the curvature, in nats a square radian, from which the data counts as fixing a direction
_STEP = 1e-5
_MOST_ANGLES, _LEAST_ROWS = 1000, 64


def effective_angles(
    model: Model, features: np.ndarray, whiten: Callable[[np.ndarray], np.ndarray], *, rows: int, budget: int
) -> float:
    """The number of trained angles that `rows` rows pin down: Σ w / (w + prior) over the Fisher spectrum.

    Deep circuits with few outputs have many angles that do nothing, so the plain count overstates it.
    That count is the answer only where `budget` simulated rows do not suffice.

    Args:
        whiten: from changes[angle, row, output] on the first rows to units of a label's noise.
    """
    circuit, readout, columns = translate(model)
    circuit, theta = _with_parameters(circuit)
    used = min(len(features), budget // max(len(theta), 1))
    if not 0 < len(theta) <= _MOST_ANGLES or used < min(_LEAST_ROWS, len(features)):
        return len(theta)
    program, values = assemble(circuit, readout, used), columns.values(features[:used])
    moved = np.array([run(program, theta + step, values) for step in _STEP * np.eye(len(theta))])
    slopes = whiten((moved - run(program, theta, values)) / _STEP).reshape(len(theta), -1)
    spectrum = np.linalg.eigvalsh(slopes @ slopes.T).clip(0) * rows / used
    return float(np.sum(spectrum / (spectrum + _PRIOR)))


def _with_parameters(circuit: Circuit) -> tuple[Circuit, np.ndarray]:
    """Fixed angles other than quarter turns become parameters, one for each distinct size."""
    steps, numbers = circuit.steps.copy(), circuit.numbers.copy()
    trained = (steps[:, 0] < RZZ) & (steps[:, 4] == NONE) & (abs(np.sin(2 * numbers[:, 1])) > 1e-9)
    theta, steps[trained, 3] = np.unique(abs(numbers[trained, 1]).round(9), return_inverse=True)
    numbers[trained] = np.column_stack([np.sign(numbers[trained, 1]), np.zeros(trained.sum())])
    return Circuit(steps, numbers, circuit.width), theta
