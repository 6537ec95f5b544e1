"""Split a byte stream into lines, however it is chunked."""

from roundtable_tui.providers.base import ProviderError

MAX_LINE_BYTES = 16 * 2**20


class LineSplitter:
    """Splits at `\\n` only. It scans each byte once and buffers at most one line."""

    def __init__(self) -> None:
        self._partial_line = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """Return the lines that `data` completes."""
        *lines, remainder = data.split(b"\n")
        if lines and self._partial_line:
            lines[0] = self.flush() + lines[0]
        self._partial_line += remainder
        if len(self._partial_line) > MAX_LINE_BYTES:
            raise ProviderError(f"The reply holds a line of over {MAX_LINE_BYTES >> 20} MiB.")
        return lines

    def flush(self) -> bytes:
        """Remove and return the unterminated last line."""
        line = bytes(self._partial_line)
        self._partial_line.clear()
        return line
