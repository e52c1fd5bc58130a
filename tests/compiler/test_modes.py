"""Each promise, checked in Cirq on rows that the compiler never had."""

import os
import signal

import numpy as np
import pytest

import qnnc
from qnnc.errors import InputError, ValidationError
from qnnc.model import Dataset, Gate
from qnnc.model.angles import is_symbolic, split_affine
from qnnc.validation import noisy_outputs
from tests.models import answers, cirq_outputs, layered_teacher, rows_for, suite_case


def compress(model, **options):
    return qnnc.compress(model, **{"target": "fake_manila", "recipe": "fast", "jobs": 1, **options})


def scales(model):
    return sorted(abs(split_affine(a)[0]) for gate in model.gates for a in gate.angles if is_symbolic(a))


def test_a_trained_teacher_gets_shorter_and_better_on_the_device():
    path, options = suite_case("mnist179-c15x7")
    teacher, data, _ = qnnc.load(path, **options)
    result = compress(teacher, data=data[:450], target="fake_almaden", recipe="default")
    outputs = noisy_outputs(result.model, result.target, data.features[450:]).outputs
    assert result.model.two_qubit_count <= 16
    assert np.mean(result.model.head.predict(outputs) == data.labels[450:]) > 0.88
    assert result.report.teacher.noisy.accuracy.value < 0.6


@pytest.mark.parametrize("uploads", [1, 2])
def test_predictions_stay_within_the_tolerance(uploads):
    teacher = layered_teacher(layers=8, uploads=uploads)
    result = compress(teacher, data=rows_for(teacher, 600), tolerance=0.05)
    fresh = rows_for(teacher, 3000, seed=1).features
    assert result.report.promise.keep == "predictions"
    assert result.model.two_qubit_count < teacher.two_qubit_count
    assert np.mean(answers(result.model, fresh) != answers(teacher, fresh)) < 0.06


@pytest.mark.parametrize("target", ["fake_manila", "rigetti-ankaa"])
def test_outputs_are_a_drop_in(target):
    teacher = layered_teacher(layers=12, scores=0, observables=["X2", "Y0*Z1", "0.5*Z0 - X0*X1 + 1"])
    result = compress(teacher, data=rows_for(teacher), target=target)
    fresh = rows_for(teacher, seed=1).features
    errors = cirq_outputs(result.model, fresh) - cirq_outputs(teacher, fresh)
    assert result.model.observables == teacher.observables
    assert scales(result.model) == [1, 1, 1]
    assert result.model.two_qubit_count <= 14
    assert np.sqrt((errors**2).mean(0)).max() < 0.011


def test_a_numeric_target_is_fitted_by_squared_error():
    teacher = layered_teacher(scores=1)
    result = compress(teacher, data=rows_for(teacher, labelled=True), target="ibm")
    fresh = rows_for(teacher, labelled=True, seed=1)
    assert result.model.two_qubit_count < teacher.two_qubit_count
    assert np.mean((answers(result.model, fresh.features) - fresh.labels) ** 2) < 0.05 * fresh.labels.var()
    assert result.report.student.noiseless.squared_error is not None


def test_a_lone_logit_stays_one():
    teacher = layered_teacher(scores=1, seed=3)
    rows, fresh = rows_for(teacher, labelled=True), rows_for(teacher, labelled=True, seed=1)
    result = compress(teacher, data=(rows.features, (rows.labels > 0).astype(int)))
    assert result.model.head.weights.shape == (1, 3)
    assert np.mean(answers(result.model, fresh.features) == (fresh.labels > 0)) > 0.92


def test_what_is_frozen_stays():
    teacher = layered_teacher()
    data = rows_for(teacher, labelled=True)
    result = compress(
        teacher, data=data, freeze_head=True, freeze_encoder=True, max_two_qubit=4, recipe="default"
    )
    assert (result.model.head, result.model.observables) == (teacher.head, teacher.observables)
    assert scales(result.model) == [1, 1, 1]
    assert result.model.two_qubit_count <= 4
    assert np.mean(answers(result.model, data.features) == data.labels) > 0.85


def test_a_cap_and_a_tolerance_that_clash_are_refused():
    teacher = layered_teacher(scores=0)
    with pytest.raises(InputError, match="within 1 two-qubit"):
        compress(teacher, data=rows_for(teacher), tolerance=1e-3, max_two_qubit=1)


def test_the_seed_decides_the_model_for_any_number_of_jobs():
    teacher = layered_teacher()
    data = rows_for(teacher, labelled=True)
    first, second, other = (compress(teacher, data=data, jobs=j, seed=s) for j, s in ((1, 0), (2, 0), (2, 1)))
    assert (first.model.gates, first.model.head) == (second.model.gates, second.model.head)
    assert first.model.gates != other.model.gates


def test_validation_labels_reach_no_fit_and_no_ranking():
    teacher = layered_teacher()
    data, rows = rows_for(teacher, labelled=True), rows_for(teacher, 100, labelled=True, seed=1)
    spoilt = Dataset(rows.features, np.where(np.arange(100) % 5, rows.labels, (rows.labels + 1) % 3))
    first, second = (compress(teacher, data=data, validation=validation) for validation in (rows, spoilt))
    assert first.model.gates == second.model.gates
    assert first.report.student.noiseless.accuracy.value > second.report.student.noiseless.accuracy.value


def test_too_few_rows_are_reported():
    teacher = layered_teacher()
    result = compress(teacher, data=rows_for(teacher, 60), tolerance=0.05)
    assert any("too few" in note for note in result.report.notes)


def test_no_time_gives_the_exact_compile():
    teacher = layered_teacher(scores=0)
    report = compress(teacher, data=rows_for(teacher), time_limit=0).report
    assert report.is_exact
    assert report.cut_short


def test_ctrl_c_keeps_the_best_so_far():
    teacher, sent = layered_teacher(), []

    def interrupt(activity, share):
        if activity == "Distilling" and share > 0.05 and not sent:
            sent.append(os.kill(os.getpid(), signal.SIGINT))

    result = compress(teacher, data=rows_for(teacher, labelled=True), max_two_qubit=6, progress=interrupt)
    assert result.report.cut_short
    assert result.report.origin.startswith("distilled")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_circuit_that_disagrees_with_the_engine_is_an_error(monkeypatch):
    def faulty(gates):
        return [
            Gate("rx", gate.qubits, (1.5,)) if gate.name == "sx" else gate for gate in elementary_of(gates)
        ]

    def elementary_of(gates):
        return (part for gate in gates for part in ([gate] if gate.name == "sx" else real([gate])))

    from qnnc.fitting.translate import elementary as real

    monkeypatch.setattr("qnnc.fitting.translate.elementary", faulty)
    with pytest.raises(ValidationError, match="the engine gave"):
        compress(layered_teacher(layers=1))
