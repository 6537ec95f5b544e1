"""Measure `roundtable stats` over very many sessions."""

import json
import os
import shutil
import subprocess
import sys
import time
from statistics import median

from benchmarks.figures import absolute_figure, ratio_figure
from benchmarks.scratch import ROUNDTABLE
from roundtable_tui.config.paths import database_file
from tests.support.history import keep_all, mixed_history

_MAX_MEGABYTES = 200
# A process inherits its parent's peak, and ours is large by now. So a small one starts it.
_REPORT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def _run_stats(database, expected_sessions):
    """Return the seconds and the peak megabytes of the whole process."""
    environment = os.environ | {"ROUNDTABLE_HOME": str(database.parent)}
    start = time.perf_counter()
    command = [sys.executable, "-S", "-c", _REPORT_PEAK, ROUNDTABLE, "stats", "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    assert json.loads(done.stdout)["sessions"] == expected_sessions
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def _make_store(count):
    keep_all(mixed_history(count))
    folder = database_file().with_name(f"store-{count}")
    folder.mkdir()
    return folder / shutil.move(database_file(), folder)


def measure_stats():
    small, large = _make_store(1000), _make_store(10_000)
    runs = [(_run_stats(large, 10_000), _run_stats(small, 1000)) for _ in range(3)]
    large_seconds = median(seconds for (seconds, _), _ in runs)
    small_seconds = median(seconds for _, (seconds, _) in runs)
    work = "`stats`: 10,000 sessions beside 1,000"
    yield ratio_figure(work, large_seconds, small_seconds, unit="s", max_ratio=12)
    megabytes = max(peak for (_, peak), _ in runs)
    yield absolute_figure(
        "The same: peak memory",
        f"{megabytes:.0f} MB",
        f"< {_MAX_MEGABYTES} MB",
        is_met=megabytes < _MAX_MEGABYTES,
    )
