"""Run a program on a pseudo-terminal of 160 by 48, and time what it draws."""

import os
import select
import subprocess
import termios
import time
from pathlib import Path

_TIMEOUT_SECONDS = 90
# The screen counts as still after this long without output.
_STILL_SECONDS = 0.25
# Earlier output is kept for a text that spans two reads, and to explain an exit.
_KEPT_BYTES = 2000


class Terminal:
    """The times that it returns count from the last key press, or else from the program's start."""

    def __init__(self, command):
        self._terminal, child_end = os.openpty()
        termios.tcsetwinsize(child_end, (48, 160))
        self._output = b""
        self._clock_start = time.perf_counter()
        self._process = subprocess.Popen(
            command, stdin=child_end, stdout=child_end, stderr=child_end, start_new_session=True
        )
        os.close(child_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def press(self, keys):
        self._output = b""
        self._clock_start = time.perf_counter()
        os.write(self._terminal, keys.encode())

    def wait_for_text(self, text):
        """Return the seconds until the text is drawn."""
        deadline = self._clock_start + _TIMEOUT_SECONDS
        while text.encode() not in self._output:
            if not self._read_once(timeout=deadline - time.perf_counter()):
                raise TimeoutError(f"{text!r} was never drawn")
        return time.perf_counter() - self._clock_start

    def wait_until_still(self):
        """Return the seconds until the screen changes for the last time."""
        deadline = self._clock_start + _TIMEOUT_SECONDS
        # Any drawing includes an escape sequence.
        self.wait_for_text("\x1b")
        last_change = time.perf_counter()
        while self._read_once(timeout=_STILL_SECONDS) and last_change < deadline:
            last_change = time.perf_counter()
        return last_change - self._clock_start

    def read_for(self, seconds):
        """Let time pass, reading the output so that the program never blocks on it."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self._read_once(timeout=end - time.perf_counter())

    def wait_for_exit(self):
        try:
            self.read_for(_TIMEOUT_SECONDS)
        except EOFError as last_output:
            assert self._process.wait() == 0, last_output
        else:
            raise TimeoutError("the program never ended")

    def peak_memory_bytes(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def _read_once(self, timeout):
        """Return whether any output came in time. Raise `EOFError` once the program has ended."""
        readable, _, _ = select.select([self._terminal], [], [], max(timeout, 0))
        if not readable:
            return False
        try:
            data = os.read(self._terminal, 2**16)
        except OSError:
            # Linux ends a terminal's output with an error.
            data = b""
        if not data:
            raise EOFError(self._output[-_KEPT_BYTES:].decode(errors="replace"))
        self._output = self._output[-_KEPT_BYTES:] + data
        return True
