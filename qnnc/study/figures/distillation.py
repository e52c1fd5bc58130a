"""Figures of the distillation paper's studies, and of the circuits' descriptors."""

import pandas as pd
from matplotlib.figure import Figure

from qnnc.study.figures.parts import bars, legend, lines, panels
from qnnc.study.summary import INTERVAL, PAPER

_METHODS = {"": "the paper's method", "_lbfgs": "template, L-BFGS", "_default": "default recipe"}
_DEFAULTS = {"default_frozen": "default, encoder frozen", "default_free": "default, encoder free"}


def cost(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    figure, axes = panels("Compiled cost, relative to c2 on ibm and to c9 on rigetti", 2, 1, (8.5, 2.3))
    for (panel,), (target, table) in zip(axes, summary.groupby("target"), strict=True):
        bars(
            panel,
            table,
            "ansatz",
            {"relative_depth": "depth", "relative_gates": "gates"},
            f"ratio on {target}",
        )
    legend(figure)
    return {"cost": figure}


def distance(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    pairs = summary.groupby(["teacher", "student"], sort=False)
    curves, axes = panels("Iris: distance against layers", 1, len(pairs), (2.2, 2.6), sharey=True)
    for panel, ((teacher, student), table) in zip(axes[0], pairs, strict=True):
        lines(panel, table, "layers", {f"distance{k}": label for k, label in _METHODS.items()}, "distance d")
        panel.set_title(f"{teacher} to {student}")
        panel.label_outer()
    legend(curves)
    scored = summary.dropna(subset="accuracy").assign(pair=lambda t: t.teacher + " to " + t.student)
    scores, axes = panels(f"Iris, with the gates of {scored.layers.iloc[0]} layers", 1, 1, (8.5, 3))
    labels = {"accuracy": "after synthesis", "tuned": "after two epochs", **_DEFAULTS}
    bars(axes[0, 0], scored, "pair", labels, "test accuracy")
    axes[0, 0].set_ylim(0, 1)
    legend(scores)
    return {"distance": curves, "accuracy": scores}


def accuracy(rows: pd.DataFrame, summary: pd.DataFrame, *, by: str) -> dict[str, Figure]:
    names = [name for name in summary.columns[2:] if not name.endswith((INTERVAL, PAPER, "_gates"))]
    labels = {name: _DEFAULTS.get(name, name.replace("_", ", ")) for name in names}
    figure, axes = panels("Accuracy: means and 95% intervals", 2, 1, (10, 2.4), sharex=True)
    for (panel,), (subset, table) in zip(axes, summary.groupby("subset", sort=False), strict=True):
        bars(panel, table, by, labels, f"accuracy on {subset} rows")
        panel.set_ylim(0, 1)
        panel.label_outer()
    legend(figure, 5)
    return {"accuracy": figure}


def width(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    figure, axes = panels("c2x6 with random angles, to the gates of c2x4", 1, 2, (3.8, 2.8))
    for panel, name in zip(axes[0], ("fidelity", "distance"), strict=True):
        lines(panel, summary, "qubits", {name + method: label for method, label in _METHODS.items()}, name)
    legend(figure)
    return {"width": figure}


def descriptors(rows: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Figure]:
    figure, axes = panels("Circuits with random angles", 2, 1, (8.5, 2.2), sharex=True)
    labels = {"expressibility": "KL divergence from Haar", "entangling_capability": "entangling capability"}
    for (panel,), (name, label) in zip(axes, labels.items(), strict=True):
        bars(panel, summary, "ansatz", {name: ""}, label)
        panel.label_outer()
    legend(figure)
    return {"expressibility": figure}
