"""Rewrites the part of docs/benchmarks.md between its markers."""

from benchmarks.harness import plot
from benchmarks.harness.results import RESULTS, Results
from benchmarks.harness.tables import Rows, table
from benchmarks.harness.task import ROOT
from benchmarks.parts import PARTS, load_part

BEGIN, END = "<!-- results: written by `python -m benchmarks tables` -->", "<!-- end of results -->"
PAGE, PLOT = ROOT / "docs" / "benchmarks.md", "figures/gates-against-accuracy.svg"


def write(results: Results) -> None:
    """Rows that are kept elsewhere get a page beside them, and leave the manual alone."""
    rows = {part: results.rows(part) for part in PARTS}
    folder = PAGE.parent if results.folder == RESULTS else results.folder
    (folder / PLOT).parent.mkdir(parents=True, exist_ok=True)
    blocks = []
    if plot.draw(rows, folder / PLOT):
        blocks.append(f"![Two-qubit gates against accuracy on the noisy device]({PLOT})\n")
    for part in filter(rows.get, PARTS):
        module = load_part(part)
        blocks += [f"### {module.TITLE}\n", *module.tables(rows), _origin(part, rows[part])]
    before, rest = PAGE.read_text().split(BEGIN)
    body = "\n".join(filter(None, [*blocks, _failures(rows)]))
    (folder / PAGE.name).write_text(f"{before}{BEGIN}\n\n{body}\n{END}{rest.split(END)[1]}")


def _origin(part: str, rows: Rows) -> str:
    def every(name: str) -> str:
        return ", ".join(sorted({str(row[name]) for row in rows.values()}))

    return (
        f"`benchmarks/run {part}` on {every('cores')} cores of {every('cpu')}; "
        f"{every('date')}, commit {every('commit')}.\n"
    )


def _failures(rows: dict[str, Rows]) -> str:
    lines = [
        (part, *key, "`{}`".format(row["error"].replace("`", "'").replace("|", "/")))
        for part, found in rows.items()
        for key, row in found.items()
        if row["status"] == "failed"
    ]
    return table("### Runs that failed", ["Part", "Case", "Method", "Error"], lines)
