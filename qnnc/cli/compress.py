"""`qnnc compress`."""

from typing import Annotated, Any

import typer

import qnnc
from qnnc.cli.options import (
    Data,
    Force,
    Formats,
    Json,
    ModelPath,
    Output,
    Seed,
    Shots,
    TargetName,
    Validation,
    option,
    with_model_options,
)
from qnnc.cli.output import print_result
from qnnc.cli.progress import progress_bar


@with_model_options
def compress(
    model: ModelPath,
    target: TargetName,
    output: Output,
    data: Data = None,
    validation: Validation = None,
    *,
    options: dict[str, Any],
    keep: Annotated[
        str | None,
        option(
            "MODE", "accuracy, predictions, outputs or unitary. Default: the first that the input allows."
        ),
    ] = None,
    tolerance: Annotated[
        float | None, option("T", "Take the smallest circuit within T of the teacher, without noise.")
    ] = None,
    max_two_qubit: Annotated[int | None, option("N", "Take the best within N two-qubit gates.")] = None,
    freeze_encoder: Annotated[
        bool, typer.Option("--freeze-encoder", help="Do not rescale the inputs.")
    ] = False,
    freeze_head: Annotated[bool, typer.Option("--freeze-head", help="Do not retrain the head.")] = False,
    permute: Annotated[
        bool, typer.Option(help="Whether --keep unitary may leave the qubits in another order.")
    ] = True,
    recipe: Annotated[str, option("NAME", "default, fast, paper, blocks, or a TOML file.")] = "default",
    ansatz: Annotated[str | None, option("NAME", "A fixed student: c1 to c19, or auto.")] = None,
    layers: Annotated[int | None, option("N", "The layers of --ansatz.")] = None,
    shots: Shots = 1024,
    time_limit: Annotated[
        float | None, option("SECONDS", "End the search then and keep the best so far, as Ctrl-C does.")
    ] = None,
    seed: Seed = 0,
    jobs: Annotated[int | None, option("N", "Tasks at a time. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run the tasks on this Dask cluster.")] = None,
    formats: Formats = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Distil a model into a short native circuit, check it, and write it with a report."""
    given = {**options, **locals(), "formats": formats or (), "keep": keep and keep.lower()}
    del given["options"], given["as_json"]
    with progress_bar() as progress:
        result = qnnc.compress(**given, progress=progress)
    print_result(result, output, as_json)
