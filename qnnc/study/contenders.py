"""The passes that the evaluator compares: the exact compile, recipes, and users' functions."""

import importlib
import runpy
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from qnnc.api.compressing import compress
from qnnc.compiler.recipe import read_recipe
from qnnc.errors import InputError
from qnnc.model import Dataset, Model
from qnnc.passes.exact import exact_compile
from qnnc.passes.template import template
from qnnc.study.roles import distinct_names
from qnnc.targets import Target

EXACT = "exact"


@dataclass(frozen=True)
class Contender:
    """Either `options` for `qnnc.compress`, or a `function` whose result is then compiled exactly."""

    name: str
    fingerprint: Any
    options: dict[str, Any] = field(default_factory=dict)
    function: Callable[[Model], Model] | None = None

    def compile(self, teacher: Model, rows: Dataset, target: Target, seed: int) -> Model:
        if self.options:
            return compress(teacher, target=target, data=rows, seed=seed, jobs=1, **self.options).model
        model = self.function(teacher) if self.function else teacher
        if not isinstance(model, Model) or model.inputs != teacher.inputs:
            raise InputError(
                f"the pass {self.name} did not return a model with the teacher's inputs; "
                "return a qnnc.Model, such as model.with_gates(gates)"
            )
        return exact_compile(model, target, keep_unitary=False, seed=seed)


def contenders(
    specs: Sequence[Any], ansatz: str | None, layers: int | None, limits: dict[str, Any]
) -> list[Contender]:
    """The exact compile comes first, as the baseline. `limits` are options for every recipe."""
    specs = [EXACT, *(spec for spec in specs if spec != EXACT)]
    found = [_contender(spec, ansatz, layers, limits) for spec in specs]
    names = distinct_names([contender.name for contender in found], specs)
    return [
        replace(c, name=name, fingerprint=[name, c.fingerprint]) for c, name in zip(found, names, strict=True)
    ]


def _contender(spec: Any, ansatz: str | None, layers: int | None, limits: dict[str, Any]) -> Contender:
    if spec == EXACT:
        return Contender(EXACT, EXACT)
    if callable(spec) or (":" in str(spec) and not str(spec).lower().endswith(".toml")):
        function = spec if callable(spec) else _imported(str(spec))
        # Nothing tells whether a function, or what it calls, has changed, so its results are never reused.
        return Contender(getattr(function, "__name__", "function"), uuid.uuid4().hex, function=function)
    stages = read_recipe(spec)
    steps = [[stage.function.__name__, repr(stage.options), sorted(stage.when)] for stage in stages]
    options = {"recipe": str(spec), **limits}
    for stage in stages:
        if stage.function is template and not stage.when:  # naming its ansatz rules out the exact compile
            options |= {"ansatz": ansatz or stage.options.get("ansatz", "auto"), "layers": layers}
    return Contender(Path(spec).stem, [steps, options], options)


def _imported(spec: str) -> Callable[[Model], Model]:
    """`FILE.py:FUNCTION` or `MODULE:FUNCTION`, which is code that the user asks to have run."""
    source, _, name = spec.rpartition(":")
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    except (OSError, ImportError, SyntaxError, ValueError) as cause:
        raise InputError(f"{source}: cannot load the pass ({cause}); give FILE.py:FUNCTION") from None
    if not callable(names.get(name)):
        raise InputError(f"{source}: there is no function {name!r}; define {name}(model), returning a model")
    return names[name]
