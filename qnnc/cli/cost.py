"""`qnnc cost`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qnnc.cli.options import Data, Json, ModelPath, with_model_options
from qnnc.cli.output import print_fields, print_json
from qnnc.cli.targets import time_text

if TYPE_CHECKING:
    from qnnc.targets.cost import Cost

TargetName = Annotated[
    str, typer.Option("--target", metavar="NAME", help="A name from `qnnc targets`, or a TOML file.")
]


@with_model_options
def cost(
    model: ModelPath, target: TargetName, data: Data = None, *, options: dict[str, Any], as_json: Json = False
) -> None:
    """Show a model's depth, gates, duration and expected fidelity on a target.

    A model that is not yet native there is first compiled exactly.
    """
    from qnnc.api import devices

    found = devices.cost(model, target, data=data, **options)
    if as_json:
        print_json(asdict(found))
    else:
        print_fields(_fields(found))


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
