"""Seeded runs of every workflow, with provider faults, cancellations and restarts.

python -m benchmarks.soak FIRST STOP [STEP] takes the seeds of that range alone.
"""

import asyncio
import random
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.audit import audit_ballots, audit_leftovers, audit_stops, our_processes
from benchmarks.faults import IMPLEMENTER, FaultySeats, store_refuses
from benchmarks.figures import alone
from benchmarks.scratch import scratch, seat
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.listener import Listener
from roundtable_tui.errors import RoundtableError
from roundtable_tui.session import events as e
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import start_events
from roundtable_tui.workflows import user_actions
from roundtable_tui.workflows.schedule import next_steps
from tests.support.mock_server import MockServer
from tests.support.repository import BUILD_OPTIONS, THREE_SEATS, Agent, make_repository
from tests.support.table import write_settings

_RUNS, _LANES = 500, 6
_HANGS_AFTER = 90
_BUILDS = {"seats": THREE_SEATS, "check": "test -s work.txt", **BUILD_OPTIONS}
_WORKFLOWS = {
    "debate": {},
    "code": _BUILDS,
    "team": _BUILDS,
    "quorum": {"seats": THREE_SEATS},
    "loop": {**_BUILDS, "cycles": 2},
}
_IN_TURN = ("debate", "code", "quorum", "debate", "team", "quorum", "loop")
DISRUPTIONS = ("stop", "flicker", "speak", "budget", "quit", "cancel", "outage")


class _Run(Listener):
    """One session, taken to its end over as many lives of the engine as its upsets cause."""

    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._workflow = _IN_TURN[seed % len(_IN_TURN)]
        self._upsets = self._chance.choices(DISRUPTIONS, k=self._chance.randint(0, 4))
        self._id, self._heard = None, []
        self._countdown, self._due = 0, asyncio.Event()
        self.befell = Counter([self._workflow])

    def __str__(self):
        return f"{dict(self.befell)}, ending in {[event.kind for event in self._heard[-25:]]}"

    def on_event(self, event):
        self._heard.append(event)
        self._countdown -= 1
        if self._countdown == 0:
            # A moment later, so that upsets also fall within calls, commits and git commands.
            asyncio.get_running_loop().call_later(self._chance.random() ** 2 / 20, self._due.set)

    async def to_its_end(self):
        """The session as it is stored."""
        while True:
            life = asyncio.create_task(self._live())
            await asyncio.wait([life])
            try:
                is_over = not life.cancelled() and life.result()
            except RoundtableError as error:
                assert "outage" in str(error), error
                is_over = False
            store_refuses(False)
            async with Engine(load_settings()) as engine:
                stored = await engine.store.load(self._id)
            assert stored.log[: len(self._heard)] == self._heard, "what was shown is not stored"
            if is_over:
                assert stored.log == self._heard, "what is stored was not shown"
                return stored

    async def _live(self):
        """Whether the session came to its end, before an upset ended the engine."""
        self._heard, self._countdown = [], 0
        async with Engine(load_settings()) as engine, self._opened(engine) as executor:
            session, self._id = executor.session, executor.id
            if not session.topics:
                await executor.submit(await engine.message_events(executor, Question("What now?")))
            while session.stop or session.needs_approval or next_steps(session):
                again = [e.BudgetSet(tokens=10**9), e.ApprovalSet(scope="run")]
                self._countdown, self._due = self._chance.randint(3, 14), asyncio.Event()
                await executor.submit([*user_actions.resume(session), *again])
                if self._upsets and await self._is_due(executor):
                    self.befell[upset := self._upsets.pop()] += 1
                    if upset == "quit":
                        return False
                    await self._upset(upset, executor)
                await executor.wait_until_idle()
                audit_stops(session)
            return True

    def _opened(self, engine):
        if self._id:
            return engine.reopen(self._id, self)
        choices = RunOptions(self._workflow, **_WORKFLOWS[self._workflow])
        return engine.start(start_events(choices, engine.settings), self)

    async def _is_due(self, executor):
        while executor.busy and not self._due.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._due.wait(), 0.02)
        return executor.busy

    async def _upset(self, upset, executor):
        session = executor.session
        match upset:
            case "stop":
                await executor.stop()
            case "flicker":
                await executor.submit(user_actions.interrupt(session))
                await executor.submit([*user_actions.resume(session), e.ApprovalSet(scope="run")])
            case "speak":
                await executor.submit(user_actions.add_message(session, "Keep it simple."))
            case "budget":
                await executor.submit([e.BudgetSet(tokens=session.usage.tokens + 1500)])
            case "cancel":
                # It lands in the commit of this submission.
                asyncio.current_task().cancel()
                await executor.submit([e.Noted(text="Goodbye.")])
            case "outage":
                # All that is not committed is lost, as in a crash.
                await asyncio.to_thread(store_refuses, True)
                if self._chance.random() < 0.5:
                    await executor.stop()


async def run_soak(seeds):
    """Run these seeds in the working folder, which must be empty. Gives what befell them."""
    seat(3)
    agent, befell, unheeded = Agent(Path.home(), IMPLEMENTER), Counter(), []
    make_repository(Path())
    asyncio.get_running_loop().set_exception_handler(lambda _, context: unheeded.append(context))
    with MockServer() as server:
        limits = {"idle_seconds": 1.5, "reply_bytes": 20_000, "retries": 2}
        write_settings(server, harnesses=agent.harnesses, limits=limits, recall=False)
        for seed in seeds:
            server.answer, run = FaultySeats(seed), _Run(seed)
            (Path.home() / "count").write_text(f"{seed}\n")
            before = asyncio.all_tasks(), our_processes()
            try:
                async with asyncio.timeout(_HANGS_AFTER):
                    session = await run.to_its_end()
                assert session.outcome != "paused", "it rests with work to do"
                audit_ballots(session, server.answer.ballots, run.befell["outage"])
                await audit_leftovers(server, *before)
                assert not unheeded, unheeded
            except Exception as error:
                error.add_note(f"Seed {seed}: {run}")
                raise
            befell += run.befell + Counter(runs=1, calls=len(server.calls))
            server.calls.clear()
    return befell


def five_hundred():
    command = [sys.executable, "-m", "benchmarks.soak"]
    lanes = [
        subprocess.Popen([*command, str(first), str(_RUNS), str(_LANES)], stdout=subprocess.PIPE)
        for first in range(_LANES)
    ]
    counts = [list(map(int, lane.communicate()[0].split())) or [0, 0, 0] for lane in lanes]
    runs, calls, upsets = map(sum, zip(*counts, strict=True))
    measured = f"{runs} sound, with {calls:,} calls and {upsets} upsets"
    yield alone(f"The soak, {_RUNS} runs", measured, "all", runs == _RUNS)


if __name__ == "__main__":
    with scratch():
        befell = asyncio.run(run_soak(range(*map(int, sys.argv[1:]))))
    print(befell["runs"], befell["calls"], sum(befell[upset] for upset in DISRUPTIONS))
