"""The models behind the seats: each is made ready once, and takes as many calls as it can bear."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

from roundtable_tui.providers.base import Price, Progress, Provider
from roundtable_tui.providers.errors import as_provider_error
from roundtable_tui.providers.routes import Route

__all__ = ["Model", "Models", "Route"]


@dataclass(slots=True)
class Model:
    provider: Provider
    name: str
    price: Price | None
    queue: AbstractAsyncContextManager[object]
    # The characters of background that its window has been found to hold; None until it overflows.
    room: int | None = None


class Models:
    def __init__(self, route: Route) -> None:
        self._route = route
        self._preparing: dict[str, asyncio.Task[Model]] = {}
        self._queues: dict[Provider, AbstractAsyncContextManager[object]] = {}

    async def ready(self, seat: str, report: Callable[[Progress | None], None]) -> Model:
        """Seats that share a model share its download and its failure. A later call tries anew."""
        task = self._preparing.get(seat)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._preparing[seat] = asyncio.create_task(self._prepare(seat, report))
        return await task

    async def _prepare(self, seat: str, report: Callable[[Progress | None], None]) -> Model:
        try:
            provider, name = self._route(seat)
            price = await provider.prepare(name, report)
        except Exception as error:
            raise as_provider_error(error) from None
        finally:
            report(None)
        limit = provider.concurrency
        queue = asyncio.Semaphore(limit) if limit else nullcontext()
        return Model(provider, name, price, self._queues.setdefault(provider, queue))
