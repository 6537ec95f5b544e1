"""The baseline for `ask`: import the packages that it needs, and make the same calls.

Usage: bare_ask URL FILE, where FILE holds the requests' bodies as a JSON array.
"""

import asyncio
import json
import sys
from pathlib import Path

# Only the dependencies that `ask` uses: Textual or litellm would slow the baseline and flatter us.
import aiosqlite  # noqa: F401
import chardet  # noqa: F401
import click  # noqa: F401
import filelock  # noqa: F401
import httpx
import platformdirs  # noqa: F401
import yaml  # noqa: F401
from pydantic import BaseModel  # noqa: F401


async def stream_reply(client, url, body):
    async with client.stream("POST", f"{url}/chat/completions", json=body) as response:
        response.raise_for_status()
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                json.loads(line.removeprefix("data: "))


async def main(url, requests_file):
    bodies = json.loads(Path(requests_file).read_text())
    # Like Roundtable, it loads no certificates for plain HTTP.
    async with httpx.AsyncClient(verify=False, timeout=None) as client:
        await asyncio.gather(*(stream_reply(client, url, body) for body in bodies))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
