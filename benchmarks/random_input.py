"""Seeded random input to the whole app, which must neither crash nor hang.

To run only a range of seeds: python -m benchmarks.random_input FIRST STOP [ACTIONS_FOR_EACH]
"""

import asyncio
import gc
import inspect
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from textual.screen import Screen

from benchmarks.confinement import Confinement
from benchmarks.faults import FaultySeats
from benchmarks.figures import absolute_figure
from benchmarks.random_actions import RandomUser
from benchmarks.review_faults import FaultyReviewers, make_soak_brief
from benchmarks.scratch import scratch_environment, write_constitution
from roundtable_tui.child import _WATCHDOG_SCRIPT
from roundtable_tui.config.paths import data_folder, settings_file
from roundtable_tui.providers.routes import with_built_in_endpoints
from roundtable_tui.setup.demo import _load_script, demo_names, demo_route
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.tui.app import Launch, RoundtableApp
from tests.support import reviews
from tests.support.app import LARGE, SMALL, AppUser
from tests.support.mock_server import MockServer
from tests.support.repository import (
    BUILD_OPTIONS,
    THREE_SEATS,
    Agent,
    building_seats,
    make_repository,
)
from tests.support.table import Seats, block, debate

_SEED_COUNT = 50
_ACTIONS_PER_SEED = 100
_HANG_SECONDS = 60
_CHECK = "test -s work.txt"
_SHELL_SCRIPTS = {_CHECK, _WATCHDOG_SCRIPT, *(_load_script(n).get("check") for n in demo_names())}
_DEMO_PACE = 0.001
# Where a seed starts. Its commands lead anywhere from there.
_SCENES = (
    *("welcome", "first run", "browser", "replay", "debate", "review", "code", "quorum", "resume"),
    *("cost", "diff", "refusal"),
    *(f"demo {name}" for name in demo_names()),
)


class _App(RoundtableApp):
    CSS_PATH = Path(inspect.getfile(RoundtableApp)).with_name(RoundtableApp.CSS_PATH)

    def _fatal_error(self):
        """Exit as in a terminal. Textual takes seconds to draw a traceback with its variables."""
        self.panic()


class _Run:
    """One seed: a fresh home and project, and the app, which is started again if it is quit."""

    def __init__(self, seed, server):
        self._seed = seed
        self._server = server
        self._scene = _SCENES[seed % len(_SCENES)]
        self._faulty_seats = _make_seats(seed)
        self._rng = random.Random(seed)
        self._user = RandomUser(self._rng)
        self._loop_errors = []
        # The actions taken on each class of screen.
        self.screens = Counter()

    def __str__(self):
        heading = f"Seed {self._seed} ({self._scene}), after {self.screens.total()} actions:"
        return "\n  ".join([heading, *self._user.last_actions])

    async def play(self, action_count):
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, context: self._loop_errors.append(context))
        await self._prepare_project()
        while self.screens.total() < action_count:
            await self._play_until_quit(action_count)
        # The app outlives a crash of the engine, and leaves a report.
        reports = [path.read_text() for path in data_folder().glob("logs/crash-*")]
        assert not reports, reports[0]
        assert not self._loop_errors, self._loop_errors

    async def _prepare_project(self):
        # Also the built-in endpoints, so that no default port is probed.
        names = ["lab", *with_built_in_endpoints({})]
        settings = {
            "model": "lab/m0",
            "endpoints": {name: {"url": self._server.url} for name in names},
            "harnesses": Agent(Path.home()).harnesses,
            "check": _CHECK,
            "limits": {"idle_seconds": 1.5, "reply_bytes": 20_000, "retries": 1},
        }
        if self._scene == "cost":
            settings["endpoints"]["lab"]["usd_per_million"] = {"prompt": 15, "reply": 75}
            settings["limits"]["confirm_usd"] = 0
        settings_file().write_text(yaml.safe_dump(settings))
        make_repository(Path())
        write_constitution(3)
        self._server.answer = Seats()
        await debate("Which database?")
        if self._scene == "first run":
            del settings["model"]
            settings_file().write_text(yaml.safe_dump(settings))
            Path("roundtable.yaml").unlink()

    async def _play_until_quit(self, action_count):
        self._server.answer = self._faulty_seats
        if self._scene in ("diff", "refusal"):
            # Failing seats would seldom get this far.
            self._server.answer = building_seats(review=block(accepted=False, text="No tests."))
        app = _make_app(self._scene)
        app.animation_level = "none"
        size = self._rng.choice([SMALL, SMALL, LARGE])
        signal.alarm(_HANG_SECONDS)
        acting = []

        async def start_acting(pilot):
            acting.append(asyncio.create_task(self._act(pilot, action_count)))

        # Unlike `run_test`, this shuts the app down in the order that a real run does.
        await app.run_async(headless=True, size=size, auto_pilot=start_acting)
        for task in acting:
            task.cancel()
        if error := app.crash or app.failure:
            raise error
        with suppress(asyncio.CancelledError):
            await acting[0]
        # It is printed as the app ends.
        assert isinstance(app.exit_message, str)

    async def _act(self, pilot, action_count):
        app = pilot.app
        try:
            await _enter_scene(AppUser(pilot), self._scene)
            self._server.answer = self._faulty_seats
            while app.return_code is None and self.screens.total() < action_count:
                signal.alarm(_HANG_SECONDS)
                self.screens[type(app.screen)] += 1
                await self._user.act(pilot)
        except Exception:
            # Once the app is closing it has no screen to act on, which is no fault of its own.
            if app.return_code is None:
                raise
        finally:
            app.exit()

    def report_hang(self, _signal, frame):
        """End the process, as a hung app cannot be closed. Its children end with it."""
        traceback.print_stack(frame)
        for task in asyncio.all_tasks():
            task.print_stack(file=sys.stderr)
        print(f"The app hung for {_HANG_SECONDS} s.\n{self}", file=sys.stderr, flush=True)
        os._exit(1)


def _make_seats(seed):
    debaters, reviewers = FaultySeats(seed, is_contested=True), FaultyReviewers(seed)

    def answer(call):
        if call.model not in ("m0", "m1", "m2"):
            call = replace(call, model="m0")
        is_review = reviews.task_of(call) in ("find", "merge", "examine")
        return reviewers(call) if is_review else debaters(call)

    return answer


def _make_app(scene):
    question = Question("Which queue?", split=True)
    match scene.split():
        case ["demo", name]:
            return _App(Launch(demo=name), demo_route(name, _DEMO_PACE))
        case ["debate"] | ["cost"]:
            launch = Launch(question=question)
        case ["review"]:
            launch = Launch(RunOptions("review"), Question("Review", review=make_soak_brief()))
        case ["code"]:
            launch = Launch(RunOptions("code", seats=THREE_SEATS, implementer="agent"), question)
        case ["diff"] | ["refusal"]:
            options = RunOptions("team", seats=THREE_SEATS, read=False, **BUILD_OPTIONS)
            launch = Launch(options, Question("What next?"))
        case ["quorum"]:
            launch = Launch(RunOptions("quorum", seats=THREE_SEATS), question)
        case ["replay"]:
            launch = Launch(replay="last")
        case ["resume"]:
            launch = Launch(resume="last")
        case _:
            launch = Launch()
    return _App(launch)


async def _enter_scene(user, scene):
    app = user.app
    await user.wait_until(lambda: user.dialog != "Live" or app.feed.session or app.failure)
    if scene == "browser":
        await user.press("f4")
        await user.wait_for_dialog("Browser")
    if scene in ("diff", "refusal"):
        await user.wait_for_dialog("Refusal")
    if scene == "diff":
        await user.press("escape")
        await user.send("/diff")
        await user.wait_for_dialog("Diff")


def _is_own_command(command):
    """Allow git, the scripted implementer, the check and the watchdog: nothing that was typed."""
    match [Path(command[0]).name, *command[1:]]:
        case ["git", *_] | ["cat"]:
            return True
        case ["sh", script]:
            return script == str(Path.home() / "agent.sh")
        case ["sh", "-c", script, *_]:
            return script in _SHELL_SCRIPTS
    return False


def _list_screens(base=Screen):
    """Return every class of screen and dialog that the app has loaded."""
    found = set()
    for each in base.__subclasses__():
        found |= {each, *_list_screens(each)}
    return {each for each in found if each.__module__.startswith("roundtable_tui.")}


def run_seeds(seeds, action_count):
    """Confine this process for good, and run the seeds. Print each failure, and count them."""
    screens, failed_seeds = Counter(), []
    with tempfile.TemporaryDirectory() as folder, MockServer(models=["m0", "m1"]) as server:
        tempfile.tempdir = folder
        address = urlsplit(server.url)
        confinement = Confinement(folder, (address.hostname, address.port), _is_own_command)
        confinement.start()
        for seed in seeds:
            run = _Run(seed, server)
            signal.signal(signal.SIGALRM, run.report_hang)
            try:
                with scratch_environment():
                    os.environ["TMPDIR"] = folder
                    asyncio.run(run.play(action_count))
            except Exception:
                print(f"{traceback.format_exc()}{run}\n", file=sys.stderr, flush=True)
                failed_seeds.append(seed)
            signal.alarm(0)
            screens += run.screens
            names = ", ".join(screen.__name__ for screen in run.screens)
            print(f"Ran seed {seed} on {names}", file=sys.stderr, flush=True)
            server.calls.clear()
    missed = [each for each in _list_screens() if not any(issubclass(s, each) for s in screens)]
    return {
        "failed_seeds": failed_seeds,
        "actions": screens.total(),
        "screens": {screen.__name__: count for screen, count in screens.most_common()},
        "screens_missed": sorted(each.__name__ for each in missed),
        "refused": confinement.refusals,
    }


def run_in_own_process(first_seed, stop_seed, action_count=_ACTIONS_PER_SEED):
    """Return what `run_seeds` counts. Failures go to standard error, and a hang raises."""
    arguments = map(str, (first_seed, stop_seed, action_count))
    command = [sys.executable, "-m", "benchmarks.random_input", *arguments]
    root = Path(__file__).parent.parent
    done = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True)
    assert done.stdout, "The run ended early. Standard error says why."
    return json.loads(done.stdout)


def measure_random_input():
    start = time.perf_counter()
    result = run_in_own_process(0, _SEED_COUNT)
    seconds = time.perf_counter() - start
    print(json.dumps(result), file=sys.stderr)
    failures = len(result["failed_seeds"])
    reached = len(result["screens"])
    known = reached + len(result["screens_missed"])
    yield absolute_figure(
        f"{_SEED_COUNT * _ACTIONS_PER_SEED:,} random keys, pastes, clicks, resizes and commands",
        f"{failures} crashes, on {reached} of {known} kinds of screen, in {seconds:.0f} s",
        "no crash",
        is_met=not failures,
    )


def main(first_seed, stop_seed, action_count=_ACTIONS_PER_SEED):
    # As the command does.
    gc.set_threshold(200_000)
    result = run_seeds(range(first_seed, stop_seed), action_count)
    print(json.dumps(result))
    return 1 if result["failed_seeds"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
