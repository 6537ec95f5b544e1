"""The session browser. The search box keeps the focus, so every other key is a chord."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Label, TextArea
from textual.widgets.option_list import Option

from roundtable_tui.config.constitution.load import project_folder
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.store.listing import Listing, SearchHit
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.browser.preview import Preview
from roundtable_tui.tui.browser.results import MOST, find, row
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content
from roundtable_tui.tui.dialogs.export import export_session
from roundtable_tui.tui.dialogs.questions import Confirm
from roundtable_tui.tui.keys import describe_keys, make_binding
from roundtable_tui.tui.prompt.editor import Editor

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp

_WIDE_FROM = 110
_MOVES = {"up": "cursor_up", "down": "cursor_down", "pageup": "page_up", "pagedown": "page_down"}


class Search(Editor, inherit_bindings=False):
    BINDINGS = [
        make_binding("send", "send", "open", first=True),
        # The browser takes these two, and the footer would list them first.
        *(b for b in Binding.make_bindings(TextArea.BINDINGS) if b.key not in ("ctrl+d", "ctrl+e")),
    ]


class Browser(Dialog[bool]):
    """Gives True if it opened a session."""

    HELP = (
        "Type to search the questions, options and replies of every session; a word matches the "
        "start of a word. Up and Down choose a session, and Enter or a double click opens it. "
        "Opening calls no model until you say so."
    )
    AUTO_FOCUS = "Search"
    SCOPED_CSS = False
    CSS = """
    Browser.-tall #frame { max-width: 156; padding: 0 1; }
    Browser Search { max-height: 3; }
    Browser Footer { margin-top: 0; }
    Browser #found { height: 1fr; }
    Browser #rows { height: 1fr; max-height: 100%; text-wrap: nowrap; text-overflow: ellipsis; }
    Browser #rows > .option-list--option-highlighted { background: $primary 20%; text-style: none; }
    Browser #preview { height: auto; max-height: 50%; padding: 0 1; }
    Browser #nothing { display: none; height: 1fr; content-align: center middle; }
    Browser #nothing { text-align: center; }
    Browser.-wide #found { layout: horizontal; margin: 1 0; }
    Browser.-wide #rows { width: 9fr; }
    Browser.-wide #preview { width: 11fr; height: 1fr; max-height: 100%; padding-left: 3; }
    Browser.-empty #found { display: none; }
    Browser.-empty #nothing { display: block; }
    """
    BINDINGS = [
        make_binding("replay", "chosen('replay')", first=True),
        make_binding("fork", "chosen('fork')", first=True),
        make_binding("export", "chosen('export')", first=True),
        make_binding("delete", "chosen('delete')", first=True),
        make_binding("scope", "scope", first=True),
        *(Binding(key, f"move('{to}')", show=False, priority=True) for key, to in _MOVES.items()),
    ]

    def __init__(self, app: "RoundtableApp", words: str = "") -> None:
        super().__init__("Sessions", classes="-tall")
        self._app = app
        self._store = app.driver.engine.store
        self._project: str | None = str(project_folder())
        self._search = Search("Search questions, options and replies")
        self._words = words
        self._rows = Choices(id="rows")
        self._rows.can_focus = False
        self._preview = Preview()
        self._nothing = Label(id="nothing")
        self._hits: list[SearchHit] = []
        self._listed: tuple[str, str | None] | None = None
        self._is_busy = False

    def body(self) -> ComposeResult:
        yield self._search
        yield Container(self._rows, self._preview, id="found")
        yield self._nothing

    async def on_mount(self) -> None:
        self._search.type(self._words)
        await self._list()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _WIDE_FROM, "-wide")

    async def on_text_area_changed(self) -> None:
        await self._list()

    @property
    def _open_id(self) -> str | None:
        return self._app.driver.executor.id if self._app.driver.executor else None

    @property
    def _listing(self) -> Listing | None:
        index = self._rows.highlighted
        return None if index is None else self._hits[index].listing

    async def _list(self, at: int = 0) -> None:
        words, project = wanted = one_line(self._search.text), self._project
        if self._listed == wanted:
            return
        self._listed = wanted
        try:
            hits = await find(self._store, words, project)
            advice = "" if hits else await self._advice(words)
        except RoundtableError as error:
            hits, advice = [], str(error)
        self._hits = hits
        rows = (row(hit, words, is_open=hit.listing.session == self._open_id) for hit in hits)
        self._rows.set_options(map(Option, rows))
        self._rows.highlighted = min(at, len(hits) - 1) if hits else None
        headline, _, rest = advice.partition("\n")
        self._nothing.update(
            plain_content(f"{headline}\n", "bold") + plain_content(rest, "$text-muted")
        )
        self.set_class(not hits, "-empty")
        count = pluralize(len(hits), "session") if len(hits) < MOST else f"the newest {MOST}"
        self.set_titles(f"Sessions · {'this project' if project else 'all projects'}", count)
        self.refresh_bindings()

    async def _advice(self, words: str) -> str:
        what = f"has “{one_line(words, 40)}”" if words else "yet"
        if self._project and await find(self._store, words, None):
            key = describe_keys("scope", self._app.settings.bindings).capitalize()
            return f"No session of this project {what}.\nOther projects do: {key} shows them."
        if words:
            return f"No session {what}.\nEvery word must be in one reply, or in its question."
        return "No sessions yet.\nEach question that you ask is kept here, and so is /demo."

    def on_option_list_option_highlighted(self) -> None:
        if listing := self._listing:
            self._show(listing.session)

    @work(group="preview", exclusive=True)
    async def _show(self, id: str) -> None:
        try:
            self._preview.show((await self._store.load(id)).log)
        except RoundtableError as error:
            self._preview.show([], str(error))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "chosen" or bool(self._hits) or None

    def action_move(self, to: str) -> None:
        getattr(self._rows, f"action_{to}")()

    def action_scope(self) -> None:
        self._project = None if self._project else str(project_folder())
        self.call_later(self._list)

    def on_editor_sent(self) -> None:
        self.action_chosen("open")

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._rows and event.chain == 2:
            self.action_chosen("open")

    def action_chosen(self, deed: str) -> None:
        self.call_later(self._begin, getattr(self, f"_{deed}"))

    async def _begin(self, deed: Callable[[Listing], Awaitable[bool]]) -> None:
        """A deed gives True if it opened a session."""

        async def do(listing: Listing) -> None:
            try:
                if await deed(listing) and self.is_active:
                    self.dismiss(True)
            finally:
                self._is_busy = False

        # The key may have overtaken the search for what was typed before it.
        await self._list()
        if self._listing and not self._is_busy:
            self._is_busy = True
            self._app.run_in_worker(partial(do, self._listing))

    async def _open(self, listing: Listing) -> bool:
        await self._app.open_session(listing.session)
        return True

    async def _replay(self, listing: Listing) -> bool:
        return await self._app.replay_session(listing.session)

    async def _fork(self, listing: Listing) -> bool:
        await self._app.fork_session(listing.session)
        return True

    async def _export(self, listing: Listing) -> bool:
        await export_session(self._app, listing.session)
        return False

    async def _delete(self, listing: Listing) -> bool:
        id = listing.session
        if id == self._open_id:
            raise InputError("This session is open. Leave it with /new, and then delete it.")
        text = f"“{one_line(listing.question, 140)}”\n\nThis cannot be undone."
        if await self.app.push_screen_wait(Confirm(f"Delete session {id}?", text, "Delete it")):
            await self._store.delete(id)
            self.app.notify(f"Deleted session {id}.")
            self._listed = None
            self.call_later(self._list, self._rows.highlighted or 0)
        return False

    def action_close(self) -> None:
        # Whoever waits for the answer must learn of a session that is being opened.
        if not self._is_busy:
            super().action_close()
