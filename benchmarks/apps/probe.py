"""Measure an app from inside its process, in the same way for ours and for the baseline."""

import asyncio
import json
import time
from pathlib import Path

SECONDS = 10
RESULT_FILE = Path("probe.json")
_TICK_SECONDS = 0.005


async def record_load():
    """Write the process's share of one core, and the 99th percentile of a timer's lateness."""
    start = time.perf_counter()
    cpu_start = time.process_time()
    lags = []
    while time.perf_counter() < start + SECONDS:
        before_sleep = time.perf_counter()
        await asyncio.sleep(_TICK_SECONDS)
        lags.append(time.perf_counter() - before_sleep - _TICK_SECONDS)
    cpu_share = (time.process_time() - cpu_start) / (time.perf_counter() - start)
    p99_lag = sorted(lags)[int(len(lags) * 0.99)]
    RESULT_FILE.write_text(json.dumps({"cpu": cpu_share, "lag": p99_lag}))
