"""Models and circuits that the adapters' tests share."""

import numpy as np

from qnnc.model import Head
from qnnc.passes.exact import exact_compile
from qnnc.targets import load_target


def compiled(model, target="fake_manila"):
    return exact_compile(model, load_target(target), keep_unitary=not model.measured)


def rows(count, width, seed=0):
    return np.random.default_rng(seed).uniform(0.1, 0.9, (count, width))


def random_head(classes, outputs, labels=None):
    rng = np.random.default_rng(3)
    return Head(rng.normal(size=(classes, outputs)), 0.1 * rng.normal(size=classes), labels)
