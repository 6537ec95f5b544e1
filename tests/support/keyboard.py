"""Run the real command on a pseudo-terminal."""

import os
import pty
import subprocess

from tests.support.table import command_line


def run_on_terminal(*args, typed):
    """Type ahead, and return the command's exit status and everything that the terminal showed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command_line(*args), stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        os.write(ours, typed.encode())
        output = b""
        try:
            while data := os.read(ours, 4096):
                output += data
        except OSError:
            pass  # Linux ends a terminal's output with an error.
        finally:
            os.close(ours)
    assert_no_crash(output)
    return child.returncode, output.decode()


def assert_no_crash(output):
    assert b"Traceback" not in output, output.decode()
    assert b"Roundtable itself failed" not in output, output.decode()
