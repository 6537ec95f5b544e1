"""A session as lossless JSON, and back. A file that comes in is trusted in nothing."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationError
from pydantic_core import from_json, to_json

from roundtable_tui.consensus.facts import Frozen
from roundtable_tui.errors import InputError
from roundtable_tui.reports.export.adr import decision_record
from roundtable_tui.reports.export.markdown import render_transcript
from roundtable_tui.reports.result import session_result
from roundtable_tui.reports.text.comparison import compare_with_algorithm
from roundtable_tui.session.events import Event, StreamDelta
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.store.ids import ID_PATTERN
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.registry import session_from_log

FORMAT = "roundtable-session"
VERSION = 1
MAX_BYTES = 100_000_000

# The fields that are kept byte for byte and cleaned only for display, each under its parent.
_EXACT = {("attachments", "content"), ("events", "diff")}
# The last day of the year 2999.
_LATEST = 32_503_593_600
_LARGEST = 2**53


class Archived(NamedTuple):
    id: str
    session: Session
    pieces: list[StreamDelta]


class _File(Frozen):
    format: str
    version: int
    session: str = Field(pattern=f"^{ID_PATTERN}$")
    events: list[Annotated[Event, Field(discriminator="kind")]] = Field(fail_fast=True)
    pieces: list[StreamDelta] = Field(default=[], fail_fast=True)


def render_archive(id: str, session: Session, pieces: Iterable[StreamDelta]) -> str:
    """An event or a piece on each line. It is ASCII, so no terminal obeys an attached file."""
    head = json.dumps({"format": FORMAT, "version": VERSION, "session": id})[1:-1]
    events = ",\n".join(json.dumps(event.model_dump(mode="json")) for event in session.log)
    streamed = ",\n".join(map(json.dumps, pieces))
    return f'{{{head},\n"events": [\n{events}\n],\n"pieces": [\n{streamed}\n]}}\n'


def read_archive(path: Path) -> Archived:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        return _archived(_validated(_parsed(raw)))
    except ValueError as error:
        raise InputError(f"Cannot import {path}: {one_line(clean(str(error)), 300)}") from None


def _parsed(raw: bytes) -> dict[str, Any]:
    make = "Make one with: roundtable sessions export ID --format json"
    if len(raw) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 1_000_000} MB.")
    try:
        # A shell on Windows saves redirected output as UTF-16.
        data = from_json(raw.decode(json.detect_encoding(raw)), allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error}). {make}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f"it is not an exported session. {make}")
    if (version := data.get("version")) != VERSION:
        found = one_line(repr(version), 20)
        raise ValueError(f"its format is version {found}, not {VERSION}. Upgrade Roundtable.")
    return data


def _validated(data: dict[str, Any]) -> _File:
    try:
        # Strictly, or the text "nan" would pass for a number.
        file = _File.model_validate_json(to_json(_cleaned(data)), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        advice = "It is damaged, or a newer version of Roundtable wrote it."
        raise ValueError(f"at {place}: {one_line(first['msg'], 100)}. {advice}") from None
    if file.session == "last":
        raise ValueError("'last' cannot be a session's id.")
    times = (each.at for record in (file.events, file.pieces) for each in record)
    if not all(0 <= at <= _LATEST for at in times):
        raise ValueError("it holds a time that cannot be.")
    return file


def _cleaned(value: Any, keys: tuple[str, str] = ("", "")) -> Any:
    match value:
        case str():
            return value if keys in _EXACT else clean(value)
        case list():
            return [_cleaned(item, keys) for item in value]
        case dict():
            return {clean(key): _cleaned(item, (keys[1], key)) for key, item in value.items()}
        case int() | float() if abs(value) > _LARGEST:
            raise ValueError(f"'{keys[1]}' holds a number that is too large.")
    return value


def _archived(file: _File) -> Archived:
    """The session, if it can be folded, told, reported and judged as a real one can."""
    id, session = file.session, session_from_log(file.events[:1])
    try:
        for event in file.events[1:]:
            apply(session, event)
    except Exception:
        number = len(session.log)
        raise ValueError(f"event {number} cannot follow those before it.") from None
    if not all(0 < piece.attempt <= session.attempts for piece in file.pieces):
        raise ValueError("it holds streamed text that belongs to no turn.")
    try:
        render_transcript(id, session)
        session_result(id, session)
        for topic in session.topics:
            decision_record(id, session, topic.number)
            compare_with_algorithm(session, session.algorithm, topic)
    except Exception:
        raise ValueError("its events contradict each other.") from None
    return Archived(id, session, file.pieces)
