"""The seats `local`, `local:tiny` and `local:FILE.gguf`."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from os.path import expanduser
from pathlib import Path
from typing import Any

from roundtable_tui.providers.base import Chunk, Price, Progress, Provider, ProviderError, Request
from roundtable_tui.providers.embedded import models
from roundtable_tui.providers.openai.provider import EndpointProvider
from roundtable_tui.providers.specs import Endpoint, Rates
from roundtable_tui.providers.worker import Worker

_PROSE: dict[str, Any] = {"type": "string", "minLength": 40, "maxLength": 240}


def _terse(schema: Any) -> Any:
    """The tiny model fills whatever room a schema leaves it, and a debate then takes minutes."""
    if not isinstance(schema, Mapping):
        return schema
    terse = {key: _terse(value) for key, value in schema.items()}
    if "maxItems" in terse:
        terse["maxItems"] = min(terse["maxItems"], terse.get("minItems", 0) + 1)
    if "maxLength" in terse:
        terse["maxLength"] = min(terse["maxLength"], _PROSE["maxLength"])
    return terse


class EmbeddedProvider(Provider):
    """One model on a server of its own, which is started again if it dies."""

    def __init__(self, name: str, cache: Path, project: Path) -> None:
        self.model = models.MODELS.get(name)
        # Unlike pathlib's, this expanduser takes the name of a user who does not exist.
        self.file = self.model.path(cache) if self.model else project / expanduser(name)  # noqa: PTH111
        self._room = self.model.room if self.model else models.ServerLimits()
        self._starting = asyncio.Lock()
        self._server: EndpointProvider | None = None
        self.worker = Worker("The embedded model", "roundtable_tui.providers.embedded.calls")
        self.concurrency = self._room.calls
        self.needs_schema = self.model is models.TINY

    async def prepare(self, model: str, report: Callable[[Progress], None]) -> Price | None:
        await self._running(report)
        return Price(0, 0)

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        server = await self._running(lambda _: None)
        if self.needs_schema:
            request = replace(request, schema=_terse(request.schema or _PROSE))
        async with aclosing(server.stream(request)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def aclose(self) -> None:
        server, self._server = self._server, None
        await self.worker.aclose()
        if server:
            await server.aclose()

    async def _running(self, report: Callable[[Progress], None]) -> EndpointProvider:
        async with self._starting:
            if self._server is None or self.worker.pid is None:
                await self.aclose()
                try:
                    self._server = await self._start(report)
                except BaseException:
                    # Ending the process is what cancels a download.
                    await self.aclose()
                    raise
            return self._server

    async def _start(self, report: Callable[[Progress], None]) -> EndpointProvider:
        if not models.is_extra_installed():
            raise ProviderError(f"The embedded model is not installed. {models.INSTALL_ADVICE}")
        if not self.file.is_file():
            if self.model is None:
                raise ProviderError(
                    f"There is no file {self.file}. Use local, local:tiny or local:FILE.gguf."
                )
            report(Progress(f"Downloading {self.model.title}"))
            async for progress in self.worker.call("fetch", self.model, self.file):
                report(progress)
        report(Progress(f"Loading {self.file.stem}"))
        key = secrets.token_urlsafe(24)
        [url] = [url async for url in self.worker.call("serve", self.file, self._room, key)]
        endpoint = Endpoint(url=f"{url}/v1", usd_per_million=Rates(prompt=0, reply=0))
        return EndpointProvider(
            "the embedded model", endpoint, key, max_tokens=self._room.reply, return_progress=True
        )
