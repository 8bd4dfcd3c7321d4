"""kernelalgebra grade"""

from __future__ import annotations

import csv
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from kernelalgebra.cli import options
from kernelalgebra.errors import DataError

if TYPE_CHECKING:
    from kernelalgebra.grading import Mark

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
COLUMNS = ("answer", "outcome", "accepted", "line", "step", "reason", "unchecked lines")


@click.command()
@click.argument("answers", type=options.PATH, nargs=-1, required=True)
@click.option("--claim", required=True, help="The formula whose validity is to be proved or refuted.")
@options.domain
@options.assume
@options.rules
@options.format("text", "csv")
@options.timeout
@options.output("A .csv file for a spreadsheet.")
def command(
    answers: Sequence[Path],
    claim: str,
    domain: str | None,
    assume: str,
    rules: str | None,
    format: str,
    timeout: float,
    output: Path | None,
) -> None:
    """Mark derivations, feature maps and counterexamples.

    ANSWERS are text files, or folders of them. Exit status: 0 if all are accepted, else 1; 2 for bad input.
    """
    import chardet

    from kernelalgebra.grading import grade

    if output and (output.suffix.lower() != ".csv" or output.resolve() in map(Path.resolve, answers)):
        raise DataError(f"the output must be a .csv file that is not an answer, unlike {output}")
    marks = {}
    for path in _files(answers):
        if output and path.resolve() == output.resolve():
            continue
        data = path.read_bytes()
        text = data.decode(chardet.detect(data, include_encodings=_ENCODINGS)["encoding"] or "utf-8", "replace")
        marks[_printable(str(path))] = grade(claim.strip(), text, domain, assume, rules, timeout)
    if format == "csv":
        _write_csv(marks, sys.stdout)
    else:
        _write_text(marks)
    if output:
        # Without the byte order mark, Excel garbles every name that is not ASCII.
        with output.open("w", encoding="utf-8-sig", newline="") as file:
            _write_csv(marks, file)
    sys.exit(0 if all(marks.values()) else 1)


def _files(answers: Sequence[Path]) -> list[Path]:
    files = []
    for answer in answers:
        if not answer.exists():
            raise DataError(f"there is no file or folder named {answer}")
        inside = (path for path in sorted(answer.rglob("*")) if path.is_file())
        shown = [path for path in inside if not any(part.startswith(".") for part in path.relative_to(answer).parts)]
        if answer.is_dir() and not shown:
            raise DataError(f"the folder {answer} has no answers in it")
        files += shown or [answer]
    return files


def _printable(text: str) -> str:
    """A student's text must not steer the lecturer's terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def _inert(cell: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits rows at semicolons."""
    return re.sub(r"""(^|;\s*)(?=[\s"]*[=+\-@＝＋－＠])""", r"\1'", " ".join(_printable(cell).split()))


def _write_csv(marks: dict[str, Mark], file: TextIO) -> None:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(COLUMNS)
    for name, mark in marks.items():
        first_line, remarks = mark.reason.partition("\n")[0], " ".join(map(str, mark.remarks))
        # A spreadsheet would turn a student's 007 or 1/2 into a number or a date.
        name, step = (re.sub(r"^(?=\d[\d\s.,:/%eE+-]*$)", "'", text) for text in (name, mark.step))
        cells = (name, mark.outcome, "yes" if mark else "no", str(mark.line or ""), step, first_line, remarks)
        table.writerow(map(_inert, cells))


def _write_text(marks: dict[str, Mark]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(title, overflow="fold") for title in ("answer", "outcome", "line", "why")))
    table.box, table.show_edge, table.pad_edge = box.SIMPLE_HEAD, False, False
    for name, mark in marks.items():
        remarks = f"(read as prose, not checked: line {', '.join(map(str, mark.remarks))})" if mark.remarks else ""
        why = _printable("\n".join(filter(None, (mark.step, mark.reason, remarks))))
        table.add_row(Text(name), Text(mark.outcome, "green" if mark else "red"), str(mark.line or ""), Text(why))
    Console(width=None if sys.stdout.isatty() else 120).print(table)
    if len(marks) > 1:
        counts = Counter(mark.outcome for mark in marks.values())
        print(f"\n{len(marks)} answers: " + ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
