"""What optimisers know of an objective: `evaluate(problem, theta, gradient)` gives the loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from qnnc.engine.jit import F, inner, kernel


def evaluate(problem: Any, theta: np.ndarray, gradient: np.ndarray) -> float:
    """The loss at `theta`, with its derivatives written to `gradient`."""
    return _evaluate(problem, theta, gradient)


def objective(problem_type: type) -> Callable[[F], F]:
    """Makes a function the meaning of `evaluate`, in and out of kernels, for one named tuple type."""

    def register(function: F) -> F:
        compiled = inner(function)

        @overload(evaluate, strict=False)
        def select(problem: Any, theta: Any, gradient: Any) -> Any:
            if getattr(problem, "instance_class", None) is problem_type:
                return lambda problem, theta, gradient: compiled(problem, theta, gradient)
            return None

        return compiled

    return register


@kernel
def _evaluate(problem: Any, theta: np.ndarray, gradient: np.ndarray) -> float:
    return evaluate(problem, theta, gradient)
