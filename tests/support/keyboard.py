"""The real command on a terminal of its own."""

import os
import pty
import subprocess

from tests.support.table import command_line


def run_on_terminal(*args, typed):
    """Its exit status, and all that the terminal showed. The lines are typed ahead."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command_line(*args), stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while data := os.read(ours, 4096):
                shown += data
        except OSError:
            pass  # Linux ends a terminal's output with an error.
        finally:
            os.close(ours)
    assert b"Traceback" not in shown, shown.decode()
    return child.returncode, shown.decode()
