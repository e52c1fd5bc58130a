"""One Quil instruction's tokens, and the expressions among them."""

import cmath
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from qnnc.errors import InputError
from qnnc.formats.arithmetic import OPERATORS, calculate, power
from qnnc.formats.names import QUIL_NAME

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?i?"
_TOKEN = re.compile(rf"{_NUMBER}|%?{QUIL_NAME}|\S")
_CONSTANTS = {"pi": math.pi, "i": 1j}
_FUNCTIONS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "sin": (cmath.sin, sympy.sin),
    "cos": (cmath.cos, sympy.cos),
    "exp": (cmath.exp, sympy.exp),
    "sqrt": (cmath.sqrt, sympy.sqrt),
    "cis": (lambda x: cmath.exp(1j * x), lambda x: sympy.exp(sympy.I * x)),
}


class Tokens:
    """A cursor over one line. `names` gives each %parameter's value and each memory region's symbols."""

    def __init__(self, line: str, names: Mapping[str, Any]) -> None:
        self._rest = _TOKEN.findall(line)[::-1]
        self._names = names

    def peek(self) -> str:
        return self._rest[-1] if self._rest else ""

    def accept(self, *options: str) -> str:
        """The next token if it is one of `options`, else an empty string."""
        return self._rest.pop() if self.peek() in options else ""

    def expect(self, pattern: str) -> str:
        if not re.fullmatch(pattern, token := self.peek()):
            place = repr(token[:40]) if token else "the end of the line"
            raise InputError(f"syntax error at {place}; correct it, or export the program again")
        return self._rest.pop() if token else ""

    def name(self) -> str:
        return self.expect(QUIL_NAME)

    def integer(self) -> int:
        return int(self.expect("[0-9]{1,12}"))

    def index(self, default: int) -> int:
        """The number in brackets, if they come next."""
        if not self.accept("["):
            return default
        index = self.integer()
        self.expect(r"\]")
        return index

    def listed(self, member: Callable[[], Any]) -> list[Any]:
        members = [member()]
        while self.accept(","):
            members.append(member())
        return members

    def bracketed(self, member: Callable[[], Any]) -> list[Any]:
        """The list in parentheses, if they come next."""
        if not self.accept("("):
            return []
        members = self.listed(member)
        self.expect(r"\)")
        return members

    def expression(self) -> Any:
        return self._chain(lambda: self._chain(self._factor, "*", "/"), "+", "-")

    def _chain(self, operand: Callable[[], Any], *signs: str) -> Any:
        value = operand()
        while sign := self.accept(*signs):
            value = calculate(OPERATORS[sign], value, operand())
        return value

    def _factor(self) -> Any:
        negated = self.accept("+", "-") == "-"
        value = self._atom()
        if not self.accept("^"):
            return operator.neg(value) if negated else value
        exponent = self._factor()
        if negated:
            raise InputError("Quil's readers disagree on -a^b; write -(a^b) or (-a)^b")
        return calculate(power, value, exponent)

    def _atom(self) -> Any:
        if self.accept("("):
            value = self.expression()
            self.expect(r"\)")
            return value
        token = self.expect(f"{_NUMBER}|%?{QUIL_NAME}")
        if token[0] in "0123456789.":
            return float(token[:-1]) * 1j if token.endswith("i") else float(token)
        if token.lower() in _FUNCTIONS and self.peek() == "(":
            numeric, symbolic = _FUNCTIONS[token.lower()]
            argument = self._atom()
            return calculate(symbolic if isinstance(argument, sympy.Basic) else numeric, argument)
        if token in self._names:
            return self._names[token] if token.startswith("%") else self.element(token)
        if token.lower() in _CONSTANTS:
            return _CONSTANTS[token.lower()]
        raise InputError(f"{token} is not declared; add DECLARE {token} REAL, or correct the name")

    def element(self, region: str) -> Any:
        members, index = self._names[region], self.index(0)
        if index >= len(members):
            raise InputError(f"{region}[{index}] is out of range for a size of {len(members)}; count from 0")
        return members[index]
