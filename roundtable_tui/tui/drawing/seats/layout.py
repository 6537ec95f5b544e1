"""Lays out the seats: in boxes where there is space, and otherwise in plain rows.

In both layouts, `selected` is the name of the seat under the cursor, or "" for none.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from textual.geometry import Region

from roundtable_tui.tui.drawing.lines import (
    BLANK,
    BOX_FRAME_HEIGHT,
    BOX_FRAME_WIDTH,
    SPACE,
    Line,
    Span,
    add_ink,
    fit_line,
    join_columns,
    justify_line,
    line_width,
    render_box,
    shorten_name,
    split_by_weight,
    split_evenly,
    truncate_line,
)
from roundtable_tui.tui.drawing.seats.status import SeatStatus
from roundtable_tui.wrapping import cell_width

# The most replies that stream in view at once, which bounds the cost of a frame.
_MAX_STREAMS = 12
_MIN_BOX_WIDTH = 34
_MIN_NARROW_BOX_WIDTH = 22
_LABEL_WIDTH = 19
# A model's name is left out rather than shortened to less than this.
_MIN_MODEL_WIDTH = 8
# A seat with this many rows of text gives up its last, as a gap before the next seat.
_MIN_ROWS_FOR_GAP = 5


@dataclass(frozen=True, slots=True)
class SeatGroup:
    """The seats that share a box, such as a panel."""

    title: str
    badge: Line
    seats: Sequence[SeatStatus]


# Groups whose boxes stand side by side.
Band = Sequence[SeatGroup]


@dataclass(slots=True)
class SeatLayout:
    lines: list[Line] = field(default_factory=list)
    # Where each seat was drawn, by name.
    regions: dict[str, Region] = field(default_factory=dict)


def split_into_bands(groups: Sequence[SeatGroup], width: int, *, narrow: bool) -> list[Band]:
    """Split groups evenly over the fewest bands that fit. Boxes of one seat can be `narrow`."""
    if not groups:
        return []
    box_width = _MIN_NARROW_BOX_WIDTH if narrow else _MIN_BOX_WIDTH
    max_columns = max(1, width // box_width)
    band_count = math.ceil(len(groups) / max_columns)
    columns = math.ceil(len(groups) / band_count)
    return [groups[start : start + columns] for start in range(0, len(groups), columns)]


def lay_out_boxes(
    bands: Sequence[Band], width: int, height: int, selected: str
) -> SeatLayout | None:
    """Draw each group in a box, or return None if the boxes would be too small to read."""
    groups = [group for band in bands for group in band]
    # A band has a header row for each seat of its largest group.
    header_rows = [max(len(group.seats) for group in band) for band in bands]
    text_rows = height - sum(header_rows) - BOX_FRAME_HEIGHT * len(bands)
    names = [status.seat.name for group in groups for status in group.seats]
    if len(names) > _MAX_STREAMS + 1:
        names_with_text = _choose_seats_with_text(groups, selected)
        min_text_rows = 3 * len(bands)
    else:
        names_with_text = set(names)
        min_text_rows = 2 * sum(header_rows) + len(bands)
    if text_rows < min_text_rows:
        return None

    layout = SeatLayout()
    band_text_rows = split_by_weight(text_rows, [rows + 1 for rows in header_rows])
    for band, headers, text in zip(bands, header_rows, band_text_rows, strict=True):
        boxes = []
        x = 0
        for group, box_width in zip(band, split_evenly(width, len(band)), strict=True):
            region = Region(x, len(layout.lines), box_width, headers + text + BOX_FRAME_HEIGHT)
            box = _lay_out_box(group, region, names_with_text, selected)
            boxes.append(box.lines)
            layout.regions |= box.regions
            x += box_width
        layout.lines += join_columns(boxes)
    return layout


def _choose_seats_with_text(groups: Sequence[SeatGroup], selected: str) -> set[str]:
    """Pick the seats whose text a crowded table shows: the selected one, and a few from each box.

    Within a box, seats with errors come first, and then those that are streaming.
    """
    ranks = {}
    for group in groups:
        seats = sorted(group.seats, key=lambda status: (not status.has_error, not status.stream))
        for rank, status in enumerate(seats):
            ranks[status.seat.name] = (status.seat.name != selected, rank)
    return set(sorted(ranks, key=lambda name: ranks[name])[:_MAX_STREAMS])


def _lay_out_box(
    group: SeatGroup, region: Region, names_with_text: set[str], selected: str
) -> SeatLayout:
    inner_width = region.width - BOX_FRAME_WIDTH
    inner_height = region.height - BOX_FRAME_HEIGHT
    names = [status.seat.name for status in group.seats if status.seat.name in names_with_text]
    text_rows = _share_text_rows(names, inner_height - len(group.seats), selected)
    body: list[Line] = []
    regions = {}
    for status in group.seats:
        name = status.seat.name
        rows = text_rows.get(name, 0)
        regions[name] = Region(region.x, region.y + 1 + len(body), region.width, rows + 1)
        body.append(_render_box_header(status, region.width, selected))
        has_gap = rows >= _MIN_ROWS_FOR_GAP and status is not group.seats[-1]
        body += _pad_rows(status.render_text(inner_width, rows - 1 if has_gap else rows), rows)
    body = _pad_rows(body, inner_height)
    title = ((group.title, "bold"),)
    lines = render_box(title, group.badge, body, region.width, _border_ink(group, selected))
    return SeatLayout(lines, regions)


def _share_text_rows(names: list[str], rows: int, selected: str) -> dict[str, int]:
    """Share rows evenly among seats. If there are too few to go round, the selected gets one."""
    kept = sorted(names, key=lambda name: name != selected)[:rows]
    if not kept:
        return {}
    in_seat_order = [name for name in names if name in kept]
    return dict(zip(in_seat_order, split_evenly(rows, len(kept)), strict=True))


def _pad_rows(lines: list[Line], rows: int) -> list[Line]:
    return lines + [BLANK] * (rows - len(lines))


def _render_box_header(status: SeatStatus, box_width: int, selected: str) -> Line:
    """Draw a seat's name, its model if that fits, and its label."""
    seat = status.seat
    width = box_width - BOX_FRAME_WIDTH
    free_width = width - line_width(status.label) - 1
    left: Line = (_render_name(seat.name, free_width, selected),)
    free_width -= line_width(left) + 1
    if seat.model != seat.name and box_width >= _MIN_BOX_WIDTH and free_width >= _MIN_MODEL_WIDTH:
        left += ((f" {shorten_name(seat.model, free_width)}", "muted"),)
    header = justify_line(left, status.label, width)
    if seat.name == selected:
        return add_ink(header, "on-selection")
    return header


def _border_ink(group: SeatGroup, selected: str) -> str:
    if any(status.seat.name == selected for status in group.seats):
        return "primary"
    if any(status.stream for status in group.seats):
        return "muted"
    return "border"


class _Columns(NamedTuple):
    """The widths of the columns to the left of the text, in the layout of rows."""

    title: int
    name: int
    # Both of those, the label's column, and the spaces between them.
    total: int


def lay_out_rows(
    groups: Sequence[SeatGroup], width: int, height: int, scroll_y: int, selected: str
) -> SeatLayout:
    """Give each seat one or more rows. Text is drawn only for the seats that are in view."""
    seats = [(group, status) for group in groups for status in group.seats]
    columns = _measure_columns(groups, width)
    # Rows that do not divide evenly go to the first seats, so that none stays empty.
    rows_each, leftover = divmod(max(height, len(seats)), len(seats))
    layout = SeatLayout()
    stream_count = 0
    for index, (group, status) in enumerate(seats):
        name = status.seat.name
        rows = rows_each + 1 if index < leftover else rows_each
        y = len(layout.lines)
        layout.regions[name] = Region(0, y, width, rows)
        if status.stream and y >= scroll_y:
            stream_count += 1
        is_in_view = scroll_y <= y + rows and y < scroll_y + height
        is_over_limit = status.stream is not None and stream_count > _MAX_STREAMS
        text: list[Line] = []
        if is_in_view and (name == selected or not is_over_limit):
            text = status.render_text(width - columns.total - 1, rows)
        details = _render_row_details(group, status, columns, selected)
        background = _row_background(index, is_selected=name == selected)
        for left, right in zip(_pad_rows(details[:rows], rows), _pad_rows(text, rows), strict=True):
            left = fit_line(truncate_line(left, columns.total - 2), columns.total - 1)
            layout.lines.append(add_ink(fit_line((SPACE, *left, *right), width), background))
    return layout


def _measure_columns(groups: Sequence[SeatGroup], width: int) -> _Columns:
    longest_title = max(cell_width(group.title) for group in groups)
    longest_name = max(cell_width(status.seat.name) for group in groups for status in group.seats)
    title_width = min(longest_title, max(13, width // 7))
    # One more cell is for the selected seat's pointer.
    name_width = min(longest_name + 1, max(12, width // 6))
    return _Columns(title_width, name_width, title_width + name_width + _LABEL_WIDTH + 3)


def _render_row_details(
    group: SeatGroup, status: SeatStatus, columns: _Columns, selected: str
) -> list[Line]:
    """Draw the group's title, the seat's name and its label, with its model on a second row."""
    seat = status.seat
    title = group.title if status is group.seats[0] else ""
    header = (
        *fit_line(((title, "muted"),), columns.title),
        SPACE,
        *fit_line((_render_name(seat.name, columns.name, selected),), columns.name + 1),
        *status.label,
    )
    if seat.model == seat.name:
        return [header]
    model = shorten_name(seat.model, columns.total - columns.title - 3)
    return [header, ((" " * (columns.title + 1) + model, "muted"),)]


def _row_background(index: int, *, is_selected: bool) -> str:
    if is_selected:
        return "on-selection"
    return "on-surface" if index % 2 else ""


def _render_name(name: str, width: int, selected: str) -> Span:
    if name == selected:
        return (f"›{shorten_name(name, width - 1)}", "primary bold")
    return (shorten_name(name, width), "bold")
