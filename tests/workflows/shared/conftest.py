import pytest

from tests.support.mock_server import MockServer
from tests.support.table import Seats, seat_table


@pytest.fixture
def server():
    with MockServer(Seats()) as server:
        seat_table(server, limits={"retries": 0})
        yield server
