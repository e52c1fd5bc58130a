"""`qnnc targets`."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from qnnc.cli.options import Json
from qnnc.cli.output import print_fields, print_json

if TYPE_CHECKING:
    from qnnc.api.devices import TargetSummary

Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="A target or a TOML file to describe.")]


def targets(name: Name = None, *, as_json: Json = False) -> None:
    """List the targets, or describe one."""
    from qnnc.api.devices import describe_target

    if name is not None and as_json:
        print_json(asdict(describe_target(name)))
    elif name is not None:
        print_fields(_fields(describe_target(name)))
    else:
        _print_all(as_json)


def _print_all(as_json: bool) -> None:
    from qnnc.api.devices import describe_target, list_targets

    registry = [describe_target(name) for name in list_targets()]
    backends = list_targets(backends=True)[len(registry) :]
    if as_json:
        print_json({"targets": [asdict(summary) for summary in registry], "backends": backends})
        return
    print_fields(
        {s.name: f"{s.qubits or 'any':>3} qubits  {' '.join(s.gates):13} {s.description}" for s in registry}
    )
    print("\nSnapshots of IBM devices:")
    print(textwrap.fill(" ".join(backends), 100, initial_indent="  ", subsequent_indent="  "))
    print("\nA TOML file is a target too.")


def _fields(summary: "TargetSummary") -> dict[str, str]:
    couplers = "all" if summary.couplers is None else f"{len(summary.couplers)} live"
    fields = {
        "name": summary.name,
        "device": summary.description,
        "gates": ", ".join(summary.gates),
        "qubits": f"{summary.qubits or 'any number'}" + _dead(len(summary.dead_qubits)),
        "couplers": couplers + _dead(len(summary.dead_couplers)),
        "noise": "the figures below are medians" if summary.noisy else "none",
        "two-qubit": _joined(_error(summary.two_qubit_error), time_text(summary.two_qubit_duration)),
        "one-qubit": _joined(_error(summary.one_qubit_error), time_text(summary.one_qubit_duration)),
        "readout": _error(summary.readout_error),
        "T1": time_text(summary.t1),
        "T2": time_text(summary.t2),
        "calibrated": summary.calibration_date,
        "source": summary.source,
    }
    return {name: text for name, text in fields.items() if text}


def time_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1e9:.0f} ns" if seconds < 1e-6 else f"{seconds * 1e6:.1f} us"


def _dead(count: int) -> str:
    return f" ({count} dead)" if count else ""


def _error(error: float | None) -> str:
    return "" if error is None else f"error {100 * error:.3g}%"


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
