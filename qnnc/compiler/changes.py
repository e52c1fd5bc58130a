"""What was done to the head and the inputs, read from the two models themselves."""

from collections.abc import Iterator
from functools import lru_cache

import sympy

from qnnc.model import Model
from qnnc.model.angles import is_symbolic, split_affine

_LISTED_ANGLES = 200


def head_retrained(teacher: Model, student: Model) -> bool:
    return (student.head, student.observables) != (teacher.head, teacher.observables)


def inputs_rescaled(teacher: Model, student: Model) -> bool:
    """Whether the student has an input angle that is no ±e + b for an angle e of the teacher."""
    known = {_slopes(angle, sign) for angle in _input_angles(teacher) for sign in (1, -1)}
    return any(_slopes(angle, 1) not in known for angle in _input_angles(student))


def symbolic_angles(model: Model) -> list[str]:
    """In the order of their inputs."""
    place = {name: k for k, name in enumerate(model.inputs)}
    angles = sorted(_input_angles(model), key=lambda a: sorted(place[s.name] for s in a.free_symbols))
    return [str(angle.evalf(4)) for angle in angles[:_LISTED_ANGLES]]


def _input_angles(model: Model) -> list[sympy.Expr]:
    return [angle for gate in model.gates for angle in gate.angles if is_symbolic(angle)]


@lru_cache(maxsize=4096)
def _slopes(angle: sympy.Expr, sign: int) -> frozenset[tuple[sympy.Expr, str]]:
    return frozenset((term, f"{factor:.8g}") for term, factor in _terms(angle, sign))


def _terms(angle: sympy.Expr, factor: float) -> Iterator[tuple[sympy.Expr, float]]:
    """Each term that holds an input, and its factor. SymPy spreads some factors over a sum, but not all."""
    scale, core, _ = split_affine(angle)
    if not core.is_Add:
        yield core, factor * scale
        return
    for term in filter(is_symbolic, core.args):
        yield from _terms(term, factor * scale)
