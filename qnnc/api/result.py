"""What `compress`, `export` and `retune` return."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qnnc.compiler.compiling import Compilation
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
        return result._with_report(commands=[*made.report.commands, command])._in(formats)

    def save(self, folder: Folder, *, force: bool = False, formats: Formats = ()) -> Path:
        """Writes the output folder, whole or not at all.

        Args:
            force: replace an earlier result, or write beside other files.
            formats: any of "qpy", "cirq" and "quil", besides OpenQASM 3 and those asked for before.
        """
        result = self._in(formats)
        files = model_files(self.model, self.target, result.report.formats) | {
            "frontier.json": archive.dumps(result),
            "report.json": result.report.model_dump_json(indent=2) + "\n",
        }
        return write_folder(folder, files, force=force, sources=self.sources)

    def summary(self) -> str:
        """What `qnnc compress` prints."""
        return str(summarise(self.report))

    __str__ = summary

    def __repr__(self) -> str:
        return f"<Result: {summarise(self.report).verdict}>"

    def _in(self, formats: Formats) -> Result:
        wanted = [*self.report.formats, *([formats] if isinstance(formats, str) else formats)]
        chosen = chosen_formats(self.model, self.target, wanted)
        return self._with_report(formats=chosen, file_notes=file_notes(self.model, self.target, chosen))

    def _with_report(self, **changes: Any) -> Result:
        return replace(self, report=self.report.model_copy(update=changes))
