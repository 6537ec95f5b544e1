"""The table: every seat in its panel, streaming at once."""

from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message

from roundtable_tui.consensus.verdict import Position
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Seat
from roundtable_tui.tui.drawing.lines import BLANK, Line
from roundtable_tui.tui.drawing.marks import panel_title, vote_chip
from roundtable_tui.tui.drawing.seat_layout import Group, in_bands, in_boxes, in_rows
from roundtable_tui.tui.drawing.seats import glance
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.canvas import Canvas

# Terminals of fewer rows always fold the panels.
_BOXES_FROM = 28


class Panels(Canvas, can_focus=True):
    HELP = (
        "Each seat shows its state and the words that it is writing. A panel's border shows the "
        "option that the panel holds. Move with the arrows or Tab; Enter or a click opens a "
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
        def __init__(self, seat: str) -> None:
            super().__init__()
            self.seat = seat

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self._places: dict[str, Region] = {}
        self._seat = ""

    @property
    def seat(self) -> str:
        """The name of the seat that the cursor is on."""
        return self._seat if self._seat in self._places else next(iter(self._places), "")

    def draw(self, width: int) -> list[Line]:
        session, topic, height = self._feed.session, self._feed.topic, self.size.height
        if not (session and topic and height):
            return []
        chosen = self.seat if self.has_focus else ""
        groups, moderator = self._groups(session, topic), self._moderator(session, topic)
        bands = in_bands([*groups, *moderator], width, narrow=False)
        if building := self._crew(session, topic):
            groups, moderator = building, []
            bands = [groups[:1], *in_bands(groups[1:], width, narrow=True)]
        elif session.start.workflow != "debate":
            bands = [
                *in_bands(groups, width, narrow=True),
                *in_bands(moderator, width, narrow=True),
            ]
        arranged = None
        if self.screen.size.height >= _BOXES_FROM or building or session.traits.groups_replies:
            arranged = in_boxes(bands, width, height, chosen)
        if arranged is None:
            # In rows there is no room for a moderator that is idle, nor for one out of view.
            busy = [each for each in moderator if each.seats[0].stream or each.seats[0].in_trouble]
            arranged = in_rows([*busy, *groups], width, height, self.scroll_offset.y, chosen)
        self._places = arranged.places
        # Left to `auto`, a scrollbar would flash up whenever the card takes some of the room.
        self.styles.overflow_y = "scroll" if len(arranged.lines) > height else "hidden"
        return arranged.lines

    def _groups(self, session: Session, topic: Topic) -> list[Group]:
        feed, now = self._feed, self._feed.clock()
        panels, count = session.table.panels, feed.count
        if len(panels) == 1:
            return [
                Group(_role(session, seat), BLANK, [each])
                for seat in session.table.seats
                for each in [glance(feed, topic, seat, now)]
            ]
        positions = count.panels if count else {}
        return [
            Group(
                panel_title(name or "table"),
                _badge(positions.get(name), is_final=feed.recorded_verdict is not None),
                [glance(feed, topic, seat, now) for seat in seats],
            )
            for name, seats in panels.items()
        ]

    def _crew(self, session: Session, topic: Topic) -> list[Group]:
        """Once a build begins, its implementer and its reviewers take the table."""
        feed, build = self._feed, topic.build
        if not (build and build.base and (implementer := build.crew.implementer)):
            return []
        reviewers = session.table.seats[1:] if session.start.workflow == "team" else ()
        roles = [("Building", implementer), *((_role(session, each), each) for each in reviewers)]
        return [
            Group(role, BLANK, [glance(feed, topic, seat, feed.clock(), votes=False)])
            for role, seat in roles
        ]

    def _moderator(self, session: Session, topic: Topic) -> list[Group]:
        """Whoever works at this topic without a seat in a panel."""
        feed, chair = self._feed, session.table.moderator
        seated = {seat.name for seat in session.table.seats}
        names = [name for name in feed.latest if name not in seated]
        if not names and not topic.options and session.start.workflow == "debate":
            names = [chair.name]
        guests = (
            chair if name == chair.name else chair.model_copy(update={"name": name, "model": ""})
            for name in names
        )
        seats = [glance(feed, topic, seat, feed.clock(), votes=False) for seat in guests]
        return [Group("Chair", BLANK, seats)] if seats else []

    def action_move(self, by: int) -> None:
        if names := list(self._places):
            self._choose(names[(names.index(self.seat) + by) % len(names)])

    def action_step(self, by: int) -> None:
        names = list(self._places)
        if names and 0 <= names.index(self.seat) + by < len(names):
            self.action_move(by)
        else:
            self._seat = ""
            (self.screen.focus_next if by > 0 else self.screen.focus_previous)()

    def action_read(self) -> None:
        if self.seat:
            self.post_message(self.Opened(self.seat))

    def _choose(self, name: str) -> None:
        self._seat = name
        self.scroll_to_region(self._places[name], animate=False, x_axis=False)
        self.repaint()

    def on_click(self, event: events.Click) -> None:
        if at := event.get_content_offset(self):
            y = at.y + self.scroll_offset.y
            for name, place in self._places.items():
                if place.contains(at.x, y):
                    self._choose(name)
                    self.action_read()
                    return

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.repaint()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.repaint()


def _role(session: Session, seat: Seat) -> str:
    if session.start.workflow == "code" and seat == session.table.seats[0]:
        return "Proposer"
    usual = {"code": "voter", "quorum": "reply", "loop": "reply"}.get(session.start.workflow)
    role = seat.persona or usual or seat.panel or "seat"
    return panel_title(role if session.start.workflow == "debate" else role.replace("-", " "))


def _badge(position: Position | None, *, is_final: bool) -> Line:
    if position and position.option:
        return (vote_chip(position.option), (f" {position.confidence}" * is_final, "muted"))
    if position and is_final:
        return ((position.state, "error" if position.state == "absent" else "warning"),)
    return BLANK
