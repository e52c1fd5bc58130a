"""`qnnc train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import qnnc
from qnnc.cli.options import Force, Json, Output, Validation
from qnnc.cli.output import print_fields, print_json


def train(
    data: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Labelled CSV or .npz, or a shipped set such as iris or mnist179."),
    ],
    output: Output,
    ansatz: Annotated[str, typer.Option(metavar="NAME", help="c1 to c19.")] = "c15",
    layers: Annotated[
        int | None, typer.Option(metavar="N", help="Default: 1, or as in --ansatz c15x7.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="1:1, 2:1, or gates such as hzy. Default: 1:1 up to 4 features."),
    ] = None,
    epochs: Annotated[int, typer.Option(metavar="N", help="Passes over the data.")] = 10,
    rate: Annotated[float, typer.Option(metavar="R", help="Adam's learning rate.")] = 0.2,
    batch: Annotated[int, typer.Option(metavar="N", help="Rows in each step.")] = 32,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")] = 0,
    validation: Validation = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="The label column. Default: label.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Train a network with a dense head, as a teacher for compress."""
    from qnnc.api.training import data_source
    from qnnc.report.folder import check_folder

    check_folder(output, force=force)
    shape = {"ansatz": ansatz, "layers": layers, "encoder": encoder}
    result = qnnc.train(
        data, **shape, epochs=epochs, rate=rate, batch=batch, seed=seed, validation=validation, label=label
    )
    result.save(output, force=force)
    if as_json:
        print_json(result.report)
        return
    model = result.model
    fields = {"model": f"{len(model.qubits)} qubits, {model.two_qubit_count} two-qubit gates, in {output}"}
    fields |= {f"{part} {result.metric}": f"{value:.4g}" for part, value in result.scores.items()}
    if result.rescaled:
        fields["scaled inside the angles"] = ", ".join(result.rescaled)
    command = [
        "qnnc",
        "compress",
        output,
        "--data",
        data_source(data),
        *(["--label", label] if label else []),
    ]
    print_fields({**fields, "next": shlex.join(map(str, command)) + " --target fake_almaden -o DIR"})
