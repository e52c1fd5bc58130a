"""Arguments and options that several commands share, each declared once.

@with_model_options
def command(model: ModelPath, data: Data = None, *, options: dict[str, Any]) -> None:
    loaded = qnnc.load(model, data=data, **options)
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

ModelPath = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="An OpenQASM, QPY, Cirq JSON or Quil file, or a folder that qnnc wrote."
    ),
]
ResultPath = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `qnnc compress` wrote.")]
Data = Annotated[
    Path | None,
    typer.Option("--data", metavar="FILE", help="CSV or .npz: a column for each input, and optional labels."),
]
Validation = Annotated[
    Path | None,
    typer.Option("--validation", metavar="FILE", help="Rows like --data that the model was not trained on."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TargetName = Annotated[
    str, typer.Option("--target", metavar="NAME", help="A name from `qnnc targets`, or a TOML file.")
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace an earlier result in DIR. Files of other names stay.")
]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", metavar="NAME", help="Also write the circuit as qpy, cirq or quil. Repeatable."),
]
Shots = Annotated[int, typer.Option("--shots", metavar="N", help="Shots for each row on the device.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The same seed gives the same result.")]

_MODEL_OPTIONS = {
    "inputs": Annotated[
        str | None,
        typer.Option(
            "--inputs",
            metavar="A,B,...",
            help="The input symbols in feature order. Default: those that the data's header names.",
        ),
    ],
    "weights": Annotated[
        Path | None,
        typer.Option(
            "--weights", metavar="FILE", help="The other symbols' values: .npy, .npz, JSON, CSV or text."
        ),
    ],
    "observables": Annotated[
        list[str] | None,
        typer.Option(
            "--observable",
            metavar="SUM",
            help="An output, such as '0.5*Z0 - X0*Y1'. Repeatable. Default: Z on each measured bit or qubit.",
        ),
    ],
    "head": Annotated[
        Path | None,
        typer.Option("--head", metavar="FILE", help="JSON with the dense layer's weights and bias."),
    ],
    "label": Annotated[
        str | None, typer.Option("--label", metavar="NAME", help="The label column. Default: label.")
    ],
}


def option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces the keyword-only parameter `options` by the model options, and passes them in it."""
    parameters = []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        if parameter.name != "options":
            parameters.append(parameter)
            continue
        for name, annotation in _MODEL_OPTIONS.items():
            parameters.append(parameter.replace(name=name, annotation=annotation, default=None))

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in _MODEL_OPTIONS}
        command(**arguments, options=options)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
