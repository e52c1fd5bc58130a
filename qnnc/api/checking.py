"""Compares qnnc's reading of a model with outputs that the user computed, and explains a mismatch."""

import itertools
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from qnnc.api.reading import features_of, load
from qnnc.errors import InputError
from qnnc.fitting.simulate import outputs
from qnnc.formats.data import read_table
from qnnc.formats.documents import about
from qnnc.formats.labels import encode, label_values
from qnnc.formats.loading import Loaded
from qnnc.formats.matching import indices
from qnnc.formats.tables import Column
from qnnc.model import Model, Observable

TOLERANCE = 1e-5  # above the rounding of single precision, in which Torch and TensorFlow compute
_HINT_ROWS = 8
_MAX_PERMUTED_INPUTS = 6
_MAX_SEARCHED_QUBITS = 12


@dataclass(frozen=True)
class Check:
    """`max_error` is None if the numbers of columns differ. `hints` lists readings that would fit."""

    ok: bool
    rows: int
    max_error: float | None
    message: str
    hints: tuple[str, ...] = ()


def check(
    model: Any, expected: Any, data: Any = None, *, tolerance: float = TOLERANCE, **options: Any
) -> Check:
    """Compare the model's outputs on `data` with `expected`.

    `expected` is a table with a column for each observable (or each of the head's scores), and optionally
    the `class` or `value` column that `predict` prints.
    """
    return compare(load(model, data=data, **options), expected, tolerance=tolerance)


def compare(loaded: Loaded, expected: Any, *, tolerance: float = TOLERANCE) -> Check:
    if not 0 <= tolerance < np.inf:
        raise InputError(f"the tolerance is {tolerance}; give a number from 0 up")
    model, features = loaded.model, features_of(loaded.model, loaded.data)
    with about(expected if isinstance(expected, str | os.PathLike) else "the expected outputs"):
        wanted, answers = _read_expected(expected, model)
        if loaded.data is None:
            features = np.empty((len(wanted), 0))
        if len(wanted) != len(features):
            raise InputError(
                f"there are {len(wanted)} rows but the data has {len(features)}; give one for each"
            )
    ok, error, message = _verdict(model, outputs(model, features), wanted, answers, tolerance)
    sample = np.linspace(0, len(wanted) - 1, min(len(wanted), _HINT_ROWS)).astype(int)
    hints = () if ok else tuple(_hints(model, features[sample], wanted[sample], tolerance))
    return Check(ok, len(wanted), error, message, hints)


def _read_expected(expected: Any, model: Model) -> tuple[np.ndarray, np.ndarray | None]:
    """The numeric columns, and the head's answers if the table has them."""
    table, head, answers = read_table(expected), model.head, None
    columns = [column for column in table.columns if not column.is_index]
    if not columns:
        raise InputError("the table holds only an index; give a column for each output")
    if head is not None and (last := columns[-1]).name.lower() == (
        "class" if head.is_classifier else "value"
    ):
        answers = encode(label_values(last), head, head.labels) if head.is_classifier else last.numbers()
        columns = columns[:-1]
    wanted = np.empty((len(table.columns[0].cells), len(columns)))
    for k, column in enumerate(_in_model_order(columns, model)):
        wanted[:, k] = column.numbers()
    return wanted, answers


def _in_model_order(columns: list[Column], model: Model) -> list[Column]:
    """Columns go by position, unless they are named after the model's observables."""
    named, names = {column.name: column for column in columns}, list(map(str, model.observables))
    return [named[name] for name in names] if sorted(c.name for c in columns) == sorted(names) else columns


def _verdict(
    model: Model, found: np.ndarray, wanted: np.ndarray, answers: np.ndarray | None, tolerance: float
) -> tuple[bool, float | None, str]:
    head, error, what = model.head, 0.0, "answers"
    if wanted.size:
        readings = {"outputs": found} | ({} if head is None else {"head's scores": head.scores(found)})
        errors = {name: abs(ours - wanted) for name, ours in readings.items() if ours.shape == wanted.shape}
        if not errors:
            return False, None, f"the model has {found.shape[1]} outputs, but {wanted.shape[1]} are expected"
        what = min(errors, key=lambda name: errors[name].max())
        row, k = np.unravel_index(errors[what].argmax(), wanted.shape)
        if (error := float(errors[what][row, k])) > tolerance:
            ours, theirs = readings[what][row, k], wanted[row, k]
            return (
                False,
                error,
                f"the {what} differ: row {row + 1}, column {k + 1} is {ours:.8g}, not {theirs:.8g}",
            )
    if head is not None and answers is not None:
        limit = 0 if head.is_classifier else tolerance
        if wrong := int((abs(head.predict(found) - answers) > limit).sum()):
            return False, error, f"the head's answer differs on {wrong} of {len(answers)} rows"
    return True, error, f"the {what} agree on all {len(found)} rows (largest difference {error:.1e})"


def _hints(model: Model, features: np.ndarray, wanted: np.ndarray, tolerance: float) -> Iterator[str]:
    for search in (_other_observables, _other_input_order) if wanted.size else ():
        # Another reading may be too wide to simulate, or leave an angle's domain.
        with suppress(InputError):
            yield from search(model, features, wanted, tolerance)


def _other_observables(model: Model, features: np.ndarray, wanted: np.ndarray, tolerance: float) -> list[str]:
    width, own = len(model.readout), model.observables
    mirrored = tuple(_mirrored(observable, width) for observable in own)
    pool = [*own, *mirrored]
    if len(model.qubits) <= _MAX_SEARCHED_QUBITS:
        pool += [Observable(((1.0, ((k, letter),)),)) for letter in "ZXY" for k in range(width)]
        pool += [Observable.z(*bits) for bits in (*itertools.combinations(range(width), 2), range(width))]
    values = outputs(model.with_fields(observables=tuple(pool), head=None), features)
    pool += [Observable(tuple((-scale, product) for scale, product in o.terms)) for o in pool]
    fits = abs(np.hstack([values, -values])[:, None] - wanted[:, :, None]).max(0) <= tolerance
    if not fits.any(1).all() or (chosen := tuple(pool[k] for k in fits.argmax(1))) == own:
        return []
    if chosen == mirrored:
        reading = "reversed bit order (Qiskit's labels put bit 0 on the right)"
    else:
        reading = "another column order" if set(chosen) == set(own) else "other observables"
    return [f"{reading} would fit: " + " ".join(f"--observable {shlex.quote(str(o))}" for o in chosen)]


def _other_input_order(model: Model, features: np.ndarray, wanted: np.ndarray, tolerance: float) -> list[str]:
    count, names = len(model.inputs), model.inputs
    if count < 2 or wanted.shape[1] != len(model.observables):
        return []
    if count <= _MAX_PERMUTED_INPUTS and len(model.qubits) <= _MAX_SEARCHED_QUBITS:
        orders = np.array(list(itertools.permutations(range(count))))
    else:
        by_text, by_number = (sorted(range(count), key=lambda k: key(names[k])) for key in (str, indices))
        orders = np.array([range(count), range(count)[::-1], by_text, by_number, np.argsort(by_text)])
    # In order p, column k of the features feeds input p[k].
    batch = np.concatenate([features[:, np.argsort(order)] for order in orders])
    fits = abs(outputs(model, batch).reshape(len(orders), *wanted.shape) - wanted).max((1, 2)) <= tolerance
    if fits[0] or not fits.any():
        return []
    moved = [f"{names[k]} feeds {names[to]}" for k, to in enumerate(orders[fits.argmax()]) if k != to]
    return [f"another input order would fit, in which the column now read as {', '.join(moved)}"]


def _mirrored(observable: Observable, width: int) -> Observable:
    return Observable(
        tuple(
            (scale, tuple((width - 1 - k, p) for k, p in product[::-1]))
            for scale, product in observable.terms
        )
    )
