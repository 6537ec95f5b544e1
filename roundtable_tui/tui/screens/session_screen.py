"""A screen with a stage on it, and the ways to read what the stage shows."""

from textual.screen import Screen
from textual.widgets import Footer

from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.reader import Reader, seat_turns, turn_entry
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing import banners, tally
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.panels import Panels
from roundtable_tui.tui.widgets.stage import Stage
from roundtable_tui.tui.widgets.verdict_card import current_card


class SessionScreen(Screen[None]):
    """The base of the live screen and of replay. A subclass composes `stage` with its controls."""

    BINDINGS = [
        make_binding("transcript", "transcript"),
        make_binding("details", "details", show=False),
        make_binding("copy", "copy", show=False, first=True),
    ]

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage = stage
        self.feed: Feed = stage.feed

    def on_screen_suspend(self) -> None:
        self._show_keys(False)

    def _show_keys(self, shown: bool) -> None:
        """Under a dialog they do nothing, and the dialog shows its own."""
        for footer in self.query(Footer):
            footer.visible = shown

    def on_screen_resume(self) -> None:
        self._show_keys(True)
        self.stage.paint()

    def on_panels_opened(self, event: Panels.Opened) -> None:
        self.read(event.seat)

    def on_verdict_card_opened(self) -> None:
        self.read(None)

    def read(self, seat: str | None) -> None:
        """Open a seat's replies, or with None the verdict."""
        if seat and seat_turns(self.feed, seat):
            self.app.push_screen(Reader(self.feed, seat))
        elif not seat and (text := self._verdict()):
            self.app.push_screen(Viewer("Verdict", text))
        else:
            self._say_nothing_from(seat)

    def copy(self, seat: str | None) -> None:
        """Copy a seat's latest reply, or with None the verdict."""
        if seat and (turns := seat_turns(self.feed, seat)):
            copy_text(self.app, turn_entry(self.feed, turns[-1]).body)
        elif not seat and (result := current_card(self.feed)):
            copy_text(self.app, result.text())
        else:
            self._say_nothing_from(seat)

    def _say_nothing_from(self, seat: str | None) -> None:
        self.app.notify(f"{seat} has not spoken yet." if seat else "There is no verdict yet.")

    def _verdict(self) -> str:
        from roundtable_tui.reports.export import markup

        if not (result := current_card(self.feed)):
            return ""
        verdict = self.feed.recorded_verdict
        parts = {**result.parts, "How it was judged": list(verdict.trace) if verdict else []}
        sections = (markup.section(3, label, markup.bullets(part)) for label, part in parts.items())
        said = (markup.line(result.reason), markup.line(result.basis))
        return markup.document(markup.heading(2, result.headline), *said, *sections)

    def action_copy(self) -> None:
        self.copy(self.focused.seat if isinstance(self.focused, Panels) else None)

    def action_transcript(self) -> None:
        from roundtable_tui.tui.dialogs.transcript import Transcript

        self.app.push_screen(Transcript(self.feed))

    def action_details(self) -> None:
        self.app.push_screen(Viewer("Details", draw=self._draw_details))

    def _draw_details(self, width: int) -> list[Line]:
        topic = self.feed.topic
        lines = render_paragraph(
            topic.question if topic else "Nothing has been asked yet.", width, "bold"
        )
        for note in banners.topic_notes(self.feed):
            lines += render_paragraph(note, width, "muted", (("▎", "primary"),))
        return [*lines, BLANK, *tally.render_sidebar(self.feed, width, whole=True)]
