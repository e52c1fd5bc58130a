"""One measurement."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
Row = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """`run` and `score` get the task's own folder, in other processes, and return figures.

    Attributes:
        score: the untimed half, which shares the cores with others of its kind.
        cap: the seconds after which `run` is ended and recorded as capped.
        extra: whether only `--full` runs it.
    """

    case: str
    method: str
    run: Callable[[Path], Row]
    score: Callable[[Path], Row] | None = None
    cap: float = 180
    extra: bool = False

    def folder(self, part: str) -> Path:
        return ROOT / "benchmarks" / ".work" / part / self.case / self.method
