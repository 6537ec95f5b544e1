"""Open and migrate the SQLite file, run transactions, and explain its errors to the user."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import aiosqlite

from roundtable_tui.errors import RoundtableError
from roundtable_tui.store.migrations import APPLICATION_ID, FORMAT, MIGRATIONS
from roundtable_tui.text import clean

_BUSY_SECONDS = 30
_USE_OTHER_HOME = "set ROUNDTABLE_HOME to another folder"
_FIX_DAMAGED = (
    f"The file is damaged. Restore it from a backup, move it aside, or {_USE_OTHER_HOME}."
)
_FIX_UNWRITABLE = f"Make the file and its folder writable, or {_USE_OTHER_HOME}."
_FIX_BY_ERROR_CODE = {
    sqlite3.SQLITE_FULL: "Free some disk space; what was saved before is kept.",
    sqlite3.SQLITE_IOERR: "The disk may be full or failing; what was saved before is kept.",
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that program and try again.",
    sqlite3.SQLITE_READONLY: _FIX_UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _FIX_UNWRITABLE,
    sqlite3.SQLITE_PERM: _FIX_UNWRITABLE,
}


class Database:
    """One SQLite connection, which the process's tasks use one at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: aiosqlite.Connection | None = None
        self._lock = asyncio.Lock()

    async def open(self) -> None:
        """Connect, creating or migrating the file as needed."""
        if self._connection:
            return
        with self.translate_errors():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its -wal and -shm files the mode of this one.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            self._connection = await aiosqlite.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, iter_chunk_size=256
            )
        try:
            await self._prepare_file()
        except BaseException:
            await self.aclose()
            raise

    async def aclose(self) -> None:
        async with self._lock:
            connection = self._connection
            self._connection = None
            if connection:
                await connection.close()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[aiosqlite.Connection]:
        """Yield the connection for exclusive use, outside any transaction."""
        async with self._lock:
            if self._connection is None:
                raise RuntimeError("the store is not open")
            with self.translate_errors():
                yield self._connection

    @asynccontextmanager
    async def transaction(self, *, write: bool = False) -> AsyncIterator[aiosqlite.Connection]:
        """Yield the connection in a transaction, which is rolled back if the block raises."""
        async with self.connection() as sql:
            try:
                # Take the write lock up front: upgrading to it later fails instead of waiting.
                await sql.execute_fetchall("BEGIN IMMEDIATE" if write else "BEGIN")
                yield sql
                await sql.commit()
            except BaseException:
                await sql.rollback()
                raise

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise SQLite and disk errors as a `RoundtableError` that names the fix."""
        try:
            yield
        except sqlite3.Error as error:
            fix = _FIX_BY_ERROR_CODE.get(_primary_error_code(error), _FIX_DAMAGED)
            raise self._unusable_error(str(error), fix) from error
        except OSError as error:
            fix = f"Check that its folder is writable and has space, or {_USE_OTHER_HOME}."
            raise self._unusable_error(error.strerror or str(error), fix) from error

    def _unusable_error(self, cause: str, fix: str) -> RoundtableError:
        return RoundtableError(clean(f"Cannot use the sessions in {self.path}: {cause}. {fix}"))

    async def _prepare_file(self) -> None:
        async with self.connection() as sql:
            # Checked first, so that nothing is written to a file that is not ours.
            version = await self._check_format(sql)
            self._restrict_to_owner()
            await _enable_write_ahead_log(sql)
            await sql.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
            )
        if version < FORMAT:
            await self._run_migrations()

    async def _check_format(self, sql: aiosqlite.Connection) -> int:
        """Return the file's format version, refusing another program's file or a newer format."""
        [(application_id, version, table_count)] = await sql.execute_fetchall(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        is_empty = not (application_id or version or table_count)
        if application_id != APPLICATION_ID and not is_empty:
            fix = f"Move it aside, or {_USE_OTHER_HOME}."
            raise self._unusable_error("it is another program's database", fix)
        if version > FORMAT:
            cause = f"it has format {version}, and this version reads up to format {FORMAT}"
            raise self._unusable_error(cause, "Upgrade Roundtable.")
        return int(version)

    def _restrict_to_owner(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            file = self.path.with_name(self.path.name + suffix)
            # Some file systems have no modes to set.
            with suppress(OSError):
                file.chmod(file.stat().st_mode & 0o700)

    async def _run_migrations(self) -> None:
        async with self.transaction(write=True) as sql:
            # Read the version again: another process may have migrated the file meanwhile.
            version = await self._check_format(sql)
            for migration in MIGRATIONS[version:]:
                for statement in migration:
                    await sql.execute_fetchall(statement)
            await sql.execute_fetchall(f"PRAGMA application_id = {APPLICATION_ID}")
            await sql.execute_fetchall(f"PRAGMA user_version = {FORMAT}")


def _primary_error_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


async def _enable_write_ahead_log(sql: aiosqlite.Connection) -> None:
    # SQLite ignores the busy timeout for this pragma, so two first runs can collide here.
    loop = asyncio.get_running_loop()
    deadline = loop.time() + _BUSY_SECONDS
    while True:
        try:
            await sql.execute_fetchall("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _primary_error_code(error) != sqlite3.SQLITE_BUSY or loop.time() > deadline:
                raise
            await asyncio.sleep(0.02)
