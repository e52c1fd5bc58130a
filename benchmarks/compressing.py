"""qnnc on a case of the suite. It is given train.csv, and never test.csv."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.cases import DEVICE, PAIR, SUITE
from benchmarks.harness.task import Row
from benchmarks.harness.timing import command, timed
from qnnc.api.compressing import compress


def by_command(case: str, folder: Path, **options: Any) -> Row:
    """`qnnc compress` as a whole process. The result is in the folder's `out`."""
    return compress_command(SUITE / case / "teacher.qasm", folder, **_given(case, folder, **options))


def by_call(case: str, folder: Path, *, model: Any = None, **options: Any) -> Row:
    """`qnnc.compress` in this process, on the case's teacher unless there is another `model`."""
    given = _given(case, folder, **options)
    return compress_call(model or SUITE / case / "teacher.qasm", folder, **given)


def compress_command(model: Path, folder: Path, **options: Any) -> Row:
    return command("compress", model, *flags(options), "-o", folder / "out") | _reported(folder)


def compress_call(model: Any, folder: Path, **options: Any) -> Row:
    _, seconds = timed(lambda: compress(model, output=folder / "out", **options))
    return {"seconds": seconds} | _reported(folder)


def flags(options: dict[str, Any]) -> list[str]:
    named = {"--" + name.replace("_", "-"): value for name, value in options.items() if value is not None}
    return [flag if value is True else f"{flag}={value}" for flag, value in named.items()]


def recipe_file(folder: Path, passes: list[dict[str, Any]]) -> str:
    tables = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in one.items()) for one in passes)
    (folder / "recipe.toml").write_text("".join(f"[[pass]]\n{table}" for table in tables))
    return str(folder / "recipe.toml")


def use_every_kernel(folder: Path) -> Row:
    by_command(PAIR[0], folder, recipe="retune")
    for options in (
        {"recipe": "fast"},
        {"recipe": "fast", "labelled": False, "tolerance": 0.03},
        {"recipe": "fast", "data": None, "keep": "unitary", "tolerance": 0.01},
    ):
        by_call(PAIR[0], folder, force=True, **options)
    return {}


def _given(case: str, folder: Path, *, labelled: bool = True, **options: Any) -> dict[str, Any]:
    data = SUITE / case / "train.csv"
    if not labelled:
        rows, data = pd.read_csv(data), folder / "unlabelled.csv"
        rows.drop(columns="label").to_csv(data, index=False)
    return {"head": SUITE / case / "head.json", "data": data, "target": DEVICE} | options


def _reported(folder: Path) -> Row:
    report = json.loads((folder / "out" / "report.json").read_text())
    return {
        "two_qubit": report["student"]["cost"]["two_qubit"],
        "exact_two_qubit": report["teacher"]["cost"]["two_qubit"],
        "measured": report["promise"]["measured"],
        "bound": report["promise"]["bound"],
        "compile_seconds": report["seconds"],
    }
