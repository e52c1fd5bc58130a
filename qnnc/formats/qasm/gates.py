"""OpenQASM's gate calls and definitions, as Cirq operations."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import cirq
from openqasm3 import ast

from qnnc.errors import InputError
from qnnc.formats import modifiers
from qnnc.formats.limits import check_gates, check_nesting, check_qubits
from qnnc.formats.qasm.values import Scope
from qnnc.formats.standard_gates import STANDARD_GATES, Definition, Operations, as_native, family
from qnnc.model.gates import FIXED_GATES, Angle

_BUILT_IN = {
    **STANDARD_GATES,
    "U": STANDARD_GATES["u"],
    "CX": STANDARD_GATES["cx"],
    "phase": STANDARD_GATES["p"],
    "cphase": STANDARD_GATES["cp"],
    "gphase": family(modifiers.GlobalPhase, qubits=0),
    "u0": family(lambda duration: cirq.I),
    "delay": family(lambda duration: cirq.I),
}


class Gates:
    """The gates in scope. A file's own definition of a name replaces the built-in one."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._defined: dict[str, Definition] = {}

    def define(self, node: ast.QuantumGateDefinition) -> None:
        name = node.name.name
        if name in self._defined:
            raise InputError(f"the gate {name} is defined twice; rename one of them")
        # Callees are looked up now, so that no definition can reach itself.
        calls = [(call, self._callee(call)) for call in node.body if not isinstance(call, ast.QuantumBarrier)]
        formals = [formal.name for formal in (*node.arguments, *node.qubits)]
        outer = self._scope.names

        def build(angles: Sequence[Angle], qubits: Sequence[cirq.LineQubit]) -> Operations:
            caller = self._scope.names
            self._scope.names = ChainMap(dict(zip(formals, (*angles, *qubits), strict=True)), *outer.maps)
            operations: Operations = []
            for call, callee in calls:
                operations += self._expand(call, callee)
                check_gates(len(operations))
            self._scope.names = caller
            return operations

        size = 1 + sum(callee.size for _, callee in calls)
        depth = 1 + max((callee.depth for _, callee in calls), default=0)
        check_nesting(depth)
        check_gates(size)
        definition = Definition(len(node.arguments), len(node.qubits), build, size, depth)
        self._defined[name] = _with_native(name, definition)

    def call(self, node: ast.QuantumGate | ast.QuantumPhase, *, repeats: int) -> Operations:
        """The operations of a call that loops will make `repeats` times."""
        callee = self._callee(node)
        check_gates(callee.size * repeats)
        return self._expand(node, callee)

    def _callee(self, node: Any) -> Definition:
        if not isinstance(node, ast.QuantumGate | ast.QuantumPhase):
            raise InputError("a gate definition may hold only gates; unroll its body")
        name = _name(node)
        if (definition := self._defined.get(name) or _BUILT_IN.get(name)) is None:
            raise InputError(f"unknown gate {name}; define it in the file, or export in standard gates")
        return definition

    def _expand(self, node: Any, callee: Definition) -> Operations:
        is_phase = isinstance(node, ast.QuantumPhase)
        angles = [self._scope.angle(angle) for angle in ([node.argument] if is_phase else node.arguments)]
        controls = sum(map(self._control_count, node.modifiers))
        operands = [self._scope.operands(qubit, cirq.LineQubit) for qubit in node.qubits]
        if is_phase:
            operands = operands[:controls]
        callee.check_call(_name(node), len(angles), len(operands) - controls)
        operations: Operations = []
        for qubits in _broadcast(operands):
            operations += self._modified(callee.build(angles, qubits[controls:]), node, qubits[:controls])
            check_gates(len(operations))
        return operations

    def _modified(self, operations: Operations, node: Any, controls: list[cirq.LineQubit]) -> Operations:
        for modifier in reversed(node.modifiers):
            kind = modifier.modifier.name
            if kind == "inv":
                operations = modifiers.inverse(operations)
            elif kind == "pow":
                operations = modifiers.power(operations, self._scope.angle(modifier.argument))
            else:
                count = self._control_count(modifier)
                operations = modifiers.controlled(operations, controls[-count:], [kind == "ctrl"] * count)
                controls = controls[:-count]
        return operations

    def _control_count(self, modifier: ast.QuantumGateModifier) -> int:
        if modifier.modifier.name in ("inv", "pow"):
            return 0
        count = self._scope.integer(modifier.argument) if modifier.argument else 1
        if count < 1:
            raise InputError(f"a gate has {count} controls; give at least 1")
        check_qubits(count)
        return count


def _name(node: ast.QuantumGate | ast.QuantumPhase) -> str:
    return node.name.name if isinstance(node, ast.QuantumGate) else "gphase"


def _broadcast(operands: list[Any]) -> Iterator[list[cirq.LineQubit]]:
    sizes = {len(operand) for operand in operands if isinstance(operand, list)}
    if len(sizes) > 1:
        raise InputError("a gate is applied across registers of different sizes; index them")
    for k in range(sizes.pop() if sizes else 1):
        qubits = [operand[k] if isinstance(operand, list) else operand for operand in operands]
        if len(set(qubits)) < len(qubits):
            raise InputError("a gate is given the same qubit twice; correct the call")
        yield qubits


def _with_native(name: str, definition: Definition) -> Definition:
    """`definition`, giving one native gate if it spells out the gate of that name."""
    if name not in FIXED_GATES or definition.angles:
        return definition
    once = cache(lambda *qubits: as_native(name, definition.build((), qubits), qubits))
    return definition._replace(build=lambda _, qubits: once(*qubits))
