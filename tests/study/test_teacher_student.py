import numpy as np
import pandas as pd
import pytest

import qnnc
from qnnc.ansatz import layered
from qnnc.study.descriptors import entangling_capability, expressibility

CIRCUIT = """OPENQASM 3.0; include "stdgates.inc"; input float a; input float b; {declared} qubit[2] q;
rx(a) q[0]; rx(b) q[1]; cx q[1], q[0]; ry({angle}) q[0];"""


def test_qp_cannot_learn_ru(tmp_path):
    qnnc.run_study("teacher-student", tmp_path, teacher="ru", students="qp,ru")
    table = pd.read_csv(tmp_path / "summary.csv")
    qp, ru = table.itertuples()
    assert list(table) == ["teacher", "student", "loss", "relative_entropy", "accuracy"]
    assert qp.loss > 4 * ru.loss and qp.relative_entropy > 4 * ru.relative_entropy
    assert qp.accuracy < ru.accuracy - 0.05
    assert (tmp_path / "maps.png").read_bytes().startswith(b"\x89PNG")


def test_ru_learns_qp(summary):
    assert summary("teacher-student", teacher="qp", students="ru", seeds=4).relative_entropy[0] < 0.01


def test_files_and_ansatzes_take_either_role(summary, tmp_path):
    trained, untrained = tmp_path / "$a$.qasm", tmp_path / "b.qasm"
    trained.write_text(CIRCUIT.format(declared="", angle=0.4))
    untrained.write_text(CIRCUIT.format(declared="input float w;", angle="w"))
    options = {"inputs": "a,b", "seeds": 2}
    found = summary(
        "teacher-student", teacher=trained, students=[trained, untrained, "c1", "c6x2"], **options
    )
    assert list(found.loss < 0.01) == [True, True, False, True]
    assert summary("teacher-student", teacher=untrained, students=[trained], **options).loss[0] < 0.01
    # An edited file must not be answered from the folder's earlier results.
    trained.write_text(CIRCUIT.format(declared="", angle=0.4).replace("cx q[1], q[0];", ""))
    assert summary("teacher-student", teacher=trained, students="c1", **options).loss[0] < 0.01


def test_the_encoding_decides_what_is_separable(summary):
    rx, rot = summary("encoding", seeds=2).itertuples()
    assert rx.separable > 0.9 and rx.accuracy > 0.8 and max(rot.separable, rot.accuracy) < 0.75


def test_flipped_labels_need_an_x_gate(summary):
    plain, flipped, mended = summary("label-flip", seeds=2).accuracy
    assert flipped < 0.7 < plain == pytest.approx(mended, abs=0.01)


def test_a_narrow_range_hides_the_teachers_structure(summary):
    loss = summary("input-range", seeds=3).groupby("range").loss.mean()
    assert loss["±1"] < loss["±π"] / 2


@pytest.mark.parametrize(
    ("name", "divergence", "entangling"), [("c1", 0.29, 0), ("c9", 0.7, 1), ("c14", 0.013, 0.54)]
)
def test_descriptors(name, divergence, entangling):
    circuit, rng = layered(name, 4, 1), np.random.default_rng(0)
    assert expressibility(circuit, rng, 20_000) == pytest.approx(divergence, rel=0.1, abs=0.005)
    assert entangling_capability(circuit, rng) == pytest.approx(entangling, abs=0.015)


def test_descriptors_of_any_ansatz(summary):
    one, three, _ = summary("expressibility", ansatz="c2,c2x3,ru", qubits=8, seeds=1).expressibility
    assert 0 <= three < one < np.inf
