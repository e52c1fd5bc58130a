"""Thinning: removes two-qubit gates from the teacher's own circuit, and refits through light cones."""

from qnnc.passes.thin.thin import thin

__all__ = ["thin"]
