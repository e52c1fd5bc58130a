"""Effort in nominal core-seconds. It is counted from programs, not clocks, so that a seed always repeats."""

from qnnc.engine.program import Program

_SECONDS_A_PAIR = 2.0e-9 / 16  # forwards and back, for one row in single precision
_LOSS_WORK = 200


def row_seconds(program: Program) -> float:
    """Of one row's loss and gradient."""
    return (program.work() + _LOSS_WORK) * _SECONDS_A_PAIR
