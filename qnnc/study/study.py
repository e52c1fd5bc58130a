"""What a study is: seeded tasks, and how to tabulate and draw their rows."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qnnc import __version__
from qnnc.targets import Target

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Row = dict[str, Any]


class Task:
    """A call that gives rows of plain values. Equal calls have equal keys, in any process."""

    def __init__(self, function: Callable[..., list[Row]], **arguments: Any) -> None:
        self.function, self.arguments = function, arguments
        self.key = digest([__version__, function.__module__, function.__name__, arguments])

    def run(self) -> list[Row]:
        """A task's seed is a column of each of its rows."""
        return [{"seed": self.arguments.get("seed", 0), **row} for row in self.function(**self.arguments)]


@dataclass(frozen=True, kw_only=True)
class Study:
    """An experiment.

    Attributes:
        name: also its folder, in a set of studies.
        index: the columns that name a row of the summary.
        measures: the columns to average over seeds. A task's row may hold any of them.
        draw: figures by name, from the tasks' rows and the summary.
        paper: the published values, as rows.
        where: leaves out the rows that have another value in these columns.
        pooled: a column of `index` that also gets the value "mean", for the mean over its others.
        plain: keep `summary.csv` to the means, and write the full table to `intervals.csv`.
    """

    name: str
    title: str
    tasks: Sequence[Task]
    index: Sequence[str]
    measures: Sequence[str]
    draw: Callable[[pd.DataFrame, pd.DataFrame], dict[str, Figure]]
    paper: Sequence[Row] = ()
    where: Mapping[str, Any] = field(default_factory=dict)
    pooled: str | None = None
    plain: bool = False


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=_identity).encode()).hexdigest()[:24]


def _identity(value: Any) -> Any:
    """Content rather than a path, so that an edited file is never answered from earlier results."""
    if isinstance(value, Target):
        return repr(value.__getstate__())
    return value.fingerprint
