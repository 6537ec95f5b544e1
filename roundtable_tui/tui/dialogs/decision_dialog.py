"""The base class of dialogs that wait for the user's decision: evidence above, choices below."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Label, OptionList

from roundtable_tui.errors import RoundtableError
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import plain_content
from roundtable_tui.tui.dialogs.quotations import QuotingDialog
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.prompt.editor import Editor
from roundtable_tui.tui.widgets.canvas import Sheet

# Receives a character that the user typed for the prompt, just as the dialog opened.
StrayKeyHandler = Callable[[str], object]

# Rows taken by the frame and the footer, and by the confirmation step.
_FRAME_HEIGHT = 6
_CONFIRMATION_HEIGHT = 8
_MIN_EVIDENCE_HEIGHT = 3
# A row's padding and the scrollbar.
_ROW_MARGIN_WIDTH = 3


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """One choice in a decision dialog. It is picked from the list, and then confirmed."""

    label: str
    # Shown after the label, muted.
    note: str = ""
    # Shown above the text box in the confirmation step.
    instruction: str
    # Called with the text in the box. A `RoundtableError` is shown, and keeps the dialog open.
    apply: Callable[[str], Awaitable[None]]
    takes_text: bool = True
    placeholder: str = ""
    initial_text: str = ""
    # Draws what the confirmation step shows in place of the dialog's evidence, at a given width.
    draw_evidence: Callable[[int], list[Line]] | None = None


class DecisionDialog(QuotingDialog):
    """Nothing is highlighted at first and every choice is confirmed, so no stray key decides."""

    CLICK_CLOSES = False
    BINDINGS = [
        make_binding("close", "close", "put aside"),
        make_binding("close", "back", "back"),
        Binding("pagedown", "scroll_evidence(1)", "more", priority=True),
        Binding("pageup", "scroll_evidence(-1)", show=False, priority=True),
    ]

    def __init__(
        self,
        title: str,
        resolutions: list[Resolution],
        on_stray_key: StrayKeyHandler,
        *,
        is_scripted: bool,
    ) -> None:
        self._title_suffix = " · scripted" if is_scripted else ""
        super().__init__(title)
        # The resolution whose confirmation step is shown, or None while the list is.
        self.confirming: Resolution | None = None
        self._resolutions = resolutions
        self._forward_stray_key = on_stray_key
        self._evidence = Sheet(self._draw_step, id="evidence")
        self._choices = Choices()
        self._fill_choices(self.app.size.width)
        self._instruction = Label(id="instruction")
        self._editor = Editor()

    def set_titles(self, title: str, subtitle: str = "") -> None:
        super().set_titles(title + self._title_suffix, subtitle)

    def draw_evidence(self, width: int) -> list[Line]:
        raise NotImplementedError

    def draw_heading(self, width: int) -> list[Line]:
        """Draw what goes above the evidence in both steps."""
        return []

    def finish_resolution(self) -> None:
        """Called once a resolution has been applied."""
        self.dismiss(None)

    def show_resolutions(self, resolutions: list[Resolution]) -> None:
        """Start again with another list."""
        self._resolutions = resolutions
        self._fill_choices(self.frame.size.width - _ROW_MARGIN_WIDTH)
        self._show_step(None)

    def _fill_choices(self, width: int) -> None:
        self._choices.set_options(_render_row(each, width) for each in self._resolutions)
        self._choices.highlighted = None

    def _draw_step(self, width: int) -> list[Line]:
        draw: Callable[[int], list[Line]] = self.draw_evidence
        if self.confirming and self.confirming.draw_evidence:
            draw = self.confirming.draw_evidence
        return [*self.draw_heading(width), *draw(width)]

    def body(self) -> ComposeResult:
        yield self._evidence
        yield self._choices
        yield self._instruction
        yield self._editor

    def on_mount(self) -> None:
        self._show_step(None)
        self.watch(self._evidence, "show_vertical_scrollbar", self.refresh_bindings, init=False)

    def on_resize(self, event: events.Resize) -> None:
        self._divide_height(event.size.height)
        self.call_after_refresh(self._fit_rows_to_width)

    def _fit_rows_to_width(self) -> None:
        width = self.frame.size.width - _ROW_MARGIN_WIDTH
        for index, resolution in enumerate(self._resolutions):
            self._choices.replace_option_prompt_at_index(index, _render_row(resolution, width))

    def _divide_height(self, height: int) -> None:
        """Keep the choices visible. The evidence gets the remaining rows, and scrolls."""
        list_height = min(len(self._resolutions), height * 3 // 8)
        # One more row, for the list's top border.
        self._choices.styles.max_height = list_height + 1
        controls_height = _CONFIRMATION_HEIGHT if self.confirming else list_height
        remaining = height - _FRAME_HEIGHT - controls_height
        self._evidence.styles.max_height = max(_MIN_EVIDENCE_HEIGHT, remaining)

    def _show_step(self, resolution: Resolution | None) -> None:
        """Show a resolution's confirmation step, or with None the list."""
        self.confirming = resolution
        self._choices.display = resolution is None
        self._instruction.display = resolution is not None
        self._editor.display = resolution is not None
        if resolution:
            self._instruction.update(plain_content(resolution.instruction, "bold"))
            self._editor.placeholder = plain_content(resolution.placeholder)
            self._editor.text = ""
            self._editor.type(resolution.initial_text)
            # The box shrinks to nothing but keeps the focus, so that Enter still confirms.
            self._editor.set_class(not resolution.takes_text, "-unused")
            self.set_focus(self._editor)
        else:
            self.set_focus(self._choices)
        self._divide_height(self.app.size.height)
        self._evidence.scroll_home(animate=False)
        self._evidence.repaint()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._show_step(self._resolutions[event.option_index])

    async def on_editor_sent(self, event: Editor.Sent) -> None:
        if self.confirming is None:
            return
        try:
            await self.confirming.apply(event.text)
        except RoundtableError as error:
            self._instruction.update(plain_content(f"✗ {error}", "$error"))
        else:
            # A second Enter may already be queued, and must not apply it again.
            self.confirming = None
            self.finish_resolution()

    def on_key(self, event: events.Key) -> None:
        if self.confirming is None and event.is_printable and event.character:
            self._forward_stray_key(event.character)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "close":
            return self.confirming is None
        if action == "back":
            return self.confirming is not None
        if action == "scroll_evidence":
            return self._evidence.show_vertical_scrollbar
        return super().check_action(action, parameters)

    def action_scroll_evidence(self, pages: int) -> None:
        self._evidence.scroll_relative(y=pages * (self._evidence.size.height - 1), animate=False)

    def action_back(self) -> None:
        self._show_step(None)


def _render_row(resolution: Resolution, width: int) -> Content:
    """Shorten the label before the note, because the note may warn of a veto."""
    note = plain_content(f"  {resolution.note}" if resolution.note else "", "$text-muted")
    label_width = max(width // 2, width - note.cell_length)
    label = plain_content(resolution.label).truncate(label_width, ellipsis=True)
    return Content.assemble(label, note)
