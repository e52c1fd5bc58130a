"""Arithmetic on the angles that readers meet. Numbers stay Python's, and no text reaches SymPy's parser."""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import sympy

from qnnc.errors import InputError
from qnnc.formats.limits import MAX_ANGLE_TERMS
from qnnc.model import Angle

_MAX_EXACT_POWER = 64
_NOT_REAL = "an angle is not a finite real number; check the values that were exported"


def power(base: Any, exponent: Any) -> Any:
    """base ** exponent, in floating point wherever exact integers could grow without bound."""
    if isinstance(base, int | sympy.Rational):
        base = float(base)
    if isinstance(exponent, int | sympy.Rational) and abs(exponent) > _MAX_EXACT_POWER:
        exponent = float(exponent)
    return base**exponent


def calculate(function: Callable[..., Any], *arguments: Any) -> Any:
    """function(*arguments), with a division by zero or an overflow refused."""
    try:
        value = function(*arguments)
        return float(value) if isinstance(value, int) and value.bit_length() > 64 else value
    except (ArithmeticError, TypeError, ValueError):
        raise InputError(_NOT_REAL) from None


def real_angle(value: Any) -> Angle:
    """`value` as a finite float, or as a real expression of bounded size."""
    if isinstance(value, sympy.Basic):
        terms = list(itertools.islice(sympy.preorder_traversal(value), MAX_ANGLE_TERMS + 1))
        if len(terms) > MAX_ANGLE_TERMS:
            raise InputError(f"an angle has more than {MAX_ANGLE_TERMS:,} terms; compute it in the data")
        if any(term.is_Symbol for term in terms):
            if any(term.is_Atom and not term.is_Symbol and not term.is_real for term in terms):
                raise InputError(_NOT_REAL)
            return value
    number = calculate(complex, value)
    if number.imag or not math.isfinite(number.real):
        raise InputError(_NOT_REAL)
    return number.real


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "**": power,
}
