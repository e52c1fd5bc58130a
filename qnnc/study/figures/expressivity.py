"""Figures of the teacher-student paper's studies, and of the pass evaluator."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from qnnc.study.figures.parts import bars, curves, legend, literal, panels, prediction_map
from qnnc.study.measures import signs

_MAP = (2.2, 1.9)
_LABELS = {"loss": "mean squared error", "relative_entropy": "relative entropy", "accuracy": "accuracy"}
_PASS_LABELS = _LABELS | {
    "loss": "loss",
    "two_qubit": "two-qubit gates",
    "noisy_loss": "loss on the device",
    "relearning_loss": "relearning loss",
}


def teacher_student(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    first, teacher = rows[rows.seed == 0].drop_duplicates("student"), rows.teacher.iloc[0]
    maps, axes = panels("Prediction maps of the first seed", 2, len(first) + 1, _MAP)
    image = _map_row(axes[0], first, "map")
    _map_row(axes[1], first, "binary_map")
    maps.colorbar(image, ax=axes, label="output; below, its sign")
    scores, axes = panels(f"Students of {teacher}: means and 95% intervals", 1, 4, (2.9, 2.7))
    curves(axes[0, 0], rows, "student", "curve", "continuous labels")
    curves(axes[0, 1], rows, "student", "binary_curve", "binary labels")
    for panel, name in zip(axes[0, 2:], ("relative_entropy", "accuracy"), strict=True):
        bars(panel, summary, "student", {name: ""}, _LABELS[name])
    legend(scores, 7)
    return {"maps": maps, "scores": scores}


def input_range(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    figure, axes = panels("The deep teacher on two ranges of input", 2, 4, (2.6, 2.1))
    for line, (name, group) in zip(axes, rows.groupby("range", sort=False), strict=True):
        image = _map_row(line[:3], group[group.seed == 0], "map")
        curves(line[3], group, "student", "curve", f"inputs within {name}")
        for panel in line[:3]:
            panel.tick_params(labelbottom=True)
    figure.colorbar(image, ax=axes[:, :3], label="output")
    legend(figure)
    return {"input-range": figure}


def encoding(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    figure, axes = panels("PCA of the encoded states' probabilities", 1, 2, (3.6, 2.8), sharey=True)
    for panel, row in zip(axes[0], rows[rows.seed == 0].itertuples(), strict=True):
        u, v, labels = np.transpose(row.points)
        for sign, name in ((1, "outside the circle"), (-1, "inside")):
            panel.scatter(u[labels == sign], v[labels == sign], s=7, alpha=0.7, label=name)
        panel.set(title=f"{row.encoding} encoding", xlabel="first component", ylabel="second component")
    legend(figure)
    return {"encoding": figure}


def label_flip(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    first, box = rows[rows.seed == 0], 2 * (-math.pi, math.pi)
    figure, axes = panels("The labels (above) and what QP learns (below)", 2, len(first), (2.5, 1.9))
    for (above, below), row in zip(axes.T, first.itertuples(), strict=True):
        prediction_map(above, row.teacher_map, row.labels, box)
        image = prediction_map(below, row.map, f"accuracy {row.accuracy:.2f}", box)
    figure.colorbar(image, ax=axes, label="output")
    return {"label-flip": figure}


def passes(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    teachers = list(summary.teacher.unique())
    scores, score_axes = panels("Passes: means and 95% intervals", len(teachers), 6, (2.1, 1.7), sharex=True)
    losses, loss_axes = panels("Learning a new teacher after each pass", 1, len(teachers), (3.4, 2.8))
    maps, map_axes = panels(
        "The first seed's first prediction", len(teachers), summary["pass"].nunique(), _MAP
    )
    for k, teacher in enumerate(teachers):
        own = rows[rows.teacher == teacher]
        for panel, (name, label) in zip(score_axes[k], _PASS_LABELS.items(), strict=True):
            bars(panel, summary[summary.teacher == teacher], "pass", {name: ""}, "")
            panel.set(title="" if k else label, xlabel="", ylim=(0, None))
        score_axes[k, 0].set_ylabel(literal(teacher))
        curves(loss_axes[0, k], own, "pass", "curve", teacher)
        first = own[own.seed == 0].drop_duplicates("pass").to_dict("records")
        limits = np.min([row["map"] for row in first]), np.max([row["map"] for row in first])
        for panel, row in zip(map_axes[k], first, strict=True):
            image = prediction_map(panel, row["map"], row["pass"], row["box"], limits)
        maps.colorbar(image, ax=map_axes[k], label=literal(teacher))
    legend(losses, 5)
    return {"scores": scores, "relearning": losses, "maps": maps}


def _map_row(axes: np.ndarray, rows: pd.DataFrame, column: str) -> Any:
    """The teacher's map, then each student's."""
    first = rows.iloc[0]
    titles = [f"teacher {first.teacher}", *(f"student {name}" for name in rows.student)]
    for panel, title, values in zip(axes, titles, [first.teacher_map, *rows[column]], strict=True):
        shown = signs(np.array(values)) if column == "binary_map" else values
        image = prediction_map(panel, shown, title, 2 * (-first.span, first.span))
    return image
