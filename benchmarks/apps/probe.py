"""Measures an app from within, in the same way for ours and for the plain one."""

import asyncio
import json
import time
from pathlib import Path

SECONDS = 10
RESULT = Path("probe.json")
_TICK = 0.005


async def measure():
    """Write down the share of a core that the process takes, and how late a timer fires."""
    start, used, lags = time.perf_counter(), time.process_time(), []
    while (before := time.perf_counter()) < start + SECONDS:
        await asyncio.sleep(_TICK)
        lags.append(time.perf_counter() - before - _TICK)
    cpu = (time.process_time() - used) / (before - start)
    RESULT.write_text(json.dumps({"cpu": cpu, "lag": sorted(lags)[int(len(lags) * 0.99)]}))
