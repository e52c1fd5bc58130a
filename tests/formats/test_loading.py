import json

import cirq
import numpy as np
import pytest
import sympy
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp

from qnnc.errors import InputError
from qnnc.formats import head as head_file
from qnnc.formats.loading import load
from qnnc.formats.source import Source
from qnnc.model import Head, Observable

Q = cirq.LineQubit.range(2)
VALUES = [0.0, -0.5, 0.25]
HEAD = {"weights": [[1, 2], [3, 4], [5, 6]], "bias": [0, 1, 2]}


def source(*symbols, ordered=True, measured=()):
    circuit = cirq.FrozenCircuit(cirq.rx(sympy.Symbol(name)).on(Q[0]) for name in symbols)
    return Source("net.qasm", circuit, (0, 1), symbols, ordered, measured)


NET = source("x0", "_w_0_", "_w_1_", "_w_2_")
PLAIN = source("x0", "x1")


def angles(model):
    return [gate.angles[0] for gate in model.gates]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.json", "[[0, -0.5, 0.25]]"),
        ("w.json", '\ufeff{"w[2]": 0.25, "w[1]": -0.5, "w[0]": 0}'),
        ("w.json", '{"w": [0, -0.5, 0.25]}'),
        ("w.json", '{"parameters": [0, -0.5, 0.25]}'),
        ("w.txt", "# trained\n0\n-0.5\n\n0.25\n"),
        ("w.txt", "[ 0.   -0.5\n  0.25]"),
        ("w.txt", "w[0] 0\nw[1] -0.5\nw[2] 0.25"),
        ("w.CSV", "0,-0.5,0.25\r\n"),
        ("w.csv", "Value;Name\n0,25;w[2]\n0;w[0]\n-0,5;w[1]\n"),
        ("w.csv", "w[1],w[0],w[2]\n-0.5,0,0.25\n"),
        ("w.csv", ",0\n0,0.0\n1,-0.5\n2,0.25\n"),
        ("w.csv", ",0\nw[1],-0.5\nw[0],0.0\nw[2],0.25\n"),
        ("w.csv", "weight\n0\n-0.5\n0.25\n"),
    ],
)
def test_weight_files(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    found = angles(load(NET, inputs="x0", weights=tmp_path / name).model)
    assert found == [sympy.Symbol("x0"), *VALUES]
    assert {type(angle) for angle in found[1:]} == {float}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("w.json", "[1, 2]", "2 weights but 3 symbols"),
        ("w.json", '{"w": [1, 2, 3, 4]}', r"shape \(4,\)"),
        ("w.json", '{"w": [1, 2, 3], "loss": 1}', "'loss' is no symbol"),
        ("w.json", '{"w[0]": 1, "w[0]": 2}', "appears twice"),
        ("w.json", "[1, null, 3]", "real numbers"),
        ("w.json", "[1, Infinity, 3]", "_w_1_ is infinite"),
        ("w.json", "[1, 2,]", "invalid JSON at line 1"),
        pytest.param("w.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("w.csv", "w[0],1\nw[1],2\nw[1],3\n", "appears twice"),
        ("w.csv", "index,value\n1,0.5\n0,0.25\n2,1.5\n", "order of their index"),
        ("w.pt", "anything", "pickle"),
        ("w.npy", "1 2 3", "not a whole NumPy file"),
    ],
)
def test_bad_weight_files(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load(NET, inputs="x0", weights=tmp_path / name)


def test_vectors_bind_in_index_order_and_by_shape():
    names = sorted(f"w_{i}_{j}" for i in range(2) for j in range(11))
    grid = np.arange(22.0).reshape(2, 11)
    expected = [grid[tuple(map(int, name.split("_")[1:]))] for name in names]
    assert angles(load(source(*names, ordered=False), weights={"w": grid}).model) == pytest.approx(expected)
    with pytest.raises(InputError, match=r"need \(2, 11\)"):
        load(source(*names), weights={"w": grid.T})


def test_binding_agrees_with_cirq():
    x, a, b = sympy.symbols("x a b")
    circuit = cirq.FrozenCircuit(
        cirq.ry(a * sympy.sin(x) + b**2).on(Q[0]),
        cirq.FSimGate(sympy.cos(a), b).on(*Q),
        cirq.X(Q[1]).controlled_by(Q[0]) ** (x / b),
        cirq.PhasedXZGate(x_exponent=a, z_exponent=x, axis_phase_exponent=b).on(Q[1]),
    )
    model = load(circuit, weights={"a": 0.3, "b": -1.1}).model
    assert model.inputs == ("x",)
    cirq.testing.assert_allclose_up_to_global_phase(
        cirq.unitary(cirq.resolve_parameters(model.with_gates(model.gates).circuit, {"x": 0.7})),
        cirq.unitary(cirq.resolve_parameters(circuit, {"x": 0.7, "a": 0.3, "b": -1.1})),
        atol=1e-9,
    )
    with pytest.raises(InputError, match="no real value with these weights"):
        load(circuit, weights={"a": 0.3, "b": 0})


def test_default_inputs():
    assert load(PLAIN).model.inputs == ("x0", "x1")
    assert load(PLAIN, weights=[1, 2]).model.inputs == ()
    assert load(NET, weights=VALUES, data={"x0": [1.0]}).model.inputs == ("x0",)
    assert load(source("b", "a"), data={"a": [1], "b": [2]}).data.features.tolist() == [[2, 1]]
    assert load(NET, inputs="w, x0").model.inputs == ("_w_0_", "_w_1_", "_w_2_", "x0")


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (NET, {}, "cannot tell the inputs from unbound weights"),
        (NET, {"data": {"x0": [1.0]}}, "unbound weights: _w_0_"),
        (NET, {"data": {"x0": [1.0], "ax1": [1.0]}}, "columns ax1 match no symbol"),
        (NET, {"inputs": "x0,x0", "weights": VALUES}, "twice"),
        (NET, {"inputs": "x0", "weights": {"w": VALUES, "x0": 1}}, "as inputs and as weights"),
        (source("x1", "x10", "x2"), {"data": np.ones((1, 3))}, "unnamed columns may not follow"),
        (PLAIN, {"observables": "Z2"}, "out of range"),
        (PLAIN, {"observables": SparsePauliOp("ZZZ")}, "3 qubits"),
        (PLAIN, {"observables": SparsePauliOp("ZZ", 1j)}, "real coefficients"),
        (PLAIN, {"observables": "Z0", "head": HEAD}, "2 weights a row"),
        (PLAIN, {"observables": ["Z1", "Z0"], "head": HEAD | {"observables": ["Z0", "Z1"]}}, "one place"),
        (PLAIN, {"head": {"weights": [[1, 2]]}}, "no 'bias'"),
        (PLAIN, {"head": HEAD | {"observable": ["Z1", "Z0"]}}, "call it 'observables'"),
        (PLAIN, {"head": HEAD | {"observables": [1]}}, r"observables\[0\] is not valid"),
        (PLAIN, {"head": (np.ones((2, 3)), np.ones(3))}, "transpose"),
        (3, {}, "is no model"),
    ],
)
def test_refusals(model, options, cause):
    with pytest.raises(InputError, match=cause):
        load(model, **options)


def test_measured_says_whether_the_user_chose_the_outputs():
    assert not load(PLAIN, data=np.ones((1, 2))).model.measured
    assert load(PLAIN, observables=["Z0"]).model.measured
    assert load(PLAIN, head=HEAD).model.measured
    assert load(source("x", measured=(1,))).model.measured


def test_heads_in_every_form(tmp_path):
    head = Head(np.array(HEAD["weights"]), np.array(HEAD["bias"]))
    (tmp_path / "head.json").write_text(
        json.dumps({"Weight": HEAD["weights"], "bias": HEAD["bias"], "epoch": 3})
    )
    for form in (head, HEAD, (head.weights, head.bias), tmp_path / "head.json"):
        assert load(PLAIN, head=form).model.head == head
    assert load(PLAIN, head={"weights": [1, 2], "bias": 3}).model.head == Head([[1, 2]], [3])


def test_a_saved_head_does_not_outlive_its_observables():
    model = load(PLAIN, head=HEAD).model
    assert load(model, observables=["Z1", "Z0"]).model.head is None
    assert load(model, inputs="x1,x0").model.head == model.head


def test_sdk_observables_name_qubits_not_bits():
    circuit = QuantumCircuit(3, 1)
    circuit.ry(ParameterVector("x", 1)[0], 0)
    circuit.measure(2, 0)
    model = load(circuit, observables=SparsePauliOp(["ZII", "IYX"], [2, -1])).model
    assert (model.readout, model.observables) == ((2, 0, 1), (Observable.parse("2*Z0 - X1*Y2"),))
    b, a = cirq.NamedQubit("b"), cirq.NamedQubit("a")
    model = load(cirq.Circuit(cirq.CNOT(b, a)), observables=[cirq.X(b) + 0.5 * cirq.Z(a), cirq.Z(b)]).model
    assert list(map(str, model.observables)) == ["X1 + 0.5*Z0", "Z1"]


def test_head_json_says_which_file_serves_each_product(tmp_path):
    model = load(PLAIN, observables=["Z0*Z1 + 1", "X0 - Z1"], head=HEAD | {"classes": ["a", 2, 3.5]}).model
    path = tmp_path / "head.json"
    path.write_text(head_file.dumps(model, files=["circuit.qasm", "circuit-1.qasm"]))
    assert json.loads(path.read_text())["circuits"] == {
        "circuit.qasm": ["Z0*Z1", "Z1"],
        "circuit-1.qasm": ["X0"],
    }
    assert load(PLAIN, head=path).model == model
    (tmp_path / "circuit.qasm").write_text("OPENQASM 3.0; qubit[2] q;")
    with pytest.raises(InputError, match="only some of the observables"):
        load(tmp_path / "circuit.qasm", head=path)


def test_a_written_circuit_is_not_turned_to_its_basis_twice(tmp_path):
    (tmp_path / "head.json").write_text(head_file.dumps(load(PLAIN, observables=["-X0*Y1"]).model))
    (tmp_path / "circuit.qasm").write_text("OPENQASM 3.0; qubit[2] q;")
    model = load(tmp_path / "circuit.qasm", head=tmp_path / "head.json").model
    assert (model.observables, model.head) == ((Observable.parse("-Z0*Z1"),), None)
