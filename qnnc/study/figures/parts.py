"""The kinds of panel that figures are made of."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qnnc.study.summary import INTERVAL, PAPER, half_width

_PAPER_STYLE: dict[str, Any] = {
    "marker": "D",
    "ls": "",
    "ms": 4.5,
    "mfc": "white",
    "mec": "black",
    "zorder": 5,
}


def panels(
    title: str, rows: int, columns: int, size: tuple[float, float], **shared: Any
) -> tuple[Figure, Any]:
    """A figure and axes[row, column], each about `size` inches."""
    figure = Figure((max(5, size[0] * columns), size[1] * rows + 0.7), dpi=90, layout="constrained")
    figure.suptitle(literal(title))
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def literal(text: object) -> str:
    """Matplotlib would read a pair of dollar signs as a formula, and hide a label that starts with _."""
    return str(text).replace("$", r"\$").lstrip("_")


def legend(figure: Figure, columns: int = 4) -> None:
    """One for all the panels, below them."""
    found = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if found:
        figure.legend(found.values(), found, loc="outside lower center", ncols=columns, frameon=False)


def bars(axes: Axes, table: pd.DataFrame, by: str, measures: Mapping[str, str], label: str) -> None:
    """A group for each row, with a bar for each measure that has a column. `measures` gives their labels."""
    present = [name for name in measures if name in table]
    width, places = 0.8 / len(present), np.arange(len(table))
    for k, name in enumerate(present):
        at = places + (k - (len(present) - 1) / 2) * width
        errors = {"yerr": table[name + INTERVAL], "error_kw": {"lw": 0.8}}
        axes.bar(
            at,
            table[name],
            width,
            label=measures[name],
            color=f"C{k}" if len(present) > 1 else "0.7",
            **errors,
        )
        _paper(axes, at, table, name)
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    is_crowded = table[by].astype(str).str.len().max() * len(table) > 12 * inches
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axes.set_xticks(places, map(literal, table[by]), **slant)
    axes.set(xlabel=by, ylabel=label)


def lines(axes: Axes, table: pd.DataFrame, by: str, measures: Mapping[str, str], label: str) -> None:
    table = table.sort_values(by)
    for k, name in enumerate(name for name in measures if name in table):
        known = table.dropna(subset=name)
        style = {"marker": "o", "ms": 4, "capsize": 2, "color": f"C{k}", "label": measures[name]}
        axes.errorbar(known[by], known[name], known[name + INTERVAL], **style)  # type: ignore[arg-type]
        _paper(axes, table[by], table, name)
    axes.set(xlabel=by, ylabel=label, xticks=table[by], ylim=(-0.03, 1.03))


def curves(axes: Axes, rows: pd.DataFrame, by: str, column: str, title: str) -> None:
    """The mean loss of each group over its seeds, with the interval as a band."""
    for name, group in rows.groupby(by, sort=False):
        losses = np.array(group[column].tolist())
        mean, epochs = losses.mean(0), np.arange(1, losses.shape[1] + 1)
        (line,) = axes.plot(epochs, mean, label=literal(name))
        if len(losses) > 1:
            width = half_width(losses.std(0, ddof=1), len(losses))
            axes.fill_between(
                epochs, (mean - width).clip(0), mean + width, color=line.get_color(), alpha=0.15, lw=0
            )
    axes.set(title=literal(title), xlabel="epoch", ylabel="mean squared error", xticks=epochs[4::5])
    axes.set_ylim(bottom=0)


def prediction_map(
    axes: Axes,
    values: Any,
    title: str,
    extent: Sequence[float],
    limits: Sequence[float] = (-1, 1),
) -> Any:
    axes.set(title=literal(title), xlabel="input 0", ylabel="input 1")
    axes.title.set_fontsize(10)
    axes.label_outer()
    pixels = np.reshape(values, (math.isqrt(len(values)), -1))
    box: Any = tuple(extent)
    return axes.imshow(pixels, origin="lower", extent=box, aspect="auto", vmin=limits[0], vmax=limits[1])


def _paper(axes: Axes, at: Any, table: pd.DataFrame, name: str) -> None:
    if name + PAPER in table and table[name + PAPER].notna().any():
        axes.plot(at, table[name + PAPER], label="published", **_PAPER_STYLE)
