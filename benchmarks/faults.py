"""Inject faults into seats, the implementer and the store."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

from roundtable_tui.config.paths import database_file
from tests.support.mock_server import Reply
from tests.support.repository import plan_reply
from tests.support.table import block, concern, proposals, task_of

_FAULT_RATE = 0.2
_RETRY_AT_ONCE = {"Retry-After": "0"}
# Each fault's relative frequency, and a function from the intended text to the faulty reply.
_FAULTS = (
    (2, lambda text: Reply(status=401, error="invalid key")),
    (8, lambda text: Reply(status=429, error="slow down", headers=_RETRY_AT_ONCE)),
    (8, lambda text: Reply(status=500, error="it broke", headers=_RETRY_AT_ONCE)),
    (2, lambda text: Reply(status=400, error="over the maximum context length")),
    (1, lambda text: Reply(body="<html>Sign in</html>")),
    (1, lambda text: Reply(text, error="overloaded")),
    (1, lambda text: Reply(text, cut=True)),
    (1, lambda text: Reply(text, unfinished=True)),
    (2, lambda text: Reply(text, finish="length")),
    (2, lambda text: Reply(reasoning=text)),
    (0.5, lambda text: Reply(text, keep_alive=True)),
    (1, lambda text: Reply(text * 20, chunk_size=2000, endless=True, interval=0.002)),
    (4, lambda text: Reply("I would rather not say.")),
)
# Depending on a counter, it fails, leaves a process behind, is slow, fails the check, or works.
IMPLEMENTER_SCRIPT = """
read count < "$HOME/count"; echo $((count + 1)) > "$HOME/count"
case $((count * count % 11)) in
  0) echo half >> work.txt; exit 1;;
  1) sleep 60 & echo more >> work.txt;;
  3) sleep 0.05; echo more >> work.txt;;
  4) echo more >> other.txt;;
  *) echo more >> work.txt;;
esac
"""


class FaultySeats:
    """A model's Nth answer depends on the seed alone, whatever the order of the calls."""

    def __init__(self, seed):
        self._seed = seed
        self._call_counts = Counter()
        # The model and vote of each ballot that was sent whole, by its unique reasoning.
        self.sent_ballots = {}

    def __call__(self, call):
        self._call_counts[call.model] += 1
        call_id = f"{self._seed}-{call.model}-{self._call_counts[call.model]}"
        rng = random.Random(call_id)
        task = task_of(call)
        vote = rng.choice("AAAAAAB")
        text = _make_reply_text(task, call_id, vote, rng)
        if rng.random() < _FAULT_RATE:
            weights, faults = zip(*_FAULTS, strict=True)
            [make_faulty_reply] = rng.choices(faults, weights)
            return make_faulty_reply(text)
        if task == "ballot":
            self.sent_ballots[call_id] = (call.model, vote)
        return Reply(text, chunk_size=40, interval=rng.choice([0, 0, 0.003]))


def _make_reply_text(task, call_id, vote, rng):
    concerns = [concern("A", "medium")] if rng.random() < 0.1 else []
    text_by_task = {
        "ballot": block(vote=vote, reasoning=call_id, concerns=concerns),
        "options": proposals(*(f"Option {call_id} {number}" for number in range(3))),
        "exchange": block(response=rng.choice(["mitigation", "objection"]), text="Back it up."),
        "review": block(accepted=rng.random() < 0.9, text="I have read it."),
        "plan": plan_reply(*["Write the file"] * rng.choice([1, 1, 2])),
        "likeness": block(scores=[{"a": 1, "b": 2, "score": rng.choice([0, 1])}]),
        "prose": "Use a queue." if vote == "A" else "Use a table.",
    }
    return text_by_task[task]


def break_store():
    """Make SQLite itself refuse every new event, with the error 'outage'."""
    _execute_sql(
        "CREATE TRIGGER IF NOT EXISTS outage BEFORE INSERT ON events "
        "BEGIN SELECT RAISE(FAIL, 'outage'); END"
    )


def repair_store():
    _execute_sql("DROP TRIGGER IF EXISTS outage")


def _execute_sql(statement):
    with closing(sqlite3.connect(database_file(), timeout=30)) as connection:
        connection.execute(statement)
