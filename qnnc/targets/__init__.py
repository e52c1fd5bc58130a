"""Devices: their native gates, live couplers and calibration, and how circuits are fitted to them."""

from qnnc.targets.calibration import GateNoise
from qnnc.targets.registry import TargetSpec, load_target, registry_names
from qnnc.targets.target import Target

__all__ = ["GateNoise", "Target", "TargetSpec", "load_target", "registry_names"]
