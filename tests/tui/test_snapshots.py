"""Snapshots of a live debate, at two terminal sizes."""

from dataclasses import replace

import pytest

from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import IDLE, LARGE, SMALL, make_app
from tests.support.looking import READ, SEARCH, look, write_project
from tests.support.mock_server import Reply
from tests.support.table import OPTIONS, Seats, block, concern, seat_table, write_settings

pytestmark = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
QUESTION = "Which database should hold the orders?"
PANELS = {"security": ["sam", "noor"], "data": ["jordan"], "ux": ["alex"], "product": ["robin"]}
ARGUMENT = "Orders need **transactions** across several rows, and the team knows how to run it. "
OBJECTION = block(response="objection", text="It is backed up.")
MITIGATION = block(response="mitigation", text="Take nightly backups, and test a restore monthly.")
REFUSAL = block(accepted=False, text="A day of orders could still be lost.")
WRITE_UP = """\
**Keep the orders in PostgreSQL.** An order, its lines and its payment must change together, and \
the team already runs it. Nothing that we know of needs more than one primary for three years.

## Why not the others
- *MongoDB* has transactions, but the finance reports join five collections.
- *SQLite* has one writer, and checkout runs on four hosts.

## What it costs
Every change of schema needs a migration, and `orders` must be partitioned by month once it passes \
about 200 million rows.

## First steps
1. Create `orders`, `order_lines` and `payments`, with foreign keys.
2. Run checkout at `SERIALIZABLE`, and retry on a conflict.
3. Restore last night's backup to staging, and time it.
"""
SEAT_ANSWER = """\
Because a lost disk would lose orders that customers have **paid for**. MongoDB's replica sets \
survive that out of the box.

I would change my vote for a standby in a second zone, with `synchronous_commit` on.
"""


def vote(option, *concerns):
    reasoning = f"{option} costs least to run."
    return block(
        ARGUMENT * 2, vote=option, confidence="high", reasoning=reasoning, concerns=concerns
    )


@pytest.fixture
def set_up_table(server, monkeypatch):
    """Return a function that sets up the table. The seed and usage are fixed, to be repeatable."""
    monkeypatch.setattr("secrets.randbits", lambda _: 1)

    def set_up_table(votes, panels=PANELS, exchange=OBJECTION, write_up=WRITE_UP, **settings):
        default_votes = {name: vote("A") for names in panels.values() for name in names}
        seats = Seats(
            default_votes | votes,
            exchange=exchange,
            review=REFUSAL,
            write_up=write_up,
            conversation=SEAT_ANSWER,
        )

        def answer(call):
            reply = seats(call)
            if isinstance(reply, str):
                reply = Reply(reply)
            return replace(reply, usage=(900, 100))

        server.answer = answer
        seat_table(server, panels, **settings)

    return set_up_table


def test_first_run(matches_snapshot, server, project):
    (project / "roundtable.yaml").unlink()
    local = {name: {"url": server.url} for name in ("ollama", "lmstudio")}
    write_settings(server, model=None, endpoints=local)
    assert matches_snapshot(make_app(), "ollama/m", ["down"])


def test_first_run_with_several_makers(matches_snapshot, server, project, monkeypatch):
    (project / "roundtable.yaml").unlink()
    local = {name: {"url": server.url} for name in ("ollama", "lmstudio")}
    write_settings(server, model=None, endpoints=local)
    server.models = []
    for maker in ("ANTHROPIC", "OPENAI", "GEMINI"):
        monkeypatch.setenv(f"{maker}_API_KEY", "not-a-key")
    assert matches_snapshot(make_app(), "A table of 3", ["down"])


def test_empty_table(matches_snapshot, set_up_table):
    set_up_table({})
    assert matches_snapshot(make_app(), "What should")


def test_live_round(matches_snapshot, set_up_table, hold):
    writing = Reply([ARGUMENT + "So far"], hold=hold)
    failing = Reply(status=400, error="no such model")
    set_up_table({"sam": writing, "noor": vote("B", concern("A", "low")), "alex": failing})
    assert matches_snapshot(make_app(QUESTION, OPTIONS), "3 of 5 in", "far▍", "1 failed")


def test_verdict(matches_snapshot, set_up_table):
    set_up_table({"alex": vote("B", concern("A", "low"))})
    assert matches_snapshot(make_app(QUESTION, OPTIONS, write_up=False), "Decided")


def test_write_up(matches_snapshot, set_up_table):
    set_up_table({"sam": vote("B", concern("A")), "noor": vote("B")}, exchange=MITIGATION)
    assert matches_snapshot(make_app(QUESTION, OPTIONS), IDLE)


def test_a_seats_answer(matches_snapshot, set_up_table):
    set_up_table({"sam": vote("B", concern("A")), "noor": vote("B")}, exchange=MITIGATION)
    keys = [*"Sam, why?", "enter"]
    assert matches_snapshot(make_app(QUESTION, OPTIONS), IDLE, keys, "second zone", IDLE)


def test_verdict_with_something_unseen_and_a_caveat(matches_snapshot, set_up_table, project):
    (project / "schema.sql").write_text("")
    set_up_table({"sam": vote("B", concern("A")), "noor": vote("B")}, exchange=MITIGATION)
    app = make_app(QUESTION, OPTIONS, files=["schema.sql"], write_up=False)
    assert matches_snapshot(app, "Decided", "Unseen     schema.sql", "require its sign-off.)")


def test_override(matches_snapshot, set_up_table):
    set_up_table({"sam": vote("B", concern("A")), "noor": vote("B")}, exchange=MITIGATION)
    app = make_app(QUESTION, OPTIONS, choices=RunOptions(algorithm="security_first_veto"))
    assert matches_snapshot(app, "without the conditions", ["down", "enter"], "KEPT AS CONDITIONS")


def test_long_names_and_cjk_in_the_light_theme(matches_snapshot, set_up_table):
    panels = {"情報セキュリティと法令遵守": ["山田太郎"], "data": ["bartholomew-featherstonehaugh"]}
    set_up_table(
        {"山田太郎": block("整合性が最も重要です。" * 9, vote="A")},
        panels,
        write_up="**PostgreSQL** に保存します。" + "注文と支払いは同時に更新します。" * 3,
        theme="roundtable-light",
    )
    assert matches_snapshot(make_app("注文をどこに保存すべきですか？", OPTIONS), IDLE)


def test_veto(matches_snapshot, set_up_table):
    set_up_table({"sam": vote("B", concern("A")), "noor": vote("B")})
    app = make_app(QUESTION, OPTIONS, choices=RunOptions(algorithm="security_first_veto"))
    assert matches_snapshot(app, "Write your own answer", ["down"])


def test_reader(matches_snapshot, set_up_table):
    set_up_table({"sam": block(f"## Why\n\n{ARGUMENT}\n\n- `SERIALIZABLE`\n- backups", vote="A")})
    app = make_app(QUESTION, OPTIONS, write_up=False)
    assert matches_snapshot(app, "Decided", ["tab", "enter"], "1 of 1")


def test_transcript(matches_snapshot, set_up_table):
    set_up_table({}, {"data": ["jordan"]})
    assert matches_snapshot(make_app(QUESTION, OPTIONS), IDLE, ["ctrl+t"], "following")


def test_consent_question(matches_snapshot, set_up_table, project):
    set_up_table({})
    write_project(project)
    steps = ("democratic_majority", [*"Why?", "enter"], "May the seats read")
    assert matches_snapshot(make_app(read=None), *steps)


def test_seats_that_read(matches_snapshot, set_up_table, server, project, hold):
    set_up_table({})
    write_project(project)
    batch = look({"read": "src/client.py"}, {"list": "src"}, {"read": "src/retry.py"})
    replies = {
        "sam": [SEARCH, batch, Reply(hold=hold)],
        "jordan": [READ, Reply("The client waits 4711 seconds, so ", hold=hold)],
        "robin": [SEARCH, Reply('One more file.\n```json\n{"look": [{"rea', hold=hold)],
    }

    def answer(call):
        reply = replies.get(call.model, [vote("A")])[len(call.turns) // 2]
        return replace(Reply(reply) if isinstance(reply, str) else reply, usage=(900, 100))

    server.answer = answer
    app = make_app(QUESTION, OPTIONS, read=True)
    assert matches_snapshot(app, "6 calls", "is refused", "seconds, so", "One more file")
