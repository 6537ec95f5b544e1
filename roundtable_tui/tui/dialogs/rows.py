"""A list to choose from, whose rows are drawn to its width."""

from collections.abc import Callable

from rich.text import Text

from roundtable_tui.text import clean
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.theming import ink_style


class DrawnChoices(Choices):
    """The rows have inks of their own, so the cursor is a pointer and a tint.

    It takes at most `share` of the screen's height. Its dialog repaints it on a resize.
    """

    DEFAULT_CSS = """
    Rows { text-wrap: nowrap; text-overflow: ellipsis; scrollbar-gutter: stable; }
    Rows > .option-list--option-highlighted, Rows:focus > .option-list--option-highlighted {
        background: $primary 25%;
        color: $foreground;
        text-style: bold;
    }
    """

    def __init__(self, draw: Callable[[int], list[Line]], start: int, share: float) -> None:
        super().__init__()
        self._draw = draw
        self._start = start
        self._share = share
        self.styles.max_height = "100vh"

    def repaint(self, at: int | None = None) -> None:
        if at is None:
            at = self._start if self.highlighted is None else self.highlighted
        self.set_options(self._texts(at))
        self.styles.height = max(1, min(self.option_count, int(self.app.size.height * self._share)))
        self.highlighted = at
        self.call_after_refresh(self.scroll_to_highlight)

    def on_mount(self) -> None:
        self.repaint()

    def on_resize(self) -> None:
        self.repaint()

    def on_option_list_option_highlighted(self) -> None:
        for index, text in enumerate(self._texts(self.highlighted)):
            if index < self.option_count and text != self.options[index].prompt:
                self.replace_option_prompt_at_index(index, text)

    def _texts(self, at: int | None) -> list[Text]:
        theme = self.app.current_theme
        return [
            Text.assemble(
                "› " if index == at else "  ",
                *((clean(text), ink_style(theme, ink)) for text, ink in line),
            )
            for index, line in enumerate(self._draw(max(self.size.width, 40) - 5))
        ]
