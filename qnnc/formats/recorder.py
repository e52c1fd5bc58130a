"""Collects what a reader finds, and refuses whatever is not gates followed by measurements."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import cirq

from qnnc.errors import InputError
from qnnc.formats.limits import check_gates
from qnnc.formats.source import Source

MID_CIRCUIT = (
    "qnnc cannot compile a mid-circuit measurement, so use controlled gates instead and measure at the end"
)
NOISE = "is a noise channel; save the circuit without noise, which qnnc takes from the target"


class Recorder:
    def __init__(self) -> None:
        self.operations: list[cirq.Operation] = []
        self._used: set[cirq.Qid] = set()
        self._measured: dict[cirq.LineQubit, None] = {}
        self._bits: dict[int, cirq.LineQubit] = {}

    @property
    def measures(self) -> bool:
        return bool(self._measured)

    def apply(self, operations: Iterable[cirq.Operation]) -> None:
        for operation in operations:
            if isinstance(operation.gate, cirq.IdentityGate | cirq.WaitGate):
                continue
            if not self._measured.keys().isdisjoint(operation.qubits):
                raise InputError(f"a gate acts on a qubit that was already measured; {MID_CIRCUIT}")
            self._used.update(operation.qubits)
            self.operations.append(operation)
        check_gates(len(self.operations))

    def measure(self, qubit: cirq.LineQubit, bit: int | None) -> None:
        """Reads `qubit` into `bit`, or into no bit."""
        if qubit in self._measured:
            raise InputError("a qubit is measured twice; keep one measurement of each qubit, at the end")
        self._measured[qubit] = None
        if bit is not None:
            self._bits[bit] = qubit

    def reset(self, qubits: Iterable[cirq.Qid]) -> None:
        """Every qubit starts in |0>, so a reset before its first use does nothing."""
        if any(qubit in self._used or qubit in self._measured for qubit in qubits):
            raise InputError("a qubit is reset after use, which is not unitary; use a fresh qubit instead")

    def source(self, name: str, qubits: Sequence[int], symbols: Iterable[str], *, ordered: bool) -> Source:
        if not qubits:
            raise InputError("the circuit is empty: it has no qubits; export the model again")
        circuit = cirq.FrozenCircuit([operation for operation in self.operations if operation.qubits])
        read = [self._bits[bit] for bit in sorted(self._bits)] or list(self._measured)
        return Source(name, circuit, tuple(qubits), tuple(symbols), ordered, tuple(q.x for q in read))


@contextmanager
def loaded_from(name: str) -> Iterator[None]:
    """For objects that a library loaded: loaders skip checks, so damage shows only on use."""
    try:
        yield
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name}: the file is damaged ({brief(error)}); save the circuit again") from None


def brief(error: BaseException) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
