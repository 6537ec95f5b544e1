import pytest

from roundtable_tui.config.paths import cache_folder
from roundtable_tui.providers.routes import Routes
from tests.support.mock_server import MockServer


@pytest.fixture
def server():
    with MockServer() as server:
        yield server


@pytest.fixture
async def routes_to(project):
    """Makes routes, and closes them after the test."""
    made = []

    def make(endpoints=None, harnesses=None):
        made.append(Routes(endpoints or {}, harnesses or {}, cache_folder(), project))
        return made[-1]

    yield make
    for routes in made:
        await routes.aclose()


@pytest.fixture
def routes(routes_to):
    return routes_to()
