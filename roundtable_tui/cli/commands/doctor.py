"""`roundtable doctor`"""

import asyncio
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.output import print_json
from roundtable_tui.setup.run_options import RunOptions
from roundtable_tui.text import clean, mask_secrets, one_line, pluralize

if TYPE_CHECKING:
    from roundtable_tui.doctor import Check

_MARKS = {
    "ok": ("ok  ", "green"),
    "warning": ("warn", "yellow"),
    "failed": ("FAIL", "red"),
    "skipped": ("skip", None),
}


@click.command("doctor")
@click.option("--call", is_flag=True, help="Ask each model for one word. This may cost money.")
@shared.seats
@click.option("--model", metavar="SEAT", help="Check as if this were the model in the settings.")
@click.option(
    "--constitution",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Check this in place of the project's roundtable.yaml.",
)
@shared.as_json
def command(call: bool, as_json: bool, **choices: Any) -> None:
    """Check the setup, and say how to fix it.

    It looks at the settings, the constitution and its algorithm, the store, git and each seat, or
    only the seats in --seats. It downloads nothing, and calls no model without --call. It exits 1
    if a check fails.

    \b
    Examples:
      roundtable doctor
      roundtable doctor --seats claude,ollama/qwen3 --call
    """
    checks = asyncio.run(_check(RunOptions(**choices), call=call, quiet=as_json))
    failed = sum(check.status == "failed" for check in checks)
    if as_json:
        print_json({"ok": not failed, "checks": [asdict(check) for check in checks]})
    else:
        click.echo(f"\n{pluralize(failed, 'check')} failed." if failed else "\nNothing failed.")
    raise SystemExit(1 if failed else 0)


async def _check(choices: RunOptions, *, call: bool, quiet: bool) -> "list[Check]":
    # It loads every provider, which `roundtable --help` must not wait for.
    from roundtable_tui.doctor import check_up

    checks = []
    async for found in check_up(choices, call=call):
        check = replace(found, detail=one_line(clean(mask_secrets(found.detail))))
        checks.append(check)
        if not quiet:
            mark, colour = _MARKS[check.status]
            name = check.seat or check.check
            click.echo(f"{click.style(mark, fg=colour)}  {name:<12}  {check.detail}")
    return checks
