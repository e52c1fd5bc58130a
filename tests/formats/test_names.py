import pytest

from qnnc.formats.names import safe_names

TWELVE = [f"x{k}" for k in range(12)]
VECTOR = [f"x[{k}]" for k in range(12)]


@pytest.mark.parametrize(
    ("inputs", "format"),
    [
        (TWELVE, "qasm"),
        (["θ", "_x_0_"], "qasm"),
        (VECTOR, "qpy"),
        ([*VECTOR, "petal-width"], "quil"),
        (["b c", "a"], "cirq"),
    ],
)
def test_names_that_a_format_allows_are_kept(inputs, format):
    assert safe_names(inputs, format) == {name: name for name in inputs}


@pytest.mark.parametrize(
    ("inputs", "format"),
    [
        (VECTOR, "qasm"),
        (["a", "t"], "qasm"),
        (["a", "b;\nx $0"], "qasm"),
        (TWELVE, "qpy"),
        (["x[1]", "x[0]"], "quil"),
        (["a", "Pi"], "quil"),
        (["a", "ro"], "quil"),
    ],
)
def test_otherwise_text_order_becomes_feature_order(inputs, format):
    names = [safe_names(inputs, format)[name] for name in inputs]
    assert names == sorted(set(names)) != inputs
    assert list(safe_names(names, format).values()) == names


def test_no_input_takes_the_old_name_of_another():
    assert safe_names(["x1", "x0"], "qpy") == {"x1": "x_0", "x0": "x_1"}
