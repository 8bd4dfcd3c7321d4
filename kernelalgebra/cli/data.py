"""Data files, with a row for each point: .npy, or a table of text as a program or a spreadsheet saves it."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import clevercsv
import numpy as np
from clevercsv.encoding import get_encoding

from kernelalgebra.errors import DataError
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.inputs import as_points

_SEPARATORS = [",", ";", "\t", " ", "|"]
_SAMPLE_LINES = 60
_DECIMAL = re.compile(r"(?<!\w)\d+[.,．]\d")
_MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|[-?]|#[a-z/0]+[!?]?", re.IGNORECASE)


class _Notation:
    """A way to write numbers: its decimal mark, and the marks that group thousands."""

    def __init__(self, decimal: str, grouping: str) -> None:
        grouping += "'’ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
        whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+"
        digits = rf"(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
        self.fits = re.compile(rf"[-+−]?(?:{digits})(?:[eE][-+]?[0-9]+)?").fullmatch
        self._plain = str.maketrans(decimal + "−", ".-", grouping)

    def value(self, cell: str) -> float:
        return float(cell.translate(self._plain))


_POINT, _COMMA = _Notation(".", ","), _Notation(",", ".")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_points(path: Path | str) -> Array:
    path = Path(path)
    try:
        return as_points(_read_array(path) if path.suffix.lower() == ".npy" else _read_table(path), "the array")
    except DataError as error:
        raise DataError(f"{path.name}: {error}") from None


def _read_array(path: Path) -> Array:
    with path.open("rb") as file:
        try:
            return np.lib.format.read_array(file)
        except (ValueError, MemoryError) as error:
            raise DataError(f"cannot read an array of numbers: {error}") from None


def _read_table(path: Path) -> Array:
    table, separator = _read_cells(path)
    heading, rows = _split_heading(_filled_rows(table, separator))
    if separator == ",":
        _require_separate_cells(heading, rows)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for line, cells in rows:
        if len(cells) != width:
            raise DataError(f"line {line} has {len(cells)} value(s), where other lines have {width}")
    columns = [column for column in range(width) if any(row.cells[column] for row in rows)]
    names = [column for column, cell in enumerate(heading[-1].cells) if cell] if heading else []
    if set(columns) < set(names) and columns[1:]:
        raise DataError(f"the column {heading[-1].cells[min(set(names) - set(columns))]!r:.40} has no values")
    if _has_row_numbers(heading, rows):
        columns = columns[1:]
    return _numbers(rows, columns, separator)


def _read_cells(path: Path) -> tuple[list[list[str]], str]:
    """The cells and the separator. CleverCSV's own `read_table` may take the minus sign for a separator."""
    try:
        with path.open(encoding=get_encoding(path)) as file:
            lines = file.readlines()
        dialect = clevercsv.Detector().detect("".join(lines[:_SAMPLE_LINES]), delimiters=_SEPARATORS)
        if dialect is None:
            raise DataError("found no table of numbers")
        return list(clevercsv.reader(lines, dialect)), dialect.delimiter or ""
    except (clevercsv.Error, UnicodeError) as error:
        raise DataError(f"expected a .npy file or a table of text, so save it as CSV ({error})") from None


def _filled_rows(table: list[list[str]], separator: str) -> list[_Row]:
    """The rows that are neither blank nor comments, without their trailing empty cells."""
    rows = []
    for line, written in enumerate(table, 1):
        # Columns that are aligned with spaces have no empty cells.
        cells = [cell.strip() for cell in written if cell or separator != " "]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (cells[0].startswith("#") and not _MISSING.fullmatch(cells[0])):
            rows.append(_Row(line, cells))
    return rows


def _is_value(cell: str) -> bool:
    return bool(_POINT.fits(cell) or _COMMA.fits(cell) or _MISSING.fullmatch(cell))


def _split_heading(rows: list[_Row]) -> tuple[list[_Row], list[_Row]]:
    """Titles and headers, then the data. A row as wide as the data, with a number in it, is never passed over."""

    def is_data(row: _Row) -> bool:
        values = [_is_value(cell) for cell in row.cells if cell]
        return all(values) or (any(values) and len(row.cells) == len(rows[-1].cells))

    start = next((place for place, row in enumerate(rows) if is_data(row)), None)
    if start is None:
        raise DataError("found no row of numbers" + (f": the last is {rows[-1].cells[:4]!r:.80}" if rows else ""))
    # Above a single column, "about 1.5" is a spoilt value and not a header.
    if start and len(rows[-1].cells) == 1 and any(map(_DECIMAL.search, rows[start - 1].cells)):
        start -= 1
    # pandas names columns 0, 1, 2, which shows when it has an index column or the data are written as decimals.
    first, rest = rows[start].cells, rows[start + 1 :]
    named = first if first[0] else first[1:]
    if rest and not start and named == list(map(str, range(len(named)))):
        start += all("." in cell for row in rest for cell in row.cells) if first[0] else bool(rest[0].cells[0])
    return rows[:start], rows[start:]


def _require_separate_cells(heading: list[_Row], rows: list[_Row]) -> None:
    """One column with decimal commas looks like two of whole numbers, but for its header or a leading zero."""
    joined = [",".join(row.cells) for row in rows]
    if any(len(row.cells) > 1 for row in rows) and any(all(map(n.fits, joined)) for n in (_POINT, _COMMA)):
        padded = any(re.match(r"-0,|.*,0[0-9]", text) for text in joined)
        if len(heading[-1].cells) == 1 if heading else padded:
            line, text = next((row.line, text) for row, text in zip(rows, joined, strict=True) if "," in text)
            raise DataError(
                f"line {line} is {text[:40]!r}, which may be one number or several: "
                "write decimals with a point and no thousands marks, or give each column a header"
            )


def _has_row_numbers(heading: list[_Row], rows: list[_Row]) -> bool:
    """Whether the first column is the unnamed index that pandas and R write."""
    unnamed = bool(heading) and not heading[-1].cells[0] and len(rows[0].cells) > 1
    return unnamed and all(row.cells[0].isdigit() for row in rows)


def _numbers(rows: list[_Row], columns: list[int], separator: str) -> Array:
    cells = [row.cells[column] for row in rows for column in columns]

    def describe(place: int) -> str:
        row, column = divmod(place, len(columns))
        return f"line {rows[row].line}, column {columns[column] + 1} is {cells[place][:40]!r}"

    # Only where commas are about can a point be anything but the decimal mark.
    notations = [_POINT, _COMMA] if separator == ";" or any("," in cell for cell in cells) else [_POINT]
    faults = [next((place for place, cell in enumerate(cells) if not n.fits(cell)), None) for n in notations]
    readings = [np.array(list(map(n.value, cells))) for n, f in zip(notations, faults, strict=True) if f is None]
    if not readings:
        raise DataError(f"{describe(max(filter(None, faults), default=0))}: every value must be a finite number")
    if len(differing := np.flatnonzero(readings[0] != readings[-1])):
        first, second = (reading[differing[0]] for reading in readings)
        raise DataError(
            f"{describe(differing[0])}, which may mean {first:g} or {second:g}: "
            "save the file with commas between values, a decimal point and no thousands marks"
        )
    return readings[0].reshape(len(rows), -1)
