import os
import threading

import pytest

from tests.support.mock_server import MockServer
from tests.support.table import Seats, seat_table


@pytest.fixture
def server():
    """Sam, Jordan and Robin at the table, all for A."""
    with MockServer(Seats()) as server:
        seat_table(server)
        yield server


@pytest.fixture(scope="session")
def snapshot_folder():
    return os.environ["TEXTUAL_SNAPSHOT_TEMPDIR"]


@pytest.fixture(autouse=True)
def _keep_snapshot_folder(snapshot_folder, home, monkeypatch):
    """The scratch environment drops the variable that the snapshot plugin needs."""
    monkeypatch.setenv("TEXTUAL_SNAPSHOT_TEMPDIR", snapshot_folder)


@pytest.fixture
def hold():
    """A reply that is given this stays unfinished until it is set."""
    return threading.Event()


@pytest.fixture(autouse=True)
def native_clipboard(monkeypatch):
    """Keeps the tests off the real clipboard."""
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    return copied
