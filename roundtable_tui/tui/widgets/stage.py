"""The widget that shows a whole session. The live screen and replay both use it."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from roundtable_tui.reports.text.builds import has_diff
from roundtable_tui.setup.run_options import Question
from roundtable_tui.tui.citations import Citation, list_citations
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing import banners, sidebar, tally
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph
from roundtable_tui.tui.drawing.review.gate import render_coverage_in_full
from roundtable_tui.tui.drawing.welcome import render_welcome
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.answer_box import AnswerBox
from roundtable_tui.tui.widgets.canvas import Canvas, Sheet
from roundtable_tui.tui.widgets.finding_list import FindingList, FindingPreview
from roundtable_tui.tui.widgets.floor import Floor
from roundtable_tui.tui.widgets.gate_card import GateCard
from roundtable_tui.tui.widgets.panels import Panels
from roundtable_tui.tui.widgets.verdict_card import VerdictCard
from roundtable_tui.tui.widgets.workflow_pane import (
    WorkflowPane,
    pane_hides_seats,
    planned_build,
    render_options,
    render_pane_in_full,
)
from roundtable_tui.tui.workflows.view import WorkflowView, session_view

_MIN_WIDTH_FOR_SIDEBAR = 110
_MIN_SPACIOUS_HEIGHT = 34
# Under a dialog every frame repaints the whole terminal, so only one in this many is drawn.
_FRAME_INTERVAL_UNDER_DIALOG = 6


class Sidebar(Sheet, can_focus=True):
    HELP = (
        "The tally counts panels, and is provisional until every ballot is in. Below it is each "
        "seat's vote, round by round: a silent seat's last vote stands, and a seat with none "
        "is absent but stays in the count. Concerns are ▲ high, ◆ medium, ○ low "
        "or ? ungraded."
    )


class Tabletop(Vertical):
    """Holds the workflow pane, which takes the rows that it needs, and the seats below it."""

    def on_resize(self, event: events.Resize) -> None:
        pane = self.query_one(WorkflowPane)
        pane.shared_height = event.size.height
        pane.repaint()


class Stage(Vertical):
    """Shows a feed, and repaints as it changes.

    `get_advice` returns the hint under the verdict. `get_pending_question` returns the files and
    options that will go with the first question. `submit` runs a slash command, except in a replay.
    """

    def __init__(
        self,
        feed: Feed,
        get_advice: Callable[[], str] = str,
        get_pending_question: Callable[[], Question] = Question,
        submit: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__()
        self.feed = feed
        self.findings = FindingList(feed, submit)
        self._preview = FindingPreview(feed, self.findings)
        self._submit = submit
        self._get_pending_question = get_pending_question
        self._pane = WorkflowPane(feed)
        self._panels = Panels(feed)
        self._floor = Floor(
            feed,
            Tabletop(self._pane, self._panels),
            self._preview,
            Sheet(self._draw_compact_tally, id="strip"),
            VerdictCard(feed, get_advice),
            AnswerBox(feed),
            has_prompt=submit is not None,
        )
        self._gate = GateCard(feed, get_advice)
        self._status = Sheet(self._draw_status, id="status")
        self._welcome = Sheet(self._draw_welcome, id="welcome")
        # The feed's version at the last full repaint. None forces the next one.
        self._painted_version: int | None = None
        self._frame_count = 0

    def compose(self) -> ComposeResult:
        yield Sheet(partial(banners.render_title_bar, self.feed), id="title")
        yield self._welcome
        yield Sheet(self._draw_question, id="question")
        yield self._gate
        with Horizontal(id="floor"):
            yield self.findings
            yield self._floor
            yield Sidebar(self._draw_sidebar)
        yield self._status

    def on_mount(self) -> None:
        self.feed.watchers.append(self._on_frame)
        self.paint()

    def on_unmount(self) -> None:
        self.feed.watchers.remove(self._on_frame)

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _MIN_WIDTH_FOR_SIDEBAR, "-wide")
        self._painted_version = None
        self.call_after_refresh(self.paint)

    def _on_frame(self) -> None:
        self._frame_count += 1
        has_changed = self._painted_version != self.feed.version
        is_due = has_changed or self._frame_count % _FRAME_INTERVAL_UNDER_DIALOG == 0
        if self.screen.is_active or (self.screen.is_current and is_due):
            self.call_next(self.paint)

    def paint(self) -> None:
        """Repaint everything after an event, and otherwise only what streams or spins."""
        if self._painted_version == self.feed.version:
            self._panels.repaint()
            self._status.repaint()
            if planned_build(self.feed):
                self._pane.repaint()
            if self.feed.is_writing_up or self.feed.awaited_questions:
                self._floor.repaint_answers()
            return
        self._painted_version = self.feed.version
        self.set_class(self.feed.topic is not None, "-asked")
        self.set_class(self._is_review_session, "-without-tally")
        self.set_class(self.feed.shows_review, "-review")
        self.set_class(self.feed.shows_only_findings, "-judged")
        self._floor.repaint_answers()
        self._panels.display = not pane_hides_seats(self.feed)
        self._pane.display = self._pane_has_content
        for canvas in self.query(Canvas):
            canvas.repaint()

    @property
    def _view(self) -> WorkflowView:
        return session_view(self.feed.session)

    @property
    def _is_review_session(self) -> bool:
        """Neither a review nor its fix has options to count."""
        return self.feed.session is not None and self.feed.session.traits.reviews_material

    @property
    def _has_options_to_show(self) -> bool:
        # Any size will do, as only the presence of lines matters.
        return bool(render_options(self.feed, _MIN_WIDTH_FOR_SIDEBAR, rows=3))

    @property
    def _pane_has_content(self) -> bool:
        return planned_build(self.feed) is not None or self._has_options_to_show

    def on_descendant_focus(self) -> None:
        self._gate.repaint()

    def on_descendant_blur(self) -> None:
        self._gate.repaint()

    def on_finding_list_moved(self) -> None:
        self._preview.repaint()

    def on_workflow_pane_opened(self) -> None:
        build = planned_build(self.feed)
        if build is None:
            self.open_options()
        elif build.ending and build.inspection and build.inspection.diff:
            self.open_diff()
        else:
            self.open_plan()

    def open_options(self) -> None:
        """Show the proposals, the candidates or a quorum's answer in full."""
        if self._has_options_to_show:
            draw = partial(render_options, self.feed)
            self.app.push_screen(Viewer(self._view.pane_title, draw=draw))
        else:
            self.app.notify("There is nothing of the kind yet. /details shows a debate's options.")

    def open_plan(self) -> None:
        if planned_build(self.feed):
            self.app.push_screen(Viewer("Plan", draw=partial(render_pane_in_full, self.feed)))
        else:
            self.app.notify("There is no plan yet. /implement plans a decision.")

    def open_diff(self) -> None:
        # Imported here because the first frame does not need it.
        from roundtable_tui.tui.dialogs.diff import Diff

        if self.feed.session and has_diff(self.feed.session):
            self.app.push_screen(Diff(self.feed.session))
        else:
            self.app.notify("There is no diff yet. It comes after a build's last step.")

    def open_details(self) -> None:
        """Show the question, its notes and the tally, with nothing shortened."""
        self.app.push_screen(
            Viewer("Details", draw=self._draw_details, citations=self.list_citations())
        )

    def list_citations(self) -> list[Citation]:
        return list_citations(self.feed.topic) if self.feed.topic else []

    def _draw_details(self, width: int) -> list[Line]:
        topic = self.feed.topic
        question = topic.question if topic else "Nothing has been asked yet."
        lines = render_paragraph(question, width, "bold")
        for note in banners.topic_notes(self.feed):
            lines += render_paragraph(note, width, "muted", (("▎", "primary"),))
        if review := self.feed.session.review_topic if self.feed.session else None:
            return [*lines, BLANK, *render_coverage_in_full(review, width)]
        details = sidebar.render_sidebar(
            self.feed, width, empty_text=self._view.empty_tally, in_full=True
        )
        return [*lines, BLANK, *details]

    def _draw_question(self, width: int) -> list[Line]:
        spacious = self.screen.size.height >= _MIN_SPACIOUS_HEIGHT
        return banners.render_question(
            self.feed, width, cycle_label=self._view.cycle_label, spacious=spacious
        )

    def _draw_status(self, width: int) -> list[Line]:
        view = self._view
        return banners.render_status(
            self.feed, width, format_round=view.format_round, voting_status=view.voting_status
        )

    def _draw_sidebar(self, width: int) -> list[Line]:
        if self._is_review_session:
            return []
        return sidebar.render_sidebar(self.feed, width, empty_text=self._view.empty_tally)

    def _draw_compact_tally(self, width: int) -> list[Line]:
        if self._pane_has_content or self._is_review_session:
            return []
        return tally.render_compact_tally(self.feed, width, max(2, self.screen.size.height // 8))

    def _draw_welcome(self, width: int) -> list[Line]:
        question = self._get_pending_question()
        return render_welcome(self.feed, question, width, self._welcome.size.height)
