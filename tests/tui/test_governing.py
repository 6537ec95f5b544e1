"""Changing the algorithm and the seats from inside the app."""

import pytest

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import LARGE, SMALL, AppUser, make_app, running_app
from tests.support.mock_server import Reply
from tests.support.table import OPTIONS, Seats, ballot, block, concern, seat_table

SIZES = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


@pytest.fixture(autouse=True)
def _no_model_discovery(monkeypatch):
    """Keep the tests from looking for servers on this machine."""

    async def find_nothing(_):
        return []

    monkeypatch.setattr("roundtable_tui.engine.engine.Engine.discover_models", find_nothing)


async def answer_question(user, label):
    await user.wait_for_dialog("AskWhich")
    await user.choose_option(label)


async def test_a_switch_leaves_earlier_verdicts_and_an_open_veto(server, project):
    refusal = block(accepted=False, text="Not enough.")
    server.answer = Seats({"sam": ballot("B", concern("A"))}, review=refusal)
    async with running_app(
        "Which?", OPTIONS, choices=RunOptions(algorithm="security_first_veto")
    ) as user:
        await user.wait_for_dialog("Escalation")
        await user.wait_for_text("Take nightly backups.", "Not enough.")
        await user.press("escape")
        first_verdict = user.topic.rounds[0].verdict
        call_count = len(server.calls)
        await user.send("/whatif comprehensive_synthesis")
        await user.wait_for_text("Recorded: security_first_veto", "It would be deferred")
        await user.press("escape")
        await user.send("/whatif")
        await user.wait_for_text("expert_weighting", "differs")
        await user.press("escape")
        await user.send("/algorithm")
        await user.wait_for_dialog("AlgorithmPicker")
        await user.choose_option("democratic_majority")
        await answer_question(user, "this session")
        await user.wait_for_text("/continue starts one")
        await user.send("/spec")
        await user.wait_for_text("1 of 1 result would change")
        await user.press("s")
        await user.wait_for_dialog("AskText")
        await user.press("enter")
        await user.wait_until((project / "SPEC.md").exists)
        await user.press("escape")
        assert len(server.calls) == call_count
        await user.send("/continue")
        await user.wait_until(lambda: len(user.topic.rounds) == 2 and user.topic.verdict)
        old, new = (round.verdict for round in user.topic.rounds)
        assert old == first_verdict
        assert (new.algorithm, new.outcome) == ("democratic_majority", "halted")


async def test_a_deferred_decision_keeps_every_position(server):
    server.answer = Seats({"sam": "B", "robin": "C"})
    choices = RunOptions(algorithm="comprehensive_synthesis")
    async with running_app("Which?", OPTIONS, choices=choices) as user:
        await user.wait_for_text("Deferred")
        await user.wait_until_idle()
        await user.send("/read")
        await user.wait_for_text("POSITIONS", *OPTIONS)


async def test_a_missing_panel_is_seated_and_saved_before_the_first_question(server):
    seat_table(server, {"data": ["jordan"]})
    async with running_app() as user:
        await user.send("/algorithm security_first_veto")
        await answer_question(user, "save it")
        await user.wait_for_text("will judge")
        await user.send("Which?")
        await user.wait_for_text("Decided")
        assert user.topic.verdict.algorithm == "security_first_veto"
        assert list(user.session.table.panels) == list(load_constitution().panels)
    assert load_constitution().algorithm().name == "security_first_veto"


async def test_a_missing_panel_is_offered_at_the_start(server):
    seat_table(server, {"data": ["jordan"]})
    choices = RunOptions(algorithm="security_first_veto")
    async with running_app("Which?", OPTIONS, choices=choices) as user:
        await answer_question(user, "Seat them")
        await user.wait_until_idle()
        assert list(user.topic.verdict.panels) == ["data", "security"]


async def test_a_copy_is_edited_and_loaded_again(server, project):
    async with running_app(size=SMALL) as user:
        await user.send("/algorithm")
        await user.wait_for_dialog("AlgorithmPicker")
        await user.press("e")
        await user.wait_for_dialog("AskText")
        await user.press("enter")
        await user.wait_for_text("›   my_democratic_majority")
        edited = "consensus_algorithm: {name: '[b red]法', description: '[@click=x]y[/]'}"
        (project / "my_democratic_majority.yaml").write_text(edited)
        await user.press("o")
        await user.wait_for_dialog("AskText")
        await user.press("enter")
        await user.wait_for_text("[b red]法", "[@click=x]y[/]")


async def test_seats_are_changed_and_used_at_once(server):
    async with running_app(size=SMALL) as user:
        await user.send("/seats")
        await user.wait_for_dialog("SeatsEditor")
        await user.press("d", "p")
        await user.wait_for_dialog("SeatForm")
        await user.press(*"law", "tab", "down", "tab", "tab", *"Robin", "enter")
        await user.wait_for_text("'Robin' is taken")
        await user.press("a", "enter")
        await user.wait_for_text("not saved yet", "LAW")
        await user.press("s")
        await user.wait_for_text("are saved")
        seats = [(seat.panel, seat.name, seat.model) for seat in user.session.table.seats]
    assert [panel for panel, *_ in seats] == ["data", "product", "law"]
    assert seats[-1] == ("law", "Robina", "lab/jordan")


def open_dialog_after(ready, command, dialog, *keys):
    """Return a snapshot script: wait for the text `ready`, open a dialog, and press keys."""

    async def play(pilot):
        user = AppUser(pilot)
        await user.wait_for_text(ready)
        await user.wait_until(lambda: not user.app.driver.is_busy)
        await user.wait_for_frame()
        await user.send(command)
        await user.wait_for_dialog(dialog)
        await user.press(*keys)
        await user.wait_for_frame()

    return play


@SIZES
def test_picker(snap_compare, server, size, monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda _: 1)
    seats = Seats({"sam": ballot("B", concern("A"))})
    server.answer = lambda call: Reply(seats(call), usage=(900, 100))
    play = open_dialog_after("5 calls", "/algorithm", "AlgorithmPicker", "down", "down")
    assert snap_compare(make_app("Which database?", OPTIONS), terminal_size=size, run_before=play)


@SIZES
def test_fifty_seats(snap_compare, server, size):
    panels = {f"panel{panel}": [f"seat{panel}{n}" for n in range(8)] for panel in range(6)}
    seat_table(server, {"情報セキュリティ": ["山田太郎", "[b]featherstonehaugh-smythe"], **panels})
    play = open_dialog_after("What should", "/seats", "SeatsEditor", "down")
    assert snap_compare(make_app(), terminal_size=size, run_before=play)


async def test_the_demo_seats_nobody_who_has_no_script():
    async with running_app(demo=True) as user:
        await user.wait_for_dialog("Escalation")
        await user.press("escape")
        await user.send("/algorithm healthcare_compliance_first")
        await user.wait_for_text("The demo has no compliance panel")
