"""New results from an earlier one, without a search."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from qnnc.api.reading import load
from qnnc.api.requests import command_line, source_files
from qnnc.api.result import Formats, Result
from qnnc.compiler.retuning import retune_model
from qnnc.errors import InputError
from qnnc.model import Model
from qnnc.passes.options import Options
from qnnc.report import archive
from qnnc.report.files import chosen_formats
from qnnc.report.folder import Folder, check_folder
from qnnc.targets import load_target

_INHERITED = ("freeze_encoder", "freeze_head", "permute", "shots", "seed")


def load_result(folder: Folder) -> Result:
    """The result that `compress`, `export` or `retune` saved in a folder."""
    made = archive.read(Path(folder))
    return Result(**vars(made), sources=tuple(source_files(folder, {})))


def export(
    result: Result | Folder,
    *,
    two_qubit: int | None = None,
    point: int | None = None,
    output: Folder | None = None,
    force: bool = False,
    formats: Formats = (),
) -> Result:
    """`Result.at`, for a result or its folder. `output`, `force` and `formats` are as in `compress`."""
    saved = _opened(result, output, force, {})
    return saved.at(two_qubit, point=point).in_formats(formats).saved_to(output, force)


def retune(
    result: Result | Folder,
    *,
    target: Any,
    data: Any = None,
    validation: Any = None,
    label: str | None = None,
    shots: int | None = None,
    seed: int | None = None,
    output: Folder | None = None,
    force: bool = False,
    formats: Formats = (),
) -> Result:
    """A result moved to the best qubits of `target`, and fine-tuned to the noise there.

    It keeps the mode, tolerance and freeze options that it was made with, and by default the shots and the
    seed. A drop-in or a unitary is only moved, and needs no data.
    """
    rows = {"data": data, "validation": validation, "label": label}
    changed: dict[str, Any] = {
        name: value for name, value in (("shots", shots), ("seed", seed)) if value is not None
    }
    given = {"target": target, **rows, **changed}
    saved = _opened(result, output, force, given)
    old, device = saved.report, load_target(target)
    inherited = {name: value for name, value in old.options.items() if name in _INHERITED}
    options = Options(keep=old.promise.keep, tolerance=old.promise.tolerance, **inherited | changed)
    formats = chosen_formats(saved.model, device, formats)
    loaded = load(saved.model if isinstance(result, Result) else result, **rows)
    if (loaded.model.inputs, loaded.model.gates) != (saved.model.inputs, saved.model.gates):
        raise InputError(f"{result}: model.json is not from this result; use the folder as qnnc wrote it")
    start = replace(saved, model=loaded.model, teacher=_with_classes(saved.teacher, loaded.model))
    made = retune_model(start, device, options, loaded.data, loaded.validation)
    command = command_line("retune", "DIR", given, output="DIR2")
    return Result.of(made, saved.sources, formats, command).saved_to(output, force)


def _opened(result: Result | Folder, output: Folder | None, force: bool, given: dict[str, Any]) -> Result:
    saved = load_result(result) if isinstance(result, str | os.PathLike) else result
    saved = replace(saved, sources=(*saved.sources, *source_files(None, given)))
    if output is not None:
        check_folder(output, force=force, sources=saved.sources)
    return saved


def _with_classes(teacher: Model, student: Model) -> Model:
    """The new rows may be the first to name the classes."""
    if teacher.head is None or student.head is None:
        return teacher
    return teacher.with_fields(head=replace(teacher.head, classes=student.head.classes))
