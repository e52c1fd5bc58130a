"""Runs a study, or a paper's whole set, by name, and writes its tables and figures."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from qnnc.errors import InputError
from qnnc.study import summary
from qnnc.study.catalogue import STUDIES
from qnnc.study.collecting import RESULTS, collect
from qnnc.study.study import Study
from qnnc.tasks import workers

MAX_SEEDS = 10_000


@dataclass(frozen=True)
class Findings:
    """`summary` has each measure's mean, interval and published value; `text` is the same for reading."""

    name: str
    title: str
    folder: Path
    summary: pd.DataFrame
    text: str


def run_study(
    name: str,
    output: str | os.PathLike[str],
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> list[Findings]:
    """The findings of a study, or of each study in a set. Tasks that `output` already holds are not rerun.

    `options` are the keywords of the study's function in `qnnc.study.catalogue.STUDIES`.
    """
    planned, folder = _planned(name, options), Path(output)
    _check_folder(folder, force)
    studies = planned if isinstance(planned, list) else [planned]
    with workers(jobs, scheduler) as pool:
        done = collect((task for study in studies for task in study.tasks), folder, pool, progress)
    findings = []
    for study in studies:
        rows = summary.frame(study, (row for task in study.tasks for row in done[task.key]))
        findings.append(_written(study, rows, folder if study is planned else folder / study.name))
    if isinstance(planned, list):
        _write_table(pd.concat(map(_long, studies, findings)), folder / "summary.csv")
    return findings


def _planned(name: str, options: dict[str, Any]) -> Study | list[Study]:
    if name not in STUDIES:
        raise InputError(f"the study {name!r} is unknown; choose one of {', '.join(STUDIES)}")
    known = inspect.signature(STUDIES[name]).parameters
    for option in sorted(options.keys() - known.keys()):
        taken = ", ".join(map(_flag, known)) or "no options"
        raise InputError(f"the study {name} has no {_flag(option)}; it takes {taken}")
    for option, least in (("seeds", 1), ("compress_seeds", 0)):
        if not least <= options.get(option, 1) <= MAX_SEEDS:
            raise InputError(f"{_flag(option)} is {options[option]}; give from {least} to {MAX_SEEDS:,}")
    return STUDIES[name](**options)


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _check_folder(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file; give a folder for the output")
    if folder.exists() and any(folder.iterdir()) and not (force or (folder / RESULTS).exists()):
        raise InputError(f"{folder}: the folder holds other files; choose another, or add --force")


def _written(study: Study, rows: pd.DataFrame, folder: Path) -> Findings:
    table = summary.summarise(study, rows)
    folder.mkdir(exist_ok=True)
    _write_table(summary.runs(study, rows).reset_index(), folder / "runs.csv")
    _write_table(table, folder / ("intervals.csv" if study.plain else "summary.csv"))
    if study.plain:
        _write_table(table[[*study.index, *study.measures]], folder / "summary.csv")
    for name, figure in study.draw(rows, table).items():
        figure.savefig(folder / f"{name}.png")
    return Findings(study.name, study.title, folder, table, summary.as_text(study, table))


def _long(study: Study, found: Findings) -> pd.DataFrame:
    """A set's studies have different columns, so its own summary has a row for each number."""
    rows = [
        {
            "study": study.name,
            "case": " ".join(f"{key}={row[key]}" for key in study.index),
            "measure": name,
            "mean": row[name],
            "interval": row[name + summary.INTERVAL],
            "paper": row.get(name + summary.PAPER),
        }
        for row in found.summary.to_dict("records")
        for name in study.measures
        if pd.notna(row.get(name))
    ]
    return pd.DataFrame(rows)


def _write_table(table: pd.DataFrame, path: Path) -> None:
    """A leading apostrophe keeps a spreadsheet from running a user's name for something as a formula."""
    table.replace(r"^(\s*[=+\-@])", r"'\1", regex=True).to_csv(path, index=False, float_format="%.6g")
