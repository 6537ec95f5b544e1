"""What lies on the table, above the seats: proposals, signals, groups, or a plan and its build."""

from textual.message import Message

from roundtable_tui.session.build import Build
from roundtable_tui.tui.drawing.diff import diff_rows, format_diff_size
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_box
from roundtable_tui.tui.drawing.plan import render_checklist, render_plan
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.canvas import Digest
from roundtable_tui.tui.workflows.code import cards
from roundtable_tui.tui.workflows.quorum import groups
from roundtable_tui.tui.workflows.team import board

_DRAWN = {"code": cards, "team": board, "quorum": groups, "loop": groups}


def planned(feed: Feed) -> Build | None:
    """The present topic's build, once it has a plan."""
    build = feed.topic.build if feed.topic else None
    return build if build and build.plan else None


def stands_alone(feed: Feed) -> bool:
    """Whether the work needs the seats' room: they are at rest, and none has just failed."""
    has_failed = feed.session is not None and feed.session.stop is not None
    return planned(feed) is not None and not (feed.is_running or has_failed)


def deliberation(feed: Feed, width: int, rows: int | None = None) -> list[Line]:
    """What the seats choose among. A debate has its tally instead."""
    session, topic = feed.session, feed.topic
    draw = _DRAWN.get(session.start.workflow) if session else None
    return draw(session, topic, width, rows) if draw and session and topic else []


def in_full(feed: Feed, width: int) -> list[Line]:
    if not (build := planned(feed)):
        return deliberation(feed, width)
    steps = [*render_checklist(feed, build, width, None), BLANK] if build.base else []
    return [*steps, *render_plan(build, width)]


class Bench(Digest):
    HELP = (
        "The proposals, the signal board, a quorum's answer, or the plan with its steps and diff. "
        "On a proposal, + is its rationale, ± its trade-offs and ! its risks. Enter or a click "
        "opens all of it."
    )

    class Opened(Message):
        pass

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        # The rows that it shares with the seats.
        self.room = 0

    def draw(self, width: int) -> list[Line]:
        lines = self._lines(width)
        if not self.has_focus:
            return lines
        return [
            tuple((text, "primary" if ink == "border" else ink) for text, ink in line)
            for line in lines
        ]

    def _lines(self, width: int) -> list[Line]:
        feed = self._feed
        if not (feed.session and self.room):
            return []
        rows = self.room
        if not stands_alone(feed):
            rows = min(rows - min(len(feed.session.table.seats), rows // 2), rows * 2 // 3)
            rows = min(rows, max(11, self.room // 2))
        if not (build := planned(feed)):
            return deliberation(feed, width, rows)
        if build.base is None:
            body = render_plan(build, width - 4, max(1, rows - 2))
            return render_box((("Plan", "bold"),), (("/plan", "muted"),), body, width, "border")
        lines = render_checklist(feed, build, width, rows)
        spare = rows - len(lines) - 2
        if stands_alone(feed) and spare > 1 and (seen := build.inspection) and seen.diff:
            title = (("Diff", "bold"), (f" {format_diff_size(seen.diff)}", "muted"))
            body = diff_rows(seen.diff, width - 4)[:spare]
            lines += render_box(title, (("/diff", "muted"),), body, width, "border")
        return lines

    def action_read(self) -> None:
        self.post_message(self.Opened())
