"""Moves a finished model to a new calibration, and refits it there without a search."""

import time
from contextlib import suppress

from qnnc import validation
from qnnc.compiler.checking import check, probe_rows
from qnnc.compiler.compiling import Compilation
from qnnc.compiler.figures import Report
from qnnc.compiler.planning import plan
from qnnc.compiler.recipe import read_recipe, run_recipe
from qnnc.compiler.reporting import frontier_of, report
from qnnc.errors import InputError
from qnnc.fitting import simulate
from qnnc.fitting.translate import translate
from qnnc.model import Dataset, Model
from qnnc.passes.blocks.draft import refuse_stranded
from qnnc.passes.choice import choose, error_bound
from qnnc.passes.exact import exact_compile
from qnnc.passes.homing import homed
from qnnc.passes.job import Candidate, Clock, Job
from qnnc.passes.options import Options
from qnnc.passes.place import place
from qnnc.targets import Target
from qnnc.tasks import workers

_SEEN_NOTE = "Unless --data and the seed are those of the first run, it may have fitted these held-out rows."


def retune_model(
    saved: Compilation, target: Target, options: Options, data: Dataset | None, unseen: Dataset | None
) -> Compilation:
    """A drop-in or a unitary is only moved, so its promise stands as it was."""
    began, old, teacher = time.monotonic(), saved.report, saved.teacher
    keep, refits = old.promise.keep, old.promise.keep in ("accuracy", "predictions")
    if refits and data is None:
        raise InputError(f"a result made with --keep {keep} is retuned on rows; give --data")
    with workers(1, None) as pool:
        if refits:
            job = plan(teacher, target, options, data, unseen, pool, Clock())
        else:
            rows = unseen or data
            job = Job(teacher, target, options, keep, old.promise.tolerance, pool, None, rows, bool(unseen))
        native = exact_compile(teacher, target, keep_unitary=keep == "unitary", seed=options.seed)
        exact = homed(job, Candidate(native, "exact compile", bound=0.0)) or refuse_stranded(job)
        start = exact if old.is_exact else homed(job, _moved(saved, job)) or refuse_stranded(job)
        candidates = run_recipe(read_recipe("retune"), job, [start]) if refits else [start]
        pick = choose(job, candidates) or min(candidates, key=lambda c: error_bound(job, c))
        frontier = frontier_of(job, candidates, pick)
        figures = _continued(report(job, exact, pick, frontier, check(job, pick), began), old, job)
    return Compilation(pick.model, teacher, target, tuple(c.model for c in frontier), figures)


def _moved(saved: Compilation, job: Job) -> Candidate:
    old, model = saved.report, _native(saved.model, job)
    if simulate.fits(*translate(model)[:2]):
        features = probe_rows(saved.model, job.held_out)[:8]
        validation.check_agreement(model, features, simulate.outputs(saved.model, features))
    bound = old.promise.bound if old.promise.certified else None
    return Candidate(model, "moved", bound, shown=True)


def _native(model: Model, job: Job) -> Model:
    """The same gates on the best qubits, if the device has them. Otherwise they are routed and lowered."""
    with suppress(InputError):
        placed = place(model, job.target)
        if all(map(job.target.supports, placed.gates)):
            return placed
    return exact_compile(model, job.target, keep_unitary=job.keep == "unitary", seed=job.options.seed)


def _continued(new: Report, old: Report, job: Job) -> Report:
    update: dict[str, object] = {"action": "retune", "commands": old.commands}
    if not job.certified:
        return new.model_copy(update=update | {"notes": new.notes + [_SEEN_NOTE] * (not job.validated)})
    note = "The circuit was moved and not refitted, so its noiseless outputs and its bound are as before."
    points = [point.model_copy(update={"error_bound": old.promise.bound}) for point in new.frontier]
    return new.model_copy(
        update=update | {"promise": old.promise, "frontier": points, "notes": [*new.notes, note]}
    )
