"""Every session that was ever held, kept as its events."""

import asyncio
import json
import re
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from aiosqlite import Connection

from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.session.events import (
    Event,
    Noted,
    Recollection,
    StreamDelta,
    TopicOpened,
    event_reader,
)
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.store.batches import Batch, pack, unpack
from roundtable_tui.store.database import Database
from roundtable_tui.store.forks import streamed_by
from roundtable_tui.store.listing import COLUMNS, Listing, SearchHit, listing_of, read_listing
from roundtable_tui.store.recall import REACH, bearing_on, remember
from roundtable_tui.store.search_index import SEQUENCE_BITS, passages, query, snippet
from roundtable_tui.text import clean, one_line, pluralize
from roundtable_tui.workflows.registry import session_from_log

ID_PATTERN = r"[a-z0-9][a-z0-9_-]{0,31}"
# No letter that reads as a digit, and no vowel with which to spell a word.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_NEWEST_FIRST = "ORDER BY updated DESC, number DESC"


class _Change(NamedTuple):
    """All that one append writes, taken while the session stands still."""

    listing: Listing
    events: list[str]
    batches: list[Batch]
    passages: list[tuple[int, str, str]]
    # By topic; None where it is not decided.
    decisions: dict[int, tuple[str, str] | None]


class Store:
    """The sessions in one database file. Any number of processes may use it at once."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path)
        self._writes: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        await self._database.open()

    async def aclose(self) -> None:
        await asyncio.gather(*self._writes, return_exceptions=True)
        await self._database.aclose()

    async def __aenter__(self) -> Self:
        await self.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    # Writing.

    async def new_id(self) -> str:
        while await self._has(id := _spell(secrets.token_bytes(6))):
            pass
        return id

    @contextmanager
    def claim(self, id: str) -> Iterator[None]:
        """Be the only one to drive a session. The claim dies with its process."""
        from filelock import FileLock, Timeout

        file = self._lock_file(id)
        lock = FileLock(file, mode=0o600, thread_local=False)
        with self._database.explained():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                advice = f"Close it there, or work on a copy: roundtable sessions fork {id}"
                raise InputError(f"Session {id} is open elsewhere. {advice}") from None
        try:
            yield
        finally:
            lock.release()

    async def append(
        self, id: str, session: Session, events: Sequence[Event], pieces: Iterable[StreamDelta] = ()
    ) -> None:
        """Keep the session's latest events, and streamed pieces, in one transaction.

        Once called it goes through, even if the caller is cancelled.
        """
        touched = 1 + sum(isinstance(event, TopicOpened) for event in events)
        topics = session.topics[-touched:] if events and not session.start.scripted else []
        change = _Change(
            listing_of(id, session),
            [event.model_dump_json() for event in events],
            pack(pieces),
            list(passages(session, events)),
            {topic.number: remember(id, topic) for topic in topics},
        )
        write = asyncio.create_task(self._write(change))
        self._writes.add(write)
        write.add_done_callback(self._writes.discard)
        await asyncio.shield(write)

    async def fork(self, id: str, length: int | None = None) -> str:
        """A new session made of the first `length` events of this one; by default, of all."""
        log = await self.events(id)
        length = len(log) if length is None else length
        if not 1 <= length <= len(log):
            raise InputError(f"Session {id} has {pluralize(len(log), 'event')}, not {length}.")
        session = _fold(id, log[:length])
        pieces = streamed_by(session, await self.pieces(id))
        origin = f"Forked from session {id}, after event {length} of {len(log)}."
        apply(session, Noted(at=time.time(), text=origin))
        fork = await self.new_id()
        await self.append(fork, session, session.log, pieces)
        if await self.is_imported(id):
            await self._mark_imported(fork)
        return fork

    async def import_session(
        self, id: str, session: Session, pieces: Iterable[StreamDelta]
    ) -> tuple[str, bool]:
        """Keep a session from elsewhere, as `id` if that is free. Its id here, and if it is new."""
        while await self._has(id):
            if (await self.events(id))[: len(session.log)] == session.log:
                return id, False
            # The same session tries the same ids, so a second import finds the first.
            id = _spell(sha256(f"{id} {session.start.at}".encode()).digest()[:6])
        with self.claim(id):
            await self.append(id, session, session.log, pieces)
            await self._mark_imported(id)
        return id, True

    async def delete(self, id: str) -> None:
        """Remove a session, and leave none of its text in the files."""
        with self.claim(id):
            async with self._database.transaction(write=True) as sql:
                number = await _number(sql, id)
                span = (number << SEQUENCE_BITS, (number + 1) << SEQUENCE_BITS)
                await sql.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", span)
                await sql.execute("DELETE FROM sessions WHERE number = ?", (number,))
                # The index only marks words as deleted until it is rewritten.
                await sql.execute("INSERT INTO passages (passages) VALUES ('optimize')")
            async with self._database.connection() as sql:
                await sql.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
        with suppress(OSError):
            self._lock_file(id).unlink()

    # Reading.

    async def load(self, id: str) -> Session:
        return _fold(id, await self.events(id))

    async def events(self, id: str) -> list[Event]:
        async with self._database.transaction() as sql:
            rows = await sql.execute_fetchall(
                "SELECT body FROM events WHERE session = ? ORDER BY sequence",
                (await _number(sql, id),),
            )
        with _readable(id):
            return [event_reader().validate_json(body) for (body,) in rows]

    async def pieces(self, id: str, attempts: Iterable[int] | None = None) -> list[StreamDelta]:
        """What was streamed, in order of time: all of it, or that of some attempts."""
        chosen = [] if attempts is None else [json.dumps(list(attempts))]
        among = "AND attempt IN (SELECT value FROM json_each(?))" if chosen else ""
        async with self._database.transaction() as sql:
            rows = await sql.execute_fetchall(
                f"SELECT attempt, pace, text FROM pieces WHERE session = ? {among}"
                " ORDER BY attempt, number",
                (await _number(sql, id), *chosen),
            )
        with _readable(id):
            return unpack((attempt, pace, text) for attempt, pace, text in rows)

    async def resolve(self, text: str) -> str:
        """The id that a full id, a unique prefix or `last` stands for."""
        return (await self.find(text)).session

    async def find(self, text: str) -> Listing:
        """The listing of the session that `resolve` would name."""
        wanted = one_line(clean(text), 64).lower()
        if wanted == "last":
            if latest := await self.listing(limit=1):
                return latest[0]
            raise InputError('There are no sessions yet. Start one with: roundtable "QUESTION"')
        async with self._database.connection() as sql:
            rows = await sql.execute_fetchall(
                f"SELECT {COLUMNS} FROM sessions WHERE id >= ? AND id < ? ORDER BY id LIMIT 6",
                (wanted, wanted + "\x7f"),
            )
        found = [read_listing(row) for row in rows]
        if not (found and wanted):
            raise _unknown(wanted)
        if len(found) > 1 and found[0].session != wanted:
            some = ", ".join(row.session for row in found[:5]) + ("…" if found[5:] else "")
            raise InputError(f"'{wanted}' begins several sessions ({some}). Give more of the id.")
        return found[0]

    async def load_project_sessions(self, project: str) -> dict[str, Session]:
        """A project's sessions by id, oldest first, without the scripted ones."""
        async with self._database.connection() as sql:
            rows = await sql.execute_fetchall(
                "SELECT id FROM sessions WHERE project = ? AND NOT scripted"
                " ORDER BY created, number",
                (clean(project),),
            )
        return {id: await self.load(id) for (id,) in rows}

    async def listing(self, project: str | None = None, limit: int | None = 50) -> list[Listing]:
        """The sessions that were last active, newest first: of every project, or of one."""
        where, values = ("", []) if project is None else ("WHERE project = ?", [clean(project)])
        async with self._database.connection() as sql:
            rows = await sql.execute_fetchall(
                f"SELECT {COLUMNS} FROM sessions {where} {_NEWEST_FIRST} LIMIT ?",
                (*values, -1 if limit is None else limit),
            )
        return [read_listing(row) for row in rows]

    async def search(self, words: str, limit: int | None = 50) -> list[SearchHit]:
        """The newest sessions in which one passage, with its question, has all these words."""
        if not (match := query(words)):
            return []
        async with self._database.transaction() as sql:
            rows = await sql.execute_fetchall(
                f"SELECT (SELECT text FROM passages WHERE rowid = value), {COLUMNS} FROM sessions"
                f" JOIN (SELECT value FROM json_each(?)) ON number = value >> {SEQUENCE_BITS}"
                " ORDER BY number DESC",
                (json.dumps(await _first_matches(sql, match, limit)),),
            )
        return [SearchHit(read_listing(row), snippet(passage, words)) for passage, *row in rows]

    async def recall(
        self, project: str, question: str, exclude: str | None = None
    ) -> tuple[Recollection, ...]:
        """The project's decisions that bear on a question, but for those of session `exclude`."""
        async with self._database.connection() as sql:
            rows = await sql.execute_fetchall(
                "SELECT terms, recollection FROM sessions JOIN decisions ON session = number"
                f" WHERE project = ? AND id IS NOT ? {_NEWEST_FIRST}, topic DESC LIMIT ?",
                (clean(project), exclude, REACH),
            )
        return bearing_on(question, ((terms, stored) for terms, stored in rows))

    async def is_imported(self, id: str) -> bool:
        """Whether it came from a file, so that its commands are somebody else's."""
        async with self._database.connection() as sql:
            query = "SELECT 1 FROM sessions WHERE id = ? AND imported"
            return bool(await sql.execute_fetchall(query, [id]))

    async def _mark_imported(self, id: str) -> None:
        async with self._database.transaction(write=True) as sql:
            await sql.execute("UPDATE sessions SET imported = 1 WHERE id = ?", [id])

    async def _has(self, id: str) -> bool:
        async with self._database.connection() as sql:
            return bool(await sql.execute_fetchall("SELECT 1 FROM sessions WHERE id = ?", (id,)))

    def _lock_file(self, id: str) -> Path:
        if not re.fullmatch(ID_PATTERN, id):
            raise _unknown(id)
        return self._database.path.parent / "locks" / f"{id}.lock"

    async def _write(self, change: _Change) -> None:
        async with self._database.transaction(write=True) as sql:
            if not change.events:
                number = await _number(sql, change.listing.session)
            else:
                number = await _write_events(sql, change)
            if change.batches:
                await sql.executemany(
                    "INSERT INTO pieces (session, attempt, pace, text) VALUES (?, ?, ?, ?)",
                    [(number, *batch) for batch in change.batches],
                )


async def _write_events(sql: Connection, change: _Change) -> int:
    """Add the events and all that is derived from them. Returns the session's number."""
    id, first = change.listing.session, change.listing.length - len(change.events)
    rows = await sql.execute_fetchall("SELECT number, length FROM sessions WHERE id = ?", (id,))
    number, length = next(iter(rows), (None, 0))
    if length != first:
        # A log with a gap or two authors could never be folded again.
        raise RoundtableError(
            f"Session {id} was not saved, as the stored copy has {pluralize(length, 'event')} where"
            f" {first} were expected. Continue from the stored copy: roundtable resume {id}"
        )
    marks = ", ".join("?" * len(change.listing))
    if number is None:
        added = await sql.execute(
            f"INSERT INTO sessions ({COLUMNS}) VALUES ({marks})", change.listing
        )
        number = added.lastrowid or 0
    else:
        await sql.execute(
            f"UPDATE sessions SET ({COLUMNS}) = ({marks}) WHERE number = ?",
            (*change.listing, number),
        )
    await sql.executemany(
        "INSERT INTO events VALUES (?, ?, ?)",
        [(number, sequence, body) for sequence, body in enumerate(change.events, first)],
    )
    if change.passages:
        await sql.executemany(
            "INSERT INTO passages (rowid, text, question) VALUES (?, ?, ?)",
            [(number << SEQUENCE_BITS | sequence, *texts) for sequence, *texts in change.passages],
        )
    for topic, decision in change.decisions.items():
        if decision:
            statement = "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?)"
        else:
            statement = "DELETE FROM decisions WHERE session = ? AND topic = ?"
        await sql.execute(statement, (number, topic, *(decision or ())))
    return int(number)


async def _first_matches(sql: Connection, match: str, limit: int | None) -> list[int]:
    """The first matching passage of each of the newest sessions that have one."""
    first: dict[int, int] = {}
    newest_first = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rowid DESC"
    async with sql.execute(newest_first, (match,)) as cursor:
        async for (passage,) in cursor:
            session = passage >> SEQUENCE_BITS
            if session not in first and len(first) == limit:
                break
            first[session] = passage
    return list(first.values())


async def _number(sql: Connection, id: str) -> int:
    for (number,) in await sql.execute_fetchall("SELECT number FROM sessions WHERE id = ?", (id,)):
        return int(number)
    raise _unknown(id)


def _spell(chance: bytes) -> str:
    """An id such as k3f9b2."""
    alphabets = (_LETTERS, _LETTERS + "23456789")
    return "".join(alphabets[i > 0][byte % len(alphabets[i > 0])] for i, byte in enumerate(chance))


def _unknown(id: str) -> InputError:
    return InputError(f"There is no session '{clean(id)}'. See them with: roundtable sessions list")


def _fold(id: str, log: Sequence[Event]) -> Session:
    with _readable(id):
        return session_from_log(log)


@contextmanager
def _readable(id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise RoundtableError(
            f"Session {id} cannot be read: it is damaged, or a newer version wrote it."
            " Upgrade Roundtable, or restore the database from a backup."
        ) from error
