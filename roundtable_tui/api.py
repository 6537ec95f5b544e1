"""Roundtable from Python. The names in `__all__` are stable; every other module is internal.

    from roundtable_tui import api

    result = await api.debate("Which queue?", options=["SQS", "Kafka"])
    if result["outcome"] == "decided":
        print(result["answer"])

Like the commands, it uses the person's settings and store, and the working folder's project.
"""

import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from roundtable_tui.config.algorithms.load import DEFAULT_ALGORITHM, check_roster, load_algorithm
from roundtable_tui.config.constitution.seating import NoModelError
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.scenario import Scenario, load_scenario, scenario_from_document
from roundtable_tui.config.settings import load_settings
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.consensus.judge import judge as _judge
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.listener import Progress
from roundtable_tui.engine.narrator import Narrator
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.reports.result import session_result, verdict_result
from roundtable_tui.reports.text.narration import Entry
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import start_events

__all__ = ["InputError", "Result", "RoundtableError", "debate", "judge", "quorum"]

# The object that `--json` prints.
Result: TypeAlias = dict[str, Any]
_Path: TypeAlias = str | os.PathLike[str]


def judge(scenario: _Path | Mapping[str, Any], algorithm: _Path = DEFAULT_ALGORITHM) -> Result:
    """Judge written ballots, as `roundtable algorithm test` does. No model is called.

    `scenario` is a file, or a mapping of the same shape. `algorithm` is a name or a file.
    The result's `misses` lists where the scenario's `expect` is not met.
    """
    rules = load_algorithm(os.fspath(algorithm))
    read = _scenario(scenario) if isinstance(scenario, Mapping) else load_scenario(Path(scenario))
    check_roster(rules, read.facts.panels)
    verdict = _judge(rules, read.facts)
    return verdict_result(verdict, read.facts) | {"misses": read.find_mismatches(verdict)}


async def debate(
    question: str,
    *,
    options: Sequence[str] = (),
    files: Sequence[_Path] = (),
    algorithm: _Path | None = None,
    constitution: _Path | None = None,
    model: str | None = None,
    budget: float | None = None,
    on_progress: Callable[[str], object] | None = None,
) -> Result:
    """Debate a question until it is decided or needs a person, as `roundtable ask` does.

    Bad input raises `InputError` before any call. Seats that fail raise nothing: read `outcome`.
    `on_progress` is given a line of text for each thing that happens, and must not block.
    Cancelling stops the calls and keeps the session.
    """
    choices = RunOptions(
        algorithm=None if algorithm is None else os.fspath(algorithm),
        constitution=None if constitution is None else Path(constitution),
        model=model,
        budget=budget,
    )
    asked = Question(question, _several("files", files), _several("options", options))
    return await _run(choices, asked, on_progress)


async def quorum(
    task: str,
    *,
    seats: Sequence[str] = (),
    files: Sequence[_Path] = (),
    strategy: str | int | None = None,
    judge: str | None = None,
    synthesize: bool = False,
    cost_mode: bool = False,
    budget: float | None = None,
    on_progress: Callable[[str], object] | None = None,
) -> Result:
    """Give one task to several seats and count who agrees, as `roundtable quorum` does.

    `strategy` is `any`, `majority`, `unanimous` or a number of seats. What is left out comes from
    `quorum` in the settings. Errors, progress and cancelling are as for `debate`.
    """
    choices = RunOptions(
        "quorum",
        seats=_several("seats", seats),
        strategy=None if strategy is None else str(strategy),
        judge=judge,
        synthesize=synthesize,
        cost_mode=cost_mode,
        budget=budget,
    )
    return await _run(choices, Question(task, _several("files", files)), on_progress)


async def _run(
    choices: RunOptions, question: Question, on_progress: Callable[[str], object] | None
) -> Result:
    if choices.budget is not None and not 0 <= choices.budget < math.inf:
        raise InputError(f"{choices.budget} is no budget. Give US dollars, from 0 up.")
    engine = Engine(choices.apply_to(load_settings()))
    try:
        start = start_events(choices, engine.settings)
    except NoModelError:
        raise InputError(
            f"No model is set. Give one, or set 'model' in {settings_file()}."
        ) from None
    tell = on_progress or (lambda _: None)
    async with engine, engine.start(start, _Teller(tell)) as executor:
        events = await engine.message_events(executor, question)
        # A caller that cancels gets no result, and could not otherwise find the session.
        tell(f"Session {executor.id}")
        await executor.submit(events)
        await executor.wait_until_idle()
        return session_result(executor.id, executor.session)


class _Teller(Narrator):
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell
        self._preparing = ""

    def on_entry(self, entry: Entry) -> None:
        self._tell(entry.title)

    def on_progress(self, progress: Progress | None) -> None:
        if progress and progress.label != self._preparing:
            self._preparing = progress.label
            self._tell(progress.label)


def _several(name: str, given: Sequence[_Path]) -> tuple[str, ...]:
    # A string is a sequence too, and each of its letters would be paid for.
    if isinstance(given, str | os.PathLike):
        raise InputError(f"{name} takes a list. Write it as [{given!r}].")
    return tuple(os.fspath(each) for each in given)


def _scenario(written: Mapping[str, Any]) -> Scenario:
    """A mapping goes through the reader of files, so that both get the same checks."""
    try:
        text = json.dumps(written, default=dict)
    except (TypeError, ValueError, RecursionError):
        raise InputError("A scenario holds only text, numbers, lists and mappings.") from None
    return scenario_from_document(parse_document(text, "scenario"))
