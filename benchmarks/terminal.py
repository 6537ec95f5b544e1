"""A program on a pseudo-terminal of 160 by 48, watched from outside."""

import os
import select
import subprocess
import termios
import time
from pathlib import Path

_PATIENCE = 90
_QUIET = 0.25


class Terminal:
    def __init__(self, command):
        self._screen, inner = os.openpty()
        termios.tcsetwinsize(inner, (48, 160))
        self._drawn = b""
        # When the program started, or else when it was last given keys.
        self._since = time.perf_counter()
        self._process = subprocess.Popen(
            command, stdin=inner, stdout=inner, stderr=inner, start_new_session=True
        )
        os.close(inner)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._screen)

    def _read(self, seconds):
        """Whether anything was drawn in that time. Raises `EOFError` once the program has ended."""
        if not select.select([self._screen], [], [], max(seconds, 0))[0]:
            return False
        try:
            data = os.read(self._screen, 2**16)
        except OSError:
            data = b""
        if not data:
            raise EOFError(self._drawn[-2000:].decode(errors="replace"))
        self._drawn = self._drawn[-2000:] + data
        return True

    def press(self, keys):
        self._drawn, self._since = b"", time.perf_counter()
        os.write(self._screen, keys.encode())

    def until(self, text):
        """The seconds until the text is drawn."""
        while text.encode() not in self._drawn:
            if not self._read(self._since + _PATIENCE - time.perf_counter()):
                raise TimeoutError(f"{text!r} was never drawn")
        return time.perf_counter() - self._since

    def until_still(self):
        """The seconds until the last of what is drawn in answer."""
        self.until("\x1b")
        last = time.perf_counter()
        while self._read(_QUIET) and last < self._since + _PATIENCE:
            last = time.perf_counter()
        return last - self._since

    def watch(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def until_exit(self):
        try:
            self.watch(_PATIENCE)
        except EOFError as last_words:
            assert self._process.wait() == 0, last_words
        else:
            raise TimeoutError("the program never ended")

    def peak_memory(self):
        """In bytes."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024
