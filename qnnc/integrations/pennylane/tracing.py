"""PennyLane has no symbolic export, so a QNode is called on numbers that record what is done to them."""

import operator
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NoReturn

import autoray
import numpy as np
import sympy

from qnnc.errors import InputError
from qnnc.model import Angle
from qnnc.model.angles import FUNCTIONS


class Traced:
    """A formula in the inputs. NumPy applies `np.sin` to it by calling its method `sin`."""

    def __init__(self, formula: sympy.Expr) -> None:
        self.formula = formula

    def __repr__(self) -> str:
        return str(self.formula)

    def _refuse(self, *_: Any) -> NoReturn:
        raise InputError(
            f"the QNode needs the value of {self}, as for an `if`, a rounding or a function outside NumPy; "
            "apply that step to the data instead"
        )

    __bool__ = __float__ = __int__ = __complex__ = __index__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse  # type: ignore[assignment]
    __hash__ = object.__hash__


def traced(names: Sequence[str]) -> np.ndarray:
    return np.array([Traced(sympy.Symbol(name)) for name in names], dtype=object)


def is_traced(value: Any) -> bool:
    return np.asarray(value).dtype == object


def angle_of(value: Any) -> Angle:
    values = np.asarray(value)
    if values.size != 1:
        raise InputError("a gate has a batch of angles; write the QNode for one row and one set of weights")
    item = values.item()
    if isinstance(item, Traced):
        return float(item.formula) if item.formula.is_number else item.formula
    return float(np.real(item))


def _recording(function: Callable[..., sympy.Expr]) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if not all(isinstance(operand, Traced | Real) for operand in operands):
            return NotImplemented  # an array then applies the operation to each of its elements
        return Traced(function(*map(_formula, operands)))

    return method


def _formula(operand: Any) -> sympy.Expr:
    if isinstance(operand, Traced):
        return operand.formula
    return sympy.Integer(int(operand)) if float(operand).is_integer() else sympy.Float(float(operand))


def _reflected(function: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
    return lambda right, left: function(left, right)


_BINARY = {name: getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "pow", "mod")}
_METHODS = {
    **{ufunc.__name__: function for function, ufunc in FUNCTIONS.items() if isinstance(ufunc, np.ufunc)},
    **{f"__{name}__": function for name, function in _BINARY.items()},
    **{f"__r{name}__": _reflected(function) for name, function in _BINARY.items()},
    "__neg__": operator.neg,
    "__pos__": operator.pos,
    "__abs__": sympy.Abs,
    "sqrt": sympy.sqrt,
    "conjugate": operator.pos,
}
for _name, _function in _METHODS.items():
    setattr(Traced, _name, _recording(_function))
autoray.register_backend(Traced, "numpy")  # which `pennylane.math` dispatches by
