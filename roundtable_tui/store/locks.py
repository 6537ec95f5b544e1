"""Lock files, which let only one process at a time run a session."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from roundtable_tui.errors import InputError
from roundtable_tui.store.database import Database
from roundtable_tui.store.ids import ID_PATTERN, unknown_session_error


@contextmanager
def lock_session(database: Database, id: str) -> Iterator[None]:
    """Hold a session's lock, or raise at once if it is taken. A process that dies releases it."""
    # Imported here, so that commands that only read do not pay for it.
    from filelock import FileLock, Timeout

    path = _lock_path(database, id)
    lock = FileLock(path, mode=0o600, thread_local=False)
    with database.translate_errors():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            fix = f"Close it there, or work on a copy: roundtable sessions fork {id}"
            raise InputError(f"Session {id} is open elsewhere. {fix}") from None
    try:
        yield
    finally:
        lock.release()


def remove_lock_file(database: Database, id: str) -> None:
    with suppress(OSError):
        _lock_path(database, id).unlink()


def _lock_path(database: Database, id: str) -> Path:
    # The id becomes a file name, so it must not be able to name another folder.
    if not re.fullmatch(ID_PATTERN, id):
        raise unknown_session_error(id)
    return database.path.parent / "locks" / f"{id}.lock"
