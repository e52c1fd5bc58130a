"""Each task runs alone, in a new process that has the imports done. Scoring follows on all cores."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.harness.results import Results, provenance
from benchmarks.harness.task import ROOT, Row, Task

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["benchmarks.compressing", "qiskit_ibm_runtime.fake_provider"])


def run(part: str, task: Task, results: Results) -> Row:
    began, row = time.monotonic(), {"case": task.case, "method": task.method}
    row |= isolated(task.run, task.folder(part), task.cap) | provenance()
    if row["status"] == "done" and task.score:
        row["status"] = "unscored"
    results.put(part, row)
    outcome = row.get("error") or row["status"].replace("unscored", "done")
    print(f"{part} {task.case} {task.method}: {outcome}, {time.monotonic() - began:.1f} s", file=sys.stderr)
    return row


def score(part: str, tasks: list[Task], results: Results) -> int:
    """Returns the number of failures."""
    rows = ((task, results.get(part, task)) for task in tasks)
    waiting, failures = [(task, row) for task, row in rows if row and row["status"] == "unscored"], 0
    with ProcessPoolExecutor(mp_context=_CONTEXT, initializer=threadpool_limits, initargs=(1,)) as pool:
        futures = [pool.submit(_attempt, task.score, task.folder(part)) for task, _ in waiting]
        for (task, row), future in zip(waiting, futures, strict=True):
            results.put(part, row | future.result())
            if error := future.result().get("error"):
                failures += 1
                print(f"{part} {task.case} {task.method}: {error}", file=sys.stderr)
    return failures


def warm_up() -> None:
    """Fills Numba's cache, so that only the `startup` part pays for compilation."""
    from benchmarks.compressing import use_every_kernel

    print("Warming up", file=sys.stderr)
    row = isolated(use_every_kernel, ROOT / "benchmarks" / ".work" / "warm-up", 300)
    if row["status"] != "done":
        sys.exit(f"The warm-up did not finish: {row.get('error', 'it was capped')}")


def isolated(function: Callable[[Path], Row], folder: Path, cap: float) -> Row:
    """The function's figures and a status: done, capped or failed. Its output goes to log.txt."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    receiver, sender = _CONTEXT.Pipe(duplex=False)
    child = _CONTEXT.Process(target=_serve, args=(function, folder, sender))
    child.start()
    sender.close()
    try:
        receiver.recv()  # the cap leaves out the imports
        return receiver.recv() if receiver.poll(cap) else {"status": "capped", "cap": cap}
    except EOFError:
        return {"status": "failed", "error": "the process died"}
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.join()


def _serve(function: Callable[[Path], Row], folder: Path, sender: Connection) -> None:
    os.setsid()  # so that whatever it starts ends with it
    with (folder / "log.txt").open("w") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    sender.send(None)
    row = _attempt(function, folder)
    sys.stdout.flush()
    sender.send(row)


def _attempt(function: Callable[[Path], Row], folder: Path) -> Row:
    try:
        return {"status": "done"} | function(folder)
    except Exception as error:
        (folder / "error.txt").write_text(traceback.format_exc())
        message = f"{type(error).__name__}: {error}".replace(f"{ROOT}/", "")
        return {"status": "failed", "error": " ".join(message.split())[:300]}
