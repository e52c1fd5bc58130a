"""How a QNode is called: which argument takes a row of features, and how long that row is."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pennylane as qml

from qnnc.errors import InputError
from qnnc.integrations.heads import as_array

MAX_GUESSED_INPUTS = 64
_FEATURE_NAMES = {"x", "xs", "input", "inputs", "feature", "features", "data", "sample", "row"}
_WEIGHT_NAMES = {"w", "weight", "weights", "params", "parameters", "theta", "thetas"}


@dataclass(frozen=True)
class Call:
    """A QNode with its weights given. `argument` is None if it takes no features."""

    qnode: qml.QNode
    argument: str | None
    weights: dict[str, Any]

    @classmethod
    def of(cls, qnode: qml.QNode, weights: Any, argument: str | None) -> "Call":
        parameters = inspect.signature(qnode.func).parameters
        by_name = isinstance(weights, Mapping) and weights.keys() <= parameters.keys()
        named = dict(weights) if by_name else {}
        rest = [name for name in parameters if name not in named]
        needed = [name for name in rest if parameters[name].default is inspect.Parameter.empty]
        unnamed = weights is not None and not by_name
        argument = argument or _feature_argument(rest, needed, unnamed)
        others = [name for name in needed if name != argument]
        if unnamed and not others:
            others = [name for name in rest if name != argument]
        if len(others) != unnamed or argument not in (None, *rest):
            raise InputError(
                f"cannot tell how to call the QNode, whose arguments are ({', '.join(parameters)}); "
                "name the one for the features with argument=, and give the others as a dict of weights"
            )
        return cls(qnode, argument, _plain(named | dict.fromkeys(others, weights)))

    def arguments(self, row: Any) -> dict[str, Any]:
        return self.weights if self.argument is None else {**self.weights, self.argument: row}

    def tape(self, row: Any) -> Any:
        """What the function records. No device runs."""
        try:
            return self.qnode.construct((), self.arguments(row))
        except InputError:
            raise
        except Exception as cause:  # the user's own code
            raise InputError(
                f"cannot trace the QNode on {len(row)} features ({type(cause).__name__}: {cause}); check the "
                "weights and inputs=, and use only arithmetic and NumPy's functions on the features"
            ) from cause

    def input_count(self) -> int:
        """The longest row whose last feature the QNode uses. Data of another width is refused later."""
        found, cause = 0, ""
        for count in range(1, MAX_GUESSED_INPUTS + 2):
            try:
                is_used = self._uses_last(count)
            except InputError as failure:
                is_used, cause = False, f" ({failure.__cause__ or failure})"
            if is_used:
                found, cause = count, ""
            elif found:
                return found
        raise InputError(
            f"cannot tell how many features the QNode takes{cause}; give their number or names with inputs="
        )

    def _uses_last(self, count: int) -> bool:
        row = probe(count)
        flipped = np.append(row[:-1], -row[-1])  # keeps the norm, which an amplitude embedding may check
        with np.errstate(all="ignore"):
            operations = self.tape(row).operations
            changes = (flipped, np.append(row[:-1], row[-1] / 2))
            return any(not same_operations(operations, self.tape(other).operations) for other in changes)


def probe(count: int, seed: int = 0) -> np.ndarray:
    """A positive row of norm at most 1, which the usual encodings all accept."""
    row = np.random.default_rng(seed).uniform(0.2, 0.9, count)
    return row / np.linalg.norm(row) if count > 1 else row


def same_operations(first: list[Any], second: list[Any]) -> bool:
    return len(first) == len(second) and all(
        qml.equal(a, b, check_trainability=False, rtol=0, atol=1e-14)
        for a, b in zip(first, second, strict=True)
    )


def _feature_argument(rest: list[str], needed: list[str], has_weights: bool) -> str | None:
    by_name = [name for name in rest if name.lower() in _FEATURE_NAMES]
    if len(by_name) == 1 and not (has_weights and len(rest) == 1):
        return by_name[0]
    others = [name for name in needed if name.lower() not in _WEIGHT_NAMES]
    return others[0] if len(others) == 1 and len(needed) == 1 + has_weights else None


def _plain(weights: Any) -> Any:
    """The same structure, with NumPy's arrays in place of Autograd's, Torch's or JAX's."""
    if isinstance(weights, Mapping):
        return {name: _plain(value) for name, value in weights.items()}
    if isinstance(weights, list | tuple):
        return [_plain(value) for value in weights]
    if type(weights) is np.ndarray or isinstance(weights, np.generic) or not hasattr(weights, "shape"):
        return weights
    return as_array(weights)
