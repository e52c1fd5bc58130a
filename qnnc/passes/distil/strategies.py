"""Where a search spends its budget."""

from __future__ import annotations

import math
from collections.abc import Callable

from qnnc.passes.distil.search import Search
from qnnc.passes.distil.student import Student

_LINK_PRICE = 0.008  # the share of the loss that a link must remove to be worth refining
_LOOKAHEAD = 6


def best_at_each_size(search: Search, bare: Student, *, most: int, cap: int | None, floor: float) -> None:
    """Grows while links pay, then improves the sizes near the likely pick.

    Args:
        most: the largest size worth having.
        floor: a loss too small to matter.
    """

    def focus() -> int:
        if cap is not None:
            return min(cap, max(search.front))
        return min(search.front, key=lambda k: math.log(search.front[k].loss + floor) + _LINK_PRICE * k)

    def grown_enough(student: Student) -> bool:
        goal = focus() + _LOOKAHEAD if cap is None else cap + 2
        return len(student.links) >= min(most, goal) or not search.has_left(0.15)

    search.walk(_fresh(search, bare), races=60, up=True, until=grown_enough)
    first_walk = search.spent
    for turn in range(40):
        size = focus()
        if not search.has_left():
            return
        if turn % 2 and search.budget - search.spent > first_walk:
            _out_and_back(search, _fresh(search, bare), min(most, size + 2), size - 2)
        else:
            _out_and_back(
                search,
                [search.front[max(k for k in search.front if k <= size)]],
                min(most, size + 3),
                size - 3,
            )


def smallest_that_passes(
    search: Search, bare: Student, own: Student | None, *, most: int, passes: Callable[[Student], bool]
) -> None:
    """Grows a little, prunes from large fits if that is not enough, then works just below the smallest pass.

    Args:
        own: the teacher's gates, routed.
    """
    verdicts: dict[Student, bool] = {}

    def focus() -> int:
        """The largest size below all that pass, or the largest of all."""
        for size, student in sorted(search.front.items()):
            if student not in verdicts:
                verdicts[student] = passes(student)
            if verdicts[student]:
                return size - 1
        return max(search.front) + 1

    def any_passes() -> bool:
        return focus() < max(search.front)

    def below_focus(student: Student) -> bool:
        return len(student.links) < focus() - (1 if any_passes() else 0)

    def descend(students: list[Student]) -> None:
        search.walk(students, races=150, up=False, until=lambda s: below_focus(s) or not search.has_left(0.1))

    generic = min(most, generic_links(bare.width))
    small = 3 * bare.width
    search.walk(
        _fresh(search, bare),
        races=150,
        up=True,
        until=lambda s: any_passes() or len(s.links) >= min(most, small) or not search.has_left(0.75),
    )
    if not any_passes() and own is not None and len(own.links) <= 1.3 * generic_links(bare.width):
        if search.lesson.seconds(own) * sum(search.rounds) * 20 < search.budget:
            descend(search.race([own]))
    for turn in range(60):
        size = focus()
        if not search.has_left() or size < len(bare.links):
            return
        start = min(size + 8, generic) if any_passes() else generic
        if turn % 3 == 0 and size > small and _affords_layers(search, bare, start):
            layered = (search.moves.layered(bare, start - len(bare.links)) for _ in range(8))
            descend(search.race([s for s in layered if search.moves.fits(s)], patience=4))
        elif any_passes():
            _out_and_back(
                search,
                [search.front[min(k for k in search.front if k > size)]],
                min(most, size + 3),
                size - 1,
            )
        elif size <= most:
            search.walk(
                [search.front[size - 1]],
                races=100,
                up=True,
                until=lambda s: any_passes() or len(s.links) >= most,
            )
        if not any_passes() and size > most and turn > 3:
            return


def generic_links(width: int) -> int:
    """Enough for any measurement of the wires, by counting parameters at four a link."""
    return math.ceil((4**width - 2**width - 2 * width) / 4)


def _affords_layers(search: Search, bare: Student, links: int) -> bool:
    if bare.width > 6:
        return False
    seconds = search.lesson.seconds(search.moves.layered(bare, links))
    return seconds * sum(search.rounds) * 50 < search.budget - search.spent


def _fresh(search: Search, bare: Student) -> list[Student]:
    return search.race([search.moves.shaken(bare) for _ in range(search.trials(bare, 60))], patience=2)


def _out_and_back(search: Search, students: list[Student], high: int, low: int) -> None:
    students = search.walk(students, races=80, up=True, until=lambda student: len(student.links) >= high)
    search.walk(students, races=80, up=False, until=lambda student: len(student.links) <= low)
