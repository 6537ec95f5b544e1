"""Shares the rows beside the tally: to a seat's answer first, then the card, then the seats."""

from textual.containers import Vertical
from textual.widget import Widget

from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.answer_box import AnswerBox
from roundtable_tui.tui.widgets.verdict_card import VerdictCard, shows_write_up

# On a floor with fewer rows, a long answer leaves the card only its headline and its counts.
_MIN_ROWS_TO_SHARE = 30
# Beside an answer, the seats are shown only if they get this many rows.
_MIN_TABLETOP_ROWS = 6


class Floor(Vertical):
    """Stacks the seats, the tally's strip, the card and a seat's answer. A write-up goes on top."""

    def __init__(
        self,
        feed: Feed,
        tabletop: Widget,
        preview: Widget,
        strip: Widget,
        card: VerdictCard,
        answer: AnswerBox,
        *,
        has_prompt: bool,
    ) -> None:
        super().__init__(tabletop, preview, strip, card, answer)
        self._feed = feed
        self._tabletop = tabletop
        self._card = card
        self._answer = answer
        self._has_prompt = has_prompt

    def on_resize(self) -> None:
        self.repaint_answers()

    def repaint_answers(self) -> None:
        """Size and draw the card and the answer, and give the seats whatever is left."""
        feed, card, answer = self._feed, self._card, self._answer
        width, height = self.size
        card.display = not (feed.is_debating or feed.shows_review)
        answer.display = feed.shows_answer
        has_write_up = shows_write_up(feed)
        self.set_class(has_write_up or answer.display, "-answered")
        self.set_class(has_write_up, "-written-up")
        if not width:
            return

        card.offer_width(width)
        answer.offer_width(width)
        self._set_read_hints()
        if feed.shows_review:
            self._repaint_beside_findings()
            return
        answer_rows = 0
        if answer.display:
            answer.max_rows = self._max_answer_rows(width, height)
            answer_rows = len(answer.draw(width))
        card.max_rows = height - answer_rows
        card.fills = False
        spare_rows = card.max_rows - len(card.draw(width))
        if has_write_up:
            # While it streams the card keeps one size, which saves laying out the seats anew.
            card.fills = feed.is_writing_up or spare_rows < _MIN_TABLETOP_ROWS
        self._show_tabletop(is_shown=not card.fills and spare_rows > 0)
        card.repaint()
        answer.repaint()

    def _repaint_beside_findings(self) -> None:
        """A review's card stands above the floor, and the floor may be as low as its answer."""
        assert isinstance(self.parent, Widget)
        shared_rows = self.parent.size.height
        has_seats = not self._feed.shows_only_findings
        self._answer.max_rows = shared_rows // 3 if has_seats else shared_rows * 2 // 3
        if not has_seats and self._tabletop.has_focus_within:
            self.screen.focus_previous()
        self._tabletop.display = has_seats
        self._answer.repaint()

    def _max_answer_rows(self, width: int, height: int) -> int:
        if self._feed.is_debating:
            return height // 2
        if height >= _MIN_ROWS_TO_SHARE:
            return height * 2 // 3
        self._card.max_rows = 0
        return height - len(self._card.draw(width))

    def _show_tabletop(self, *, is_shown: bool) -> None:
        if not is_shown and self._tabletop.has_focus_within:
            self._card.focus()
        self._tabletop.display = is_shown

    def _set_read_hints(self) -> None:
        if self._has_prompt:
            self._card.read_hint = "/read shows all"
            self._answer.read_hint = "/conversation shows all"
            return
        # A replay takes no commands. Its key opens the answer if one is shown, or else the card.
        self._answer.read_hint = self._describe_read_key()
        self._card.read_hint = "" if self._answer.display else self._answer.read_hint

    def _describe_read_key(self) -> str:
        for active in self.screen.active_bindings.values():
            if active.binding.id == "read_all":
                return f"{active.binding.key.upper()} shows all"
        return ""
