import math

import pytest
import sympy
from sympy import pi

import qnnc
from qnnc.compiler.changes import inputs_rescaled
from qnnc.model import Gate, Model
from tests.models import layered_teacher, rows_for

x, y = sympy.symbols("x y")


def model(*angles):
    return Model.from_gates([Gate("rz", (0,), (angle,)) for angle in angles], ["x", "y"], 1)


@pytest.mark.parametrize(
    ("before", "after", "rescaled"),
    [
        ([x, y], [x + 0.3, 1.2 - y], False),
        ([x, y], [1.0 * y], False),
        ([pi * (x + y + 1)], [0.5 - math.pi * (x + y)], False),
        ([2 * ((pi - x) * (pi - y))], [-2.0 * ((pi - x) * (pi - y)) + 1], False),
        ([x, y], [x, 0.999 * y], True),
        ([x, 2 * y], [2 * x, y], True),
        ([x + y], [0.5 * (x + y)], True),
        ([sympy.asin(x)], [2 * sympy.asin(x)], True),
    ],
)
def test_only_a_new_scale_counts_as_rescaling(before, after, rescaled):
    assert inputs_rescaled(model(*before), model(*after)) == rescaled


def test_a_student_fitted_with_its_encoder_fixed_is_not_called_rescaled():
    """Under a tolerance, a narrow model's search leaves the encoder alone even where it may change it."""
    teacher = layered_teacher()
    rows = rows_for(teacher, 200, labelled=False)
    report = qnnc.compress(teacher, target="ibm", data=rows, tolerance=0.1, recipe="fast").report
    assert report.origin == "distilled"
    assert not report.changes.inputs_rescaled
