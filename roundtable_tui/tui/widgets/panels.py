"""The widget that shows every seat at once, and lets the user pick one to read."""

from functools import partial

from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message

from roundtable_tui.session.records.table import Seat
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.drawing.marks import panel_title
from roundtable_tui.tui.drawing.seats.groups import build_groups, chair_groups, voter_groups
from roundtable_tui.tui.drawing.seats.layout import (
    Band,
    SeatGroup,
    SeatLayout,
    lay_out_boxes,
    lay_out_rows,
    split_into_bands,
)
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.canvas import FocusableCanvas
from roundtable_tui.tui.workflows.view import session_view

# On a shorter terminal, seats that vote are always laid out in rows.
_MIN_SCREEN_HEIGHT_FOR_BOXES = 28


class Panels(FocusableCanvas):
    HELP = (
        "Each seat shows its state and the words that it is writing. A panel's border shows the "
        "option that the panel backs. Move with the arrows or Tab; Enter or a click opens a "
        "seat's whole reply, with its earlier rounds."
    )
    BINDINGS = [
        make_binding("read", "read"),
        make_binding("next", "step(1)", "next"),
        make_binding("previous", "step(-1)", show=False),
        Binding("down,right", "move(1)", show=False),
        Binding("up,left", "move(-1)", show=False),
    ]

    class Opened(Message):
        """The user asked to read a seat's replies."""

        def __init__(self, seat: str) -> None:
            super().__init__()
            self.seat = seat

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self._seat_regions: dict[str, Region] = {}
        self._cursor_seat = ""

    @property
    def seat(self) -> str:
        """The name of the seat under the cursor: by default the first, or "" if there are none."""
        if self._cursor_seat in self._seat_regions:
            return self._cursor_seat
        return next(iter(self._seat_regions), "")

    def draw(self, width: int) -> list[Line]:
        session, topic = self._feed.session, self._feed.topic
        height = self.size.height
        if not (session and topic and height):
            return []
        layout = self._lay_out_seats(session, topic, width, height)
        self._seat_regions = layout.regions
        # With `auto`, a scrollbar would flash up whenever the verdict card takes some rows.
        self.styles.overflow_y = "scroll" if len(layout.lines) > height else "hidden"
        return layout.lines

    def _lay_out_seats(self, session: Session, topic: Topic, width: int, height: int) -> SeatLayout:
        """Lay the seats out in boxes if those fit, and otherwise in rows."""
        selected = self.seat if self.has_focus else ""
        role_title = partial(_role_title, session)
        if builders := build_groups(self._feed, session, topic, role_title):
            implementer, *reviewers = builders
            bands = [[implementer], *split_into_bands(reviewers, width, narrow=True)]
            row_groups = builders
            allows_boxes = True
        else:
            voters = voter_groups(self._feed, session, topic, role_title)
            chair = chair_groups(self._feed, session, topic)
            bands = _voting_bands(session, voters, chair, width)
            # In rows the chair is shown only while it is busy, and first so that it is in view.
            row_groups = [group for group in chair if _is_busy(group)] + voters
            is_tall = self.screen.size.height >= _MIN_SCREEN_HEIGHT_FOR_BOXES
            allows_boxes = is_tall or session.traits.groups_replies
        if allows_boxes and (boxes := lay_out_boxes(bands, width, height, selected)):
            return boxes
        return lay_out_rows(row_groups, width, height, self.scroll_offset.y, selected)

    def action_move(self, by: int) -> None:
        """Move the cursor, wrapping round at either end."""
        if names := list(self._seat_regions):
            self._select_seat(names[(names.index(self.seat) + by) % len(names)])

    def action_step(self, by: int) -> None:
        """Move the cursor, passing the focus to the next widget at either end."""
        names = list(self._seat_regions)
        if names and 0 <= names.index(self.seat) + by < len(names):
            self.action_move(by)
            return
        self._cursor_seat = ""
        if by > 0:
            self.screen.focus_next()
        else:
            self.screen.focus_previous()

    def action_read(self) -> None:
        if self.seat:
            self.post_message(self.Opened(self.seat))

    def _select_seat(self, name: str) -> None:
        self._cursor_seat = name
        self.scroll_to_region(self._seat_regions[name], animate=False, x_axis=False)
        self.repaint()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or event.chain > 1:
            return
        for name, region in self._seat_regions.items():
            if region.contains(offset.x, offset.y + self.scroll_offset.y):
                self._select_seat(name)
                self.action_read()
                return

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        # Only the seats in view have their text drawn.
        self.repaint()


def _voting_bands(
    session: Session, voters: list[SeatGroup], chair: list[SeatGroup], width: int
) -> list[Band]:
    if session.traits.has_panels:
        return split_into_bands(voters + chair, width, narrow=False)
    voter_bands = split_into_bands(voters, width, narrow=True)
    return voter_bands + split_into_bands(chair, width, narrow=True)


def _is_busy(group: SeatGroup) -> bool:
    status = group.seats[0]
    return status.stream is not None or status.has_error


def _role_title(session: Session, seat: Seat) -> str:
    view = session_view(session)
    if view.first_seat_role and seat == session.table.seats[0]:
        return view.first_seat_role
    role = seat.persona or view.default_seat_role or seat.panel or "seat"
    if not session.traits.has_panels:
        # These are built-in personas, such as `systems-architect`.
        role = role.replace("-", " ")
    return panel_title(role)
