"""Judge scenario files and print the results, for `roundtable algorithm test`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from roundtable_tui.cli.output import make_console
from roundtable_tui.config.algorithms.load import check_roster
from roundtable_tui.config.scenario import Scenario, load_scenario, scenario_files
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import judge, missing_panels
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.errors import InputError
from roundtable_tui.reports.result import verdict_result
from roundtable_tui.text import clean, one_line, pluralize

_COMPARED_FIELDS = {"outcome", "next", "option", "confidence"}
# The label and colour for each value of `ScenarioRun.passed`.
_LABELS = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("    ", "")}


@dataclass(frozen=True)
class ScenarioRun:
    """One scenario, with the verdict that the algorithm under test gave it."""

    scenario: Scenario
    verdict: Verdict
    # The verdict of the algorithm named by --against.
    other_verdict: Verdict | None
    warnings: list[str]

    @property
    def passed(self) -> bool | None:
        """Whether the scenario's expectation is met; None if it has none for this algorithm."""
        if self.scenario.expectation_for(self.verdict.algorithm) is None:
            return None
        return not self.scenario.find_mismatches(self.verdict)

    @property
    def verdicts_differ(self) -> bool:
        if self.other_verdict is None:
            return False
        compared = self.verdict.model_dump(include=_COMPARED_FIELDS)
        return compared != self.other_verdict.model_dump(include=_COMPARED_FIELDS)

    def to_json(self) -> dict[str, Any]:
        facts = self.scenario.facts
        result: dict[str, Any] = {
            **verdict_result(self.verdict, facts),
            "scenario": self.scenario.name,
            "file": str(self.scenario.path),
            "passed": self.passed,
            "misses": self.scenario.find_mismatches(self.verdict),
            "warnings": self.warnings,
        }
        if self.other_verdict:
            result["against"] = verdict_result(self.other_verdict, facts)
            result["differs"] = self.verdicts_differ
        return result


def run_scenarios(algorithm: Algorithm, other: Algorithm | None, path: Path) -> list[ScenarioRun]:
    """Judge a scenario file, or each one in a folder.

    In a folder, a scenario that lacks a required panel is skipped, unless it expects a verdict.
    """
    runs = []
    for file in scenario_files(path):
        scenario = load_scenario(file)
        may_skip = path.is_dir() and scenario.expectation_for(algorithm.name) is None
        verdict = _judge_scenario(algorithm, scenario, may_skip=may_skip)
        if verdict is None:
            continue
        other_verdict = None
        if other:
            other_verdict = _judge_scenario(other, scenario, may_skip=path.is_dir())
        warnings = scenario.find_warnings(algorithm)
        runs.append(ScenarioRun(scenario, verdict, other_verdict, warnings))
    if not runs:
        raise InputError(f"no scenario in {path} seats the panels that {algorithm.name} needs.")
    return runs


def print_runs(runs: list[ScenarioRun]) -> None:
    """Print each result and the totals. Among several runs, only a failure shows its trace."""
    console = make_console()
    for run in runs:
        label, style = _LABELS[run.passed]
        heading = f"{label}  {one_line(run.scenario.name)} ({clean(run.scenario.path.name)})"
        console.print(heading, style=style, soft_wrap=True)
        lines = _describe_run(run, with_trace=len(runs) == 1 or run.passed is False)
        console.print("\n".join(f"      {line}" for line in lines), soft_wrap=True)
    console.print(f"\n{_format_totals(runs)}", soft_wrap=True)


def _judge_scenario(algorithm: Algorithm, scenario: Scenario, *, may_skip: bool) -> Verdict | None:
    missing = missing_panels(algorithm, scenario.facts.panels)
    if missing and may_skip:
        note = f"Skipped {scenario.path.name}: {algorithm.name} needs {' and '.join(missing)}."
        click.echo(clean(note), err=True)
        return None
    try:
        check_roster(algorithm, scenario.facts.panels)
    except InputError as error:
        raise InputError(f"{error} (Scenario: {scenario.path})") from None
    return judge(algorithm, scenario.facts)


def _describe_run(run: ScenarioRun, *, with_trace: bool) -> list[str]:
    lines = [_summarize_verdict(run.verdict, run.scenario)]
    if with_trace:
        lines += [f"  - {line}" for line in run.verdict.trace]
        for condition in run.verdict.conditions:
            if condition.text:
                caveat = f" ({condition.caveat})" if condition.caveat else ""
                lines.append(f"  Condition: {one_line(condition.text)}{caveat}")
    lines += [f"Warning: {warning}" for warning in run.warnings]
    for mismatch in run.scenario.find_mismatches(run.verdict):
        lines.append(f"Not as expected: {mismatch}")
    if run.other_verdict and run.verdicts_differ:
        lines.append(f"Differs from {_summarize_verdict(run.other_verdict, run.scenario)}")
        lines.append(f"  - {run.other_verdict.reason}")
    elif run.other_verdict:
        lines.append(f"The same under {run.other_verdict.algorithm}")
    return lines


def _summarize_verdict(verdict: Verdict, scenario: Scenario) -> str:
    summary = f"{verdict.algorithm}: {verdict.outcome}"
    if verdict.next:
        summary += f", next {verdict.next}"
    if not verdict.option:
        return f"{summary} · no winner"
    title = one_line(scenario.facts.options[verdict.option], 40)
    return f"{summary} · {verdict.option} ({title}) · {verdict.confidence} confidence"


def _format_totals(runs: list[ScenarioRun]) -> str:
    results = [run.passed for run in runs]
    totals = [f"{results.count(True)} passed", f"{results.count(False)} failed"]
    if None in results:
        totals.append(f"{results.count(None)} with no 'expect' for {runs[0].verdict.algorithm}")
    if any(run.other_verdict for run in runs):
        totals.append(f"{sum(run.verdicts_differ for run in runs)} with a difference")
    return f"{pluralize(len(runs), 'scenario')}: {', '.join(totals)}"
