"""The real command, on a terminal of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from roundtable_tui.config.paths import settings_file
from tests.support.mock_server import wait_until
from tests.support.table import command_line, roundtable

pty = pytest.importorskip("pty")
AGENT = "import os, time; open({!r}, 'a').write(f'{{os.getpid()}} '); time.sleep(60)"


class Terminal:
    def __init__(self, *args, **environment):
        self.near, far = pty.openpty()
        self.output = b""
        self.process = subprocess.Popen(
            command_line(*args), stdin=far, stdout=far, stderr=far, env=os.environ | environment
        )
        os.close(far)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):
            while data := os.read(self.near, 65536):
                self.output += data

    def end(self):
        try:
            status = self.process.wait(30)
        finally:
            self.process.kill()
        self._reader.join()
        os.close(self.near)
        assert b"Traceback" not in self.output
        return status


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("way", [b"\x03", b"\x11", signal.SIGTERM, signal.SIGHUP])
def test_every_way_out_keeps_the_session_and_ends_the_agents(home, way):
    pids = home / "pids"
    pids.touch()
    command = [sys.executable, "-c", AGENT.format(str(pids))]
    settings_file().write_text(
        f"model: mine\nharnesses:\n  mine:\n    command: {json.dumps(command)}\n"
    )
    terminal = Terminal("Which one?", "--option", "x", "--option", "y")
    wait_until(lambda: pids.read_text())
    if isinstance(way, bytes):
        os.write(terminal.near, way)
    else:
        terminal.process.send_signal(way)
    assert terminal.end() == 0
    assert not any(is_alive(int(pid)) for pid in pids.read_text().split())
    assert way == signal.SIGHUP or b"roundtable resume" in terminal.output
    assert '"paused"' in roundtable("sessions", "list", "--json").stdout


def test_an_unknown_session_is_an_error_and_no_traceback():
    terminal = Terminal("resume", "zzzzzz")
    assert terminal.end() == 2
    assert b"zzzzzz" in terminal.output


def test_no_color_leaves_only_greys():
    terminal = Terminal("demo", NO_COLOR="1", COLORTERM="truecolor")
    wait_until(lambda: b"thinking" in terminal.output)
    os.write(terminal.near, b"\x11")
    terminal.end()
    colors = set(re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)", terminal.output))
    assert colors
    assert all(red == green == blue for red, green, blue in colors)


def test_the_first_frame_needs_nothing_heavy():
    heavy = {"httpx", "litellm", "pyperclip", "textual.widgets._markdown"}
    code = f"import sys, roundtable_tui.tui.app; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
