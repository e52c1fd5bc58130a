"""head.json: the dense layer, the observables that feed it, and the circuit file that measures each."""

import difflib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydantic

from qnnc.errors import InputError
from qnnc.formats.documents import parse_json, read_text, real_array, validated
from qnnc.model import Head, Model, Observable
from qnnc.model.observable import group_of, measurement_groups

_REMEDY = 'write the head as {"weights": [[...], ...], "bias": [...]}, with a row for each class'
_SPELLINGS = {"weight": "weights", "biases": "bias"}


class HeadFile(NamedTuple):
    """`circuits` lists, for each circuit file, the Pauli products that its measured bits give."""

    head: Head | None
    observables: tuple[Observable, ...] | None = None
    circuits: Mapping[str, Sequence[str]] | None = None


class _Schema(pydantic.BaseModel):
    weights: Any = None
    bias: Any = None
    observables: list[str] | None = pydantic.Field(None, min_length=1)
    classes: list[pydantic.StrictInt | pydantic.FiniteFloat | str] | None = None
    circuits: dict[str, list[str]] | None = None


def dumps(model: Model, *, files: Sequence[str] = ("circuit.qasm",)) -> str:
    """head.json for a model. `files[g]` is the circuit file of `measurement_groups(observables)[g]`."""
    content = {"observables": [str(observable) for observable in model.observables]} | to_dict(model.head)
    groups = measurement_groups(model.observables)
    if not all(observable.is_diagonal for observable in model.observables):
        served: dict[str, list[str]] = {file: [] for file, _ in zip(files, groups, strict=True)}
        for product in dict.fromkeys(p for observable in model.observables for _, p in observable.terms if p):
            served[files[group_of(product, groups)]].append(str(Observable(((1.0, product),))))
        content["circuits"] = served
    return dumps_by_line(content)


def dumps_by_line(content: Mapping[str, Any]) -> str:
    """JSON with one line for each field, and for each row of a field that holds rows."""
    fields = []
    for key, value in content.items():
        if isinstance(value, list) and value and isinstance(value[0], list):
            text = "[\n    " + ",\n    ".join(json.dumps(row, allow_nan=False) for row in value) + "\n  ]"
        else:
            text = json.dumps(value, allow_nan=False)
        fields.append(f"  {json.dumps(key)}: {text}")
    return "{\n" + ",\n".join(fields) + "\n}\n"


def to_dict(head: Head | None) -> dict[str, Any]:
    if head is None:
        return {}
    classes = {} if head.classes is None else {"classes": [np.asarray(c).item() for c in head.classes]}
    return {"weights": head.weights.tolist(), "bias": head.bias.tolist(), **classes}


def read(head: Any) -> HeadFile:
    """A head from a JSON file, a mapping of the same fields, a Head, or a pair (weights, bias)."""
    if isinstance(head, Head):
        return HeadFile(head)
    if isinstance(head, str | os.PathLike):
        head = parse_json(read_text(Path(head)))
    elif isinstance(head, tuple | list) and len(head) == 2:
        head = {"weights": head[0], "bias": head[1]}
    if not isinstance(head, Mapping):
        raise InputError(f"the head has no named fields; {_REMEDY}")
    fields = validated(_Schema, _known_fields(head), _REMEDY)
    observables = tuple(map(Observable.parse, fields.observables)) if fields.observables else None
    is_bare = observables and fields.weights is None and fields.bias is None
    return HeadFile(None if is_bare else _dense(fields), observables, fields.circuits)


def as_measured_by(found: HeadFile, circuit: Path) -> HeadFile:
    """The head for one of the files that it lists, which turns X and Y into Z before it measures."""
    if not found.observables or circuit.stem not in {Path(file).stem for file in found.circuits or ()}:
        return found
    if len(found.circuits or ()) > 1:
        raise InputError(
            f"{circuit.name} measures only some of the observables; give its folder as the model"
        )
    turned = (
        Observable(tuple((scale, tuple((k, "Z") for k, _ in product)) for scale, product in observable.terms))
        for observable in found.observables
    )
    return HeadFile(found.head, tuple(turned))


def _known_fields(content: Mapping[Any, Any]) -> dict[str, Any]:
    """Other fields are the user's notes, unless one looks like a misspelling of a field that is absent."""
    fields: dict[str, Any] = {}
    for key, value in content.items():
        name = str(key).strip().lower()
        if (name := _SPELLINGS.get(name, name)) in fields:
            raise InputError(f"the field {name!r} appears twice; keep one")
        fields[name] = value.tolist() if isinstance(value, np.ndarray) else value
    absent = [name for name in ("weights", "bias", "observables", "classes") if name not in fields]
    for name in fields.keys() - _Schema.model_fields.keys():
        if meant := difflib.get_close_matches(name, absent, 1, 0.8):
            raise InputError(f"the head has an unknown field {name!r}; call it {meant[0]!r}, or remove it")
    return fields


def _dense(fields: _Schema) -> Head:
    for name in ("weights", "bias"):
        if getattr(fields, name) is None:
            raise InputError(f"the head has no {name!r}; {_REMEDY}")
    weights = np.atleast_2d(real_array(fields.weights, "the head's weights"))
    bias = np.atleast_1d(real_array(fields.bias, "the head's biases"))
    if weights.shape[1:] == bias.shape != weights.shape[:1]:
        raise InputError(
            f"the head has weights of shape {weights.shape} and {len(bias)} biases; give one row of weights "
            "and one bias for each class (transpose a Keras kernel)"
        )
    return Head(weights, bias, None if fields.classes is None else tuple(fields.classes))
