import errno

import pytest

from qnnc.engine.jit import kernel


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("FunctionCache.save_overload", OSError(errno.ENOSPC, "No space left on device")),
        ("CacheImpl.__init__", RuntimeError("no locator available")),  # Numba found no writable folder
    ],
)
def test_a_kernel_runs_where_it_cannot_be_cached(step, error, monkeypatch):
    calls = []

    def fail(*arguments):
        calls.append(step)
        raise error

    def double(x):
        return 2 * x

    monkeypatch.setattr(f"numba.core.caching.{step}", fail)
    assert kernel(double)(21) == 42
    assert calls
