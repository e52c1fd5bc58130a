"""Markdown tables from rows. A run that was capped or failed shows as such."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from benchmarks.harness.task import Row

Rows = Mapping[tuple[str, str], Row]
COLUMNS = {
    "two_qubit": ("Two-qubit gates", ".4g"),
    "depth": ("Depth", ".0f"),
    "teacher_accuracy": ("Teacher, noiseless", ".3f"),
    "ideal_accuracy": ("Noiseless", ".3f"),
    "noisy_accuracy": ("Noisy", ".3f"),
    "agreement": ("Agreement", ".3f"),
    "measured": ("Error", ".2g"),
    "seconds": ("Seconds", ".1f"),
    "megabytes": ("MB", ".0f"),
}
ACCURACY = ("two_qubit", "ideal_accuracy", "noisy_accuracy")


def table(caption: str, header: Sequence[str], lines: Iterable[Sequence[Any]]) -> str:
    """Empty if no line has a figure."""
    lines = [line for line in lines if any(value != "-" for value in line[1:])]
    grid = (f"| {' | '.join(map(str, line))} |\n" for line in [header, ["---"] * len(header), *lines])
    return f"{caption}\n\n{''.join(grid)}" if lines else ""


def headings(names: Iterable[str]) -> list[str]:
    return [COLUMNS[name][0] for name in names]


def figure(row: Row | None, name: str) -> Any:
    """None unless the run finished."""
    return row.get(name) if row and row["status"] == "done" else None


def cell(row: Row | None, name: str, style: str | None = None) -> str:
    if row and row["status"] != "done":
        return f"capped at {row['cap']:g} s" if row["status"] == "capped" else row["status"]
    value = figure(row, name)
    return "-" if value is None else format(value, style or COLUMNS[name][1])


def cells(row: Row | None, names: Sequence[str]) -> list[str]:
    """An unfinished run says so once."""
    is_unfinished = row and row["status"] != "done"
    return [cell(None if k and is_unfinished else row, name) for k, name in enumerate(names)]


def ratio(above: Row | None, below: Row | None, name: str = "seconds") -> str:
    top, bottom = figure(above, name), figure(below, name)
    if bottom and above and above["status"] == "capped" and name == "seconds":
        return f"over {above['cap'] / bottom:.1f}x"
    return f"{top / bottom:.{1 if top > bottom else 2}f}x" if top and bottom else "-"


def select(rows: Rows, method: str, cases: Iterable[str]) -> list[Row]:
    return [rows[case, method] for case in cases if (case, method) in rows]


def mean(rows: Iterable[Row], name: str) -> float | None:
    values = [value for row in rows if (value := figure(row, name)) is not None]
    return fmean(values) if values else None


def means(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    """The number of runs, then the mean of each figure over those that finished."""
    done = sum(row["status"] == "done" for row in rows)
    count = str(done or "-") if done == len(rows) else f"{done} of {len(rows)} finished"
    averages = {name: mean(rows, name) for name in names}
    return [count, *("-" if v is None else format(v, _mean_style(name)) for name, v in averages.items())]


def comparison(caption: str, groups: Mapping[str, Sequence[Row]], names: Sequence[str]) -> str:
    """One line of means for each group, over the cases that all have tried."""
    tried = [{row["case"] for row in rows} for rows in groups.values() if rows]
    common = set.intersection(*tried) if tried else set()
    lines = (
        [label, *means([r for r in rows if r["case"] in common], names)] for label, rows in groups.items()
    )
    return table(caption, ["Method", "Cases", *headings(names)], lines)


def _mean_style(name: str) -> str:
    return ".1f" if name == "two_qubit" else COLUMNS[name][1]
