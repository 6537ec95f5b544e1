"""Calling a provider from a test, and seeing what it leaves behind."""

import subprocess
from contextlib import aclosing
from dataclasses import dataclass

from roundtable_tui.providers.base import (
    Activity,
    Message,
    ProviderError,
    Request,
    Text,
    TokenUsage,
)


@dataclass
class Outcome:
    chunks: list
    error: ProviderError | None

    def joined(self, kind):
        return "".join(chunk.text for chunk in self.chunks if isinstance(chunk, kind))

    @property
    def text(self):
        return self.joined(Text)

    @property
    def activity(self):
        return [chunk.text for chunk in self.chunks if isinstance(chunk, Activity) and chunk.text]

    @property
    def spent(self):
        return next((chunk for chunk in self.chunks if isinstance(chunk, TokenUsage)), None)


def stream(routes, seat, prompt="Which one?", **options):
    provider, model = routes.route(seat)
    return aclosing(
        provider.stream(
            Request(model, (Message("system", "Be brief."), Message("user", prompt)), **options)
        )
    )


async def ask(routes, seat, prompt="Which one?", **options):
    chunks = []
    try:
        async with stream(routes, seat, prompt, **options) as reply:
            async for chunk in reply:
                chunks.append(chunk)
    except ProviderError as error:
        return Outcome(chunks, error)
    return Outcome(chunks, None)


async def prepare(routes, seat, report=lambda progress: None):
    provider, model = routes.route(seat)
    return await provider.prepare(model, report)


def running(pid):
    """A process that has ended but has not been reaped does not count."""
    listed = subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True)
    return listed.stdout.strip()[:1] not in (b"", b"Z")
