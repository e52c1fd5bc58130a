"""What a compilation reports. These are the fields of report.json."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict

from qnnc.passes.options import Keep
from qnnc.targets.cost import Cost


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True)


class Estimate(_Figures):
    """A mean over rows, with its two-sided 90% interval."""

    value: float
    low: float
    high: float


class Scores(_Figures):
    """One simulation on real rows. A figure that does not apply is None.

    Attributes:
        agreement: the share of rows with the noiseless teacher's class.
        rms_error: from the noiseless teacher: of the worst observable, or of a predicted number.
    """

    rows: int
    method: str
    accuracy: Estimate | None = None
    squared_error: Estimate | None = None
    agreement: Estimate | None = None
    rms_error: Estimate | None = None


class Assessment(_Figures):
    """A native circuit's cost, and its scores without noise and on the device, with finite shots."""

    cost: Cost
    noiseless: Scores | None = None
    noisy: Scores | None = None


class Point(Assessment):
    """A candidate on the frontier, as the engine scores it.

    Attributes:
        error_bound: what a tolerance is compared with: a certificate, or a one-sided 90% bound.
    """

    origin: str
    error_bound: float | None
    picked: bool


class Promise(_Figures):
    """What was asked, and how it was kept.

    Attributes:
        measure: the unit of the tolerance and the bound, in words.
        certified: whether the bound holds for every input, rather than on held-out rows.
        measured: the error itself: on those rows or, if certified, by the independent check.
        allowance: taken off the teacher's score because it was trained on those rows.
    """

    keep: Keep
    measure: str
    tolerance: float | None
    max_two_qubit: int | None
    certified: bool
    bound: float | None
    measured: float | None
    allowance: float = 0.0


class Rows(_Figures):
    """`validated` is whether the held-out rows are the user's validation set, new to the teacher too."""

    fitted: int
    held_out: int
    validated: bool


class Changes(_Figures):
    """`answers` lists (row of the file from 1, the teacher's class, the student's, the label) where they differ."""

    head_retrained: bool
    inputs_rescaled: bool
    teacher_angles: list[str]
    student_angles: list[str]
    changed_rows: int = 0
    answers: list[tuple[int, str, str, str | None]] = []


class Report(_Figures):
    """The teacher's figures are those of its exact compile. Both columns come from Cirq and Aer.

    Attributes:
        checks: each independent check that passed, in words.
        notes: what a reader must know, such as too few rows or what could not be checked.
    """

    format_version: int = 1
    target: str
    calibration_date: str | None
    origin: str
    is_exact: bool
    cut_short: bool
    promise: Promise
    rows: Rows | None
    teacher: Assessment
    student: Assessment
    changes: Changes
    frontier: list[Point]
    checks: list[str]
    notes: list[str]
    options: dict[str, Any]
    versions: dict[str, str]
    seconds: float
