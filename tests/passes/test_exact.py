import itertools

import cirq
import numpy as np
import pytest
import sympy
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import ParameterVector
from qiskit.transpiler import CouplingMap

from qnnc.errors import InputError
from qnnc.model import Gate, Layout, Model, Observable
from qnnc.model.naming import named_gates
from qnnc.passes.exact import exact_compile
from qnnc.passes.lower import lower
from qnnc.passes.place import place
from qnnc.targets import Target, load_target, registry_names

x, y = sympy.symbols("x y")
VALUES = {"x": 0.37, "y": -1.9}
OBSERVABLES = tuple(map(Observable.parse, ["Z0", "X1*Z2 + 0.5", "Y1"]))
TARGETS = [*registry_names(), "fake_almaden", "fake_cairo", "fake_manila"]
TARGETS += [Target("roots", ("rz", "rx"), ("sqrt_iswap",)), Target("iswaps", ("rz", "rx"), ("iswap",))]


def random_model(seed, width=5, count=45):
    rng, gates = np.random.default_rng(seed), []
    for _ in range(count):
        name = str(rng.choice(["cx", "cx", "cz", "swap", "iswap", "ecr", "h", "x", "rx", "ry", "rz", "rz"]))
        qubits = tuple(rng.permutation(width)[: 1 if name[0] in "hxr" else 2].tolist())
        angle = [rng.normal(), 1e-6, x, 2 * sympy.sin(y)][rng.integers(4)]
        gates.append(Gate(name, qubits, (angle,) if name[0] == "r" else ()))
    return Model.from_gates(gates, "xy", width).with_fields(observables=OBSERVABLES, readout=(3, 0, 1))


def evolved(model, state, first, last):
    """The state put on the qubits `first` and read from `last`, with any others in |0> at both ends."""
    lines = [
        [cirq.LineQubit(q) for q in (*ends, *sorted({*model.qubits} - {*ends}))] for ends in (first, last)
    ]
    spare = 2 ** (len(model.qubits) - len(first))
    final = cirq.resolve_parameters(model.circuit, VALUES).final_state_vector(
        initial_state=np.kron(state, np.eye(spare)[0]), qubit_order=lines[0], dtype=np.complex128
    )
    return final.reshape([2] * len(lines[0])).transpose([*map(lines[0].index, lines[1])]).ravel()[::spare]


def outputs(model):
    state = evolved(model, np.eye(2 ** len(model.qubits))[0], model.qubits, model.qubits)
    line = [cirq.LineQubit(q) for q in model.qubits]
    sums = [
        sum(c * cirq.PauliString({cirq.LineQubit(model.readout[k]): p for k, p in product}).matrix(line)
            for c, product in observable.terms)
        for observable in model.observables
    ]  # fmt: skip
    return [np.vdot(state, matrix @ state).real for matrix in sums]


def assert_same_unitary(compiled, model):
    state = cirq.testing.random_superposition(2 ** len(model.qubits), random_state=0)
    ours = evolved(compiled, state, compiled.layout.initial, compiled.layout.final)
    assert 1 - abs(np.vdot(ours, evolved(model, state, model.qubits, model.qubits))) < 1e-13


@pytest.mark.parametrize(("seed", "spec"), list(enumerate(TARGETS)), ids=str)
@pytest.mark.parametrize("keep_unitary", [True, False])
def test_a_random_model_compiles_exactly(seed, spec, keep_unitary):
    model, target = random_model(seed), load_target(spec)
    compiled = exact_compile(model, target, keep_unitary=keep_unitary)
    assert all(map(target.supports, compiled.gates))
    np.testing.assert_allclose(outputs(compiled), outputs(model), atol=1e-9)
    if keep_unitary:
        assert_same_unitary(compiled, model)
        assert sum(g.is_symbolic for g in compiled.gates) == sum(g.is_symbolic for g in model.gates)
    else:
        assert compiled.layout is None


def test_a_second_compile_keeps_the_layout_of_the_original():
    model = random_model(1, width=6)
    once = exact_compile(model, load_target("fake_almaden"), keep_unitary=True)
    assert_same_unitary(exact_compile(once, load_target("rigetti-ankaa"), keep_unitary=True), model)


def test_the_same_seed_gives_the_same_circuit():
    model, target = random_model(2, width=7), load_target("ibm-heron")
    assert len({exact_compile(model, target, keep_unitary=True, seed=3).gates for _ in range(2)}) == 1


@pytest.mark.parametrize("name", ["fake_almaden", "rigetti-ankaa", "ibm"])
@pytest.mark.parametrize("width", [4, 7])
def test_no_more_two_qubit_gates_than_qiskit(name, width):
    target, rng = load_target(name), np.random.default_rng(width)
    theirs, operations, line = QuantumCircuit(width), [], cirq.LineQubit.range(width)
    for q, parameter in enumerate(ParameterVector("x", width)):
        theirs.ry(parameter, q)
        operations.append(cirq.ry(x)(line[q]))
    for a, b in itertools.permutations(range(width), 2):
        theirs.crx(angle := rng.normal(), a, b)
        operations.append(cirq.ControlledGate(cirq.rx(angle))(line[a], line[b]))
    lattice = CouplingMap([*target.graph(width).to_directed().edges])
    options = {
        "coupling_map": lattice,
        "basis_gates": ["rz", "sx", target.entangler],
        "optimization_level": 3,
    }
    best = min(transpile(theirs, seed_transpiler=seed, **options).num_nonlocal_gates() for seed in range(8))
    model = Model.from_gates(named_gates(operations), "x", width)
    assert exact_compile(model, target, keep_unitary=True).two_qubit_count <= best


def test_gates_that_no_observable_sees_are_dropped():
    unseen = [
        Gate("cx", (0, 1)),
        Gate("rz", (1,), (x,)),
        Gate("cx", (0, 1)),
        Gate("cz", (1, 2)),
        Gate("cx", (3, 4)),
    ]
    gates = [Gate("cx", (0, 1)), *(Gate("ry", (q,), (y,)) for q in range(5)), *unseen]
    model = Model.from_gates(gates, "xy", 5).with_fields(observables=(Observable.z(0, 1),), readout=(0, 1))
    compiled = exact_compile(model, load_target("fake_manila"), keep_unitary=False)
    assert (compiled.two_qubit_count, len(compiled.qubits)) == (0, 2)
    np.testing.assert_allclose(outputs(compiled), outputs(model), atol=1e-9)


def test_a_wide_circuit_that_fits_gets_no_swaps():
    target = load_target("fake_fez")
    pairs = [pair for pair in sorted(target.couplers) if max(pair) < 100]
    gates = [
        gate
        for pair in pairs * 3
        for gate in (Gate("ry", pair[:1], (x,)), Gate("ry", pair[1:], (y,)), Gate("cx", pair))
    ]
    compiled = exact_compile(Model.from_gates(gates, "xy", 100), target, keep_unitary=True)
    assert compiled.two_qubit_count == 3 * len(pairs) and all(map(target.supports, compiled.gates))


@pytest.fixture
def split_device(tmp_path):
    (tmp_path / "split.toml").write_text(
        'gates = ["rz", "sx", "cz"]\nqubits = 7\ncouplers = [[0, 1], [1, 2], [3, 4], [4, 5]]'
    )
    return load_target(tmp_path / "split.toml")


def ring(qubits):
    pairs = itertools.pairwise([*qubits, qubits[0]])
    return [gate for pair in pairs for gate in (Gate("ry", pair[:1], (x,)), Gate("cx", pair))]


def test_independent_parts_share_a_disconnected_device(split_device):
    model = Model.from_gates([*ring([0, 2, 4]), *ring([1, 3, 6]), Gate("h", (5,))], "x", 7)
    compiled = exact_compile(model, split_device, keep_unitary=True)
    assert all(map(split_device.supports, compiled.gates))
    assert_same_unitary(compiled, model)


def test_a_model_that_cannot_fit_is_refused(split_device):
    for width, target, cause in [
        (8, split_device, "wider than the device"),
        (4, split_device, "connect at most 3"),
        (3, load_target("fake_kyoto"), "no live couplers"),
    ]:
        with pytest.raises(InputError, match=cause):
            exact_compile(Model.from_gates(ring(range(width)), "x", width), target, keep_unitary=False)


@pytest.mark.parametrize("gates", [[], [Gate("ry", (1,), (x,))]])
def test_a_device_without_couplers_runs_one_qubit_gates(gates):
    model = Model.from_gates(gates, "x", 3)
    np.testing.assert_allclose(
        outputs(exact_compile(model, load_target("fake_kyoto"), keep_unitary=False)), outputs(model)
    )


@pytest.mark.parametrize("keep_unitary", [True, False])
def test_place_and_lower_follow_the_qubits(keep_unitary):
    gates = [*ring([0, 1]), *ring([1, 2]), *(Gate("u3", (q,), (0.3, 1.0, y)) for q in range(4))]
    wires = (0, 1, 2, 3)
    model = Model.from_gates(gates, "xy", 4).with_fields(observables=OBSERVABLES, layout=Layout(wires, wires))
    target = load_target("ibm-eagle")
    native = lower(place(model, target), target, keep_unitary=keep_unitary)
    assert all(map(target.supports, native.gates)) and native.two_qubit_count == 4
    np.testing.assert_allclose(outputs(native), outputs(model), atol=1e-9)
    if keep_unitary:
        assert_same_unitary(native, model)
    with pytest.raises(InputError, match="route it first"):
        place(Model.from_gates(ring([0, 1, 2]), "x", 3), target)
