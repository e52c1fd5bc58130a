import numpy as np

from qnnc.fitting.capacity import effective_angles
from qnnc.fitting.coach import Coach, Kernel
from qnnc.fitting.jitter import Jitter
from tests.models import layered_teacher, rows_for

RNG = np.random.default_rng(0)
ROWS, FRESH = RNG.normal(size=(300, 2)), RNG.normal(size=(2000, 2))


def logits(values):
    return np.column_stack([-values, values])


def test_the_kernel_knows_its_error_on_new_rows():
    noisy = np.sin(ROWS[:, :1]) + 0.3 * np.random.default_rng(1).normal(size=(300, 1))
    kernel = Kernel.fit(ROWS, noisy)
    assert 0.27 < np.std(kernel.left_out - noisy) < 0.35
    assert np.std(kernel(FRESH) - np.sin(FRESH[:, :1])) < 0.12


def test_the_coach_improves_on_a_poor_teacher():
    def teacher(rows):
        return logits(rows[:, 0] + rows[:, 1])

    coach = Coach.fit(ROWS, (ROWS[:, 0] > 0).astype(int), teacher(ROWS), classifies=True, load=0.1)
    assert np.mean(coach(FRESH, teacher(FRESH)).argmax(1) == (FRESH[:, 0] > 0)) > 0.96


def test_the_coach_follows_a_teacher_that_knows_what_the_rows_cannot_show():
    def teacher(rows):
        return logits(5 * np.sin(20 * rows[:, 0]))

    coach = Coach.fit(ROWS, teacher(ROWS).argmax(1), teacher(ROWS), classifies=True, load=0.1)
    assert np.mean(coach(FRESH, teacher(FRESH)).argmax(1) == teacher(FRESH).argmax(1)) > 0.97


def test_jittered_rows_keep_to_the_range_the_levels_and_the_domain():
    rows, groups = np.column_stack([ROWS, ROWS[:, 0] > 0]), np.zeros(300, int)
    rows = rows[rows[:, 0] + rows[:, 1] < 1]
    jitter = Jitter.of(rows, groups[: len(rows)], lambda moved: moved[:, 0] + moved[:, 1] < 1)
    moved = jitter.around(rows, groups[: len(rows)], 0.6, np.random.default_rng(0))
    assert (moved != rows).any(1).mean() > 0.8
    assert ((moved >= rows.min(0)) & (moved <= rows.max(0))).all()
    assert set(moved[:, 2]) == {0, 1}
    assert (moved[:, 0] + moved[:, 1] < 1).all()


def test_angles_that_change_no_output_do_not_count():
    def count(layers):
        teacher = layered_teacher(2, layers, scores=0, observables=["Z0"])
        features = rows_for(teacher).features
        return effective_angles(teacher, features, lambda changes: 100 * changes, rows=300, budget=10**6)

    # Two RY inputs give nine functions, and a traceless observable has no constant among them.
    assert 4 < count(6) <= count(20) + 0.5 < 9
