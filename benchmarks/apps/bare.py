"""The smallest Textual app: the baseline for the first frame."""

from textual.app import App
from textual.widgets import Static


class BareApp(App):
    def compose(self):
        yield Static("Nothing to see")


if __name__ == "__main__":
    BareApp().run()
