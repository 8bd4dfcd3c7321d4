"""kernelalgebra check"""

from __future__ import annotations

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kernelalgebra.errors import FormulaError

if TYPE_CHECKING:
    from kernelalgebra.result import Result

STATUS = {"valid": 0, "invalid": 1, "error": 2, "conditional": 3, "unknown": 4}
# With many formulas, the exit status is that of the first of these to occur.
_WORST_FIRST = ("error", "invalid", "unknown", "conditional", "valid")


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    latex = "latex"
    html = "html"


def report(result: Result, format: Format) -> None:
    print(result.to_json(indent=1) if format is Format.json else result.explain(format.value))
    raise typer.Exit(STATUS[result.verdict])


def command(
    formula: Annotated[str | None, typer.Argument(help='A formula in x and y, such as "exp(-norm(x-y)^2)".')] = None,
    domain: Annotated[str | None, typer.Option(help="Where the points lie: R^d, [0,1], S^2, ...")] = None,
    assume: Annotated[str, typer.Option(help='Conditions and declarations, such as "s > 0, integer(n)".')] = "",
    format: Annotated[Format, typer.Option(help="How to write the result.")] = Format.text,
    rules: Annotated[str | None, typer.Option(help='"basic", or rule names separated by commas.')] = None,
    timeout: Annotated[float, typer.Option(help="Seconds after which the verdict is unknown.")] = 10,
    file: Annotated[Path | None, typer.Option(help="Check each line of this file, and print a JSON line each.")] = None,
) -> None:
    """Decide whether a kernel is valid. Exit status: 0 valid, 1 invalid, 2 bad input, 3 conditional, 4 unknown."""
    from kernelalgebra.checking import check

    if (formula is None) == (file is None):
        raise FormulaError("give one formula, or --file with a formula on each line")
    if file is None:
        return report(check(str(formula).strip(), domain, assume, timeout, rules), format)
    verdicts = set()
    for place, line in enumerate(file.read_text(encoding="utf-8-sig").splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                asked = _fields(line, {"domain": domain, "assume": assume})
                data = check(asked["formula"], asked["domain"], asked["assume"] or "", timeout, rules).to_data()
            except FormulaError as error:
                data = {"verdict": "error", "error": str(error)}
            verdicts.add(data["verdict"])
            print(json.dumps({"line": place, **data}), flush=True)
    if not verdicts:
        raise FormulaError(f"{file} has no formula in it")
    raise typer.Exit(STATUS[next(verdict for verdict in _WORST_FIRST if verdict in verdicts)])


def _fields(line: str, defaults: dict[str, str | None]) -> dict[str, str | None]:
    """A line is a formula, or a JSON object with "formula" and optionally "domain" and "assume"."""
    if not re.match(r'\s*\{\s*"', line):
        return {"formula": line.strip(), **defaults}
    try:
        given = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise FormulaError(f"the line starts like JSON, but is not: {error}") from error
    fields = {key: given.get(key) or defaults.get(key) for key in ("formula", "domain", "assume")}
    if not fields["formula"] or not all(isinstance(value, str | None) for value in fields.values()):
        raise FormulaError('a JSON line needs "formula", and its formula, domain and assume must be strings')
    return fields
