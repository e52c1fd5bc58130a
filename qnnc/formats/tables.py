"""Delimited text, as pandas, NumPy and spreadsheets save it."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qnnc.errors import InputError
from qnnc.formats.documents import MAX_CELLS

MISSING = re.compile(r"nan|<na>|n/?a|null|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)

_SEPARATORS = "\t;|, "
_SAMPLE = 50
_COMMENT = re.compile(r"#(\s|#|$)|```")
_COMMA_NUMBER = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
_INDEX = re.compile(r"|#|index|idx|id|row|level_\d|unnamed: \d+(\.\d+)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """Cells as the source gave them. `lines` holds each one's line, if the source is a text file."""

    name: str
    cells: Sequence[Any] | np.ndarray
    lines: Sequence[int] | None = None

    @property
    def is_index(self) -> bool:
        return bool(_INDEX.fullmatch(self.name))

    def floats(self) -> np.ndarray | None:
        """The cells as numbers, if they all are."""
        if isinstance(self.cells, np.ndarray) and self.cells.dtype.kind not in "biufOUS":
            return None
        try:
            return np.array(self.cells, dtype=float)
        except (ValueError, TypeError, OverflowError):
            return None

    def numbers(self) -> np.ndarray:
        """The cells as finite numbers, or a refusal that names the first other cell."""
        values = self.floats()
        if values is not None and np.isfinite(values).all():
            return values
        row = next((k for k, cell in enumerate(self.cells) if not _is_finite(str(cell))), 0)
        raise InputError(f"{self.describe(row)}, which is not a finite number; correct it or remove the row")

    def describe(self, row: int) -> str:
        place = f"line {self.lines[row]}" if self.lines else f"row {row + 1}"
        text = str(self.cells[row])[:40]
        content = "NaN" if text.lower() == "nan" else repr(text) if text else "an empty cell"
        return f"{place}, column {self.name or 'without a name'} holds {content}"


class Table(NamedTuple):
    """Columns of equal length. Without a header they are named 0, 1, ..., as in pandas."""

    columns: list[Column]
    has_header: bool = True


class Row(NamedTuple):
    line: int
    cells: list[str]


def parse_rows(text: str) -> list[Row]:
    """The rows that hold anything, with a decimal comma made a point and no empty cells at their ends."""
    lines = io.StringIO(text, newline=None).read().split("\n", MAX_CELLS)
    separator = _separator(lines)
    if len(lines) + (0 if separator == " " else text.count(separator)) > MAX_CELLS:
        raise InputError(f"the table is over the limit of {MAX_CELLS:,} cells; use fewer rows")
    rows = _split(lines, separator)
    return (
        _with_decimal_points(rows, separator) if "," in text and (separator != "," or '"' in text) else rows
    )


def to_table(rows: list[Row]) -> Table:
    """The table in `rows`, less titles above it, comments, repeated headers and empty columns."""
    content = [row for row in rows if not is_comment(row)]
    width = _commonest([len(row.cells) for row in content[-_SAMPLE:]])
    start = next((k for k, row in enumerate(content) if _is_data(row.cells, width)), len(content))
    if start == len(content):
        raise InputError("no row of numbers was found; give a header and then one row for each sample")
    _refuse_second_header(content[:start], width)
    header = _header(list(itertools.takewhile(lambda row: row is not content[start], rows))[-_SAMPLE:], width)
    if header is None and _is_numbered_header(content[start], content[start + 1 : start + _SAMPLE]):
        header, start = content[start].cells, start + 1
    body = [row for row in content[start:] if row.cells != header]
    names = [str(k) for k in range(width)] if header is None else header
    if header is not None and len(header) == width - 1:
        names = _with_row_names(header, body)
    return Table(_columns(names, body, named=header is not None), header is not None)


def is_comment(row: Row) -> bool:
    return bool(_COMMENT.match(row.cells[0]))


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _separator(lines: list[str]) -> str:
    if declared := re.fullmatch(r'"?sep=([^"\w])"?\W*', lines[0], re.IGNORECASE):
        lines[0] = ""
        return declared[1]
    filled = (line.strip() for line in reversed(lines) if line.strip() and not _COMMENT.match(line))
    sample = [re.sub(r'"[^"]*"', "q", line) for line in itertools.islice(filled, _SAMPLE)]
    return next((s for s in _SEPARATORS if 2 * sum(s in line for line in sample) > len(sample)), ",")


def _split(lines: list[str], separator: str) -> list[Row]:
    spaced = (line.strip() + "\n" if separator == " " else line + "\n" for line in lines)
    reader = csv.reader(spaced, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV ({error}); check its quotes") from None
    return rows


def _with_decimal_points(rows: list[Row], separator: str) -> list[Row]:
    found = [(row, k) for row in rows for k, c in enumerate(row.cells) if _COMMA_NUMBER.fullmatch(c)]
    if found:
        _refuse_grouping(rows, [row.cells[k] for row, k in found], separator)
    for row, k in found:
        row.cells[k] = row.cells[k].replace(",", ".")
    return rows


def _refuse_grouping(rows: list[Row], commas: list[str], separator: str) -> None:
    """Where both marks occur, 1,500 and 1.500 are unclear. A lone comma is decimal beside semicolons."""
    points = [cell for row in rows for cell in row.cells if "." in cell and is_number(cell)]
    suspects = set(filter(_THOUSANDS.fullmatch, points))
    if (points or separator != ";") and all(map(_THOUSANDS.fullmatch, commas)):
        suspects.update(commas)
    for row in rows if suspects else ():
        for cell in filter(suspects.__contains__, row.cells):
            raise InputError(
                f"on line {row.line}, the mark in {cell!r} may stand for decimals or thousands; "
                "write every number with a decimal point and no grouping"
            )


def _is_data(cells: list[str], width: int) -> bool:
    numbers = sum(is_number(cell) or bool(MISSING.fullmatch(cell)) for cell in cells)
    return numbers == len(cells) or (numbers > 0 and len(cells) >= width) or 2 * numbers > width


def _is_numbered_header(first: Row, rest: list[Row]) -> bool:
    """Whether `first` is the 0,1,2,... that pandas writes above unnamed columns."""
    numbers = [cell for cell in first.cells if is_number(cell)]
    if not rest or numbers != [str(k) for k in range(len(numbers))]:
        return False
    if not is_number(first.cells[0]):
        return bool(_INDEX.fullmatch(first.cells[0]))
    pairs = [pair for row in rest for pair in zip(first.cells, row.cells, strict=False)]
    if any(not is_number(name) and is_number(cell) for name, cell in pairs):
        return True
    decimal = {name for name, cell in pairs if "." in cell and is_number(cell)}
    if len(decimal) > 1:
        return True
    raise InputError(
        f"line {first.line} may be column numbers or a sample; start the file with a row of column names"
    )


def _refuse_second_header(above: list[Row], width: int) -> None:
    """Names above names are groups, but a row below the names is units or a broken sample."""
    if len(above) > 1 and width > 1 and len(set(above[-2].cells)) == width > len(set(above[-1].cells)):
        raise InputError(
            f"line {above[-1].line}, below the header, holds no numbers; fill it in, or remove a row of units"
        )


def _header(above: list[Row], width: int) -> list[str] | None:
    """The last row above the numbers, unless it is a title. NumPy writes its header as a comment."""
    for row in reversed(above):
        if not is_comment(row):
            if len(row.cells) > 1 or width == 1:
                return row.cells
            continue
        cells = [row.cells[0].lstrip("#` "), *row.cells[1:]]
        if not any(len(other.cells) > 1 and not is_comment(other) for other in above):
            cells = cells[1:] if not cells[0] and len(cells) > width else cells
            if len(cells) == width > 1:
                return cells
    return None


def _with_row_names(header: list[str], body: list[Row]) -> list[str]:
    """R leaves the column of row numbers out of its header."""
    counts = [row.cells[0] for row in body]
    numbered = any(counts == [str(k) for k in range(first, first + len(body))] for first in (0, 1))
    return ["", *header] if numbered and len(body) > 2 else header


def _columns(names: list[str], body: list[Row], *, named: bool) -> list[Column]:
    if len(names) * len(body) > MAX_CELLS:
        raise InputError(f"the table is over the limit of {MAX_CELLS:,} cells; use fewer rows")
    for row in body:
        if len(row.cells) > len(names):
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells but {'the header' if named else 'the table'} "
                f"has {len(names)}; give each row one cell for each column"
            )
        row.cells.extend([""] * (len(names) - len(row.cells)))
    lines, cells = [row.line for row in body], zip(*(row.cells for row in body), strict=True)
    columns = [Column(name, column, lines) for name, column in zip(names, cells, strict=True)]
    if named:
        return [column for column in columns if column.name or any(column.cells)]
    filled = [column.cells for column in columns if any(column.cells)]
    return [Column(str(k), column, lines) for k, column in enumerate(filled)]


def _commonest(lengths: list[int]) -> int:
    counts = Counter(lengths)
    return max(counts, key=lambda length: (counts[length], length), default=0)


def _is_finite(cell: str) -> bool:
    return is_number(cell) and bool(np.isfinite(float(cell)))
