"""Runs the benchmarks that have no result yet, then rewrites the tables in docs/benchmarks.md."""

import argparse
import math
import sys
import time
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.harness import page, running
from benchmarks.harness.results import RESULTS, Results
from benchmarks.harness.task import Task
from benchmarks.parts import PARTS, load_part


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; or `tables`, which runs nothing")
    add("--case", action="append", metavar="GLOB", help="only these cases; repeatable")
    add("--method", action="append", metavar="GLOB", help="only these methods; repeatable")
    add("--full", action="store_true", help="add the slower cases, settings and seeds")
    add("--again", action="store_true", help="rerun tasks that have a result")
    add("--minutes", type=float, default=math.inf, help="start no task after this long")
    add("--list", action="store_true", help="show the tasks that would run")
    add("--warm", action="store_true", help="the kernels are compiled already, so skip the warm-up")
    add("--results", type=Path, default=RESULTS, metavar="DIR", help="keep the rows and the page there")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*PARTS, "tables"}:
        parser.error(f"there is no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    return arguments


def is_wanted(task: Task, arguments: argparse.Namespace) -> bool:
    def matches(name: str, patterns: list[str] | None) -> bool:
        return any(fnmatch(name, pattern) for pattern in patterns or ["*"])

    return (
        (arguments.full or not task.extra)
        and matches(task.case, arguments.case)
        and matches(task.method, arguments.method)
    )


def main() -> int:
    arguments = parse()
    results, deadline = Results(arguments.results), time.monotonic() + 60 * arguments.minutes
    is_warm, failures = arguments.warm, 0
    for part in [name for name in arguments.parts or PARTS if name != "tables"]:
        tasks = [task for task in load_part(part).tasks() if is_wanted(task, arguments)]
        pending = [task for task in tasks if arguments.again or not results.has(part, task)]
        if arguments.list:
            sys.stdout.writelines(f"{part}  {task.case}  {task.method}\n" for task in pending)
            continue
        if pending and not is_warm:
            running.warm_up()
            is_warm = True
        for task in pending:
            if time.monotonic() < deadline:
                failures += running.run(part, task, results)["status"] == "failed"
        failures += running.score(part, tasks, results)
    if not arguments.list:
        page.write(results)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
