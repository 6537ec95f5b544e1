"""The stage, plus the dialogs and copy actions for reading what it shows."""

from roundtable_tui.tui.widgets.stage import Stage


class ReadableStage(Stage):
    """Opens or copies a seat's replies, the verdict, the transcript and the details."""
