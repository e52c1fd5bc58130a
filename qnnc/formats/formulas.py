"""Symbolic angles as the text of OpenQASM or Quil, and which format can hold which function."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from qnnc.errors import InputError
from qnnc.model import Angle, Gate

_SHARED = {sympy.sin: "sin", sympy.cos: "cos", sympy.exp: "exp"}
_BEYOND_QUIL = {
    sympy.log: "log",
    sympy.tan: "tan",
    sympy.asin: "arcsin",
    sympy.acos: "arccos",
    sympy.atan: "arctan",
}
# OpenQASM lacks these, or defines them otherwise, so they are written in terms of functions that it has.
_SPELLED_OUT = {
    sympy.Abs: "sqrt(({0})**2)",
    sympy.sign: "(floor(arctan({0})/2.0) + ceiling(arctan({0})/2.0))",
    sympy.tanh: "(1.0 - 2.0/(exp(2.0*({0})) + 1.0))",
    sympy.Mod: "({0} - ({1})*floor(({0})/({1})))",
}
FUNCTIONS: dict[str, dict[Any, str]] = {
    "QPY": {**_SHARED, **_BEYOND_QUIL, sympy.tanh: "tanh", sympy.Abs: "abs", sympy.sign: "sign"},
    "OpenQASM 3": {**_SHARED, **_BEYOND_QUIL, **_SPELLED_OUT, sympy.floor: "floor", sympy.ceiling: "ceiling"},
    "Quil": _SHARED,
    "Cirq JSON": {},
}
_MAX_REPEATED_FACTORS = 8
_QUARTER_TURNS = {math.pi: "pi", -math.pi: "-pi", math.pi / 2: "pi/2", -math.pi / 2: "-pi/2"}


def check_functions(gates: Iterable[Gate], format: str) -> None:
    """Refuses angles that `format` cannot express, and names a format that can."""
    angles = {angle for gate in gates if gate.is_symbolic for angle in gate.angles}
    calls = {
        call for angle in angles if isinstance(angle, sympy.Basic) for call in angle.atoms(sympy.Function)
    }
    used = {call.func for call in calls if not call.is_number}
    if missing := used - FUNCTIONS[format].keys():
        others = [name for name, functions in FUNCTIONS.items() if used <= functions.keys()]
        remedy = f"write {' or '.join(others)} instead" if others else "apply it to the data instead"
        raise InputError(
            f"{format} cannot express {', '.join(sorted(map(str, missing)))} in an angle; {remedy}"
        )


@dataclass(frozen=True)
class Printer:
    """Writes angles at full precision. Numbers have a point, since some readers round 1/2 down."""

    names: Mapping[str, str]
    functions: Mapping[Any, str]
    power: str

    def text(self, angle: Angle) -> str:
        if not isinstance(angle, sympy.Basic) or angle.is_number:
            return _QUARTER_TURNS.get(float(angle)) or repr(float(angle))
        if angle.is_Symbol:
            return self.names[angle.name]
        if angle.is_Add:
            terms = sorted(angle.args, key=lambda term: bool(term.is_number))
            return " + ".join(map(self.text, terms)).replace(" + -", " - ")
        if angle.is_Mul or _is_repeated(angle):
            return self._product(angle)
        if angle.is_Pow:
            return f"{self._factor(angle.base)}{self.power}{self._factor(angle.exp)}"
        name = self.functions[angle.func]
        return (name + "({0})" if name.isidentifier() else name).format(*map(self.text, angle.args))

    def _product(self, angle: sympy.Expr) -> str:
        """Small whole powers are written out, because Qiskit reads products but not powers."""
        scale, above, below = 1.0, list[str](), list[str]()
        for factor in sympy.Mul.make_args(angle):
            if factor.is_number:
                scale *= float(factor)
            elif _is_repeated(factor):
                side = above if factor.exp > 0 else below
                side.extend([self._factor(factor.base)] * abs(int(factor.exp)))
            else:
                above.append(self._factor(factor))
        if scale != 1 or not above:
            above.insert(0, repr(scale))
        return "/".join(["*".join(above), *below])

    def _factor(self, angle: sympy.Expr) -> str:
        return self.text(angle) if angle.is_Symbol or angle.is_Function else f"({self.text(angle)})"


def _is_repeated(angle: sympy.Expr) -> bool:
    if not (angle.is_Pow and angle.exp.is_number):
        return False
    return float(angle.exp).is_integer() and 0 < abs(angle.exp) <= _MAX_REPEATED_FACTORS
