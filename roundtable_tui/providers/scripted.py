"""Seats that read from a script, for the labelled demo. No seat name routes here."""

import asyncio
import random
import re
from collections.abc import AsyncGenerator, Callable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from roundtable_tui.providers.base import (
    Activity,
    Chunk,
    Price,
    Progress,
    Provider,
    ProviderError,
    Request,
    Text,
    TokenUsage,
)


class ScriptedReply(NamedTuple):
    prose: str
    block: str
    # What an implementer writes, by file name.
    files: Mapping[str, str]


class ScriptedProvider(Provider):
    """Gives the first line of the script whose pattern matches the request's label."""

    def __init__(self, script: Mapping[str, ScriptedReply], seconds_per_word: float) -> None:
        self._script = script
        self._pace = seconds_per_word

    async def prepare(self, model: str, report: Callable[[Progress], None]) -> Price:
        return Price(0, 0)

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        lines = (line for key, line in self._script.items() if fnmatchcase(request.label, key))
        if (line := next(lines, None)) is None:
            raise ProviderError("The demo's script ends here. Run `roundtable` for real models.")
        chance = random.Random(request.label)
        pace = self._pace * chance.uniform(0.7, 1.4)
        await asyncio.sleep(pace * chance.uniform(4, 14))
        if request.write_in:
            for name, text in line.files.items():
                yield Activity(f"Write {name}")
                (request.write_in / name).write_text(text, encoding="utf-8")
                await asyncio.sleep(pace * 4)
        for word in re.findall(r"\S+\s*", line.prose):
            yield Text(word)
            await asyncio.sleep(pace)
        yield Text(line.block)
        yield TokenUsage(0, 0, cost_usd=0)
