import numpy as np
import pytest

from qnnc.ansatz import perceptron
from qnnc.fitting.adam import Adam
from qnnc.fitting.training import FullBatch, Network, TrainingSet
from qnnc.model import Head

NETWORK = Network(perceptron("ru"))


@pytest.mark.parametrize("batch", [5, 40])
def test_adam_follows_the_textbook_on_finite_differences(batch):
    rng, rows = np.random.default_rng(0), batch * 2 + 3
    points, labels, start = rng.uniform(-3, 3, (rows, 2)), rng.uniform(-1, 1, (rows, 1)), rng.random(12)
    theta, first, second = start.copy(), 0, 0
    for step, at in enumerate(2 * list(range(0, rows, batch)), 1):
        part = slice(at, at + batch)
        losses = [
            np.mean((NETWORK.outputs(theta + shift, points[part]) - labels[part]) ** 2)
            for shift in np.vstack([np.eye(12), -np.eye(12)]) * 1e-5
        ]
        slope = np.subtract(*np.split(np.array(losses), 2)) / 2e-5
        first, second = 0.9 * first + 0.1 * slope, 0.999 * second + 0.001 * slope**2
        theta -= 0.1 * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-7)
    found = NETWORK.fit(
        TrainingSet(points, labels), start, Adam(epochs=2, rate=0.1, batch=batch, shuffle=False), rng
    )
    # Some angles change no output, and Adam moves those by rounding error alone.
    assert NETWORK.outputs(found.weights, points) == pytest.approx(NETWORK.outputs(theta, points), abs=2e-3)


@pytest.mark.parametrize("trainer", [Adam(rate=0.1), FullBatch()])
def test_a_one_row_classifier_keeps_its_form(trainer):
    rng, head = np.random.default_rng(0), Head([[0.1]], [0.0], ("no", "yes"))
    points = rng.uniform(-2, 2, (200, 2))
    labels = (points[:, 0] > 0.5).astype(int)
    training_set = TrainingSet(points, np.eye(2)[labels], softmax=True)
    found = NETWORK.fit(training_set, rng.random(12), trainer, rng, head=head, train_head=True)
    assert (found.head.weights.shape, found.head.classes) == ((1, 1), ("no", "yes"))
    assert np.mean(found.head.predict(NETWORK.outputs(found.weights, points)) == labels) > 0.9
