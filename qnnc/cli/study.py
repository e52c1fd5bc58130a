"""`qnnc study`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import qnnc
from qnnc.cli.options import Data, Json, Validation, option, with_model_options
from qnnc.cli.output import print_json, printable


@with_model_options
def study(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Run again to resume.")],
    seeds: Annotated[int | None, option("N", "How many teachers to average over.")] = None,
    compress_seeds: Annotated[
        int | None, option("N", "How many of them the default recipe compresses.")
    ] = None,
    teacher: Annotated[
        str | None, option("MODEL", "qp, ru, deep, an ansatz such as c6x2, or a file. A list for `passes`.")
    ] = None,
    students: Annotated[str | None, option("A,B,...", "Models like --teacher.")] = None,
    passes: Annotated[str | None, option("A,B,...", "Recipes, TOML files, or FILE.py:FUNCTION.")] = None,
    target: Annotated[str | None, option("NAME", "The device, for `passes`.")] = None,
    ansatz: Annotated[
        str | None, option("NAME", "The paper recipe's student in `passes`; a list for `expressibility`.")
    ] = None,
    layers: Annotated[int | None, option("N", "The ansatz's layers; for `distance`, the most.")] = None,
    qubits: Annotated[int | None, option("N", "The ansatz's qubits; for `width`, the most.")] = None,
    datasets: Annotated[str | None, option("A,B,...", "Shipped sets. Default: the six of images.")] = None,
    radius: Annotated[float | None, option("R", "The circle's, in `encoding` and `label-flip`.")] = None,
    keep: Annotated[str | None, option("MODE", "As for compress, in `passes`.")] = None,
    tolerance: Annotated[float | None, option("T", "As for compress, in `passes`.")] = None,
    max_two_qubit: Annotated[int | None, option("N", "As for compress, in `passes`.")] = None,
    data: Data = None,
    validation: Validation = None,
    jobs: Annotated[int | None, option("N", "Tasks at a time. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run the tasks on this Dask cluster.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Write into a folder that holds other files.")
    ] = False,
    *,
    options: dict[str, Any],
    as_json: Json = False,
) -> None:
    """Run a paper's experiments, or score any pass with their measures.

    \b
    distillation-paper     all of: cost, distance, retargeting, compression, noise, width
    teacher-student-paper  all of: teacher-student, variants, encoding, label-flip, input-range
    passes                 compare recipes and your own passes
    expressibility         expressibility and entangling capability of any ansatz
    """
    given = {**locals(), **options}
    given = {
        key: value for key, value in given.items() if key not in ("options", "as_json") and value is not None
    }
    findings = qnnc.run_study(progress=_show_progress, **given)
    if as_json:
        print_json({found.name: json.loads(found.summary.to_json(orient="records")) for found in findings})
        return
    for found in findings:
        print(printable(f"{found.title}\n{found.text}\n"))
    print(printable(f"Cells are: mean ± 95% interval (published value). Tables and figures are in {output}"))


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done} of {total} tasks", end="\n" if done == total else "", file=sys.stderr, flush=True)
