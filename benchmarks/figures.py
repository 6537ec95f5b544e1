"""Take medians of measurements, and format them as rows of a Markdown table."""

from collections.abc import Callable
from statistics import median
from typing import NamedTuple

TABLE_HEADER = "| Work | Measured | Baseline | Ratio | Target | Result |\n|---|---|---|---|---|---|"


def _format_milliseconds(seconds: float) -> str:
    decimals = 1 if seconds < 0.01 else 0
    return f"{seconds * 1000:,.{decimals}f} ms"


# The values are in seconds, bytes or fractions.
_UNIT_FORMATTERS = {
    "s": lambda seconds: f"{seconds:.2f} s",
    "ms": _format_milliseconds,
    "kB": lambda size: f"{size / 1000:,.1f} kB",
    "%": lambda fraction: f"{fraction:.0%}",
}


class Figure(NamedTuple):
    """One row of the table."""

    work: str
    measured: str
    baseline: str
    ratio: str
    target: str
    is_met: bool

    def to_markdown(self) -> str:
        result = "met" if self.is_met else "**missed**"
        cells = (self.work, self.measured, self.baseline, self.ratio, self.target, result)
        return f"| {' | '.join(cells)} |"


def ratio_figure(
    work: str, measured: float, baseline: float, *, unit: str, max_ratio: float
) -> Figure:
    """Make a row that compares a measurement with its baseline."""
    ratio = measured / baseline
    format_value = _UNIT_FORMATTERS[unit]
    return Figure(
        work,
        measured=format_value(measured),
        baseline=format_value(baseline),
        ratio=f"{ratio:.2f}×",
        target=f"≤ {max_ratio:g}×",
        is_met=ratio <= max_ratio,
    )


def absolute_figure(work: str, measured: str, target: str, *, is_met: bool) -> Figure:
    """Make a row that has no baseline."""
    return Figure(work, measured, baseline="", ratio="", target=target, is_met=is_met)


def interleaved_medians(*measures: Callable[[], float], repeats: int) -> list[float]:
    """Return each measure's median. They take turns, so that other load affects all alike."""
    for measure in measures:
        measure()  # Warms the caches.
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(results) for results in zip(*rounds, strict=True)]
