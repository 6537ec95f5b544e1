"""The living spec, to read, copy or save."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from roundtable_tui.tui.dialogs.export import write_document
from roundtable_tui.tui.dialogs.questions import AskText
from roundtable_tui.tui.dialogs.viewer import Viewer, make_text_page

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp


class SpecViewer(Viewer):
    """`write` gives the text: of the project or the session, with the highlight or without."""

    HELP = (
        "P changes between this session and the whole project. A sets each result beside that of "
        "the algorithm now in force. S saves the Markdown to a file."
    )
    BINDINGS = [
        Binding("p", "scope", "session/project"),
        Binding("a", "highlight", "algorithm change"),
        Binding("s", "save", "save"),
    ]

    def __init__(
        self,
        app: "RoundtableApp",
        write: Callable[[bool, bool], str],
        project: bool,
        highlight: bool,
    ) -> None:
        super().__init__("Spec")
        self._app = app
        self._write = write
        self._project = project
        self._highlight = highlight
        self._holder = Vertical(id="holder")

    def body(self) -> ComposeResult:
        yield self._holder

    async def on_mount(self) -> None:
        await self._show()

    async def _show(self) -> None:
        self.text = self._write(self._project, self._highlight)
        scope = "the project" if self._project else "this session"
        self.set_titles(
            f"Spec · {scope}", "with what an algorithm change affects" * self._highlight
        )
        await self._holder.remove_children()
        await self._holder.mount(shown := make_text_page(self.text, markdown=True))
        shown.focus()

    async def action_scope(self) -> None:
        self._project = not self._project
        await self._show()

    async def action_highlight(self) -> None:
        self._highlight = not self._highlight
        await self._show()

    def action_save(self) -> None:
        self._app.run_in_worker(self._save)

    async def _save(self) -> None:
        question = AskText("Save the spec", "To which file?", "SPEC.md")
        if place := await self.app.push_screen_wait(question):
            await write_document(self._app, self.text, "spec", "markdown", place)
