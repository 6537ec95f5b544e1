"""Crash reports and the debug log. `tests/cli` tests both through the real command."""

import logging
import stat
from pathlib import Path

import pytest

from roundtable_tui.diagnostics import (
    CALLS_LOGGER,
    FILES_KEPT_PER_KIND,
    log_calls_to_file,
    report_crash,
)

SECRETS = {"OTHER_API_KEY": "from-the-environment", "LAB_PASS": "from-the-settings"}
KEY_SHAPED = "sk-abcdefghijklmnopqrstuvwx"
TEXT_WITH_SECRETS = " ".join([*SECRETS.values(), KEY_SHAPED])
MASKED = "[redacted] [redacted] [redacted]"


@pytest.fixture(autouse=True)
def secrets(home, monkeypatch):
    (home / "config.yaml").write_text(
        "endpoints: {lab: {url: 'http://127.0.0.1:1/v1', key_env: LAB_PASS}}"
    )
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)


def report_path(message):
    return Path(message.partition("The traceback is in ")[2])


def test_a_report_has_the_chained_traceback_without_secrets_or_local_variables():
    def fail(local_variable):
        raise ValueError(TEXT_WITH_SECRETS) from KeyError("the cause")

    with pytest.raises(ValueError) as raised:
        fail("private".upper())
    message = report_crash(raised.value)
    report = report_path(message).read_text()
    assert f"ValueError('{MASKED}')" in message
    assert f"ValueError: {MASKED}" in report
    assert "in fail" in report and "the cause" in report
    assert "PRIVATE" not in report


def test_only_the_user_can_read_a_report(home):
    path = report_path(report_crash(ValueError()))
    assert path.is_relative_to(home)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_message_is_one_short_line_that_cannot_control_the_terminal():
    class MultilineError(Exception):
        def __repr__(self):
            return "\x1b[2J\n" + "word " * 1000

    message = report_crash(MultilineError())
    assert message.isprintable()
    assert message.count("word") < 100


def test_broken_settings_do_not_prevent_a_report(home):
    (home / "config.yaml").write_text("endpoints: [")
    path = report_path(report_crash(ValueError(SECRETS["OTHER_API_KEY"])))
    assert "ValueError: [redacted]" in path.read_text()


def test_old_reports_are_deleted_and_other_files_are_kept(home):
    folder = home / "logs"
    folder.mkdir()
    old_reports = [folder / f"crash-20200101-{number:06}-x.log" for number in range(30)]
    other_files = [folder / "debug-20190101-000000-x.log", folder / "notes.txt"]
    for file in old_reports + other_files:
        file.touch()
    newest = report_path(report_crash(ValueError()))
    kept_reports = old_reports[1 - FILES_KEPT_PER_KIND :]
    assert set(folder.iterdir()) == {newest, *kept_reports, *other_files}


def test_the_debug_log_takes_only_calls_and_masks_them(caplog):
    calls = logging.getLogger(CALLS_LOGGER)
    with log_calls_to_file() as path:
        calls.debug("request: %s", TEXT_WITH_SECRETS)
        assert not logging.getLogger("httpx").isEnabledFor(logging.INFO)
    calls.debug("too late")
    [line] = path.read_text().splitlines()
    assert line.endswith(f"request: {MASKED}")
    # caplog's handler is on the root logger, and would have received the record unmasked.
    assert caplog.records == []


def test_a_record_that_cannot_be_written_is_not_printed(capsys):
    with log_calls_to_file():
        logging.getLogger(CALLS_LOGGER).debug("%d", TEXT_WITH_SECRETS)
    assert capsys.readouterr() == ("", "")
