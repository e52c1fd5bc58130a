"""Every promise of `compress`, checked with Qiskit and Cirq on the folders written for random jobs.

PROMISE_SEEDS=100:400 runs other seeds.
"""

import json
import os
import re
import tomllib
from functools import cache

import cirq
import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3, qpy
from qiskit.quantum_info import Operator, Statevector
from qiskit_ibm_runtime import fake_provider

import qnnc
from qnnc.errors import InputError
from qnnc.formats.qiskit_circuits import to_qiskit
from qnnc.model import Observable
from qnnc.model.angles import is_symbolic, split_affine
from qnnc.model.gates import elementary
from qnnc.resources import data_folder
from tests.random_jobs import DEVICES, RECIPE, random_job

SEEDS = range(*map(int, os.environ.get("PROMISE_SEEDS", "0:60").split(":")))
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class Folder:
    """What was written, read without qnnc."""

    def __init__(self, path):
        self.path = path
        self.model, self.head, self.report = (
            json.loads((path / f"{name}.json").read_text(), parse_constant=pytest.fail)
            for name in ("model", "head", "report")
        )
        self.circuits = {file.name: _load(file) for file in path.glob("*.qasm")}
        self.circuit = self.circuits["circuit.qasm"]

    def bound(self, circuit, row):
        values = dict(zip(self.model["inputs"], row, strict=True))
        values |= {new: values[old] for old, new in self.model.get("renamed", {}).items()}
        return circuit.assign_parameters({symbol: values[symbol.name] for symbol in circuit.parameters})

    def outputs(self, features):
        served = {text: file for file, texts in self.head.get("circuits", {}).items() for text in texts}
        observables, rows = [Observable.parse(text).terms for text in self.head["observables"]], []
        for row in features:
            chances = {name: _chances(self.bound(c, row)) for name, c in self.circuits.items()}

            def mean(product, chances=chances):
                file = served.get("*".join(f"{letter}{k}" for k, letter in product), "circuit.qasm")
                return _parity(chances[file], [k for k, _ in product])

            rows.append([sum(c * mean(product) for c, product in terms) for terms in observables])
        return np.array(rows)


def _load(file):
    if re.search(r"\*\*|sin\(", file.read_text()):
        with file.with_suffix(".qpy").open("rb") as binary:
            return qpy.load(binary)[0]
    return qasm3.loads(file.read_text())


def _steps(circuit):
    return [(step.operation, [circuit.find_bit(q).index for q in step.qubits], step) for step in circuit.data]


def _narrowed(circuit, first):
    """The gates on as few qubits as possible, of which `first` come first."""
    steps = [(gate, qubits) for gate, qubits, _ in _steps(circuit) if gate.name != "measure"]
    order = list(dict.fromkeys([*first, *(q for _, qubits in steps for q in qubits)]))
    narrow = QuantumCircuit(len(order))
    for gate, qubits in steps:
        narrow.append(gate, [order.index(q) for q in qubits])
    return narrow, order


def _chances(circuit):
    """Indexed by the classical bits."""
    read = {circuit.find_bit(s.clbits[0]).index: q[0] for g, q, s in _steps(circuit) if g.name == "measure"}
    state = Statevector(_narrowed(circuit, [read[bit] for bit in range(len(read))])[0])
    return state.probabilities(range(len(read))).reshape([2] * len(read)).T


def _parity(chances, bits):
    return float(np.sum(chances * (-1.0) ** np.indices(chances.shape)[bits].sum(0)))


def _scores(head, outputs):
    return outputs @ np.array(head["weights"]).T + head["bias"]


@cache
def _device(name):
    """Whether a gate on some qubits is native and alive."""
    spec = {"backend": name}
    if not name.startswith("fake"):
        spec = tomllib.loads(DEVICES.get(name) or (data_folder("gatesets") / f"{name}.toml").read_text())
    if "backend" in spec:
        title = "Fake" + spec["backend"][5:].title()
        target = (getattr(fake_provider, title + "V2", None) or getattr(fake_provider, title))().target
        return lambda gate, qubits: (getattr(target[gate][tuple(qubits)], "error", 0) or 0) < 1
    pairs = [
        *spec.get("couplers", ()),
        *(p[::-1] for p in spec.get("couplers", ()) if "directed" not in spec),
    ]
    return lambda gate, qubits: gate in spec["gates"] and (len(qubits) == 1 or not pairs or qubits in pairs)


def check_gates(job, folder):
    steps = [(gate, qubits) for gate, qubits, _ in _steps(folder.circuit) if gate.name != "measure"]
    count, options = sum(len(qubits) == 2 for _, qubits in steps), job.options
    assert all(_device(job.target)(gate.name, qubits) for gate, qubits in steps)
    assert all(float(gate.params[0]) % (np.pi / 2) < 1e-9 for gate, _ in steps if gate.name == "rx")
    assert count == folder.report["student"]["cost"]["two_qubit"]
    assert options["max_two_qubit"] is None or count <= options["max_two_qubit"]
    assert "ansatz" in options or count <= folder.report["teacher"]["cost"]["two_qubit"]


def check_cirq_file(folder, row):
    circuit = cirq.read_json(folder.path / "circuit.json")
    assert cirq.parameter_names(circuit) == set(folder.model["inputs"])
    circuit = cirq.resolve_parameters(circuit, dict(zip(folder.model["inputs"], row, strict=True)))
    for _, measurement, _ in circuit.findall_operations_with_gate_type(cirq.MeasurementGate):
        order = [*measurement.qubits, *(circuit.all_qubits() - {*measurement.qubits})]
        state = circuit.final_state_vector(qubit_order=order, ignore_terminal_measurements=True)
        chances = (abs(state) ** 2).reshape(2 ** len(measurement.qubits), -1).sum(1)
        assert chances == pytest.approx(_chances(folder.bound(folder.circuit, row)).ravel(), abs=1e-5)


def check_unitary(job, folder, result, row):
    """A file that measures X or Y ends with a change of basis, so then the model stands in for it."""
    circuit = to_qiskit(result.model) if "circuits" in folder.head else folder.circuit
    initial, final = (folder.model["layout"][end] for end in ("initial", "final"))
    assert job.options["permute"] or initial == final
    narrow, order = _narrowed(folder.bound(circuit, row), [*initial, *final])
    wanted, size = Operator(job.bound(row)).data, 2 ** len(initial)
    ends = [sum((k >> bit & 1) << order.index(q) for bit, q in enumerate(final)) for k in range(size)]
    distance = 1 - abs(np.vdot(wanted, Operator(narrow).data[ends, :size])) / size
    assert distance <= folder.report["promise"]["bound"] + 1e-9


def check_frozen(job, folder, result):
    def scales(model):
        angles = (a for gate in elementary(model.gates) for a in gate.angles if is_symbolic(a))
        return {round(abs(split_affine(angle)[0]), 9) for angle in angles}

    drop_in, changes = folder.report["promise"]["keep"] in ("outputs", "unitary"), folder.report["changes"]
    if drop_in or job.options["freeze_head"] or not changes["head_retrained"]:
        assert not changes["head_retrained"]
        assert result.model.observables == result.teacher.observables
        assert all(np.array_equal(folder.head[k], v) for k, v in job.options.get("head", {}).items())
    if drop_in or job.options["freeze_encoder"]:
        assert not changes["inputs_rescaled"]
        assert scales(result.model) <= scales(result.teacher) | scales(result.frontier[-1]) | {0}


def check_on_rows(job, folder):
    """Exactly on validation rows. Rows held out of the data are mixed with fitted ones, so there is slack."""
    promise, validated = folder.report["promise"], "validation" in job.options
    features, labels = (
        part if part is None else part[:20] for part in job.options.get("validation") or job.options["data"]
    )
    is_vouched = promise["tolerance"] is not None and (len(features) >= 10 or not validated)
    theirs, ours = job.outputs(features), folder.outputs(features)
    reported, head = folder.report["student"]["noiseless"], job.options.get("head")
    if promise["keep"] != "outputs":
        theirs, ours = _scores(head, theirs), _scores(folder.head, ours)
    rounding = 1e-4 * max(abs(theirs).max(), 1e-9) + 1e-5 * 300 * (abs(head["weights"]).max() if head else 1)
    if promise["keep"] == "outputs" or theirs.shape[1] == 1:
        error = np.sqrt(((theirs - ours) ** 2).mean(0)).max()
        if promise["keep"] != "accuracy" and is_vouched:
            assert error <= promise["tolerance"] * (1 if validated else 2) + rounding
        if validated and promise["keep"] != "outputs":
            assert error == pytest.approx(reported["rms_error"]["value"], abs=rounding)
    elif all(np.diff(np.sort(scores)[:, -2:]).min() > rounding for scores in (theirs, ours)):
        answers = labels if promise["keep"] == "accuracy" else theirs.argmax(1)
        before, after = (np.mean(scores.argmax(1) == answers) for scores in (theirs, ours))
        if is_vouched:
            assert before - after <= promise["tolerance"] + promise["allowance"] + 2.5 / len(features)
        if validated:
            name = "accuracy" if promise["keep"] == "accuracy" else "agreement"
            assert after == pytest.approx(reported[name]["value"])


def check_no_worse_than_exact(job, report):
    """Where the exact compile was a candidate and the best was asked for. Intervals allow for chance."""
    promise, cap = report["promise"], job.options["max_two_qubit"]
    ruled_out = "ansatz" in job.options or (cap is not None and cap < report["teacher"]["cost"]["two_qubit"])
    if ruled_out or promise["tolerance"] is not None:
        return
    if promise["keep"] in ("unitary", "outputs"):
        assert promise["bound"] < 1e-6
    elif (theirs := report["teacher"]["noisy"]) and theirs["rows"] >= 10:
        ours = report["student"]["noisy"]
        shares, errors = ("accuracy", "squared_error")
        if promise["keep"] == "predictions":
            shares, errors = ("agreement", "rms_error")
        if theirs[shares]:
            assert ours[shares]["high"] >= theirs[shares]["low"]
        else:
            assert ours[errors]["low"] <= theirs[errors]["high"] * 1.001


def is_fair(job, refusal):
    """Whether the job could have deserved this refusal."""
    options, cramped = job.options, job.target in (*DEVICES, "fake_armonk", "fake_kyoto")
    limited = options["max_two_qubit"] not in (None, 1000) or "ansatz" in options
    return bool(
        (cramped and re.search("wider than the device|live couplers", refusal))
        or ("too much to fit" in refusal and abs(options["head"]["weights"]).max() > 1e6)
        or (limited and re.search("no circuit .* was found|ansatz has nothing to replace", refusal))
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_job_keeps_its_promises_or_is_fairly_refused(seed, tmp_path):
    job, out = random_job(seed), tmp_path / "out"
    (recipe := tmp_path / "recipe.toml").write_text(RECIPE)
    (device := tmp_path / "device.toml").write_text(DEVICES.get(job.target, ""))
    target = device if job.target in DEVICES else job.target
    formats = "qpy" if any("sin" in str(a) for step in job.circuit.data for a in step.params) else "qpy,cirq"
    try:
        result = qnnc.compress(
            job.circuit, target=target, recipe=recipe, jobs=1, output=out, formats=formats, **job.options
        )
    except InputError as refusal:
        if not is_fair(job, str(refusal)) or out.exists():
            raise
        return
    folder, probes = Folder(out), np.random.default_rng(seed).uniform(-3, 3, (3, len(job.inputs)))
    promise = folder.report["promise"]
    assert not re.search(r"\b(nan|inf|None)\b", result.summary())
    assert promise["is_kept"] is not False
    check_gates(job, folder)
    if "cirq" in formats:
        check_cirq_file(folder, probes[0])
    check_frozen(job, folder, result)
    check_no_worse_than_exact(job, folder.report)
    if promise["keep"] == "unitary":
        check_unitary(job, folder, result, probes[0])
    elif promise["certified"]:
        assert abs(job.outputs(probes) - folder.outputs(probes)).max() <= promise["bound"] + 1e-6
    else:
        check_on_rows(job, folder)
