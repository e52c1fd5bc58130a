import numpy as np
import pytest

from qnnc.engine.circuit import Circuit
from qnnc.engine.objective import evaluate
from qnnc.engine.statevector import assemble
from qnnc.fitting.examples import Examples
from qnnc.fitting.simulate import run
from qnnc.fitting.summary import GramSummary, listed_states
from tests.engine.circuits import COLUMNS, PARAMETERS, random_readout, random_steps


@pytest.mark.parametrize("seed", range(4))
def test_the_summary_has_the_loss_and_gradient_of_its_rows(seed):
    rng = np.random.default_rng(seed)
    encoder = [step._replace(parameter=-1) for step in random_steps(rng, 4, 40)]
    block, readout = random_steps(rng, 4, 40, first=6, uploads=False), random_readout(rng, 4, 2)
    theta, rows = rng.normal(size=6 + PARAMETERS), rng.normal(size=(500, COLUMNS))
    program = assemble(Circuit.of(encoder + block, 4), readout, 500)
    targets = run(program, theta + 1, rows)
    states = listed_states(Circuit.of(encoder, 4), theta, rows)
    summary = GramSummary.of(states, targets, np.eye(2), np.full((500, 2), 1 / 500))
    examples = Examples.of(rows, targets, softmax=False, dtype=np.float64)
    ours, theirs = np.empty_like(theta), np.empty_like(theta)
    loss = evaluate(summary.problem(Circuit.of(block, 4), readout), theta, ours)
    expected = evaluate(examples.problem(program), theta, theirs)
    assert loss == pytest.approx(expected, rel=1e-3)
    np.testing.assert_allclose(ours, theirs, atol=1e-3 * abs(theirs).max())
