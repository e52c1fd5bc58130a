"""What `compress`, `export` and `retune` return."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qnnc.compiler.compiling import Compilation
from qnnc.compiler.exporting import export_point, find_point
from qnnc.report import archive
from qnnc.report.files import chosen_formats, file_notes, model_files
from qnnc.report.folder import Folder, write_folder
from qnnc.report.summary import summarise

Formats = str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Compilation):
    """A checked native `model`, with its `teacher`, `target`, `frontier` and `report`.

    Attributes:
        sources: the files that it was made from, which `save` never replaces.
    """

    sources: tuple[Path, ...] = ()

    @classmethod
    def of(cls, made: Compilation, sources: Iterable[Path], formats: Formats, command: str) -> Result:
        result = cls(made.model, made.teacher, made.target, made.frontier, made.report, tuple(sources))
        return result._with_report(commands=[*made.report.commands, command]).in_formats(formats)

    def save(self, folder: Folder, *, force: bool = False, formats: Formats = ()) -> Path:
        """Writes the output folder, whole or not at all.

        Args:
            force: replace an earlier result, or write beside other files.
            formats: any of "qpy", "cirq" and "quil", besides OpenQASM 3 and those asked for before.
        """
        from qnnc.report.page import page  # a transpiler pass needs no Jinja

        result = self.in_formats(formats)
        files = model_files(self.model, self.target, result.report.formats) | {
            "frontier.json": archive.dumps(result),
            "report.json": result.report.model_dump_json(indent=2) + "\n",
            "report.html": page(result),
        }
        return write_folder(folder, files, force=force, sources=self.sources)

    def saved_to(self, folder: Folder | None, force: bool) -> Result:
        """Itself, after saving if there is a folder."""
        if folder is not None:
            self.save(folder, force=force)
        return self

    def at(self, two_qubit: int | None = None, *, point: int | None = None) -> Result:
        """The frontier's point with that many two-qubit gates, or at that position, checked afresh."""
        index = find_point(self.report, two_qubit, point)
        command = f"qnnc export DIR --point {index} -o DIR2"
        return Result.of(export_point(self, index), self.sources, (), command)

    def summary(self) -> str:
        """What `qnnc compress` prints."""
        return str(summarise(self.report))

    __str__ = summary

    def __repr__(self) -> str:
        return f"<Result: {summarise(self.report).verdict}>"

    def _repr_html_(self) -> str:
        from qnnc.report.page import fragment

        return fragment(self.report)

    def in_formats(self, formats: Formats) -> Result:
        """A copy that `save` also writes in these formats, with their caveats in its report."""
        wanted = [*self.report.formats, *([formats] if isinstance(formats, str) else formats)]
        chosen = chosen_formats(self.model, self.target, wanted)
        return self._with_report(formats=chosen, file_notes=file_notes(self.model, self.target, chosen))

    def _with_report(self, **changes: Any) -> Result:
        return replace(self, report=self.report.model_copy(update=changes))
