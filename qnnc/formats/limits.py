"""How large a circuit may be. Readers check these before they expand or allocate anything."""

from qnnc.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_GATES = 500_000
MAX_QUBITS = 10_000
MAX_SYMBOLS = 100_000
MAX_NESTING = 64
MAX_RADIANS = 1e9
MAX_ANGLE_TERMS = 10_000


def check_gates(count: float) -> None:
    if count > MAX_GATES:
        raise InputError(f"the circuit expands to more than {MAX_GATES:,} gates; split it into parts")


def check_qubits(count: int) -> None:
    if count > MAX_QUBITS:
        raise InputError(f"the circuit has more than {MAX_QUBITS:,} qubits or bits; remove the unused ones")


def check_symbols(count: int) -> None:
    if count > MAX_SYMBOLS:
        raise InputError(f"the circuit has more than {MAX_SYMBOLS:,} parameters; bind the weights first")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"gate definitions are nested more than {MAX_NESTING} deep; flatten the circuit")
