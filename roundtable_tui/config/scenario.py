"""Scenarios: ballots and concerns written by hand, to try an algorithm without a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from roundtable_tui.config.algorithms.load import CONFIG_SUFFIXES
from roundtable_tui.config.algorithms.schema import FEW, MAX_ENTRIES, Written
from roundtable_tui.config.constitution.seating import MAX_SEATS
from roundtable_tui.config.yaml.document import Document, Keys, read_document
from roundtable_tui.consensus.algorithm import find_name
from roundtable_tui.consensus.facts import (
    ABSTAIN,
    Concern,
    Constraint,
    Exchange,
    Facts,
    Policy,
    Severity,
)
from roundtable_tui.consensus.verdict import Confidence, NextStep, Outcome, Verdict
from roundtable_tui.errors import InputError, suggest_name


class ConcernEntry(Written):
    """A risk that a panel sees in an option, and the answers that it got."""

    panel: str = Field(alias="from")
    option: str
    severity: Severity
    text: str = ""
    violates: str | None = None
    """The id of a policy, or the name of a constraint."""
    exchanges: tuple[Exchange, ...] = ()


class ExpectedPosition(Written):
    """Where a panel must stand. Only the keys that are given are checked."""

    option: str | None = None
    confidence: Confidence | None = None


class Expectation(ExpectedPosition):
    """The verdict that an algorithm must give. Only the keys that are given are checked."""

    outcome: Outcome | None = None
    next: NextStep | None = None
    panels: dict[str, ExpectedPosition] = Field(default_factory=dict)


class ScenarioFile(Written):
    """Ballots to judge."""

    name: str = ""
    description: str = ""
    options: dict[str, str] = Field(min_length=1, max_length=MAX_ENTRIES)
    """Each option's title, by id."""
    rounds: list[dict[str, list[str | None] | str | None]] = Field(min_length=1, max_length=1000)
    """Each round lists each panel's ballots by seat: an option, abstain, or null for silence."""
    concerns: tuple[ConcernEntry, ...] = Field((), max_length=1000)
    policies: Annotated[tuple[Policy, ...], FEW] = ()
    constraints: Annotated[tuple[Constraint, ...], FEW] = ()
    expect: dict[str, Expectation] = Field(default_factory=dict)
    """By algorithm name."""


@dataclass(frozen=True)
class Scenario:
    name: str
    path: Path
    facts: Facts
    expect: dict[str, Expectation]

    def expectation_for(self, algorithm: str) -> Expectation | None:
        name = find_name(algorithm, self.expect)
        return None if name is None else self.expect[name]

    def find_mismatches(self, verdict: Verdict) -> list[str]:
        """Each way in which the verdict is not the expected one."""
        expected = self.expectation_for(verdict.algorithm)
        if expected is None:
            return []
        misses = _differences("", expected, verdict)
        for panel, position in expected.panels.items():
            seated = find_name(panel, verdict.panels) or panel
            misses += _differences(f"{seated} ", position, verdict.panels[seated])
        return misses


def _differences(prefix: str, expected: ExpectedPosition, actual: object) -> list[str]:
    pairs = {
        key: (getattr(expected, key) or "none", getattr(actual, key) or "none")
        for key in sorted(expected.model_fields_set - {"panels"}, reverse=True)
    }
    return [
        f"{prefix}{key} is {got}, expected {wanted}"
        for key, (wanted, got) in pairs.items()
        if wanted.casefold() != got.casefold()
    ]


def scenario_files(path: Path) -> list[Path]:
    """The file itself, or the scenarios in a folder."""
    if not path.is_dir():
        return [path]
    files = [each for each in sorted(path.glob("[!.]*")) if each.suffix.lower() in CONFIG_SUFFIXES]
    if not files:
        raise InputError(f"{path} holds no .json or .yaml file. Name a scenario, or its folder.")
    return files


def load_scenario(path: Path) -> Scenario:
    return scenario_from_document(read_document(path))


def scenario_from_document(document: Document) -> Scenario:
    written, path = document.validate(ScenarioFile), Path(document.name)
    if reserved := find_name(ABSTAIN, written.options):
        raise document.error(("options", reserved), f"'{reserved}' cannot be an option's id.")
    panels, rounds = _ballots(document, written)
    for algorithm, expected in written.expect.items():
        for panel in expected.panels:
            _known(document, ("expect", algorithm, "panels", panel), "panel", panel, panels)
    concerns = [
        Concern(
            id=f"C{index + 1}",
            panel=_known(document, ("concerns", index, "from"), "panel", entry.panel, panels),
            option=_known(
                document, ("concerns", index, "option"), "option", entry.option, written.options
            ),
            severity=entry.severity,
            text=entry.text,
            violates=entry.violates,
            exchanges=entry.exchanges,
        )
        for index, entry in enumerate(written.concerns)
    ]
    facts = Facts(
        panels=panels,
        options=written.options,
        rounds=rounds,
        concerns=tuple(concerns),
        policies=written.policies,
        constraints=written.constraints,
    )
    return Scenario(written.name or path.stem, path, facts, written.expect)


def _ballots(
    document: Document, written: ScenarioFile
) -> tuple[dict[str, tuple[str, ...]], tuple[dict[str, str], ...]]:
    """The roster and the rounds. A panel has as many seats as its longest list of ballots."""
    sizes: dict[str, int] = {}
    rounds = []
    for index, listed in enumerate(written.rounds):
        ballots = {}
        for typed, votes in listed.items():
            at = ("rounds", index, typed)
            if (first := find_name(typed, listed)) != typed:
                raise document.error(at, f"'{typed}' repeats '{first}'. Keep one.")
            panel = find_name(typed, sizes) or typed
            cast = votes if isinstance(votes, list) else [votes]
            sizes[panel] = max(sizes.get(panel, 1), len(cast))
            if sum(sizes.values()) > MAX_SEATS:
                raise document.error(at, f"more than {MAX_SEATS} seats. Use fewer.")
            for seat, vote in enumerate(cast):
                if vote is not None:
                    choices = [*written.options, ABSTAIN]
                    vote = _known(document, (*at, seat), "option", vote, choices)
                    ballots[f"{panel} {seat + 1}"] = vote
        rounds.append(ballots)
    if not sizes:
        raise document.error(("rounds",), "no panel votes. Write a round as {security: [A, B]}.")
    seats = {p: tuple(f"{p} {seat + 1}" for seat in range(size)) for p, size in sizes.items()}
    return seats, tuple(rounds)


def _known(document: Document, at: Keys, kind: str, name: str, known: Iterable[str]) -> str:
    if found := name if name in known else find_name(name, known):
        return found
    raise document.error(at, f"unknown {kind} '{name}'. {suggest_name(name, known)}")
