import math

import numpy as np
import pennylane as qml
import pytest

import qnnc
from tests.integrations.references import compiled, random_head, rows

WEIGHTS = qml.numpy.array(np.random.default_rng(0).uniform(-3, 3, (2, 3, 3)))


def node(function, wires=3):
    return qml.QNode(function, qml.device("default.qubit", wires=wires))


def flat(answer):
    return (
        np.hstack([np.ravel(part) for part in answer])
        if isinstance(answer, tuple | list)
        else np.ravel(answer)
    )


def templates(inputs, weights):
    qml.AngleEmbedding(inputs, wires=range(3), rotation="Y")
    qml.StronglyEntanglingLayers(weights, wires=range(3))
    qml.IQPEmbedding(inputs, wires=range(3))
    qml.BasicEntanglerLayers(weights[0], wires=range(3))
    return [qml.expval(qml.Z(k)) for k in (2, 0)]


def formulae(params, x):
    for k, wire in enumerate("cab"):
        qml.RY(np.arcsin(x[k] / 2) * params[0, 0, k], wire)
        qml.Rot(*(params[0, 1] * x + params[0, 2]), wire)
    qml.RZ(qml.math.sin(x[0]) ** 2 - 1 / (2 + x[1]), "a")
    qml.RX(qml.numpy.tanh(params[1] @ x)[0], "b")
    qml.Barrier()
    qml.CRot(x[0], 0.0, x[1], ["a", "c"])
    qml.ctrl(qml.adjoint(qml.U2(x[2], 0.3, "b")), ["a", "c"], control_values=[0, 1])
    qml.PauliRot(x[1] * x[2], "XYZ", list("abc"))
    qml.IsingXY(x[0], ["b", "c"])
    qml.QubitUnitary(qml.matrix(qml.SingleExcitation(0.4, [0, 1])), ["c", "a"])
    hermitian = qml.Hermitian(np.array([[1, 2j], [-2j, 0]]), "c")
    return (
        qml.expval(0.5 * qml.X("a") @ qml.Y("b") + 2 * qml.I("a")),
        qml.probs(["c", "a"]),
        qml.expval(hermitian),
    )


def all_probabilities(features, w):
    qml.RX(features[0], 2)
    qml.CRY(w[0, 0, 0] * features[2], [2, 1])
    return qml.probs()


def amplitudes(**options):
    def circuit(x, weights):
        qml.AmplitudeEmbedding(x, wires=[2, 0, 1], **options)
        qml.StronglyEntanglingLayers(weights, wires=range(3))
        return [qml.expval(qml.Z(k)) for k in range(3)]

    return node(circuit)


@pytest.mark.parametrize(
    ("qnode", "names"),
    [
        (node(templates), ("inputs", "weights")),
        (qml.compile(node(templates)), ("inputs", "weights")),
        (node(formulae, list("bac")), ("x", "params")),
        (node(all_probabilities), ("features", "w")),
    ],
)
def test_there_and_back(qnode, names):
    x = rows(3, 3) * [1, -1, 2]
    expected = [flat(qnode(**dict(zip(names, (row, WEIGHTS), strict=True)))) for row in x]
    back, weights = qnnc.to_qnode(compiled(qnnc.from_qnode(qnode, WEIGHTS), "fake_sherbrooke"))
    assert np.allclose(np.transpose(back(x, weights)), expected)


@pytest.mark.parametrize(
    ("width", "options"), [(8, {"normalize": True}), (5, {"pad_with": 0.0}), (6, {"pad_with": 0.3})]
)
def test_amplitude_embedding_becomes_formulae(width, options):
    qnode, x = amplitudes(**options), np.random.default_rng(0).normal(size=(4, width))
    x[1, :4], x[2], x[3, 1:] = 0, -np.eye(width)[2], 0
    model = qnnc.from_qnode(qnode, WEIGHTS, inputs=None if width == 8 else width)
    expected = [qnode(row, WEIGHTS) for row in x]
    assert np.allclose(qnnc.predict(model, x).outputs, expected)
    back, weights = qnnc.to_qnode(compiled(model))
    assert np.allclose(np.transpose(back(x, weights)), expected)


def test_the_block_after_an_embedding_holds_for_any_state():
    qnode, state = amplitudes(normalize=True), np.exp(1j * np.arange(8)) * np.arange(8)
    block = compiled(qnnc.from_qnode(qnode, WEIGHTS, embedding=False))
    back, weights = qnnc.to_qnode(
        block, embedding=lambda x, wires: qml.AmplitudeEmbedding(x, wires, normalize=True)
    )
    assert np.allclose(back(state, weights), qnode(state, WEIGHTS))
    forgetful, weights = qnnc.to_qnode(block)
    with pytest.raises(qnnc.InputError, match="embedding was left out"):
        forgetful(state, weights)
    with pytest.raises(qnnc.InputError, match="every state"):
        qnnc.to_qnode(block.with_fields(layout=None), embedding=qml.AmplitudeEmbedding)


def test_the_head_is_folded_in_and_gradients_flow():
    head, x = random_head(3, 2), qml.numpy.array(rows(1, 3)[0])
    back, weights = qnnc.to_qnode(compiled(qnnc.from_qnode(node(templates), {"weights": WEIGHTS}, head=head)))
    assert np.allclose(back(x, weights), head.scores(np.array(node(templates)(x, WEIGHTS))))
    by_input, by_weight = qml.grad(lambda x, w: back(x, w)[0])(x, weights)
    original = qml.grad(lambda x: qml.math.stack(node(templates)(x, WEIGHTS)) @ head.weights[0])(x)
    assert np.allclose(by_input, original) and abs(by_weight).max() > 0.01


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda x: qml.RX(1.0 if x[0] > 0.5 else 2.0, 0), "needs the value of x0"),
        (lambda x: qml.RX(math.sin(x[0]), 0), "needs the value of x0"),
        (lambda x: qml.BitFlip(0.1, 0), "not a unitary gate"),
        (lambda x: qml.cond(qml.measure(1), qml.X)(0), "not a unitary gate"),
        (lambda x: qml.RX(x, 0), "batch of angles"),
        (lambda x: qml.RX(next(DRIFT), 0), "does not give the QNode's outputs"),
        (lambda x: qml.AmplitudeEmbedding(x**2, [0], normalize=True), "changes the features"),
        (lambda x: [qml.AmplitudeEmbedding(x, [0], normalize=True), qml.RX(x[0], 0)], "only once"),
    ],
)
def test_refusals(body, message):
    def circuit(x):
        body(x)
        return qml.expval(qml.Z(0))

    with pytest.raises(qnnc.InputError, match=message):
        qnnc.from_qnode(node(circuit), inputs=2)


DRIFT = iter(np.arange(0.3, 30, 0.3))


def test_what_cannot_be_guessed_is_asked_for():
    def circuit(a, b):
        for angle in a:
            qml.RY(angle * b, 0)
        return qml.expval(qml.Z(0))

    with pytest.raises(qnnc.InputError, match="argument="):
        qnnc.from_qnode(node(circuit), 0.5)
    with pytest.raises(qnnc.InputError, match="inputs="):
        qnnc.from_qnode(node(circuit), 0.5, argument="a")
    model = qnnc.from_qnode(node(circuit), {"b": 0.5}, inputs=["age", "mass"])
    assert np.allclose(qnnc.predict(model, {"mass": [1.0], "age": [2.0]}).outputs, math.cos(1.5))
    with pytest.raises(qnnc.InputError, match=r"only qml\.expval"):
        qnnc.from_qnode(node(lambda: qml.var(qml.Z(0))))
