"""Runs tasks, keeping each result as it comes so that an interrupted study resumes."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from qnnc.study.study import Row, Task
from qnnc.tasks import Pool

RESULTS = "results.jsonl"


def collect(
    tasks: Iterable[Task], folder: Path, pool: Pool, progress: Callable[[int, int], None]
) -> dict[str, list[Row]]:
    """Rows by task key. The folder is made once there is a result to put in it."""
    unique = {task.key: task for task in tasks}
    done = _finished(folder / RESULTS)
    pending = sorted((task for key, task in unique.items() if key not in done), key=_seed)
    for count, (task, rows) in enumerate(zip(pending, pool.imap(Task.run, pending), strict=True), 1):
        line = json.dumps({"task": task.key, "rows": rows})
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / RESULTS).open("a", encoding="utf-8") as file:
            file.write("\n" + line)  # the break comes first, to end any line that a kill cut short
        done[task.key] = json.loads(line)["rows"]
        progress(len(unique) - len(pending) + count, len(unique))
    return done


def _seed(task: Task) -> int:
    return task.arguments.get("seed", 0)


def _finished(path: Path) -> dict[str, list[Row]]:
    done = {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, KeyError, TypeError):  # a damaged line's task is simply run again
            entry = json.loads(line)
            done[entry["task"]] = entry["rows"]
    return done
