"""Clocks for whole commands, single calls and short kernels."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from benchmarks.harness.task import Row

T = TypeVar("T")


def command(*words: Any) -> Row:
    """The wall time and peak memory of `qnnc WORDS` as a whole process."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    watch, program = Path(__file__).with_name("stopwatch.py"), Path(sys.executable).with_name("qnnc")
    done = subprocess.run([sys.executable, watch, program, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.stderr.write(done.stderr)
        raise RuntimeError(f"qnnc exited with {done.returncode}: {done.stderr[-250:]}")
    return json.loads(done.stdout)


def timed(call: Callable[[], T]) -> tuple[T, float]:
    began = time.perf_counter()
    return call(), time.perf_counter() - began


def fastest(call: Callable[[], Any], *, seconds: float = 0.5) -> float:
    """The least time of at least three calls, and of as many more as fit in `seconds`."""
    times, end = [], time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        times.append(timed(call)[1])
    return min(times)


def use_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", QULACS_NUM_THREADS="1")
    threadpool_limits(1)
