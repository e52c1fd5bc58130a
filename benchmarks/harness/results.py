"""One JSON line for each task, in one file for each part."""

import datetime
import json
import os
import platform
import re
import subprocess
from functools import cache
from pathlib import Path

from benchmarks.harness.task import ROOT, Row, Task

RESULTS = ROOT / "benchmarks" / "results"


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def rows(self, part: str) -> dict[tuple[str, str], Row]:
        """By case and method."""
        path = self.folder / f"{part}.jsonl"
        rows = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return {(row["case"], row["method"]): row for row in rows}

    def get(self, part: str, task: Task) -> Row | None:
        return self.rows(part).get((task.case, task.method))

    def has(self, part: str, task: Task) -> bool:
        """A failure is tried again, and so is a run whose output went before it was scored."""
        row = self.get(part, task)
        if row is None or row["status"] == "failed":
            return False
        return row["status"] != "unscored" or task.folder(part).exists()

    def put(self, part: str, row: Row) -> None:
        rows = self.rows(part) | {(row["case"], row["method"]): row}
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{part}.draft"
        draft.write_text("".join(json.dumps(_rounded(rows[key])) + "\n" for key in sorted(rows)))
        draft.replace(self.folder / f"{part}.jsonl")


def provenance() -> Row:
    """A commit ending in + had uncommitted changes to the product."""
    changed = _git("status", "--porcelain", "qnnc", "passes", "gatesets")
    return {
        "commit": _git("rev-parse", "--short", "HEAD") + "+" * bool(changed),
        "date": datetime.date.today().isoformat(),
        "cpu": _processor(),
        "cores": len(os.sched_getaffinity(0)),
    }


def _git(*words: str) -> str:
    return subprocess.run(["git", *words], cwd=ROOT, capture_output=True, text=True).stdout.strip()


@cache
def _processor() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


def _rounded(row: Row) -> Row:
    return {name: float(f"{value:.6g}") if isinstance(value, float) else value for name, value in row.items()}
