"""Tries an algorithm on scenarios, for `roundtable algorithm test`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from roundtable_tui.cli.output import console
from roundtable_tui.config.algorithms.load import check_roster
from roundtable_tui.config.scenario import Scenario, load_scenario, scenario_files
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import judge, missing_panels
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.errors import InputError
from roundtable_tui.reports.result import verdict_result
from roundtable_tui.text import clean, one_line, pluralize


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    verdict: Verdict
    # The verdict under the algorithm that it is compared with.
    against: Verdict | None

    @property
    def passed(self) -> bool | None:
        """None where the scenario expects nothing of this algorithm."""
        if self.scenario.expectation_for(self.verdict.algorithm) is None:
            return None
        return not self.scenario.find_mismatches(self.verdict)

    @property
    def differs(self) -> bool:
        keys = {"outcome", "next", "option", "confidence"}
        ours = self.verdict.model_dump(include=keys)
        return self.against is not None and self.against.model_dump(include=keys) != ours

    def result(self) -> dict[str, Any]:
        facts = self.scenario.facts
        result = verdict_result(self.verdict, facts) | {
            "scenario": self.scenario.name,
            "file": str(self.scenario.path),
            "passed": self.passed,
            "misses": self.scenario.find_mismatches(self.verdict),
        }
        if self.against:
            result |= {"against": verdict_result(self.against, facts), "differs": self.differs}
        return result


def run_trials(algorithm: Algorithm, against: Algorithm | None, path: Path) -> list[Trial]:
    """In a folder, a scenario that lacks a needed panel is skipped, unless it expects a verdict."""
    trials = []
    for scenario in map(load_scenario, scenario_files(path)):
        optional = path.is_dir() and scenario.expectation_for(algorithm.name) is None
        verdict = _verdict(algorithm, scenario, optional)
        if verdict:
            other = _verdict(against, scenario, path.is_dir()) if against else None
            trials.append(Trial(scenario, verdict, other))
    if not trials:
        raise InputError(f"no scenario in {path} seats the panels that {algorithm.name} needs.")
    return trials


def _verdict(algorithm: Algorithm, scenario: Scenario, optional: bool) -> Verdict | None:
    if optional and (missing := missing_panels(algorithm, scenario.facts.panels)):
        note = f"Skipped {scenario.path.name}: {algorithm.name} needs {' and '.join(missing)}."
        click.echo(clean(note), err=True)
        return None
    try:
        check_roster(algorithm, scenario.facts.panels)
    except InputError as error:
        raise InputError(f"{error} (Scenario: {scenario.path})") from None
    return judge(algorithm, scenario.facts)


def print_trials(trials: list[Trial]) -> None:
    """One scenario gets its whole trace. Among several, only a failure does."""
    printer = console()
    for trial in trials:
        scenario, verdict = trial.scenario, trial.verdict
        mark, style = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("    ", "")}[
            trial.passed
        ]
        where = clean(scenario.path.name)
        printer.print(f"{mark}  {one_line(scenario.name)} ({where})", style=style, soft_wrap=True)
        lines = [_headline(verdict, scenario)]
        if len(trials) == 1 or trial.passed is False:
            lines += [f"  - {line}" for line in verdict.trace]
            lines += [f"  Condition: {one_line(c.text)}" for c in verdict.conditions if c.text]
        lines += [f"Not as expected: {miss}" for miss in scenario.find_mismatches(verdict)]
        if trial.against and trial.differs:
            lines += [f"Differs from {_headline(trial.against, scenario)}"]
            lines += [f"  - {trial.against.reason}"]
        elif trial.against:
            lines += [f"The same under {trial.against.algorithm}"]
        printer.print("\n".join(f"      {line}" for line in lines), soft_wrap=True)
    results = [trial.passed for trial in trials]
    totals = [f"{results.count(True)} passed", f"{results.count(False)} failed"]
    if None in results:
        totals.append(f"{results.count(None)} with no 'expect' for {trials[0].verdict.algorithm}")
    if any(trial.against for trial in trials):
        totals.append(f"{sum(trial.differs for trial in trials)} with a difference")
    printer.print(f"\n{pluralize(len(trials), 'scenario')}: {', '.join(totals)}", soft_wrap=True)


def _headline(verdict: Verdict, scenario: Scenario) -> str:
    parts = [f"{verdict.outcome}, next {verdict.next}" if verdict.next else verdict.outcome]
    if verdict.option:
        title = one_line(scenario.facts.options[verdict.option], 40)
        parts += [f"{verdict.option} ({title})", f"{verdict.confidence} confidence"]
    else:
        parts.append("no winner")
    return f"{verdict.algorithm}: {' · '.join(parts)}"
