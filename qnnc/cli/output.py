"""Printing in which users' text stays text, in a terminal and in a spreadsheet."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qnnc.api.result import Result


def printable(text: str) -> str:
    """Control characters are escaped, so that a name in a file cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def csv_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(value)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2))


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields)) + 2
    for name, value in fields.items():
        print(f"{name:{width}}" + printable(str(value)).replace("\n", "\n" + " " * width))


def print_result(result: "Result", folder: Path, as_json: bool) -> None:
    if as_json:
        print_json(result.report.model_dump(mode="json"))
    else:
        print(
            printable(f"{result}\n\nWritten to {folder}. Open {folder / 'report.html'} for the full report.")
        )
