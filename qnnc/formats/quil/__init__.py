"""Rigetti's Quil, in and out. Neither direction needs pyQuil."""

from qnnc.formats.quil.reader import loads
from qnnc.formats.quil.writer import dumps

__all__ = ["dumps", "loads"]
