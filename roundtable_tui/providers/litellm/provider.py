"""Serve seats through litellm, which is too slow to import or run in this process."""

from collections.abc import AsyncGenerator, Callable, Container
from dataclasses import replace

from roundtable_tui.providers.base import Chunk, Price, Progress, Provider, Request
from roundtable_tui.providers.worker import Worker


class LitellmProvider(Provider):
    """Forwards each call to `calls.py` in a worker process."""

    counts_whole_prompt = True

    def __init__(self, keys: list[str], seats_with_own_key: Container[str] = ()) -> None:
        self._seats_with_own_key = seats_with_own_key
        self._keys = keys
        self.worker = Worker("litellm's process", "roundtable_tui.providers.litellm.calls")

    async def prepare(self, model: str, report: Callable[[Progress], None]) -> Price | None:
        if self.worker.pid is None:
            report(Progress("Loading the library that calls the models"))
        has_own_key = model in self._seats_with_own_key
        prices = [price async for price in self.worker.call("prepare", model, has_own_key)]
        return prices[0] if prices else None

    def server_for(self, model: str) -> str:
        return model.partition("/")[0]

    def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        if request.schema is not None:
            # Not every mapping can be pickled.
            request = replace(request, schema=dict(request.schema))
        return self.worker.call("stream", request, self._keys)

    async def aclose(self) -> None:
        await self.worker.aclose()
