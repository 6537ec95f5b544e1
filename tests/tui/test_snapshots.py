from dataclasses import replace

import pytest

from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import LARGE, SMALL, AppUser, make_app
from tests.support.mock_server import Reply
from tests.support.table import OPTIONS, Seats, block, concern, seat_table, write_settings

pytestmark = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
QUESTION = "Which database should hold the orders?"
PANELS = {"security": ["sam", "noor"], "data": ["jordan"], "ux": ["alex"], "product": ["robin"]}
ARGUMENT = "Orders need **transactions** across several rows, and the team knows how to run it. "


def vote(option, *concerns):
    reasoning = f"{option} costs least to run."
    return block(
        ARGUMENT * 2, vote=option, confidence="high", reasoning=reasoning, concerns=concerns
    )


@pytest.fixture
def seat(server, monkeypatch):
    """Seats the table. Its seed and usage are fixed, so that neither varies a snapshot."""
    monkeypatch.setattr("secrets.randbits", lambda _: 1)

    def seat(votes, panels=PANELS, **settings):
        usual = {name: vote("A") for names in panels.values() for name in names}
        seats = Seats(usual | votes, exchange=block(response="objection", text="It is backed up."))

        def answer(call):
            reply = seats(call)
            return replace(Reply(reply) if isinstance(reply, str) else reply, usage=(900, 100))

        server.answer = answer
        seat_table(server, panels, **settings)

    return seat


@pytest.fixture
def matches(snap_compare, size):
    """Whether the screen is as recorded, after each step: text to wait for, or a list of keys."""

    def matches(app, *steps):
        async def play(pilot):
            person = AppUser(pilot)
            for step in steps:
                await (person.wait_for_text(step) if isinstance(step, str) else person.press(*step))
                await person.wait_for_frame()

        return snap_compare(app, terminal_size=size, run_before=play)

    return matches


def test_first_run(matches, server, project):
    (project / "roundtable.yaml").unlink()
    local = {name: {"url": server.url} for name in ("ollama", "lmstudio")}
    write_settings(server, model=None, endpoints=local)
    assert matches(make_app(), "ollama/m", ["down"])


def test_empty_table(matches, seat):
    seat({})
    assert matches(make_app(), "What should")


def test_live_round(matches, seat, hold):
    writing = Reply([ARGUMENT + "So far"], hold=hold)
    failing = Reply(status=400, error="no such model")
    seat({"sam": writing, "noor": vote("B", concern("A", "low")), "alex": failing})
    assert matches(make_app(QUESTION, OPTIONS), "3 of 5 in", "far▍", "1 failed")


def test_verdict(matches, seat):
    seat({"alex": vote("B", concern("A", "low"))})
    assert matches(make_app(QUESTION, OPTIONS), "Decided")


def test_long_names_and_cjk_in_the_light_theme(matches, seat):
    panels = {"情報セキュリティと法令遵守": ["山田太郎"], "data": ["bartholomew-featherstonehaugh"]}
    seat(
        {"山田太郎": block("整合性が最も重要です。" * 9, vote="A")},
        panels,
        theme="roundtable-light",
    )
    assert matches(make_app("注文をどこに保存すべきですか？", OPTIONS), "Decided")


def test_veto(matches, seat):
    seat({"sam": vote("B", concern("A")), "noor": vote("B")})
    app = make_app(QUESTION, OPTIONS, choices=RunOptions(algorithm="security_first_veto"))
    assert matches(app, "Write your own answer", ["down"])


def test_reader(matches, seat):
    seat({"sam": block(f"## Why\n\n{ARGUMENT}\n\n- `SERIALIZABLE`\n- backups", vote="A")})
    assert matches(make_app(QUESTION, OPTIONS), "Decided", ["tab", "enter"], "1 of 1")


def test_transcript(matches, seat):
    seat({}, {"data": ["jordan"]})
    assert matches(make_app(QUESTION, OPTIONS), "Decided", ["ctrl+t"], "following")
