import pytest

from roundtable_tui.config.paths import cache_folder
from roundtable_tui.providers.routes import Routes
from tests.support.mock_server import MockServer


@pytest.fixture
def server():
    with MockServer() as server:
        yield server


@pytest.fixture
async def make_routes(project):
    """A factory for `Routes`, which are closed after the test."""
    made = []

    def make(endpoints=None, agent_clis=None):
        routes = Routes(endpoints or {}, agent_clis or {}, cache_folder(), project)
        made.append(routes)
        return routes

    yield make
    for routes in made:
        await routes.aclose()


@pytest.fixture
def routes(make_routes):
    return make_routes()
