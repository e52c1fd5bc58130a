"""What a student may not do. Each breach raises ValueError."""

import re
from typing import Any

import numpy as np
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Operator
from qiskit.transpiler import Target
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from benchmarks.scoring.outcomes import Columns, Listing, angle_values, is_symbolic

_STANDARD = get_standard_gate_name_mapping()


def check_native(student: Listing, target: Target) -> None:
    for operation, qubits in student.steps:
        name = operation.name
        if not target.instruction_supported(name, qubits):
            raise ValueError(f"the device lacks {name} on {qubits}")
        figures = target[name].get(qubits)
        if len(qubits) == 2 and figures is not None and figures.error == 1:
            raise ValueError(f"{name} uses the dead coupler {qubits}")
        if not operation.params and not Operator(_STANDARD[name]).equiv(operation):
            raise ValueError(f"{name} has been given another meaning")


def check_head(head: dict[str, Any], teachers: dict[str, Any], bits: int) -> None:
    if (count := len(head["observables"])) > len(teachers["observables"]):
        raise ValueError(f"{count} observables are more than the teacher has")
    for observable in head["observables"]:
        factors = [re.fullmatch(r"Z(\d+)", factor) for factor in observable.split("*")]
        if not all(factor and int(factor[1]) < bits for factor in factors):
            raise ValueError(f"{observable} is no product of measured bits")


def check_encoder(student: Listing, teacher: Listing, columns: Columns) -> None:
    """Each symbolic angle must be a*e + b, and no two may share the teacher's angle e."""
    ours, theirs = (_symbolic_angles(listing, columns) for listing in (student, teacher))
    follows = np.array([[_is_affine(angle, e) for e in theirs] for angle in ours], dtype=bool)
    if ours and maximum_bipartite_matching(csr_array(follows), perm_type="column").min() < 0:
        raise ValueError("the encoder has an angle that is not a*e + b of a teacher's angle of its own")


def _symbolic_angles(listing: Listing, columns: Columns) -> list[np.ndarray]:
    sample = {name: values[:32] for name, values in columns.items()}
    return [
        angle_values(a, sample) for step in listing.steps for a in step.operation.params if is_symbolic(a)
    ]


def _is_affine(angle: np.ndarray, source: np.ndarray) -> bool:
    design = np.column_stack([source, np.ones(len(source))])
    return bool(abs(design @ np.linalg.lstsq(design, angle)[0] - angle).max() < 1e-6)
