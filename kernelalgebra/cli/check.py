"""kernelalgebra check"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kernelalgebra.cli import options
from kernelalgebra.errors import FormulaError

if TYPE_CHECKING:
    from kernelalgebra.result import Result

FORMATS = ("text", "json", "markdown", "latex", "html")
# With many formulas, the exit status is that of the first of these to occur.
_WORST_FIRST = ("error", "invalid", "unknown", "conditional", "valid")


def report(result: Result, format: str) -> None:
    print(result.to_json(indent=1) if format == "json" else result.explain(format))
    sys.exit(options.STATUS[result.verdict])


@click.command()
@click.argument("formula", required=False)
@options.domain
@options.assume
@options.format(*FORMATS)
@options.rules
@options.timeout
@click.option("--file", type=options.PATH, help="Check each line of this file, and print a JSON line for each.")
def command(
    formula: str | None,
    domain: str | None,
    assume: str,
    format: str,
    rules: str | None,
    timeout: float,
    file: Path | None,
) -> None:
    """Decide whether a kernel is valid.

    FORMULA is in x and y, such as "exp(-norm(x-y)^2)".
    Exit status: 0 valid, 1 invalid, 2 bad input, 3 conditional, 4 unknown.
    """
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
    sys.exit(options.STATUS[next(verdict for verdict in _WORST_FIRST if verdict in verdicts)])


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
