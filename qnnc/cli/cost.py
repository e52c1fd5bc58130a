"""`qnnc cost`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qnnc.cli.options import Data, Json, TargetName, with_model_options
from qnnc.cli.output import print_fields, print_json
from qnnc.cli.targets import time_text
from qnnc.errors import InputError

if TYPE_CHECKING:
    from qnnc.targets.cost import Cost


@with_model_options
def cost(
    target: TargetName,
    model: Annotated[Path | None, typer.Argument(metavar="[MODEL]", help="A circuit file or folder.")] = None,
    data: Data = None,
    ansatz: Annotated[
        str | None, typer.Option(metavar="NAME", help="In place of MODEL: c1 to c19, a list, or all.")
    ] = None,
    qubits: Annotated[int | None, typer.Option(metavar="N", help="The ansatz's qubits. Default: 4.")] = None,
    layers: Annotated[int | None, typer.Option(metavar="N", help="The ansatz's layers. Default: 1.")] = None,
    *,
    options: dict[str, Any],
    as_json: Json = False,
) -> None:
    """Show the depth, gates, duration and expected fidelity of a model or an ansatz on a target.

    A model that is not yet native there is first compiled exactly.
    """
    from qnnc.api import devices

    size = {name: value for name, value in (("qubits", qubits), ("layers", layers)) if value is not None}
    if (model is None) == (ansatz is None) or (size and ansatz is None):
        raise InputError("give either MODEL, or --ansatz with any --qubits and --layers")
    if ansatz is None:
        costs = {"": devices.cost(model, target, data=data, **options)}
    else:
        costs = devices.ansatz_costs(ansatz, target, **size)
    if len(costs) > 1:
        _print_table(costs, as_json)
    elif as_json:
        print_json(asdict(*costs.values()))
    else:
        print_fields(_fields(*costs.values()))


def _print_table(costs: dict[str, "Cost"], as_json: bool) -> None:
    if as_json:
        print_json({name: asdict(found) for name, found in costs.items()})
        return
    lines: dict[str, tuple[str, ...]] = {
        "ansatz": ("two-qubit", "pulses", "gates", "depth", "duration", "fidelity")
    }
    for name, found in costs.items():
        counts = map(str, (found.two_qubit, found.pulses, sum(found.gates.values()), found.depth))
        fidelity = "-" if found.fidelity is None else f"{found.fidelity:.4f}"
        lines[name] = (*counts, time_text(found.duration) or "-", fidelity)
    print_fields({name: "".join(f"{cell:>10}" for cell in cells) for name, cells in lines.items()})


def _fields(found: "Cost") -> dict[str, object]:
    return {
        "qubits": f"{len(found.qubits)}: {', '.join(map(str, found.qubits))}",
        "two-qubit gates": found.two_qubit,
        "one-qubit pulses": found.pulses,
        "gates": ", ".join(f"{count} {name}" for name, count in found.gates.items()) or "none",
        "depth": f"{found.depth} (without Z rotations)",
        "duration": time_text(found.duration) or "unknown",
        "expected fidelity": "unknown" if found.fidelity is None else f"{found.fidelity:.4g}",
    }
