import pytest

from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store


@pytest.fixture
async def store():
    async with Store(database_file()) as open_store:
        yield open_store
