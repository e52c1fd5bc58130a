"""Where a search spends its budget."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import cache

from qnnc.passes.distil.search import Search
from qnnc.passes.distil.student import Student

_WIDEST_LAYERED = 6
_PATIENCE = 5  # walks in a row that may gain nothing


def best_at_each_size(
    search: Search, bare: Student, *, most: int, cap: int | None, in_links: Callable[[float], float]
) -> None:
    """Grows while links pay, then improves the sizes near the likely pick.

    Args:
        most: the largest size worth having.
        in_links: a loss, in units of what one link must remove to be worth refining.
    """

    lookahead = min(max(6, 3 * bare.width // 2), 12)  # wide students stall for longer between gains

    def price(size: int) -> float:
        return in_links(search.front[size].loss) + size * (cap is None)

    def focus() -> int:
        return min(
            (size for size in search.front if cap is None or size <= cap),
            key=price,
            default=min(search.front),
        )

    def grown_enough(student: Student) -> bool:
        goal = min(focus() + lookahead, most if cap is None else cap + 2)
        return len(student.links) >= min(most, goal) or not search.has_left(0.15)

    search.walk(_fresh(search, bare), races=60, up=True, until=grown_enough)
    first_walk, prices = search.spent, [price(focus())]
    while search.has_left() and (len(prices) <= _PATIENCE or prices[-1 - _PATIENCE] - prices[-1] > 0.5):
        size = focus()
        if len(prices) % 2 == 0 and search.budget - search.spent > first_walk:
            _out_and_back(search, _fresh(search, bare), min(most, size + 2), size - 2)
        else:
            _out_and_back(search, [search.front[size]], min(most, size + 3), size - 3)
        prices.append(price(focus()))


def smallest_that_passes(
    search: Search, bare: Student, own: Student | None, *, most: int, passes: Callable[[Student], bool]
) -> None:
    """Grows a little, prunes from large fits if that is not enough, then works just below the smallest pass.

    Args:
        own: the teacher's gates, routed.
    """
    verdict, small, generic = cache(passes), 3 * bare.width, generic_links(bare.width)

    def smallest() -> int | None:
        return next((size for size, student in sorted(search.front.items()) if verdict(student)), None)

    def climb(students: list[Student], top: int, reserve: float) -> None:
        def done(student: Student) -> bool:
            return smallest() is not None or len(student.links) >= top or not search.has_left(reserve)

        search.walk(students, races=150, up=True, until=done)

    def descend(students: list[Student]) -> None:
        def done(student: Student) -> bool:
            size = smallest()
            return size is None or len(student.links) < size - 2 or not search.has_left(0.1)

        search.walk(students, races=150, up=False, until=done)

    climb(_fresh(search, bare), min(most, small), 0.75)
    if (
        smallest() is None
        and own
        and bare.width <= _WIDEST_LAYERED
        and len(own.links) <= 1.3 * generic
        and _affords(search, own, 20)
    ):
        descend(search.race([own]))
    if smallest() is None and bare.width > _WIDEST_LAYERED:
        return  # nothing small comes close, and thinning the teacher finds the larger ones sooner
    failures = 0
    for turn in itertools.count():
        size, before = smallest(), search.spent
        if not search.has_left() or size == len(bare.links) or failures > _failures_allowed(size):
            return
        top = min(generic, most) if size is None else min(generic, size + 8)
        if turn % 3 == 0 and top > small + 8 * (size is not None) and (starts := _layered(search, bare, top)):
            descend(search.race(starts, patience=4))
        elif size is None:
            climb([search.front[max(k for k in search.front if k <= max(most, len(bare.links)))]], most, 0.0)
        else:
            _out_and_back(search, [search.front[size]], min(most, size + 2), size - 2)
        failures = 0 if smallest() != size else failures + 1 + (search.spent == before)


def _failures_allowed(size: int | None) -> float:
    """A large circuit has more neighbours to try than a small one."""
    return 3 if size is None else 4 + size


def generic_links(width: int) -> int:
    """Enough for any measurement of the wires, by counting parameters at four a link."""
    return math.ceil((4**width - 2**width - 2 * width) / 4)


def _affords(search: Search, student: Student, races: int) -> bool:
    return search.lesson.seconds(student) * sum(search.rounds) * races < search.budget - search.spent


def _layered(search: Search, bare: Student, links: int) -> list[Student]:
    if bare.width > _WIDEST_LAYERED:
        return []
    starts = [search.moves.layered(bare, links - len(bare.links)) for _ in range(8)]
    return list(filter(search.moves.fits, starts)) if _affords(search, starts[0], 50) else []


def _fresh(search: Search, bare: Student) -> list[Student]:
    return search.race([search.moves.shaken(bare) for _ in range(search.trials(bare, 60))], patience=2)


def _out_and_back(search: Search, students: list[Student], high: int, low: int) -> None:
    students = search.walk(students, races=80, up=True, until=lambda student: len(student.links) >= high)
    search.walk(students, races=80, up=False, until=lambda student: len(student.links) <= low)
