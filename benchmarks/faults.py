"""Seats and an implementer that go wrong at random, and a ledger of the ballots that they gave."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

from roundtable_tui.config.paths import database_file
from tests.support.mock_server import Reply
from tests.support.repository import plan_reply
from tests.support.table import block, concern, proposals, task_of

_FAULTY = 0.2
_NOW = {"Retry-After": "0"}
# How often each comes, and what it makes of a good reply.
_FAULTS = (
    (2, lambda text: Reply(status=401, error="invalid key")),
    (8, lambda text: Reply(status=429, error="slow down", headers=_NOW)),
    (8, lambda text: Reply(status=500, error="it broke", headers=_NOW)),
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
# Its Nth call fails, leaves a process behind, dawdles, misses the check, or simply works.
IMPLEMENTER = """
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
        self._seed, self._calls = seed, Counter()
        # The model and vote of each ballot that was sent whole, by its unique reasoning.
        self.ballots = {}

    def __call__(self, call):
        self._calls[call.model] += 1
        mark = f"{self._seed}-{call.model}-{self._calls[call.model]}"
        chance, task = random.Random(mark), task_of(call)
        vote = chance.choice("AAAAAAB")
        text = _text(task, mark, vote, chance)
        if chance.random() < _FAULTY:
            weights, faults = zip(*_FAULTS, strict=True)
            return chance.choices(faults, weights)[0](text)
        if task == "ballot":
            self.ballots[mark] = (call.model, vote)
        return Reply(text, chunk_size=40, interval=chance.choice([0, 0, 0.003]))


def _text(task, mark, vote, chance):
    concerns = [concern("A", "medium")] if chance.random() < 0.1 else []
    return {
        "ballot": block(vote=vote, reasoning=mark, concerns=concerns),
        "options": proposals(*(f"Option {mark} {number}" for number in range(3))),
        "exchange": block(response=chance.choice(["mitigation", "objection"]), text="Back it up."),
        "review": block(accepted=chance.random() < 0.9, text="I have read it."),
        "plan": plan_reply(*["Write the file"] * chance.choice([1, 1, 2])),
        "likeness": block(scores=[{"a": 1, "b": 2, "score": chance.choice([0, 1])}]),
        "prose": "Use a queue." if vote == "A" else "Use a table.",
    }[task]


def store_refuses(refuses):
    """Make SQLite itself fail every new event, or take them again."""
    with closing(sqlite3.connect(database_file(), timeout=30)) as sql:
        sql.execute("DROP TRIGGER IF EXISTS outage")
        if refuses:
            failure = "SELECT RAISE(FAIL, 'outage')"
            sql.execute(f"CREATE TRIGGER outage BEFORE INSERT ON events BEGIN {failure}; END")
