"""Seeded runs of every workflow, with provider faults, cancellations and restarts.

To run only a range of seeds: python -m benchmarks.soak FIRST STOP [STEP]
"""

import asyncio
import json
import random
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.audit import audit_ballots, audit_leftovers, audit_stops, find_our_processes
from benchmarks.faults import IMPLEMENTER_SCRIPT, FaultySeats, break_store, repair_store
from benchmarks.figures import absolute_figure
from benchmarks.scratch import scratch_environment, write_constitution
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

_RUN_COUNT = 500
_PROCESS_COUNT = 6
_RUN_TIMEOUT_SECONDS = 90
_CREW_OPTIONS = {"seats": THREE_SEATS, "check": "test -s work.txt", **BUILD_OPTIONS}
_OPTIONS_BY_WORKFLOW = {
    "debate": {},
    "code": _CREW_OPTIONS,
    "team": _CREW_OPTIONS,
    "quorum": {"seats": THREE_SEATS},
    "loop": {**_CREW_OPTIONS, "cycles": 2},
}
_WORKFLOW_ROTATION = ("debate", "code", "quorum", "debate", "team", "quorum", "loop")
DISRUPTIONS = ("stop", "stop and resume", "message", "budget", "quit", "cancel", "outage")


class _SoakRun(Listener):
    """Takes one session to its end, with a new engine whenever a disruption ends the last."""

    def __init__(self, seed):
        self._rng = random.Random(seed)
        self._workflow = _WORKFLOW_ROTATION[seed % len(_WORKFLOW_ROTATION)]
        self._disruptions = self._rng.choices(DISRUPTIONS, k=self._rng.randint(0, 4))
        self._session_id = None
        self._received_events = []
        self._events_until_disruption = 0
        self._disruption_due = asyncio.Event()
        # The workflow's name, and each disruption that took place.
        self.counts = Counter([self._workflow])

    def __str__(self):
        last_kinds = [event.kind for event in self._received_events[-25:]]
        return f"{dict(self.counts)}, ending in {last_kinds}"

    def on_event(self, event):
        self._received_events.append(event)
        self._events_until_disruption -= 1
        if self._events_until_disruption == 0:
            # The delay lets disruptions also fall within calls, commits and git commands.
            delay = self._rng.random() ** 2 / 20
            asyncio.get_running_loop().call_later(delay, self._disruption_due.set)

    async def run_to_end(self):
        """Run the session to its end, and return it as it is stored."""
        while True:
            engine_task = asyncio.create_task(self._run_one_engine())
            await asyncio.wait([engine_task])
            try:
                is_finished = not engine_task.cancelled() and engine_task.result()
            except RoundtableError as error:
                assert "outage" in str(error), error
                is_finished = False
            repair_store()
            async with Engine(load_settings()) as engine:
                stored = await engine.store.load(self._session_id)
            shown = self._received_events
            assert stored.log[: len(shown)] == shown, "what was shown is not stored"
            if is_finished:
                assert stored.log == shown, "what is stored was not shown"
                return stored

    async def _run_one_engine(self):
        """Return whether the session finished before a disruption ended the engine."""
        self._received_events = []
        self._events_until_disruption = 0
        async with Engine(load_settings()) as engine, self._open_session(engine) as executor:
            self._session_id = executor.id
            session = executor.session
            if not session.topics:
                await executor.submit(await engine.message_events(executor, Question("What now?")))
            while session.stop or session.needs_approval or next_steps(session):
                self._events_until_disruption = self._rng.randint(3, 14)
                self._disruption_due = asyncio.Event()
                lift_limits = [e.BudgetSet(tokens=10**9), e.ApprovalSet(scope="run")]
                await executor.submit([*user_actions.resume(session), *lift_limits])
                if self._disruptions and await self._wait_until_disruption_due(executor):
                    disruption = self._disruptions.pop()
                    self.counts[disruption] += 1
                    if disruption == "quit":
                        return False
                    await self._disrupt(disruption, executor)
                await executor.wait_until_idle()
                audit_stops(session)
            return True

    def _open_session(self, engine):
        if self._session_id:
            return engine.reopen(self._session_id, self)
        run_options = RunOptions(self._workflow, **_OPTIONS_BY_WORKFLOW[self._workflow])
        return engine.start(start_events(run_options, engine.settings), self)

    async def _wait_until_disruption_due(self, executor):
        """Return False if the session went idle first, which leaves nothing to disrupt."""
        while executor.busy and not self._disruption_due.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._disruption_due.wait(), 0.02)
        return executor.busy

    async def _disrupt(self, disruption, executor):
        session = executor.session
        match disruption:
            case "stop":
                await executor.stop()
            case "stop and resume":
                await executor.submit(user_actions.interrupt(session))
                await executor.submit([*user_actions.resume(session), e.ApprovalSet(scope="run")])
            case "message":
                await executor.submit(user_actions.add_message(session, "Keep it simple."))
            case "budget":
                await executor.submit([e.BudgetSet(tokens=session.usage.tokens + 1500)])
            case "cancel":
                # The cancellation arrives while this submission is being committed.
                asyncio.current_task().cancel()
                await executor.submit([e.Noted(text="Goodbye.")])
            case "outage":
                # Whatever is not yet committed is lost, as in a crash.
                await asyncio.to_thread(break_store)
                if self._rng.random() < 0.5:
                    await executor.stop()


async def run_soak(seeds):
    """Run these seeds in the working folder, which must be empty.

    Return the counts of `runs`, `calls`, each workflow and each disruption.
    """
    write_constitution(3)
    agent = Agent(Path.home(), IMPLEMENTER_SCRIPT)
    make_repository(Path())
    loop_errors = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: loop_errors.append(context))
    counts = Counter()
    with MockServer() as server:
        limits = {"idle_seconds": 1.5, "reply_bytes": 20_000, "retries": 2}
        write_settings(server, harnesses=agent.harnesses, limits=limits, recall=False)
        for seed in seeds:
            counts += await _run_and_audit(seed, server, loop_errors)
    return counts


async def _run_and_audit(seed, server, loop_errors):
    seats = FaultySeats(seed)
    server.answer = seats
    server.calls.clear()
    # The implementer's script takes its behaviour from this counter.
    (Path.home() / "count").write_text(f"{seed}\n")
    tasks_before = asyncio.all_tasks()
    processes_before = find_our_processes()
    run = _SoakRun(seed)
    try:
        async with asyncio.timeout(_RUN_TIMEOUT_SECONDS):
            session = await run.run_to_end()
        assert session.outcome != "paused", "it is idle with work to do"
        audit_ballots(session, seats.sent_ballots, run.counts["outage"])
        await audit_leftovers(server, tasks_before, processes_before)
        assert not loop_errors, loop_errors
    except Exception as error:
        error.add_note(f"Seed {seed}: {run}")
        raise
    return run.counts + Counter(runs=1, calls=len(server.calls))


def measure_soak():
    processes = []
    for first_seed in range(_PROCESS_COUNT):
        seed_range = map(str, (first_seed, _RUN_COUNT, _PROCESS_COUNT))
        command = [sys.executable, "-m", "benchmarks.soak", *seed_range]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
    counts = Counter()
    for process in processes:
        output, _ = process.communicate()
        if process.returncode == 0:
            counts.update(json.loads(output))
    disruptions = sum(counts[name] for name in DISRUPTIONS)
    yield absolute_figure(
        f"The soak, {_RUN_COUNT} runs",
        f"{counts['runs']} sound, with {counts['calls']:,} calls and {disruptions} disruptions",
        "all",
        is_met=counts["runs"] == _RUN_COUNT,
    )


if __name__ == "__main__":
    with scratch_environment():
        seeds = range(*map(int, sys.argv[1:]))
        print(json.dumps(asyncio.run(run_soak(seeds))))
