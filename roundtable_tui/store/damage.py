"""Read a stored log, and find the sessions whose logs cannot be read."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, get_args

from aiosqlite import Connection

from roundtable_tui.errors import RoundtableError
from roundtable_tui.session.events import Event, event_reader
from roundtable_tui.store.database import Database
from roundtable_tui.store.event_log import StoredLog, read_log
from roundtable_tui.store.listing import NEWEST_FIRST
from roundtable_tui.workflows.registry import session_from_log

# Sessions are replayed, newest first, until they add up to this many events. That keeps a check
# of a large store quick.
MAX_REPLAYED_EVENTS = 10_000

# For each session: its id, its length, and whether all its rows are there and well formed.
_SCREENING_QUERY = """
    SELECT id, length, length = (
        SELECT count(*) FROM events WHERE session = number AND CASE WHEN json_valid(body)
            THEN json_extract(body, '$.kind') IN (SELECT value FROM json_each(:kinds)) END
    ) AND NOT EXISTS (
        SELECT 1 FROM decisions WHERE session = number AND NOT json_valid(recollection)
    )
    FROM sessions
"""


class DamagedSessionError(RoundtableError):
    """One session cannot be read. The others may be sound."""


class DamageReport(NamedTuple):
    # Their ids, newest first.
    damaged: list[str]
    checked: int
    # How many of the newest were checked in full. Of the rest, only the rows' form was.
    replayed: int


@contextmanager
def report_unreadable(id: str) -> Iterator[None]:
    """Raise any failure to parse or fold stored data as a `DamagedSessionError`."""
    try:
        yield
    except Exception as error:
        raise DamagedSessionError(
            f"Session {id} cannot be read: it is damaged, or a newer version wrote it."
            " Upgrade Roundtable, or restore the database from a backup."
        ) from error


def describe_damage(id: str) -> str:
    return (
        f"Session {id} is damaged, or a newer version wrote it. Upgrade Roundtable, restore the"
        f" database from a backup, or run: roundtable sessions delete {id}"
    )


def parse_log(log: StoredLog) -> list[Event]:
    if len(log.bodies) != log.length:
        # What is left might fold, but to a state that the session was never in.
        raise ValueError(f"the log has {len(log.bodies)} of its {log.length} events")
    return [event_reader().validate_json(body) for body in log.bodies]


async def find_damage(database: Database, ids: Sequence[str] | None = None) -> DamageReport:
    """Check these sessions, by default all."""
    damaged = []
    replayed = 0
    replayed_events = 0
    async with database.transaction() as sql:
        rows = await _screen_sessions(sql, ids)
        for id, length, is_sound in rows:
            if replayed_events < MAX_REPLAYED_EVENTS:
                replayed += 1
                replayed_events += length if is_sound else 0
                is_sound = is_sound and _can_fold(id, await read_log(sql, id))
            if not is_sound:
                damaged.append(id)
    return DamageReport(damaged, len(rows), replayed)


async def _screen_sessions(
    sql: Connection, ids: Sequence[str] | None
) -> list[tuple[str, int, bool]]:
    kinds = [event.model_fields["kind"].default for event in get_args(Event)]
    query = _SCREENING_QUERY
    if ids is not None:
        query += " WHERE id IN (SELECT value FROM json_each(:ids))"
    parameters = {"kinds": json.dumps(kinds), "ids": json.dumps(ids)}
    rows = await sql.execute_fetchall(f"{query} {NEWEST_FIRST}", parameters)
    return [(id, length, bool(is_sound)) for id, length, is_sound in rows]


def _can_fold(id: str, log: StoredLog) -> bool:
    try:
        with report_unreadable(id):
            session_from_log(parse_log(log))
    except DamagedSessionError:
        return False
    return True
