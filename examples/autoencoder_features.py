"""Images to a few features with a convolutional autoencoder, and a teacher trained on them.

    python examples/autoencoder_features.py [IMAGES.npz] [--classes 1,7,9] [-o DIR]

IMAGES.npz holds x_train, y_train, x_test and y_test, as Keras's mnist.npz does. Without it, the script
draws small images of bars. It needs only NumPy and SciPy; the same few layers are shorter still in Torch.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, sparse

import qnnc

FEATURES, CHANNELS, KERNEL, STRIDE = 8, 6, 4, 2
ROWS_PER_CLASS = 200


class Autoencoder:
    """Convolution, tanh, dense layer to the code; then dense layer, tanh, transposed convolution."""

    def __init__(self, shape, rng):
        pixels = np.arange(shape[0] * shape[1]).reshape(shape)
        windows = np.lib.stride_tricks.sliding_window_view(pixels, (KERNEL, KERNEL))[::STRIDE, ::STRIDE]
        self.gather = sparse.identity(pixels.size, format="csr")[windows.ravel()]  # pixels to patches
        hidden = windows.size // KERNEL**2 * CHANNELS
        shapes = [(KERNEL**2, CHANNELS), (hidden, FEATURES), (FEATURES, hidden), (CHANNELS, KERNEL**2)]
        self.layers = [rng.normal(0, rows**-0.5, (rows, columns)) for rows, columns in shapes]
        self.mean = 0.0

    def encode(self, images):
        return self._forward(images.reshape(len(images), -1) - self.mean)[2]

    def fit(self, images, steps):
        rows = images.reshape(len(images), -1)
        self.mean = rows.mean(0)
        start = np.concatenate([layer.ravel() for layer in self.layers])
        options = {"maxiter": steps}
        found = optimize.minimize(self._loss, start, (rows - self.mean,), "L-BFGS-B", True, options=options)
        return self._loss(found.x, rows - self.mean)[0] / rows.var(0).sum()

    def _patches(self, rows):
        return (rows @ self.gather.T).reshape(-1, KERNEL**2)

    def _forward(self, rows):
        patches = self._patches(rows)
        inner = np.tanh(patches @ self.layers[0]).reshape(len(rows), -1)
        code = inner @ self.layers[1]
        outer = np.tanh(code @ self.layers[2]).reshape(-1, CHANNELS)
        return patches, inner, code, outer, (outer @ self.layers[3]).reshape(len(rows), -1) @ self.gather

    def _loss(self, flat, rows):
        """The squared error per image, and its gradient by backpropagation."""
        parts = np.split(flat, np.cumsum([layer.size for layer in self.layers])[:-1])
        self.layers = [part.reshape(layer.shape) for part, layer in zip(parts, self.layers, strict=True)]
        patches, inner, code, outer, decoded = self._forward(rows)
        by_patch = self._patches(2 * (decoded - rows) / len(rows))
        by_outer = (by_patch @ self.layers[3].T * (1 - outer**2)).reshape(len(rows), -1)
        by_code = by_outer @ self.layers[2].T
        by_inner = (by_code @ self.layers[1].T * (1 - inner**2)).reshape(-1, CHANNELS)
        slopes = (patches.T @ by_inner, inner.T @ by_code, code.T @ by_outer, outer.T @ by_patch)
        return ((decoded - rows) ** 2).sum() / len(rows), np.concatenate([s.ravel() for s in slopes])


def bars(count, rng):
    """Noisy 12 by 12 images of a bar, labelled by its slope."""
    labels, (y, x) = rng.integers(3, size=count), np.mgrid[:12, :12] - 5.5
    angle = (labels * np.pi / 3 + rng.normal(0, 0.15, count))[:, None, None]
    gap = x * np.sin(angle) - y * np.cos(angle) + rng.normal(0, 1, (count, 1, 1))
    return np.exp(-(gap**2) / 3) + rng.normal(0, 0.1, gap.shape), labels


def read(path, part, classes):
    with np.load(path) as arrays:
        images, labels = arrays[f"x_{part}"], arrays[f"y_{part}"]
    rows = np.concatenate([np.flatnonzero(labels == name)[:ROWS_PER_CLASS] for name in classes])
    return images[rows] / images.max(), labels[rows]


def main(folder, path, classes):
    rng = np.random.default_rng(0)
    sets = {part: read(path, part, classes) if path else bars(240, rng) for part in ("train", "test")}
    images = sets["train"][0]  # the test rows shape neither the encoder nor the scaling
    network = Autoencoder(images.shape[1:], rng)
    print(f"the code keeps {1 - network.fit(images, steps=120):.0%} of the images' variance")
    low, high = np.quantile(network.encode(images), (0, 1), axis=0)
    folder.mkdir(parents=True, exist_ok=True)
    for part, (images, labels) in sets.items():
        # Half a turn: over a whole one, a feature's least and greatest values would give the same state.
        angles = (network.encode(images) - low) / (high - low) * np.pi
        table = pd.DataFrame(angles).add_prefix("x").assign(label=labels)
        table.to_csv(folder / f"{part}.csv", index=False, float_format="%.4f")
    teacher = qnnc.train(folder / "train.csv", ansatz="c15x4", encoder="hzy", validation=folder / "test.csv")
    print(f"a teacher on these features has a test accuracy of {teacher.scores['validation']:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("images", nargs="?", type=Path)
    parser.add_argument("--classes", default="0,1,2")
    parser.add_argument("-o", "--output", type=Path, help="keep train.csv and test.csv in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(
            arguments.output or Path(scratch), arguments.images, list(map(int, arguments.classes.split(",")))
        )
