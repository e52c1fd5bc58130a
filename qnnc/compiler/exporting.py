"""Another point of a finished compilation's frontier, checked afresh."""

import time
from dataclasses import replace

from qnnc.compiler.changes import head_retrained, inputs_rescaled, symbolic_angles
from qnnc.compiler.checking import check
from qnnc.compiler.compiling import Compilation
from qnnc.compiler.figures import Assessment, Changes, Point, Report
from qnnc.errors import InputError
from qnnc.model import Model
from qnnc.passes.job import Candidate, Job
from qnnc.passes.options import Options
from qnnc.tasks import workers

_ORIGIN_NOTE = (
    "The student's scores and bound were recorded by the search's own simulator, on its held-out rows. They "
    "were not measured again, since the folder holds no rows; `qnnc evaluate` does that."
)


def find_point(report: Report, two_qubit: int | None, point: int | None) -> int:
    """A position in the frontier. Of equal sizes, the pick or else the closest. By default, the pick."""
    points = report.frontier
    if point is not None:
        if two_qubit is not None or not 0 <= point < len(points):
            raise InputError(f"give either --two-qubit, or a --point from 0 to {len(points) - 1}")
        return point
    found = [k for k, p in enumerate(points) if two_qubit in (None, p.cost.two_qubit)]
    if not found:
        sizes = ", ".join(dict.fromkeys(str(p.cost.two_qubit) for p in points))
        raise InputError(f"the frontier has no point with {two_qubit} two-qubit gates; choose from {sizes}")
    bounds = [float("inf") if p.error_bound is None else p.error_bound for p in points]
    return min(found, key=lambda k: (not points[k].picked, bounds[k]))


def export_point(made: Compilation, index: int) -> Compilation:
    began, old, model = time.monotonic(), made.report, made.frontier[index]
    point, promise = old.frontier[index], old.promise
    with workers(1, None) as pool:
        job = Job(made.teacher, made.target, Options(), promise.keep, promise.tolerance, pool)
        findings = check(
            job, Candidate(model, point.origin, point.error_bound if promise.certified else None)
        )
    update: dict[str, object] = {"checks": findings.checks}
    if not point.picked:
        measured = findings.measured if promise.certified else point.error
        notes = [*old.notes, *[_ORIGIN_NOTE] * bool(point.noiseless), *findings.notes]
        update |= {
            "action": "export",
            "seconds": time.monotonic() - began,
            "origin": point.origin,
            "is_exact": point.is_exact,
            "promise": promise.model_copy(
                update={"bound": point.error_bound, "measured": measured, "max_two_qubit": None}
            ),
            "student": Assessment(cost=point.cost, noiseless=point.noiseless, noisy=point.noisy),
            "changes": _changes(made, model, point),
            "frontier": [p.model_copy(update={"picked": p is point}) for p in old.frontier],
            "notes": list(dict.fromkeys(notes)),
        }
    return replace(made, model=model, report=old.model_copy(update=update))


def _changes(made: Compilation, model: Model, point: Point) -> Changes:
    scores = point.noiseless
    return Changes(
        head_retrained=head_retrained(made.teacher, model),
        inputs_rescaled=inputs_rescaled(made.teacher, model),
        teacher_angles=made.report.changes.teacher_angles,
        student_angles=symbolic_angles(model),
        changed_rows=round((1 - scores.agreement.value) * scores.rows)
        if scores and scores.agreement
        else None,
    )
