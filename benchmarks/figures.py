"""What a benchmark found, and the table that it goes in."""

from collections.abc import Callable, Iterable
from statistics import median
from typing import NamedTuple

_UNITS = {
    "s": lambda value: f"{value:.2f} s",
    "ms": lambda value: f"{value * 1000:,.{1 if value < 0.01 else 0}f} ms",
    "kB": lambda value: f"{value / 1000:,.1f} kB",
    "%": lambda value: f"{value:.0%}",
}


class Figure(NamedTuple):
    work: str
    measured: str
    baseline: str
    ratio: str
    target: str
    met: bool

    def line(self) -> str:
        return _line([*self[:-1], "met" if self.met else "**missed**"])


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


HEAD = (
    _line(["Work", "Measured", "Baseline", "Ratio", "Target", "Result"]) + "\n" + "|---" * 6 + "|"
)


def beside(work: str, measured: float, baseline: float, unit: str, most: float) -> Figure:
    ratio, shown = measured / baseline, _UNITS[unit]
    target = f"≤ {most:g}×"
    return Figure(work, shown(measured), shown(baseline), f"{ratio:.2f}×", target, ratio <= most)


def alone(work: str, measured: str, target: str, met: bool) -> Figure:
    return Figure(work, measured, "", "", target, met)


def medians(*measures: Callable[[], float], times: int = 5) -> list[float]:
    """They take turns, so that other load falls on all alike. The first turn only warms caches."""
    turns = [[measure() for measure in measures] for _ in range(times + 1)]
    return [median(results) for results in zip(*turns[1:], strict=True)]
