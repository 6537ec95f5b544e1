"""Seats that read from a script, for the labelled demo. No seat name routes here."""

import asyncio
import random
import re
from collections.abc import AsyncGenerator, Mapping
from fnmatch import fnmatchcase

from roundtable_tui.providers.interface import (
    Chunk,
    Provider,
    ProviderError,
    Request,
    Spent,
    Text,
)


class ScriptedProvider(Provider):
    """Gives the first line of the script whose pattern matches the request's label."""

    def __init__(self, script: Mapping[str, str], seconds_per_word: float) -> None:
        self._script = script
        self._pace = seconds_per_word

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        lines = (line for key, line in self._script.items() if fnmatchcase(request.label, key))
        if (line := next(lines, None)) is None:
            raise ProviderError(
                "The script has no line for this. Run `roundtable` for real models."
            )
        prose, fence, block = line.partition("```json")
        chance = random.Random(request.label)
        pace = self._pace * chance.uniform(0.7, 1.4)
        await asyncio.sleep(pace * chance.uniform(4, 14))
        for word in re.findall(r"\S+\s*", prose):
            yield Text(word)
            await asyncio.sleep(pace)
        yield Text(fence + block)
        yield Spent(0, 0, cost_usd=0)
