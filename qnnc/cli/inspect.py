"""`qnnc inspect`."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qnnc.cli.options import Data, Json, ModelPath, with_model_options
from qnnc.cli.output import print_fields, print_json

if TYPE_CHECKING:
    from qnnc.api.reading import Inspection

_SHOWN_WEIGHTS = 6

Expected = Annotated[
    Path | None,
    typer.Option("--check", metavar="FILE", help="Your own outputs on --data. A mismatch exits with 1."),
]
Tolerance = Annotated[float, typer.Option(metavar="T", help="The largest difference that --check allows.")]


@with_model_options
def inspect(
    model: ModelPath,
    data: Data = None,
    *,
    options: dict[str, Any],
    expected: Expected = None,
    tolerance: Tolerance = 1e-5,
    as_json: Json = False,
) -> None:
    """Show a model's inputs, weights, qubits and outputs."""
    from qnnc.api.reading import describe, load

    weights: dict[str, float] = {}
    loaded = load(model, data=data, on_weights=weights.update, **options)
    found, check = describe(loaded, weights), None
    if expected is not None:
        from qnnc.api.checking import compare

        check = compare(loaded, expected, tolerance=tolerance)
    if as_json:
        print_json(asdict(found) | ({"check": asdict(check)} if check else {}))
    else:
        print_fields(_fields(found) | ({"check": "\n".join([check.message, *check.hints])} if check else {}))
    if check and not check.ok:
        raise typer.Exit(1)


def _fields(found: "Inspection") -> dict[str, str]:
    fields = {
        "inputs": _joined(found.inputs),
        "unused": _joined(found.unused_inputs) if found.unused_inputs else None,
        "weights": _weights(found.weights),
        "qubits": f"{len(found.qubits)}: {_joined(found.qubits)}",
        "gates": f"{sum(found.gates.values())}, of which {found.two_qubit_gates} on two qubits",
        "readout": _joined(f"bit {k} = qubit {qubit}" for k, qubit in enumerate(found.readout)),
        "outputs": _joined(found.observables)
        + ("" if found.measured else " (by default: nothing is measured)"),
        "head": _head(found),
        "data": found.rows and f"{found.rows} rows, {'with' if found.labelled else 'without'} labels",
    }
    return {name: text for name, text in fields.items() if text}


def _weights(weights: dict[str, float]) -> str:
    if not weights:
        return "none to bind"
    shown = _joined(f"{name} = {value:.6g}" for name, value in islice(weights.items(), _SHOWN_WEIGHTS))
    return f"{len(weights)}: {shown}" + (", ... (--json lists all)" if len(weights) > _SHOWN_WEIGHTS else "")


def _head(found: "Inspection") -> str:
    if found.head_shape is None:
        return "none"
    answer = f"the classes {_joined(found.classes)}" if found.classes else "a numeric value"
    return f"{found.head_shape[0]} x {found.head_shape[1]}, for {answer}"


def _joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"
