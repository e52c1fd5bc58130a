"""The main call."""

from dataclasses import fields
from typing import Any

from qnnc.api.reading import load
from qnnc.compiler.compiling import Compilation, Progress, compile_model
from qnnc.passes.options import Options
from qnnc.targets import load_target

_OPTIONS = {option.name for option in fields(Options)}


def compress(model: Any, *, target: Any, progress: Progress | None = None, **options: Any) -> Compilation:
    """A short native circuit for `target` that keeps what was asked of `model`, checked independently.

    Args:
        progress: called with the current activity and the share of it that is done.
        options: those of `qnnc.load` (`data`, `head`, `weights`, ...) and of `qnnc.passes.options.Options`.
    """
    settings = Options(**{name: value for name, value in options.items() if name in _OPTIONS})
    teacher, data, validation = load(model, **{k: v for k, v in options.items() if k not in _OPTIONS})
    return compile_model(
        teacher, load_target(target), settings, data=data, validation=validation, progress=progress
    )
