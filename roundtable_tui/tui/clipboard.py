"""Copy text both with OSC 52, which works over SSH, and with the native clipboard."""

import threading
from contextlib import suppress
from typing import Any

from textual.app import App

from roundtable_tui.text import clean, pluralize


def copy_text(app: App[Any], text: str) -> None:
    text = clean(text)
    app.copy_to_clipboard(text)
    # A clipboard program can hang, and must not block the screen or the exit.
    threading.Thread(target=_copy_natively, args=[text], daemon=True).start()
    app.notify(f"Copied {pluralize(len(text), 'character')}.", timeout=2)


def _copy_natively(text: str) -> None:
    # Imported here, because the first frame does not need it.
    import pyperclip

    with suppress(pyperclip.PyperclipException, OSError):
        pyperclip.copy(text)
