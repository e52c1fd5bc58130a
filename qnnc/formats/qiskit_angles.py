"""Qiskit's parameter expressions to and from SymPy's."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import sympy
from qiskit.circuit import Parameter, ParameterExpression, ParameterVector

from qnnc.errors import InputError
from qnnc.formats.arithmetic import calculate, real_angle
from qnnc.formats.formulas import FUNCTIONS
from qnnc.formats.names import split_element
from qnnc.model import Angle

_OPERATORS = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Pow: operator.pow}


def to_sympy(expression: Any) -> Angle:
    """A gate's parameter as a float, or as an expression in symbols of the parameters' names."""
    if isinstance(expression, ParameterExpression):
        # This replays the expression's operations on symbols; it parses no text.
        expression = calculate(expression.sympify if expression.parameters else expression.numeric)
    if isinstance(expression, sympy.Basic):
        expression = expression.replace(sympy.conjugate, lambda real: real)
    return real_angle(expression)


def to_parameter_expression(angle: Angle, parameters: Mapping[str, Parameter]) -> Any:
    """`angle` as a float, or as an expression in `parameters`."""
    if not isinstance(angle, sympy.Basic) or angle.is_number:
        return float(angle)
    if angle.is_Symbol:
        return parameters[angle.name]
    parts = [to_parameter_expression(part, parameters) for part in angle.args]
    if angle.func in _OPERATORS:
        return reduce(_OPERATORS[angle.func], parts)
    if angle.func is sympy.tanh:
        return 1 - 2 / ((2 * parts[0]).exp() + 1)
    if angle.func not in FUNCTIONS["QPY"]:
        raise InputError(f"Qiskit cannot express {angle.func} in an angle; apply it to the data instead")
    return getattr(parts[0], FUNCTIONS["QPY"][angle.func])()


def new_parameters(names: Sequence[str]) -> dict[str, Parameter]:
    """A parameter for each name. Those like x[10] join a vector, which Qiskit sorts by index."""
    elements = {name: split_element(name) for name in names}
    sizes: dict[str, int] = {}
    for stem, index in elements.values():
        if index is not None:
            sizes[stem] = max(sizes.get(stem, 0), index + 1)
    vectors = {stem: ParameterVector(stem, size) for stem, size in sizes.items()}
    return {
        name: Parameter(name) if index is None else vectors[stem][index]
        for name, (stem, index) in elements.items()
    }
