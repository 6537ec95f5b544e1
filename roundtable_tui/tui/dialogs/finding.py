"""The dialog that shows one finding in full, and steps through the others."""

from collections.abc import Callable, Hashable, Sequence

from roundtable_tui.session.topic import Topic
from roundtable_tui.tui.citations import Citation, list_finding_citations
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.live_viewer import LiveViewer
from roundtable_tui.tui.dialogs.viewer import Page
from roundtable_tui.tui.drawing.lines import Line, to_text
from roundtable_tui.tui.drawing.review.finding_detail import render_finding
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.findings import ListedFinding, list_findings
from roundtable_tui.tui.keys import FINDING_BINDINGS, make_binding

_COPY_WIDTH = 100


def format_finding(topic: Topic, listed: ListedFinding) -> str:
    return f"{listed.id} {to_text(render_finding(topic, listed, _COPY_WIDTH))}".lstrip()


class FindingViewer(LiveViewer):
    """`on_move` is told of each finding that it steps to. A replay has no `submit`."""

    HELP = (
        "The code is as it was when it was reviewed. Left and Right go through the findings. To "
        "confirm or dismiss one costs no call, and the result follows at once. Later reviews know "
        "what you confirmed or dismissed."
    )
    BINDINGS = [
        *FINDING_BINDINGS,
        make_binding("earlier", "step(-1)", show=False, first=True),
        make_binding("later", "step(1)", "next", first=True),
    ]

    def __init__(
        self,
        feed: Feed,
        topic: Topic,
        listed: ListedFinding,
        submit: Callable[[str], None] | None,
        on_move: Callable[[Hashable], None],
    ) -> None:
        super().__init__("", feed, self._draw_finding, self._copy_finding)
        self._topic = topic
        self._listed = listed
        self._submit = submit
        self._on_move = on_move
        self._version: int | None = None
        self._findings: list[ListedFinding] = []
        self._index = 0

    def _follow_feed(self) -> None:
        """Take up new votes and rulings. One that was merged away meanwhile stays as it was."""
        if self._version == self._feed.version:
            return
        self._version = self._feed.version
        self._findings = list_findings(self._topic)
        keys = [each.key for each in self._findings]
        if self._listed.key in keys:
            self._show(keys.index(self._listed.key))

    def _show(self, index: int) -> None:
        self._index = index
        self._listed = self._findings[index]
        position = f"{index + 1:,} of {len(self._findings):,}"
        if self._submit and self._listed.label == "confirmed" and not self._listed.state.ruling:
            # The footer offers "confirm", which may seem to be expected.
            position = f"the seats confirmed it; you need not · {position}"
        self.set_titles(f"Finding {self._listed.id}", position)
        self.refresh_bindings()

    def _draw_finding(self, width: int) -> list[Line]:
        self._follow_feed()
        return render_finding(self._topic, self._listed, width)

    def _copy_finding(self) -> None:
        copy_text(self.app, format_finding(self._topic, self._listed))

    def list_citations(self) -> Sequence[Citation]:
        return list_finding_citations(self._listed.finding, self._listed.round)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "command":
            return bool(self._submit and self._listed.id)
        return super().check_action(action, parameters)

    def action_step(self, by: int) -> None:
        self._follow_feed()
        self._show((self._index + by) % len(self._findings))
        self._on_move(self._listed.key)
        page = self.query_one(Page)
        page.repaint()
        page.scroll_home(animate=False)

    def action_command(self, name: str) -> None:
        assert self._submit
        if name == "ask":
            # The answer comes on the screen behind this dialog.
            self.dismiss(None)
        self._submit(f"/{name} {self._listed.id}")
