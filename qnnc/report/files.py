"""The files that hold one model: model.json, head.json, and its circuits in each format."""

from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from qnnc.errors import InputError
from qnnc.formats import head, model_json, qasm
from qnnc.formats.formulas import check_functions
from qnnc.formats.names import safe_names
from qnnc.model import Model
from qnnc.model.observable import measurement_groups
from qnnc.targets import Target
from qnnc.targets.measuring import measured_circuits

_SHOWN_NAMES = 3


class Format(NamedTuple):
    title: str
    module: str
    suffix: str


FORMATS = {
    "qasm": Format("OpenQASM 3", "qasm", "qasm"),
    "qpy": Format("QPY", "qpy", "qpy"),
    "cirq": Format("Cirq JSON", "cirq_json", "json"),
    "quil": Format("Quil", "quil", "quil"),
}


def chosen_formats(model: Model, target: Target | None, wanted: str | Iterable[str] = ()) -> list[str]:
    """The wanted formats, and the usual ones that can express the model's angles."""
    texts = [wanted] if isinstance(wanted, str) else wanted
    names = {name.strip().lower() for text in texts for name in text.split(",")} | {"qasm"}
    for name in sorted(names):
        if name not in FORMATS:
            raise InputError(f"--format {name} is unknown; choose from {', '.join(FORMATS)}")
        check_functions(model.gates, FORMATS[name].title)
    names.update(name for name in _usual(target) if not _obstacle(model, name))
    return [name for name in FORMATS if name in names]


def model_files(model: Model, target: Target | None, formats: list[str]) -> dict[str, str | bytes]:
    """Without a target, the model must read Z alone, and its qubits are not physical."""
    circuits = [model] if target is None else measured_circuits(model, target)
    renamed = {old: new for name in formats for old, new in _renamed(model, name).items()}
    files: dict[str, str | bytes] = {
        "model.json": model_json.dumps(model, renamed=renamed),
        "head.json": head.dumps(model, files=circuit_names(model, "qasm")),
    }
    for name in formats:
        dumps = import_module(f"qnnc.formats.{FORMATS[name].module}").dumps
        options = {"physical": target is not None} if name == "qasm" else {}
        files |= zip(circuit_names(model, name), (dumps(c, **options) for c in circuits), strict=True)
    return files


def circuit_names(model: Model, format: str) -> list[str]:
    stems = ["circuit", *(f"circuit-{g + 1}" for g in range(1, len(measurement_groups(model.observables))))]
    return [f"{stem}.{FORMATS[format].suffix}" for stem in stems]


def file_notes(model: Model, target: Target | None, formats: list[str]) -> list[str]:
    """What someone who runs these files must know."""
    left_out = [name for name in _usual(target) if name not in formats]
    notes = [f"There is no {circuit_names(model, name)[0]}: {_obstacle(model, name)}." for name in left_out]
    if "qpy" not in formats and (caveat := qasm.caveat(model)):
        notes.append(f"{caveat} (--format qpy, which `qnnc export` also takes).")
    if (count := len(measurement_groups(model.observables))) > 1:
        notes.append(f"The observables take {count} circuits to measure; head.json says which serves each.")
    if model.layout and model.layout.initial != model.layout.final:
        notes.append("The qubits end in another order than they start in; the layout in model.json has both.")
    for name in formats:
        if pairs := [f"{old} is {new}" for old, new in _renamed(model, name).items()]:
            notes.append(
                f"In {circuit_names(model, name)[0]} the inputs are renamed "
                f"({', '.join(pairs[:_SHOWN_NAMES])}{', ...' * (len(pairs) > _SHOWN_NAMES)}); "
                "model.json has the map."
            )
    return notes


def _usual(target: Target | None) -> list[str]:
    return ["qasm", "quil"] if target and target.writes_quil else ["qasm"]


def _renamed(model: Model, format: str) -> dict[str, str]:
    return {old: new for old, new in safe_names(model.inputs, format).items() if old != new}


def _obstacle(model: Model, format: str) -> str | None:
    try:
        check_functions(model.gates, FORMATS[format].title)
    except InputError as error:
        return str(error)
    return None
