"""The runs of gates between a circuit's boundaries, and the share of the options that each one gets."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from qnnc.compiler.planning import DEFAULT_TOLERANCES
from qnnc.errors import InputError
from qnnc.passes.options import Options

SMALL_SHARE = 0.2
"""Smaller parts get the fast recipe, or a circuit of many would pay for many whole searches."""
MODEL_OPTIONS = ("inputs", "observables", "head", "data", "validation", "label")


class Stretch(NamedTuple):
    """Unitary gates, and then the operations that nothing may be moved across."""

    gates: list[Any]
    boundaries: list[Any]


def stretches(operations: Iterable[Any], is_gate: Callable[[Any], bool]) -> list[Stretch]:
    """Each gate joins the earliest stretch it can. Boundaries keep their order, as they may share bits."""
    found: dict[int, Stretch] = defaultdict(lambda: Stretch([], []))
    latest: dict[Hashable, int] = defaultdict(int)
    open_from: dict[Hashable, int] = defaultdict(int)
    last_boundary = 0
    for operation in operations:
        if is_gate(operation):
            level = opens = max(open_from[qubit] for qubit in operation.qubits)
            found[level].gates.append(operation)
        else:
            level = last_boundary = max([last_boundary, *(latest[qubit] for qubit in operation.qubits)])
            found[level].boundaries.append(operation)
            opens = level + 1
        for qubit in operation.qubits:
            latest[qubit], open_from[qubit] = level, opens
    return [found[level] for level in sorted(found)]


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with a transpiler's defaults, which keep the unitary with every qubit in its place."""
    given = {name: value for name, value in options.items() if value is not None}
    known = [field.name for field in fields(Options)]
    if unknown := given.keys() - {*known, *MODEL_OPTIONS}:
        remedy = (
            "bind them first"
            if "weights" in unknown
            else f"choose among {', '.join([*known, *MODEL_OPTIONS])}"
        )
        raise InputError(f"a transpiler pass takes no {', '.join(sorted(unknown))}; {remedy}")
    chosen = {"keep": "unitary", "permute": False, **given}
    Options(**{name: chosen[name] for name in known if name in chosen})
    if chosen["keep"] != "unitary":
        return chosen | {"freeze_head": True}  # a circuit has nowhere to carry a new head
    if unused := [name for name in MODEL_OPTIONS if chosen.pop(name, None) is not None]:
        warnings.warn(
            f'qnnc keeps the unitary, so {unused[0]} has no effect; add keep="outputs"', stacklevel=3
        )
    return {"tolerance": None if "max_two_qubit" in chosen else DEFAULT_TOLERANCES["unitary"], **chosen}


def shared_out(options: Mapping[str, Any], sizes: Sequence[int]) -> list[dict[str, Any]]:
    """Options for parts of these sizes. They share the root of d, which obeys the triangle inequality."""
    if "max_two_qubit" in options and sum(map(bool, sizes)) > 1:
        raise InputError("max_two_qubit cannot be shared across barriers or measurements; give a tolerance")
    return [scaled(options, size / (sum(sizes) or 1)) for size in sizes]


def scaled(options: Mapping[str, Any], share: float) -> dict[str, Any]:
    factors = {"tolerance": share**2, "time_limit": share}
    effort = {"recipe": "fast"} if share < SMALL_SHARE else {}
    return {
        **effort,
        **options,
        **{name: options[name] * f for name, f in factors.items() if options.get(name)},
    }
