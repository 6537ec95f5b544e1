"""Run the real command in this process, which is much quicker than starting another."""

from click.testing import CliRunner

from roundtable_tui.cli.main import roundtable


def run_in_process(*arguments, input=None):
    """Return click's result, with `exit_code`, `stdout` and `stderr`."""
    done = CliRunner().invoke(roundtable, arguments, input=input, catch_exceptions=False)
    assert "Roundtable itself failed" not in done.stderr, done.stderr
    return done
