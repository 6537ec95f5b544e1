"""Lays the seats out: in boxes where there is room, and folded to rows where there is not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from textual.geometry import Region

from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    add_ink,
    fit_line,
    justify_line,
    line_width,
    render_box,
    shorten_name,
    split_by_weight,
    truncate_line,
)
from roundtable_tui.tui.drawing.seats import SeatStatus

MOST_STREAMS = 12
_BOX_WIDTH = 34
_SEAT_WIDTH = 22
_STATE_WIDTH = 16
# Less of a model's name than this says nothing.
_MODEL_WIDTH = 8


@dataclass(frozen=True, slots=True)
class Group:
    """The seats of one box."""

    title: str
    badge: Line
    seats: Sequence[SeatStatus]


@dataclass(slots=True)
class Arrangement:
    lines: list[Line] = field(default_factory=list)
    # Where each seat is, by name.
    places: dict[str, Region] = field(default_factory=dict)


def in_bands(groups: Sequence[Group], width: int, *, narrow: bool) -> list[Sequence[Group]]:
    """As many side by side as fit. Boxes of one seat can be `narrow`."""
    if not groups:
        return []
    columns = max(1, min(width // (_SEAT_WIDTH if narrow else _BOX_WIDTH), len(groups)))
    columns = math.ceil(len(groups) / math.ceil(len(groups) / columns))
    return [groups[at : at + columns] for at in range(0, len(groups), columns)]


def in_boxes(
    bands: Sequence[Sequence[Group]], width: int, height: int, chosen: str
) -> Arrangement | None:
    """None if the boxes would be too small to read."""
    groups = [group for band in bands for group in band]
    sizes = [max(len(group.seats) for group in band) for band in bands]
    is_crowded = sum(len(group.seats) for group in groups) > MOST_STREAMS + 1
    spare = height - sum(sizes) - 2 * len(bands)
    if spare < 2 * (len(bands) if is_crowded else sum(sizes)) + len(bands):
        return None
    heard = _heard(groups, chosen) if is_crowded else None
    arranged = Arrangement()
    for band, size, extra in zip(
        bands, sizes, split_by_weight(spare, [s + 1 for s in sizes]), strict=True
    ):
        x, y, boxes = 0, len(arranged.lines), []
        for group, wide in zip(band, split_by_weight(width, [1] * len(band)), strict=True):
            place = Region(x, y, wide, size + extra + 2)
            boxes.append(_box(group, place, heard, chosen, arranged.places))
            x += wide
        arranged.lines += [sum(parts, BLANK) for parts in zip(*boxes, strict=True)]
    return arranged


def _heard(groups: Sequence[Group], chosen: str) -> set[str]:
    """At a crowded table, the seats whose words are shown: a few from every box."""
    ranked = []
    for group in groups:
        seats = sorted(group.seats, key=lambda each: (not each.in_trouble, not each.stream))
        ranked += [(each.seat.name != chosen, rank, each) for rank, each in enumerate(seats)]
    ranked.sort(key=lambda entry: entry[:2])
    return {each.seat.name for *_, each in ranked[:MOST_STREAMS]}


def _box(
    group: Group, place: Region, heard: set[str] | None, chosen: str, places: dict[str, Region]
) -> list[Line]:
    width, height = place.width - 4, place.height - 2
    spare = height - len(group.seats)
    speakers = [each.seat.name for each in group.seats if heard is None or each.seat.name in heard]
    speakers = sorted(speakers, key=lambda name: name != chosen)[:spare]
    speakers = [each.seat.name for each in group.seats if each.seat.name in speakers]
    room = (
        dict(zip(speakers, split_by_weight(spare, [1] * len(speakers)), strict=True))
        if speakers
        else {}
    )
    body: list[Line] = []
    for each in group.seats:
        name, rows = each.seat.name, room.get(each.seat.name, 0)
        places[name] = Region(place.x, place.y + 1 + len(body), place.width, rows + 1)
        free = width - line_width(each.state) - 1
        who: Line = (_name(each, chosen, free),)
        free -= line_width(who) + 1
        if each.seat.model != name and place.width >= _BOX_WIDTH and free >= _MODEL_WIDTH:
            who += ((f" {shorten_name(each.seat.model, free)}", "muted"),)
        gap = rows > 4 and each is not group.seats[-1]
        text = each.text(width, rows - gap)
        head = justify_line(who, each.state, width)
        body += [
            add_ink(head, "on-selection") if name == chosen else head,
            *text,
            *[BLANK] * (rows - len(text)),
        ]
    body += [BLANK] * (height - len(body))
    is_chosen = any(each.seat.name == chosen for each in group.seats)
    ink = "primary" if is_chosen else "muted" if any(s.stream for s in group.seats) else "border"
    return render_box(((group.title, "bold"),), group.badge, body, place.width, ink)


def in_rows(groups: Sequence[Group], width: int, height: int, top: int, chosen: str) -> Arrangement:
    """A row or more for each seat. `top` is the first row in view."""
    seats = [(group, each) for group in groups for each in group.seats]
    # What does not divide evenly goes to the first seats, so that no row stays empty.
    even, odd = divmod(max(height, len(seats)), len(seats))
    titles = min(max(13, width // 7), max(line_width(((group.title, ""),)) for group in groups))
    names = min(
        max(12, width // 6), max(line_width(((each.seat.name, ""),)) for _, each in seats) + 1
    )
    left = titles + names + _STATE_WIDTH + 3
    arranged, streams = Arrangement(), 0
    for number, (group, each) in enumerate(seats):
        rows = even + (number < odd)
        y, is_first = len(arranged.lines), each is group.seats[0]
        arranged.places[each.seat.name] = Region(0, y, width, rows)
        in_view = top <= y + rows and y < top + height
        streams += bool(each.stream and y >= top)
        is_heard = not each.stream or streams <= MOST_STREAMS or each.seat.name == chosen
        text = each.text(width - left - 1, rows) if in_view and is_heard else []
        head = (
            *fit_line(((group.title * is_first, "muted"),), titles),
            (" ", ""),
            *fit_line((_name(each, chosen, names),), names + 1),
            *each.state,
        )
        model = shorten_name(each.seat.model, left - titles - 3) * (
            each.seat.model != each.seat.name
        )
        under = ((f"{'':<{titles}} {model}", "muted"),)
        shade = "on-selection" if each.seat.name == chosen else "on-surface" * (number % 2)
        for index in range(rows):
            lead = fit_line(truncate_line((head, under, BLANK)[min(index, 2)], left - 2), left - 1)
            line = ((" ", ""), *lead, *(text[index] if index < len(text) else BLANK))
            arranged.lines.append(add_ink(fit_line(line, width), shade))
    return arranged


def _name(each: SeatStatus, chosen: str, width: int) -> tuple[str, str]:
    if (name := each.seat.name) == chosen:
        return (f"›{shorten_name(name, width - 1)}", "primary bold")
    return (shorten_name(name, width), "bold")
