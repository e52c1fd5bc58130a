"""The values that the papers print, as rows of the studies' summaries."""

from collections.abc import Sequence

from qnnc.api.features import IMAGE_SETS
from qnnc.study.study import Row

TEACHER_STUDENT = [
    {"teacher": teacher, "student": student, "relative_entropy": entropy, "accuracy": accuracy}
    for teacher, student, entropy, accuracy in [
        ("ru", "qp", 0.247, 0.8),
        ("ru", "ru", 0.001, 0.9),
        ("ru", "fig4c", 0.098, 0.84),
        ("qp", "qp", 0.0002, 0.9),
        ("qp", "ru", 0.0013, 0.9),
        ("deep", "qp", 0.15, 0.8),
        ("deep", "ru", 0.11, 0.8),
    ]
]

# Sim et al. at four qubits and one layer, as the tests of the qml-essentials package quote them.
_EXPRESSIBILITY = "300 286 240 134 60 6 98 86 677 229 131 198 52 14 189 260 136 234 81"
_ENTANGLING = "0 81 34 47 41 78 32 39 100 54 73 65 61 66 82 34 45 44 59"
DESCRIPTORS = [
    {"ansatz": f"c{k}", "expressibility": int(a) / 1000, "entangling_capability": int(b) / 100}
    for k, (a, b) in enumerate(zip(_EXPRESSIBILITY.split(), _ENTANGLING.split(), strict=True), 1)
]

# Fig. 5 is given by the ratios in the text, to c2 on IBM's gates and to c9 on Rigetti's.
COST: list[Row] = [
    {"target": "ibm", "ansatz": "c6", "relative_depth": 8.6, "relative_gates": 5.6},
    {"target": "rigetti", "ansatz": "c6", "relative_gates": 8.4},
    {"target": "rigetti", "ansatz": "c2", "relative_depth": 1.7, "relative_gates": 1.3},
]

DISTANCE = [
    {"teacher": teacher, "student": student, "layers": layers, "distance": distance}
    for teacher, student, layers, distance in [
        ("c6x2", "c2", 1, 0.093),
        ("c6x2", "c2", 8, 0.023),
        ("c6x2", "c9", 8, 0.072),
        ("c6x2", "c12", 8, 0.008),
        ("c15x10", "c15", 1, 0.095),
        ("c15x10", "c15", 8, 0.013),
    ]
]

WIDTH = [{"qubits": n, "fidelity": f} for n, f in enumerate((0.999, 0.949, 0.796, 0.775, 0.497), 2)]

# The text quotes these from Fig. 7 without naming a device. Its validation rows stand beside our test rows.
NOISE = [
    {"device": "mean", "subset": "train", "teacher": 0.637, "c15x2_tuned": 0.726, "c15x4_tuned": 0.737},
    {"device": "mean", "subset": "test", "teacher": 0.573, "c15x2_tuned": 0.68, "c15x4_tuned": 0.677},
]


def _accuracies(students: Sequence[str], table: str) -> list[Row]:
    """Each line is a data set's training values, a bar, and its validation values."""
    columns = ["teacher", *(student + stage for student in students for stage in ("", "_tuned"))]
    return [
        {"dataset": dataset, "subset": subset, **dict(zip(columns, map(float, half.split()), strict=True))}
        for dataset, line in zip(IMAGE_SETS, table.strip().splitlines(), strict=True)
        for subset, half in zip(("train", "test"), line.split("|"), strict=True)
    ]


RETARGETING = _accuracies(
    ("c2x6", "c9x6"),
    """
    .9033 .5550 .8666 .6899 .8000 | .8456 .5436 .8590 .6308 .7785
    .9599 .7216 .8766 .9133 .9116 | .9333 .7400 .7666 .8933 .9333
    .9300 .8233 .9333 .8550 .9166 | .8733 .7933 .8999 .8600 .8733
    .9533 .7200 .9116 .8949 .9333 | .9133 .6866 .9133 .8666 .8733
    .9316 .9100 .9333 .9250 .9499 | .8866 .8600 .9399 .8799 .9133
    .9800 .8283 .9566 .9283 .9666 | .9266 .7533 .8799 .8799 .9266
    """,
)
COMPRESSION = _accuracies(
    ("c15x2", "c15x4", "c15x5"),
    """
    .8333 .4099 .7749 .4933 .7816 .6499 .7583 | .8120 .3557 .7718 .4697 .7248 .6375 .7046
    .8383 .5249 .7433 .5483 .8483 .4416 .8166 | .7799 .5000 .6466 .4466 .8466 .3866 .7400
    .8033 .5083 .7149 .6133 .8149 .6549 .7799 | .5933 .5000 .6333 .5799 .6933 .4733 .6533
    .9083 .5683 .8433 .7383 .8849 .8333 .8866 | .8999 .5799 .7466 .7266 .8199 .8600 .8666
    .8966 .4383 .8833 .6250 .9033 .8316 .9083 | .8666 .4600 .8133 .6399 .8733 .7333 .8666
    .9116 .3516 .8033 .7366 .8999 .8283 .9283 | .7933 .3466 .7266 .6000 .8199 .7400 .8000
    """,
)
