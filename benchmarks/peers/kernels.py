"""One loss and its gradient in other simulators, in float64.

A training step takes the head's rows of [weights, bias], then the angles of each layer. Its circuit is RY
of each input, then layers of RY and a ring of CX. <Z> of each qubit goes into a softmax head.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import log_softmax

LAYERS, CLASSES = 7, 3
Evaluation = Callable[[np.ndarray], tuple[float, np.ndarray]]


def pennylane_step(features: np.ndarray, targets: np.ndarray) -> Evaluation:
    import pennylane as qml

    jax, width = _jax(), features.shape[1]

    @qml.qnode(qml.device("default.qubit", wires=width), interface="jax", diff_method="backprop")
    def circuit(rows: Any, angles: Any) -> Any:
        qml.AngleEmbedding(rows, range(width), rotation="Y")
        qml.BasicEntanglerLayers(angles, range(width), rotation=qml.RY)
        return [qml.expval(qml.Z(wire)) for wire in range(width)]

    def loss(theta: Any, rows: Any) -> Any:
        head, angles = _split(theta, width)
        logits = jax.numpy.stack(circuit(rows, angles), axis=1) @ head[:, :-1].T + head[:, -1]
        return -(targets * jax.nn.log_softmax(logits)).sum() / len(targets)

    step, rows = jax.jit(jax.value_and_grad(loss)), jax.numpy.asarray(features)
    return lambda theta: jax.block_until_ready(step(theta, rows))


def qulacs_step(features: np.ndarray, targets: np.ndarray) -> Evaluation:
    """One forward run and one adjoint run for each row. Qulacs's rotations turn the other way."""
    import qulacs

    width = features.shape[1]
    circuit, state = qulacs.ParametricQuantumCircuit(width), qulacs.QuantumState(width)
    for layer in range(LAYERS + 1):
        for wire in range(width):
            circuit.add_parametric_RY_gate(wire, 0.0)
        for wire in range(width if layer else 0):
            circuit.add_CNOT_gate(wire, (wire + 1) % width)

    def step(theta: np.ndarray) -> tuple[float, np.ndarray]:
        (head, angles), loss, gradient = _split(theta, width), 0.0, np.zeros(len(theta))
        for k, angle in enumerate(angles.ravel()):
            circuit.set_parameter(width + k, -angle)
        for row, target in zip(features, targets, strict=True):
            for wire, value in enumerate(row):
                circuit.set_parameter(wire, -value)
            state.set_zero_state()
            circuit.update_quantum_state(state)
            outputs = np.array([*(2 * state.get_zero_probability(wire) - 1 for wire in range(width)), 1])
            chances = log_softmax(head @ outputs)
            error, observable = np.exp(chances) - target, qulacs.Observable(width)
            for wire, weight in enumerate(error @ head[:, :-1]):
                observable.add_operator(weight, f"Z {wire}")
            loss -= target @ chances
            gradient[: head.size] += np.outer(error, outputs).ravel()
            gradient[head.size :] -= circuit.backprop(observable)[width:]
        return loss / len(features), gradient / len(features)

    return step


def jax_distance(target: np.ndarray, links: list[int]) -> Evaluation:
    """1 - |Tr(U†V)|/N. V has RZ RY RZ on each qubit, and on both after each CX from `link` to `link + 1`."""
    jax, width = _jax(), len(target).bit_length() - 1
    jnp, cx = jax.numpy, np.eye(4)[[0, 1, 3, 2]]  # qubit 0 is the highest bit

    def loss(theta: Any) -> Any:
        first, tilt, last = theta.reshape(-1, 3).T / 2
        a, b = jnp.cos(tilt) * jnp.exp(-1j * (first + last)), jnp.sin(tilt) * jnp.exp(1j * (last - first))
        turns = jnp.stack([a, -b.conj(), b, a.conj()], axis=1).reshape(-1, 2, 2)
        pairs = jnp.einsum("kab,kcd->kacbd", turns[width::2], turns[width + 1 :: 2]).reshape(-1, 4, 4) @ cx
        matrix = turns[0]
        for wire in range(1, width):
            matrix = jnp.kron(matrix, turns[wire])
        for k, link in enumerate(links):
            matrix = jnp.einsum("ab,ibj->iaj", pairs[k], matrix.reshape(2**link, 4, -1))
        return 1 - abs(jnp.vdot(target, matrix)) / len(target)

    step = jax.jit(jax.value_and_grad(loss))
    return lambda theta: jax.block_until_ready(step(theta))


def _jax() -> Any:
    import jax

    jax.config.update("jax_enable_x64", True)
    return jax


def _split(theta: Any, width: int) -> tuple[Any, Any]:
    size = CLASSES * (width + 1)
    return theta[:size].reshape(CLASSES, -1), theta[size:].reshape(LAYERS, width)
