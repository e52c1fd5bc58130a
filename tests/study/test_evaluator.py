import numpy as np
import pandas as pd
import pytest

import qnnc
from qnnc.study import contenders


def unchanged(model):
    return model


def no_entanglers(model):
    return model.with_gates(gate for gate in model.gates if len(gate.qubits) == 1)


def test_a_harmful_pass_shows_in_every_measure(summary):
    found = summary(
        "passes", passes=[unchanged, no_entanglers], teacher="c6x2", qubits=2, target="ibm", seeds=2
    )
    exact, same, broken = found.itertuples()
    assert list(found["pass"]) == ["exact", "unchanged", "no_entanglers"]
    assert max(same.loss, abs(same.relative_entropy)) < 1e-12 and same.accuracy == 1
    assert 1e-5 < same.noisy_loss < 1 / 1024  # shot noise alone
    assert broken.loss > 0.01 and broken.relative_entropy > 0.01 and broken.accuracy < 0.95
    assert broken.two_qubit == 0 < exact.two_qubit
    assert broken.relearning_loss > 5 * exact.relearning_loss


def test_a_recipe_on_a_trained_teacher_under_noise(summary):
    options = {"teacher": "iris:c15x5", "ansatz": "c2x1", "target": "fake_manila", "seeds": 1}
    exact, paper = summary("passes", passes="paper", **options).itertuples()
    assert paper.two_qubit == 3 and paper.loss > exact.loss
    assert exact.noisy_loss > 0.002 and exact.label_accuracy > 0.8


def test_a_function_from_a_file_is_never_answered_from_earlier_results(summary, tmp_path):
    source, losses = tmp_path / "mine.py", []
    for body in ("model", "model.with_gates(model.gates[:2])"):
        source.write_text(f"def mine(model):\n    return {body}\n")
        losses.append(summary("passes", passes=f"{source}:mine", teacher="qp", target="ibm", seeds=1).loss[1])
    assert losses[0] < 1e-12 < 0.01 < losses[1]


def test_a_pass_never_sees_the_rows_that_score_it(summary, monkeypatch):
    teacher, seen, real = qnnc.train("iris", ansatz="c2x2").model, [], contenders.compress
    monkeypatch.setattr(contenders, "compress", lambda model, **o: seen.append(o) or real(model, **o))
    files = {"data": qnnc.feature_file("iris"), "validation": qnnc.feature_file("iris", "test")}
    summary("passes", passes="paper", teacher=teacher, target="ibm", seeds=1, **files)
    assert np.array_equal(seen[0]["data"].features, pd.read_csv(files["data"]).to_numpy()[:, :4])
    assert "validation" not in seen[0]


def test_a_pass_must_return_a_model(summary):
    with pytest.raises(qnnc.InputError, match="did not return a model"):
        summary("passes", passes=[lambda model: model.circuit], target="ibm", seeds=1)
