"""Measures each row beside its baseline, and exits 1 if a target is missed."""

import os
import platform
import re
from importlib import import_module
from pathlib import Path

import click

from benchmarks.figures import HEAD
from benchmarks.scratch import ROOT, scratch

ROWS = {
    "ask": "debates.given_options",
    "peer": "debates.open_question",
    "prompts": "debates.prompt_growth",
    "streaming": "screens.streaming",
    "fifty": "screens.fifty_seats",
    "first-frame": "screens.first_frame",
    "long-session": "records.long_session",
    "many-sessions": "records.many_sessions",
    "linear": "hostile.linear_time",
    "limits": "limits.refusals",
    "soak": "soak.five_hundred",
}
_PAGE = ROOT / "docs" / "performance.md"


def _machine():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()}"
    return f"Measured on {cores}, with Linux and Python {platform.python_version()}."


@click.command(help=f"{__doc__} With no ROW, all of: {', '.join(ROWS)}.")
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option("--write", is_flag=True, help="Put the figures in docs/performance.md.")
def main(rows, write):
    if write and rows:
        raise click.UsageError("The page holds one whole run. Name no row with --write.")
    click.echo(HEAD)
    figures = []
    for row in rows or ROWS:
        module, function = ROWS[row].split(".")
        with scratch():
            for figure in getattr(import_module(f"benchmarks.{module}"), function)():
                figures.append(figure)
                click.echo(figure.line())
    if write:
        table = "\n".join([_machine(), "", HEAD, *(figure.line() for figure in figures)])
        marks = r"(?s)(?<=<!-- figures -->\n).*(?=\n<!-- end of figures -->)"
        _PAGE.write_text(re.sub(marks, lambda _: table, _PAGE.read_text()))
    raise SystemExit(0 if all(figure.met for figure in figures) else 1)


main()
