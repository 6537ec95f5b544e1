"""The SQLite file: opening it, transactions, and what its failures mean to the person."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import aiosqlite

from roundtable_tui.errors import RoundtableError
from roundtable_tui.store.migrations import APPLICATION_ID, FORMAT, STEPS
from roundtable_tui.text import clean

_BUSY_SECONDS = 30
_ELSEWHERE = "set ROUNDTABLE_HOME to another folder"
_DAMAGED = f"The file is damaged. Restore it from a backup, move it aside, or {_ELSEWHERE}."
_UNWRITABLE = f"Make the file and its folder writable, or {_ELSEWHERE}."
_ADVICE = {
    sqlite3.SQLITE_FULL: "Free some disk space; what was saved before is kept.",
    sqlite3.SQLITE_IOERR: "The disk may be full or failing; what was saved before is kept.",
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that program and try again.",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_PERM: _UNWRITABLE,
}


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Database:
    """One connection, which the tasks of a process take in turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: aiosqlite.Connection | None = None
        self._turn = asyncio.Lock()

    async def open(self) -> None:
        if self._connection:
            return
        with self.explained():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its side files the mode of this one.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            self._connection = await aiosqlite.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, iter_chunk_size=256
            )
        try:
            await self._prepare()
        except BaseException:
            await self.aclose()
            raise

    async def aclose(self) -> None:
        async with self._turn:
            connection, self._connection = self._connection, None
            if connection:
                await connection.close()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[aiosqlite.Connection]:
        """The connection to oneself, outside any transaction."""
        async with self._turn:
            if self._connection is None:
                raise RuntimeError("the store is not open")
            with self.explained():
                yield self._connection

    @asynccontextmanager
    async def transaction(self, *, write: bool = False) -> AsyncIterator[aiosqlite.Connection]:
        """All or nothing, over one consistent view of the file."""
        async with self.connection() as sql:
            try:
                # A writer queues at the start: one that upgrades later fails instead of waiting.
                await sql.execute_fetchall("BEGIN IMMEDIATE" if write else "BEGIN")
                yield sql
                await sql.commit()
            except BaseException:
                await sql.rollback()
                raise

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure of the file or the disk into a message."""
        try:
            yield
        except sqlite3.Error as error:
            raise self._refusal(str(error), _ADVICE.get(_code(error), _DAMAGED)) from error
        except OSError as error:
            advice = f"Check that its folder is writable and has space, or {_ELSEWHERE}."
            raise self._refusal(error.strerror or str(error), advice) from error

    def _refusal(self, cause: str, advice: str) -> RoundtableError:
        return RoundtableError(clean(f"Cannot use the sessions in {self.path}: {cause}. {advice}"))

    async def _prepare(self) -> None:
        # Nothing is written until the file is known to be ours.
        async with self.connection() as sql:
            version = await self._format(sql)
            for file in (self.path.with_name(self.path.name + end) for end in ("", "-wal", "-shm")):
                # Some file systems have no modes to set.
                with suppress(OSError):
                    file.chmod(file.stat().st_mode & 0o700)
            await _write_ahead(sql)
            await sql.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
            )
        if version < FORMAT:
            async with self.transaction(write=True) as sql:
                # Another process may have got here first.
                for step in STEPS[await self._format(sql) :]:
                    for statement in step:
                        await sql.execute_fetchall(statement)
                await sql.execute_fetchall(f"PRAGMA application_id = {APPLICATION_ID}")
                await sql.execute_fetchall(f"PRAGMA user_version = {FORMAT}")

    async def _format(self, sql: aiosqlite.Connection) -> int:
        [(owner, version, tables)] = await sql.execute_fetchall(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if owner != APPLICATION_ID and (owner or version or tables):
            advice = f"Move it aside, or {_ELSEWHERE}."
            raise self._refusal("it is another program's database", advice)
        if version > FORMAT:
            cause = f"it has format {version}, and this version reads up to format {FORMAT}"
            raise self._refusal(cause, "Upgrade Roundtable.")
        return int(version)


async def _write_ahead(sql: aiosqlite.Connection) -> None:
    # SQLite does not wait its turn for this change, so two first runs can collide here.
    deadline = asyncio.get_running_loop().time() + _BUSY_SECONDS
    while True:
        try:
            await sql.execute_fetchall("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or asyncio.get_running_loop().time() > deadline:
                raise
            await asyncio.sleep(0.02)
