"""What a user asks of a compilation."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, get_args

from qnnc.errors import InputError

Keep = Literal["unitary", "accuracy", "predictions", "outputs"]
MAX_SHOTS = 10**12


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `qnnc compress`, under the same names.

    Attributes:
        permute: whether `keep="unitary"` may leave the qubits in another order, which the layout records.
    """

    keep: Keep | None = None
    tolerance: float | None = None
    max_two_qubit: int | None = None
    freeze_encoder: bool = False
    freeze_head: bool = False
    permute: bool = True
    recipe: str = "default"
    ansatz: str | None = None
    layers: int | None = None
    shots: int = 1024
    seed: int = 0
    time_limit: float | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.keep not in (None, *get_args(Keep)):
            raise InputError(f"--keep {self.keep} is unknown; choose one of {', '.join(get_args(Keep))}")
        least = {
            "tolerance": 0,
            "max_two_qubit": 0,
            "seed": 0,
            "time_limit": 0,
            "shots": 1,
            "layers": 1,
            "jobs": 1,
        }
        for name, low in least.items():
            value = getattr(self, name)
            if value is not None and not low <= value < math.inf:
                raise InputError(
                    f"--{name.replace('_', '-')} is {value}; give a finite number of at least {low}"
                )
        if self.shots > MAX_SHOTS:
            raise InputError(f"--shots is {self.shots}; give at most {MAX_SHOTS:,}")
        if self.layers is not None and self.ansatz is None:
            raise InputError("--layers counts the layers of a fixed student; name one with --ansatz")
