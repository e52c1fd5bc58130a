"""OpenQASM 2 and 3 in, OpenQASM 3 out."""

from qnnc.formats.qasm.reader import loads
from qnnc.formats.qasm.writer import caveat, dumps

__all__ = ["caveat", "dumps", "loads"]
