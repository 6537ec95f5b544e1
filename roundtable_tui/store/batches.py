"""Streamed pieces, packed so that a row holds many and none loses its time."""

import heapq
import struct
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Literal

from roundtable_tui.session.events import StreamDelta

# An attempt, its pieces' pace, and their text joined.
Batch = tuple[int, bytes, str]

# A piece's time, kind and length. Both of these are the stored format.
_PACE = struct.Struct("<dBI")
_KINDS: tuple[Literal["text", "thinking", "activity"], ...] = ("text", "thinking", "activity")


def pack(pieces: Iterable[StreamDelta]) -> list[Batch]:
    """One batch for each attempt."""
    attempts: dict[int, list[StreamDelta]] = defaultdict(list)
    for piece in pieces:
        attempts[piece.attempt].append(piece)
    return [
        (
            attempt,
            b"".join(_PACE.pack(p.at, _KINDS.index(p.kind), len(p.text)) for p in own),
            "".join(p.text for p in own),
        )
        for attempt, own in attempts.items()
    ]


def unpack(batches: Iterable[Batch]) -> list[StreamDelta]:
    """The pieces in order of time. An attempt's own keep their order even if the clock jumped."""
    attempts: dict[int, list[StreamDelta]] = defaultdict(list)
    for attempt, pace, text in batches:
        start = 0
        for at, kind, length in _PACE.iter_unpack(pace):
            attempts[attempt].append(
                StreamDelta(attempt, at, _KINDS[kind], text[start : start + length])
            )
            start += length
    return list(heapq.merge(*(attempts[each] for each in sorted(attempts)), key=attrgetter("at")))
