"""The trained teachers in suite/, by group."""

from pathlib import Path

import numpy as np

SUITE = Path(__file__).with_name("suite")
DEVICE = "fake_almaden"
_SETS = ("mnist179", "mnist246", "mnist358", "fashion012", "fashion345", "fashion678")
C15 = [f"{name}-c15x7" for name in _SETS]
PAPER = [f"{name}-{circuit}" for name in _SETS for circuit in ("c15x7", "c6x2")]
STRONG = ["mnist3589-c14x4", "fashion0246-c6x3", "mnist23478-c19x6"]
SHAPES = [
    "iris-c2x10",
    "mnist358-reupload4",
    "cancer-vqc6",
    "digits0123-entangling8",
    "fashion024-qcnn8",
    "digits358-entangling12",
]
# Where every case would take too long: one of each of the paper's circuits, and a strong teacher.
PAIR = ["mnist179-c15x7", "fashion345-c6x2"]
TRIO = [*PAIR, STRONG[0]]


def read_rows(case: str, split: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each input's column by name, and the labels."""
    table = np.genfromtxt(SUITE / case / f"{split}.csv", delimiter=",", names=True)
    return {name: table[name] for name in table.dtype.names if name != "label"}, table["label"].astype(int)
