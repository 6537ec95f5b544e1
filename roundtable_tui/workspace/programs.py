"""Runs a program to its end."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from roundtable_tui.child import Child
from roundtable_tui.errors import RoundtableError

# With these set, as in a git hook, git would work on the person's own tree and index.
_NOT_PASSED_ON = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class Ran(NamedTuple):
    # None where it ran out of time.
    status: int | None
    output: str
    complaint: str


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}


async def run_program(
    command: Sequence[str],
    folder: Path,
    *,
    seconds: float,
    input: str = "",
    keep: slice = slice(None),
) -> Ran:
    """`keep` says which bytes of a long output to hold. All that it started ends with it."""
    try:
        child = await Child.start(command, folder, environment() | {"PWD": str(folder)})
    except OSError as error:
        raise RoundtableError(f"Cannot run {command[0]} in {folder}: {error.strerror}.") from None
    output, status = b"", None
    try:
        child.write(input.encode(), last=True)
        async with asyncio.timeout(seconds):
            while (data := await child.read()) is not None:
                output = (output + data)[keep]
        status = child.status
    except TimeoutError:
        pass
    finally:
        await child.stop()
    return Ran(status, output.decode(errors="replace"), child.stderr.strip())
