"""Two-qubit gates against noisy accuracy."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.cases import PAPER, STRONG
from benchmarks.harness.tables import Rows, figure, mean, select

_SERIES = (
    ("suite", "default", "qnnc", "o"),
    ("suite", "frozen", "qnnc, encoder frozen", "s"),
    ("suite", "frozen-5", "qnnc, encoder frozen, at most 5 gates", "D"),
    ("baselines", "zero", "qnnc, no two-qubit gate", "P"),
    ("baselines", "refitted", "Exact compile, head refitted", "^"),
    ("peers", "qiskit", "Qiskit level 3", "v"),
)


def draw(rows: dict[str, Rows], path: Path) -> bool:
    """False if there is nothing to draw yet."""
    if mean(select(rows["suite"], "default", PAPER + STRONG), "noisy_accuracy") is None:
        return False
    drawing = Figure(figsize=(10, 4.8), layout="constrained")
    left, right = drawing.subplots(1, 2, sharex=True, sharey=True)
    _panel(left, "Paper group", PAPER, rows)
    _panel(right, "Strong group", STRONG, rows)
    left.set_ylabel("Test accuracy on fake_almaden")
    drawing.suptitle("Large marks are means; small ones are single cases", fontsize="medium")
    drawing.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "qnnc", "svg.fonttype": "none"}):
        drawing.savefig(path, metadata={"Date": None})
    return True


def _panel(axes: Axes, title: str, cases: list[str], rows: dict[str, Rows]) -> None:
    for k, (part, method, label, marker) in enumerate(_SERIES):
        found = [row for row in select(rows[part], method, cases) if figure(row, "noisy_accuracy")]
        if found:
            style, names = {"color": f"C{k}", "marker": marker}, ("two_qubit", "noisy_accuracy")
            axes.scatter(*([row[name] for row in found] for name in names), s=12, alpha=0.4, **style)
            centre = (mean(found, name) for name in names)
            axes.scatter(*centre, s=80, edgecolors="black", zorder=3, label=label, **style)
    for part, method, name, label, dashes in (
        ("suite", "default", "teacher_accuracy", "Teachers without noise", "--"),
        ("baselines", "logistic", "ideal_accuracy", "Logistic regression", ":"),
    ):
        if level := mean(select(rows[part], method, cases), name):
            axes.axhline(level, color="grey", linestyle=dashes, linewidth=1, label=label)
    ticks = [0, 2, 5, 10, 20, 50, 100]
    axes.set_xscale("symlog", linthresh=5)
    axes.set(title=title, xlabel="Two-qubit gates", xlim=(-0.6, 130))
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
