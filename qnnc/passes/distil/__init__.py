"""Distillation: a search for short circuits on the device's own couplers that give the right scores."""

from qnnc.passes.distil.distil import distil

__all__ = ["distil"]
