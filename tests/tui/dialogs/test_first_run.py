import pytest
import yaml

from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import load_settings
from tests.support.app import SMALL, running_app
from tests.support.table import OPTIONS


@pytest.fixture(autouse=True)
def _no_model(server, project):
    (project / "roundtable.yaml").unlink()
    endpoints = {name: {"url": server.url} for name in ("ollama", "lmstudio")}
    settings_file().write_text(yaml.safe_dump({"endpoints": endpoints}))


async def test_nothing_is_spent_until_a_model_is_chosen_and_the_choice_is_saved(server):
    async with running_app("Which?", size=SMALL) as table:
        await table.wait_for_text("ollama/m", "11 calls", "GB download")
        await table.press("enter")
        await table.wait_for_frame()
        assert (table.dialog, server.calls) == ("FirstRun", [])
        await table.choose_option("ollama/m")
        await table.wait_for_text("Decided")
    assert len(server.calls) == 11
    assert load_settings().model == "ollama/m"


async def test_any_seat_can_be_typed(server):
    async with running_app(options=OPTIONS) as table:
        await table.wait_for_text("takes 5 calls")
        await table.choose_option("Type a seat")
        await table.send("http://127.0.0.1/v1")
        await table.wait_for_text("is not a seat")
        table.app.focused.clear()
        await table.send("lmstudio/other")
        await table.wait_for_text(
            "What should the table decide?", "lmstudio/other", "agreement means less"
        )


async def test_the_demo_is_offered_and_saves_no_model():
    async with running_app() as table:
        await table.wait_for_dialog("FirstRun")
        await table.choose_option("scripted debate")
        await table.wait_for_dialog("Escalation")
    assert load_settings().model is None


async def test_when_the_embedded_model_cannot_be_had_the_question_goes_on_with_another(server):
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_dialog("FirstRun")
        await table.choose_option("Type a seat")
        await table.send("local:missing.gguf")
        await table.wait_for_text("Choose another model", "There is no file")
        failed = table.app.driver.open_executor.id
        await table.choose_option("ollama/m")
        await table.wait_for_text("Decided")
        assert table.app.driver.open_executor.id != failed
        assert (table.topic.question, len(server.calls)) == ("Which?", 5)
    assert load_settings().model == "ollama/m"
