import numpy as np
import pytest

from qnnc.compiler.planning import plan
from qnnc.passes.distil import distil
from qnnc.passes.exact import exact_compile
from qnnc.passes.finetune import finetune
from qnnc.passes.job import Candidate, Clock
from qnnc.passes.options import Options
from qnnc.passes.pulses import pulses
from qnnc.targets import load_target
from qnnc.targets.cost import cost
from qnnc.tasks import Pool
from qnnc.validation import noisy_outputs, unitary_distance
from tests.models import answers, layered_teacher, rows_for


def start(teacher, target, **options):
    target = load_target(target)
    job = plan(teacher, target, Options(**options), rows_for(teacher, labelled=True), None, Pool(), Clock())
    return job, [Candidate(exact_compile(teacher, target, keep_unitary=False), "exact compile", bound=0.0)]


@pytest.mark.parametrize("options", [{"angles": False}, {"angles": True}])
def test_tuning_lowers_the_error_in_aer(options):
    teacher = layered_teacher(layers=8, scores=1)
    job, candidates = start(teacher, "fake_melbourne", freeze_head=options["angles"])
    rows = rows_for(teacher, 100, labelled=True, seed=1)
    before, after = (
        np.mean(
            (c.model.head.predict(noisy_outputs(c.model, job.target, rows.features).outputs) - rows.labels)
            ** 2
        )
        for c in finetune(job, candidates, **options)
    )
    assert after < 0.7 * before


def test_needless_pulses_go():
    teacher = layered_teacher()
    job, candidates = start(teacher, "ibm", max_two_qubit=4)
    before = [c for c in distil(job, candidates, effort=0.1) if c.model.two_qubit_count == 4]
    (after,) = pulses(job, before)
    rows = rows_for(teacher, seed=1).features
    assert cost(after.model, job.target).pulses < 0.85 * cost(before[0].model, job.target).pulses
    assert np.mean(answers(after.model, rows) == answers(before[0].model, rows)) > 0.97


@pytest.mark.parametrize("name", ["ibm", "ibm-eagle"])
def test_sliding_rotations_through_entanglers_saves_pulses_and_keeps_the_unitary(name):
    teacher, target = layered_teacher(2, 2, scores=0), load_target(name)
    job = plan(teacher, target, Options(keep="unitary"), None, None, Pool(), Clock())
    before = exact_compile(teacher, target, keep_unitary=True)
    (after,) = pulses(job, [Candidate(before, "nearly exact", bound=1e-12)])
    assert cost(after.model, target).pulses < cost(before, target).pulses
    assert unitary_distance(teacher, after.model, rows_for(teacher, 2).features) < 1e-12
