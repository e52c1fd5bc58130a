import pandas as pd
import pytest

import qnnc
from qnnc.study import accuracy

SMALL = {"seeds": 1, "compress_seeds": 0}


def test_cost(summary):
    table = summary("cost").set_index(["target", "ansatz"])
    assert table.two_qubit["ibm", "c6"] == 24
    assert table.relative_gates["rigetti", "c2"] * table.gates["rigetti", "c9"] == pytest.approx(
        table.gates["rigetti", "c2"]
    )
    assert table.relative_depth_paper["ibm", "c6"] == 8.6


def test_distance_falls_with_layers(summary):
    table = summary("distance", layers=2, **SMALL).set_index(["layers", "teacher", "student"]).sort_index()
    assert table.distance_lbfgs[2].mean() < table.distance_lbfgs[1].mean() - 0.03
    assert table.distance_paper[1, "c6x2", "c2"] == 0.093


@pytest.mark.parametrize(
    ("name", "student", "published"), [("retargeting", "c9x6", 0.8799), ("compression", "c15x2", 0.46)]
)
def test_two_epochs_recover_accuracy(summary, name, student, published):
    row = summary(name, datasets="fashion345", **SMALL).set_index(["dataset", "subset"]).loc["mean", "test"]
    assert row[f"{student}_tuned"] > row[student] + 0.05
    assert row[f"{student}_paper"] == published


def test_a_short_student_beats_its_teacher_under_noise(summary):
    table = summary("noise", datasets="iris", **SMALL).set_index(["device", "subset"])
    assert table.c15x2_tuned["mean", "test"] > table.teacher["mean", "test"]


def test_the_default_columns_are_compiled_from_training_rows(summary, monkeypatch):
    calls = []
    monkeypatch.setattr(accuracy, "default_student", lambda model, seed, **o: calls.append(o) or model)
    table = summary("retargeting", datasets="iris", seeds=1, jobs=1)
    assert [call["freeze_encoder"] for call in calls] == [True, False]
    assert (calls[0]["data"].features == pd.read_csv(qnnc.feature_file("iris")).to_numpy()[:, :4]).all()
    assert list(table.default_free) == list(table.teacher)


def test_width(summary):
    two, three = summary("width", qubits=3, seeds=2, compress_seeds=1).itertuples()
    assert two.fidelity_lbfgs == pytest.approx(1) == two.fidelity_default
    assert three.distance > 0.05 and three.distance_default < three.distance
