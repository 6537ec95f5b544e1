"""Check that the database file is intact and writable."""

import sqlite3
from contextlib import aclosing
from pathlib import Path

from roundtable_tui.store.damage import DamageReport, find_damage
from roundtable_tui.store.database import Database
from roundtable_tui.text import one_line


async def check_integrity(path: Path) -> DamageReport:
    """Read every page and check each session. Raise a `RoundtableError` if the file is unusable."""
    async with aclosing(Database(path)) as database:
        await database.open()
        async with database.transaction() as sql:
            [(report,), *_] = await sql.execute_fetchall("PRAGMA quick_check(1)")
            if report != "ok":
                raise sqlite3.DatabaseError(one_line(report, 200))
        # Taking the write lock shows that the file is writable.
        async with database.transaction(write=True):
            pass
        return await find_damage(database)
