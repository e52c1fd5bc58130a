"""Tells a circuit's inputs from its weights, and puts the weights' values in."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import cirq
import numpy as np
import sympy

from qnnc.errors import InputError
from qnnc.formats.matching import families, indices, listed, match, words
from qnnc.formats.source import Source
from qnnc.model import Model, Observable
from qnnc.model.angles import angle_values


def named_inputs(
    inputs: str | Sequence[Any], symbols: Sequence[str], renamed: Mapping[str, str] | None = None
) -> tuple[str, ...]:
    """The symbols that the user's list means. A vector's name stands for all its elements."""
    parts = re.split(r",(?![^\[\]]*\])", inputs) if isinstance(inputs, str) else map(str, inputs)
    names = [part if part in symbols else part.strip() for part in parts if part.strip()]
    found, vectors, chosen = match(dict.fromkeys(names), symbols, renamed), families(symbols), list[str]()
    for name in names:
        if name not in found and words(name) not in vectors:
            if not symbols:
                raise InputError(
                    f"the circuit has no symbolic inputs, so none called {name}: every angle is a number; "
                    "export it with symbols in place of a sample"
                )
            raise InputError(f"unknown input {name}; choose among the circuit's symbols: {listed(symbols)}")
        chosen += [found[name]] if name in found else vectors[words(name)]
    if len(set(chosen)) < len(chosen):
        raise InputError(f"the inputs {listed(chosen)} hold a symbol twice; list each once")
    return tuple(chosen)


def default_inputs(free: Sequence[str], header: Sequence[str] | None) -> tuple[str, ...]:
    """The symbols that the data's header names, or else all of them if they form one family.

    `header` is None without data, and empty if the data's columns go by position.
    """
    if named := set(match(header or (), free).values()):
        return tuple(symbol for symbol in free if symbol in named)
    if len(groups := families(free)) > 1:
        raise InputError(
            f"cannot tell the inputs from unbound weights among {listed([g[0] for g in groups.values()])} "
            "and the like; name the inputs with --inputs or in the data's header, and give the rest "
            "with --weights"
        )
    if header is not None and not header and list(free) != sorted(free, key=indices):
        raise InputError(
            f"the inputs are in the order {listed(free)}, which unnamed columns may not follow; "
            "give their order with --inputs, or give the data a header"
        )
    return tuple(free)


def bind(
    source: Source, inputs: tuple[str, ...], values: Mapping[str, float], columns: Sequence[str] = ()
) -> Model:
    """The model that reads Z on each measured bit, or on each qubit if nothing is measured.

    `columns` are the data's, if they chose the inputs. A misspelt one leaves its symbol unbound.
    """
    given = {*inputs, *values}
    if unbound := [symbol for symbol in source.symbols if symbol not in given]:
        matched = match(columns, source.symbols)
        strays = [column for column in columns if column and column not in matched]
        hint = (
            f", and the data's columns {listed(strays)} match no symbol; rename those, or" if strays else ";"
        )
        raise InputError(
            f"unbound weights: {listed(unbound)} are neither inputs nor given a value{hint} "
            "give their values with --weights, or make them inputs with --inputs and a data column each"
        )
    if both := [symbol for symbol in inputs if symbol in values]:
        raise InputError(f"{listed(both)} are given as inputs and as weights; remove them from one")
    circuit = cirq.resolve_parameters(source.circuit, _Weights(dict(values))) if values else source.circuit
    readout = source.measured or source.qubits
    observables = tuple(map(Observable.z, range(len(readout))))
    return Model(circuit, inputs, source.qubits, readout, observables, measured=bool(source.measured))


class _Weights(cirq.ParamResolver):
    """Cirq's own resolver tries every weight on each function of a symbol, which takes quadratic time."""

    def value_of(self, value: Any, recursive: bool = True) -> Any:
        if not isinstance(value, sympy.Basic):
            return value
        values: Mapping[Any, Any] = self.param_dict
        known = {symbol: values[symbol.name] for symbol in value.free_symbols if symbol.name in values}
        if len(known) == len(value.free_symbols):
            names, row = [symbol.name for symbol in known], np.array([list(known.values())])
            number = angle_values([value], names, row).item()
        else:
            bound = value.xreplace({symbol: sympy.Float(number) for symbol, number in known.items()})
            if bound.free_symbols and not bound.has(sympy.I, sympy.zoo, sympy.nan):
                return bound
            number = math.nan if bound.free_symbols else angle_values([bound], [], np.empty((1, 0))).item()
        if not math.isfinite(number):
            raise InputError(f"the angle {value} has no real value with these weights; check them")
        return number
