"""What a compilation reports. These are the fields of report.json."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, computed_field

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
        error: the estimate under such a one-sided bound.
        shown: whether the summary lists it even if it is not picked.
    """

    origin: str
    error_bound: float | None
    picked: bool
    error: float | None = None
    shown: bool = False
    is_exact: bool = False
    inputs_rescaled: bool = False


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

    @computed_field  # type: ignore[prop-decorator]
    @property
    def is_kept(self) -> bool | None:
        """None if there is no tolerance."""
        return None if self.tolerance is None else self.bound is not None and self.bound <= self.tolerance


class Rows(_Figures):
    """`validated` is whether the held-out rows are the user's validation set, new to the teacher too."""

    fitted: int
    held_out: int
    validated: bool


class Changes(_Figures):
    """`answers` lists (data row from 1, the teacher's class, the student's, the label) where they differ."""

    head_retrained: bool
    inputs_rescaled: bool
    teacher_angles: list[str]
    student_angles: list[str]
    changed_rows: int | None = None
    answers: list[tuple[int, str, str, str | None]] = []


class Report(_Figures):
    """The teacher's figures are those of its exact compile. Both columns come from Cirq and Aer.

    Attributes:
        checks: each independent check that passed, in words.
        notes: what a reader must know, such as too few rows or what could not be checked.
        commands: those that led to this result, the last of which is the `action`.
        formats: those in which the circuit is written. `file_notes` has their caveats.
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
    action: Literal["compress", "export", "retune"] = "compress"
    commands: list[str] = []
    formats: list[str] = []
    file_notes: list[str] = []
