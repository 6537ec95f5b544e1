"""Whether the file of sessions is whole, and can be written."""

import sqlite3
from contextlib import aclosing
from pathlib import Path

from roundtable_tui.store.database import Database
from roundtable_tui.text import one_line


async def check_integrity(path: Path) -> int:
    """Read every page, and give the number of sessions. Raises `RoundtableError` with the fix."""
    async with aclosing(Database(path)) as database:
        await database.open()
        async with database.transaction() as sql:
            [(finding,), *_] = await sql.execute_fetchall("PRAGMA quick_check(1)")
            if finding != "ok":
                raise sqlite3.DatabaseError(one_line(finding, 200))
        async with database.transaction(write=True) as sql:
            [(sessions,)] = await sql.execute_fetchall("SELECT count(*) FROM sessions")
    return int(sessions)
