"""Bytes that arrive in any pieces, as lines."""

from roundtable_tui.providers.base import ProviderError

MAX_LINE_BYTES = 16 * 2**20


class LineSplitter:
    """Looks at each byte once, and holds one line at most."""

    def __init__(self) -> None:
        self._open = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """The lines that these bytes complete."""
        *whole, rest = data.split(b"\n")
        if whole and self._open:
            whole[0] = self.rest() + whole[0]
        self._open += rest
        if len(self._open) > MAX_LINE_BYTES:
            raise ProviderError(f"The reply holds a line of over {MAX_LINE_BYTES >> 20} MiB.")
        return whole

    def rest(self) -> bytes:
        """Take the line that has no end yet."""
        rest = bytes(self._open)
        self._open.clear()
        return rest
