import pytest

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import LARGE, SMALL, AppUser, make_app, running_app
from tests.support.table import OPTIONS, Seats, ballot, block, concern, seat_table

SIZES = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


@pytest.fixture(autouse=True)
def _no_offers(monkeypatch):
    """Keeps the tests from looking for servers on this machine."""

    async def offers(_):
        return []

    monkeypatch.setattr("roundtable_tui.engine.engine.Engine.discover_models", offers)


async def answer(table, label):
    await table.wait_for_dialog("AskWhich")
    await table.choose_option(label)


async def test_a_switch_leaves_earlier_verdicts_and_an_open_veto(server, project):
    refusal = block(accepted=False, text="Not enough.")
    server.answer = Seats({"sam": ballot("B", concern("A"))}, review=refusal)
    async with running_app(
        "Which?", OPTIONS, choices=RunOptions(algorithm="security_first_veto")
    ) as table:
        await table.wait_for_dialog("Escalation")
        await table.wait_for_text("Take nightly backups.", "Not enough.")
        await table.press("escape")
        before, calls = table.topic.rounds[0].verdict, len(server.calls)
        await table.send("/whatif comprehensive_synthesis")
        await table.wait_for_text("Recorded: security_first_veto", "It would be deferred")
        await table.press("escape")
        await table.send("/whatif")
        await table.wait_for_text("expert_weighting", "≠ differs")
        await table.press("escape")
        await table.send("/algorithm")
        await table.wait_for_dialog("AlgorithmPicker")
        await table.choose_option("democratic_majority")
        await answer(table, "this session")
        await table.wait_for_text("/continue starts one")
        await table.send("/spec")
        await table.wait_for_text("1 of 1 result would change")
        await table.press("s")
        await table.wait_for_dialog("AskText")
        await table.press("enter")
        await table.wait_until((project / "SPEC.md").exists)
        await table.press("escape")
        assert len(server.calls) == calls
        await table.send("/continue")
        await table.wait_until(lambda: len(table.topic.rounds) == 2 and table.topic.verdict)
        old, new = (round.verdict for round in table.topic.rounds)
        assert old == before
        assert (new.algorithm, new.outcome) == ("democratic_majority", "halted")


async def test_a_deferred_decision_keeps_every_position(server):
    server.answer = Seats({"sam": "B", "robin": "C"})
    choices = RunOptions(algorithm="comprehensive_synthesis")
    async with running_app("Which?", OPTIONS, choices=choices) as table:
        await table.wait_for_text("Deferred")
        await table.wait_until_idle()
        await table.send("/read")
        await table.wait_for_text("Positions", *OPTIONS)


async def test_a_lacking_panel_is_seated_and_saved_before_the_first_question(server):
    seat_table(server, {"data": ["jordan"]})
    async with running_app() as table:
        await table.send("/algorithm security_first_veto")
        await answer(table, "save it")
        await table.wait_for_text("will judge")
        await table.send("Which?")
        await table.wait_for_text("Decided")
        assert table.topic.verdict.algorithm == "security_first_veto"
        assert list(table.session.table.panels) == list(load_constitution().panels)
    assert load_constitution().algorithm().name == "security_first_veto"


async def test_a_lacking_panel_is_offered_at_the_start(server):
    seat_table(server, {"data": ["jordan"]})
    choices = RunOptions(algorithm="security_first_veto")
    async with running_app("Which?", OPTIONS, choices=choices) as table:
        await answer(table, "Seat them")
        await table.wait_until_idle()
        assert list(table.topic.verdict.panels) == ["data", "security"]


async def test_a_copy_is_edited_and_loaded_again(server, project):
    async with running_app(size=SMALL) as table:
        await table.send("/algorithm")
        await table.wait_for_dialog("AlgorithmPicker")
        await table.press("e")
        await table.wait_for_dialog("AskText")
        await table.press("enter")
        await table.wait_for_text("›   my_democratic_majority")
        own = "consensus_algorithm: {name: '[b red]法', description: '[@click=x]y[/]'}"
        (project / "my_democratic_majority.yaml").write_text(own)
        await table.press("o")
        await table.wait_for_dialog("AskText")
        await table.press("enter")
        await table.wait_for_text("[b red]法", "[@click=x]y[/]")


async def test_seats_are_changed_and_sit_at_once(server):
    async with running_app(size=SMALL) as table:
        await table.send("/seats")
        await table.wait_for_dialog("SeatsEditor")
        await table.press("d", "p")
        await table.wait_for_dialog("SeatForm")
        await table.press(*"law", "tab", "down", "tab", "tab", *"Robin", "enter")
        await table.wait_for_text("'Robin' is taken")
        await table.press("a", "enter")
        await table.wait_for_text("not saved yet", "LAW")
        await table.press("s")
        await table.wait_for_text("are saved")
        seats = [(seat.panel, seat.name, seat.model) for seat in table.session.table.seats]
    assert [panel for panel, *_ in seats] == ["data", "product", "law"]
    assert seats[-1] == ("law", "Robina", "lab/jordan")


def scene(ready, command, dialog, *keys):
    async def play(pilot):
        table = AppUser(pilot)
        await table.wait_for_text(ready)
        await table.wait_for_frame()
        await table.send(command)
        await table.wait_for_dialog(dialog)
        await table.press(*keys)
        await table.wait_for_frame()

    return play


@SIZES
def test_picker(snap_compare, server, size, monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda _: 1)
    server.answer = Seats({"sam": ballot("B", concern("A"))})
    play = scene("Decided", "/algorithm", "AlgorithmPicker", "down", "down")
    assert snap_compare(make_app("Which database?", OPTIONS), terminal_size=size, run_before=play)


@SIZES
def test_fifty_seats(snap_compare, server, size):
    panels = {f"panel{p}": [f"seat{p}{n}" for n in range(8)] for p in range(6)}
    seat_table(server, {"情報セキュリティ": ["山田太郎", "[b]featherstonehaugh-smythe"], **panels})
    play = scene("What should", "/seats", "SeatsEditor", "down")
    assert snap_compare(make_app(), terminal_size=size, run_before=play)


async def test_the_demo_seats_nobody_who_has_no_script():
    async with running_app(demo=True) as table:
        await table.wait_for_dialog("Escalation")
        await table.press("escape")
        await table.send("/algorithm healthcare_compliance_first")
        await table.wait_for_text("The demo has no compliance panel")
