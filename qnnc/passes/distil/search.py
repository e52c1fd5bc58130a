"""Walks between sizes by growing and pruning, and remembers the best student of each size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from qnnc.passes.distil.lesson import Lesson
from qnnc.passes.distil.moves import Moves
from qnnc.passes.distil.student import Student
from qnnc.passes.job import Clock
from qnnc.tasks import Pool

BEAM = 2
Move = Callable[[Student, int], list[Student]]


@dataclass
class Search:
    """One lesson's search. Trials run in the pool and all choices are made here, so a seed repeats.

    Attributes:
        budget: nominal core-seconds.
        rounds: the steps of each round of a race. Weak trials drop out between rounds.
    """

    lesson: Lesson
    moves: Moves
    pool: Pool
    clock: Clock
    budget: float
    rounds: tuple[int, int, int]
    spent: float = 0.0
    front: dict[int, Student] = field(default_factory=dict)

    def has_left(self, share: float = 0.0) -> bool:
        return self.spent < self.budget * (1 - share) and not self.clock.expired()

    def trials(self, student: Student, races: float) -> int:
        """How many trials a race may have, if the budget is to pay for this many races."""
        steps = self.budget / races / self.lesson.seconds(student) - BEAM * self.rounds[2]
        return int(min(24, max(4, steps / (self.rounds[0] + self.rounds[1] / 4))))

    def race(self, students: list[Student], *, patience: int = 1, winners: int = BEAM) -> list[Student]:
        """The best few after successive halving, which are also offered to the front."""
        for steps, kept in zip(
            self.rounds, (max(winners, len(students) // 4), winners, winners), strict=True
        ):
            fits = self.pool.map(partial(self.lesson.fit, steps=steps * patience), students)
            self.spent += sum(seconds for _, seconds in fits)
            students = sorted((student for student, _ in fits), key=lambda student: student.loss)[:kept]
            if self.clock.expired():
                break
        for student in students:
            size = len(student.links)
            if size not in self.front or student.loss < self.front[size].loss:
                self.front[size] = student
        self.clock.report("Distilling", min(1.0, self.spent / self.budget))
        return students

    def step(self, students: list[Student], move: Move, races: float) -> list[Student]:
        """The winners among the students' neighbours. Empty if they have none."""
        count = max(1, self.trials(students[0], races) // len(students))
        return self.race([trial for student in students for trial in move(student, count)])

    def walk(
        self, students: list[Student], *, races: float, up: bool, until: Callable[[Student], bool]
    ) -> list[Student]:
        """Adds or removes a link at a time, with a look at other readouts in between."""
        while students and not until(students[0]) and self.has_left():
            moved = self.step(students, self.moves.grown if up else self.moves.pruned, races)
            if not moved:
                break
            others = self.moves.reread(moved[0], self.trials(moved[0], races) // 3)
            students = sorted(moved + self.race(others), key=lambda student: student.loss)[:BEAM]
        return students

    def polished(self, lesson: Lesson) -> dict[int, Student]:
        """The front after a last fit on more rows, which undoes the search's overfitting to its own."""
        students = list(self.front.values())
        steps = min(50, int(self.budget / 4 / sum(map(lesson.seconds, students))))
        if steps < 10 or self.clock.expired():
            return self.front
        fits = self.pool.map(partial(lesson.fit, steps=steps), students)
        return {len(student.links): student for student, _ in fits}
