import pytest

from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import LARGE, SMALL, running_app
from tests.support.mock_server import Reply
from tests.support.table import OPTIONS, Seats, ballot, block, concern, proposals

VETO = RunOptions(algorithm="security_first_veto")


def objecting(**votes):
    """A leads, and Sam's concern about it is never settled."""
    refusal = block(response="objection", text="It will not happen.")
    return Seats({"sam": ballot("B", concern("A")), **votes}, exchange=refusal)


@pytest.fixture(autouse=True)
def _objecting(server):
    server.answer = objecting()


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_the_demo_ends_in_a_call_that_the_keys_alone_can_make(size):
    async with running_app(demo=True, size=size) as table:
        await table.wait_for_dialog("Escalation")
        await table.wait_for_text("Your call · scripted", "Defer")
        await table.press("down", "down", "enter")
        await table.wait_for_text("A lost tablet", "Enter decides for B")
        await table.press("enter")
        await table.wait_for_text("Decided by you: B", " scripted ")


async def test_the_bell_rings_and_the_evidence_is_shown(monkeypatch):
    rings = []
    monkeypatch.setattr("textual.app.App.bell", lambda app: rings.append(app))
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_dialog("Escalation")
        await table.wait_for_text("Sam: B fits best.", "2 of 3 panels", "It will not happen.")
    assert len(rings) == 1


async def test_writing_an_answer_of_ones_own():
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_dialog("Escalation")
        await table.choose_option("Write your own")
        await table.send("")
        await table.wait_for_text("is empty")
        await table.send("Keep the spreadsheet")
        await table.wait_for_text("Decided by you: D · Keep the spreadsheet")


@pytest.mark.parametrize("guidance", ["", "Think of the backups"])
async def test_asking_for_another_round(server, guidance):
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_dialog("Escalation")
        server.answer = objecting(jordan="B", robin="B")
        await table.choose_option("another round")
        await table.send(guidance)
        await table.wait_for_text("Decided: B")
    assert ("backups" in server.calls[-1].prompt) == bool(guidance)


async def test_deferring_and_deciding_later():
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_dialog("Escalation")
        await table.choose_option("Defer")
        await table.send("")
        await table.wait_for_text("You deferred the decision")
        await table.send("/decide")
        await table.wait_for_dialog("Escalation")
        await table.choose_option("Choose C")
        await table.send("")
        await table.wait_for_text("Decided by you: C")


async def test_a_veto_is_overridden_only_with_a_written_reason():
    async with running_app("Which?", OPTIONS, choices=VETO) as table:
        await table.wait_for_dialog("Escalation")
        await table.wait_for_text("Halted by a veto", "overrides a veto by security")
        await table.choose_option("Choose A")
        await table.send("  ")
        await table.wait_for_text("only with a written reason")
        assert table.topic.ruling is None
        await table.send("The data is a cache")
        await table.wait_for_text("Decided by you: A")
        assert table.topic.ruling.reason == "The data is a cache"


async def test_it_can_be_put_aside_and_it_comes_back_after_a_restart(server):
    async with running_app("Which?", OPTIONS, choices=VETO) as table:
        await table.wait_for_dialog("Escalation")
        await table.choose_option("Choose B")
        await table.press("escape")
        assert table.dialog == "Escalation"
        await table.press("escape")
        await table.wait_for_text("F2 or /decide")
        await table.press("ctrl+t", "escape")
        await table.wait_for_frame()
        assert table.dialog == "Live"
        await table.press("f2")
        await table.wait_for_dialog("Escalation")
    calls = len(server.calls)
    async with running_app(resume=table.app.driver.open_executor.id) as table:
        await table.wait_for_dialog("Escalation")
        await table.choose_option("Choose B")
        await table.send("")
        await table.wait_for_text("Decided by you: B")
    assert len(server.calls) == calls


async def test_keys_that_were_being_typed_cannot_answer_it_and_are_kept(server, hold):
    server.answer = objecting(robin=Reply(ballot("A"), hold=hold))
    async with running_app("Which?", OPTIONS) as table:
        await table.press(*"I was ")
        hold.set()
        await table.wait_for_dialog("Escalation")
        await table.press(*"about 1", "enter", "enter", "enter")
        await table.wait_for_frame()
        assert table.dialog == "Escalation"
        assert table.topic.needs_user
        assert table.app.live.prompt.text == "I was about 1"
    assert "Not sent: I was about 1" in table.app.parting


async def test_it_waits_until_the_person_has_finished_reading(server, hold):
    server.answer = objecting(robin=Reply(ballot("A"), hold=hold))
    async with running_app("Which?", OPTIONS) as table:
        await table.press("ctrl+t")
        hold.set()
        await table.wait_for_text("The table needs your decision")
        assert table.dialog == "Transcript"
        await table.press("escape")
        await table.wait_for_dialog("Escalation")


async def test_clarifying_questions_are_asked_and_answered(server):
    server.answer = Seats(options=[block(questions=["How many rows?"]), proposals(*OPTIONS)])
    async with running_app("Which?") as table:
        await table.wait_for_dialog("Escalation")
        await table.wait_for_text("1. How many rows?")
        await table.choose_option("Answer")
        await table.send("Ten million")
        await table.wait_for_text("Decided: A")
    assert "Ten million" in server.calls[-1].prompt
