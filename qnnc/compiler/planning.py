"""From what the user gave to a job: the mode, its tolerance, and the rows kept back from every fit."""

import numpy as np

from qnnc.errors import InputError
from qnnc.fitting import simulate
from qnnc.fitting.translate import translate
from qnnc.model import Dataset, Model
from qnnc.passes.job import Clock, Job
from qnnc.passes.options import Keep, Options
from qnnc.targets import Target
from qnnc.tasks import Pool

DEFAULT_TOLERANCES = {"unitary": 1e-8, "outputs": 0.01}
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 3000
_LARGEST = 1e15  # fits square such numbers in single precision
_TOO_WIDE = (
    "The model is too wide to simulate, so the data was not used. Its outputs are certified for every "
    "input instead, which saves fewer gates."
)


def plan(
    teacher: Model,
    target: Target,
    options: Options,
    data: Dataset | None,
    validation: Dataset | None,
    pool: Pool,
    clock: Clock,
) -> Job:
    if data is None and validation is not None:
        raise InputError("--validation rows are never fitted, so they need --data beside them")
    keep, notes = options.keep or default_keep(teacher, data), tuple[str, ...]()
    _check(keep, teacher, data, validation)
    if data is not None and keep != "unitary" and not simulate.fits(*translate(teacher)[:2]):
        if options.keep not in (None, "outputs") or (
            options.keep is None and keep != "outputs" and options.tolerance is not None
        ):
            raise InputError(
                f"the model is too wide to simulate, so its {keep} cannot be measured; use --keep outputs"
            )
        keep, data, notes = "outputs", None, (_TOO_WIDE,)
    if keep != "unitary" and not teacher.measured:  # only its outputs survive, so the files must read them
        teacher = teacher.with_fields(measured=True)
    tolerance = options.tolerance
    if tolerance is None and options.max_two_qubit is None and options.ansatz is None:
        tolerance = DEFAULT_TOLERANCES.get(keep)
    if data is None or keep == "unitary" or not teacher.inputs:
        rows, validated = validation or data, validation is not None
        return Job(teacher, target, options, keep, tolerance, pool, None, rows, validated, clock, notes)
    _check_sizes(teacher, [data] if validation is None else [data, validation])
    rng = np.random.default_rng([options.seed, 0])
    data = data[rng.permutation(len(data))]
    if validation is None:
        count = min(round(_HELD_OUT_SHARE * len(data)), _MOST_HELD_OUT)
        data, held_out = data[count:], data[:count]
    else:
        held_out = validation[rng.permutation(len(validation))]
    return Job(teacher, target, options, keep, tolerance, pool, data, held_out, validation is not None, clock)


def default_keep(teacher: Model, data: Dataset | None) -> Keep:
    if data is None:
        return "outputs" if teacher.measured else "unitary"
    if teacher.head is None or not teacher.inputs:
        return "outputs"
    return "predictions" if data.labels is None else "accuracy"


def _check(keep: Keep, teacher: Model, data: Dataset | None, validation: Dataset | None) -> None:
    if keep not in ("accuracy", "predictions"):
        return
    if teacher.head is None:
        raise InputError(
            f"--keep {keep} needs to know how outputs become answers; give --head, or use --keep outputs"
        )
    if data is None or not teacher.inputs:
        raise InputError(f"--keep {keep} is measured on rows of inputs; give --data, or use --keep outputs")
    for option, rows in (("--data", data), ("--validation", validation)):
        if keep == "accuracy" and rows is not None and rows.labels is None:
            raise InputError(
                f"accuracy needs labels, and {option} has none; add a label column, or use --keep predictions"
            )


def _check_sizes(teacher: Model, sets: list[Dataset]) -> None:
    numbers = {
        "features": [rows.features for rows in sets],
        "labels": [rows.labels for rows in sets if rows.labels is not None],
        "observables": [np.array([c for each in teacher.observables for c, _ in each.terms])],
        "head's numbers": [teacher.head.weights, teacher.head.bias] if teacher.head else [],
    }
    for name, arrays in numbers.items():
        if (size := max((abs(array).max(initial=0) for array in arrays), default=0)) > _LARGEST:
            raise InputError(f"the {name} reach {size:.3g}, too much to fit; scale them below {_LARGEST:g}")
