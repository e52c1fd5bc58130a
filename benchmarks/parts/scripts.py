"""The benchmarks that are scripts of their own. What they print is kept as it is."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness.tables import Rows, cell, figure
from benchmarks.harness.task import ROOT, Row, Task

TITLE = "The paper's recipe, and the adapters"
_SCRIPTS = {"paper_recipe": (), "adapters": ("--repeats", "1")}


def tasks() -> Iterator[Task]:
    return (Task(name, "script", partial(_printed, name), cap=300) for name in _SCRIPTS)


def _printed(name: str, folder: Path) -> Row:
    """A script exits 1 after a missed goal, which its table shows."""
    words = [sys.executable, ROOT / "benchmarks" / f"{name}.py", *_SCRIPTS[name]]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise RuntimeError(done.stderr[-250:])
    return {"text": done.stdout}


def tables(rows: dict[str, Rows]) -> list[str]:
    blocks = []
    for (name, _), row in rows["scripts"].items():
        text = figure(row, "text") or cell(row, "text") + "\n"
        blocks += [f"`benchmarks/{name}.py`:\n", text if text.startswith("|") else f"```text\n{text}```\n"]
    return blocks
