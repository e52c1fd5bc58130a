import numpy as np
import pytest

import qnnc
from qnnc.passes.distil.convert import Encoding, to_model, to_student
from tests.models import cirq_outputs, layered_teacher, rows_for, suite_case


def student_of(model, features):
    encoding = Encoding.of(model, features)
    return to_student(model, encoding, np.eye(len(model.observables), len(model.observables) + 1)), encoding


@pytest.mark.parametrize("swapping", [False, True])
def test_a_link_added_and_removed_leaves_the_outputs(swapping):
    teacher = layered_teacher(uploads=2, scores=0, observables=["X2", "Y0*Z1"])
    rows = rows_for(teacher, 10).features
    student, encoding = student_of(teacher, rows)
    for position in student.places((0, 2)):
        edited = student.with_link(position, (0, 2), np.array([1.0, 2, 3, 4])).without_link(position, 1)
        model = to_model(edited, encoding, teacher, swapping=swapping, head=None)
        np.testing.assert_allclose(cirq_outputs(model, rows), cirq_outputs(teacher, rows), atol=1e-12)


def test_an_entangling_encoder_is_found_without_a_barrier():
    path, options = suite_case("cancer-vqc6")
    teacher, data, _ = qnnc.load(path, **options)
    student, _ = student_of(teacher, data.features)
    assert student.uploads_once
    assert len(student.bare().links) == 9  # the tenth CX follows the last input
    assert student.released().bare().links == []


def test_what_no_output_depends_on_is_dropped():
    teacher = layered_teacher(5, 1, scores=0, observables=["Z0"])
    student, _ = student_of(teacher, rows_for(teacher).features)
    assert (student.width, student.links) == (2, [(0, 1)])
