import cirq
import numpy as np
import pandas as pd
import pytest
import sympy

import qnnc

Q = cirq.LineQubit.range(3)
CIRCUIT = cirq.Circuit(cirq.ry(sympy.Symbol(f"x{k}") * (k + 1)).on(q) for k, q in enumerate(Q))
X = np.random.default_rng(0).uniform(0, 3, (60, 3))
Z = np.cos(X * [1, 2, 3])
HEAD = (np.eye(3), np.zeros(3))
NAMES = np.array(["ant", "bee", "cow"])


def test_predict_gives_outputs_and_the_users_labels():
    result = qnnc.predict(CIRCUIT, (X, NAMES[Z.argmax(1)]), head=HEAD)
    np.testing.assert_allclose(result.outputs, Z, atol=1e-12)
    assert result.classes.tolist() == NAMES[Z.argmax(1)].tolist() and result.values is None


def test_a_class_order_that_the_model_contradicts_is_refused():
    labels = NAMES[[1, 2, 0]][Z.argmax(1)]
    with pytest.raises(qnnc.InputError, match="answers fit bee, cow, ant"):
        qnnc.load(CIRCUIT, data=(X, labels), head=HEAD)
    head = {"weights": HEAD[0], "bias": HEAD[1], "classes": ["bee", "cow", "ant"]}
    assert qnnc.load(CIRCUIT, data=(X, labels), head=head).data.labels.tolist() == Z.argmax(1).tolist()


def test_inspect_reports_weights_and_unused_inputs():
    circuit = cirq.Circuit(cirq.rx(sympy.Symbol("w") * sympy.Symbol("x")).on(Q[0]), cirq.CZ(*Q[:2]))
    found = qnnc.inspect(circuit, weights={"w": 0})
    assert (found.inputs, found.unused_inputs, found.weights) == (("x",), ("x",), {"w": 0})
    assert (found.gates, found.two_qubit_gates, found.head_shape) == ({"rx": 1, "cz": 1}, 1, None)


@pytest.mark.parametrize(
    "expected",
    [
        Z.astype(np.float32),
        2 * Z + 1,
        pd.DataFrame(Z, columns=["Z0", "Z1", "Z2"]).iloc[:, ::-1].assign(**{"class": Z.argmax(1)}),
        {"class": Z.argmax(1)},
    ],
)
def test_check_takes_outputs_scores_or_classes(expected):
    assert qnnc.check(CIRCUIT, expected, X, head=(2 * np.eye(3), np.ones(3))).ok


@pytest.mark.parametrize(
    ("expected", "hint"),
    [
        (Z[:, ::-1], "reversed bit order"),
        (Z[:, [1, 0, 2]], "column order would fit: --observable Z1 --observable Z0 --observable Z2"),
        (-Z.prod(1), "--observable '-Z0*Z1*Z2'"),
        (np.cos(X[:, [1, 2, 0]] * [1, 2, 3]), "x0 feeds x2, x1 feeds x0, x2 feeds x1"),
    ],
)
def test_a_mismatch_says_what_would_fit(expected, hint):
    result = qnnc.check(CIRCUIT, expected, X)
    assert not result.ok and len(result.hints) == 1 and hint in result.hints[0]


def test_one_wrong_value_or_class_is_found():
    expected = Z.copy()
    expected[41, 2] += 1e-3
    result = qnnc.check(CIRCUIT, expected, X)
    assert (result.ok, result.hints) == (False, ()) and "row 42, column 3" in result.message
    assert not qnnc.check(CIRCUIT, {"class": Z.argmin(1)}, X, head=HEAD).ok
    with pytest.raises(qnnc.InputError, match="59 rows but the data has 60"):
        qnnc.check(CIRCUIT, Z[1:], X)
