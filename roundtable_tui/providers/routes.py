"""Which provider serves a seat. Each is imported only when a seat needs it."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from roundtable_tui.providers.base import Provider
from roundtable_tui.providers.specs import AgentCliSpec, Endpoint, Rates

AGENT_CLIS = ("claude", "codex", "gemini", "opencode", "auggie")

# Maps a seat to its provider, and to the model to ask that provider for.
Route = Callable[[str], tuple[Provider, str]]


def with_built_in_endpoints(endpoints: Mapping[str, Endpoint]) -> dict[str, Endpoint]:
    """The built-in endpoints and the person's, which replace those of the same name."""
    free = Rates(prompt=0, reply=0)
    return {
        "ollama": Endpoint(url="http://127.0.0.1:11434/v1", usd_per_million=free),
        "lmstudio": Endpoint(url="http://127.0.0.1:1234/v1", usd_per_million=free),
        "openrouter": Endpoint(url="https://openrouter.ai/api/v1", key_env="OPENROUTER_API_KEY"),
        **endpoints,
    }


def is_agent_cli(seat: str, harnesses: Mapping[str, AgentCliSpec]) -> bool:
    """Whether the seat, given without its persona, is an agent CLI: `NAME` or `NAME:MODEL`."""
    name = seat.partition(":")[0]
    return name in harnesses or name in AGENT_CLIS


class Routes:
    """The providers of one run, shared by its seats."""

    def __init__(
        self,
        endpoints: Mapping[str, Endpoint],
        harnesses: Mapping[str, AgentCliSpec],
        cache: Path,
        project: Path,
    ) -> None:
        self._endpoints = with_built_in_endpoints(endpoints)
        self._harnesses = harnesses
        self._cache = cache
        self._project = project
        self._providers: dict[tuple[str, str], Provider] = {}

    def route(self, seat: str) -> tuple[Provider, str]:
        """The seat's provider, and the model to ask it for.

        This never fails: a seat that cannot work says why when it is prepared or called.
        """
        name, _, model = seat.partition("/")
        if name in self._endpoints:
            return self._shared(self._endpoint, name), model
        name, _, model = seat.partition(":")
        if is_agent_cli(seat, self._harnesses):
            return self._shared(self._harness, name), model
        if name == "local":
            return self._shared(self._embedded, model), seat
        return self._shared(self._litellm, ""), seat

    async def aclose(self) -> None:
        """End every connection and child process."""
        providers, self._providers = self._providers, {}
        await asyncio.gather(*(provider.aclose() for provider in providers.values()))

    def _shared(self, make: Callable[[str], Provider], name: str) -> Provider:
        key = make.__name__, name
        if key not in self._providers:
            self._providers[key] = make(name)
        return self._providers[key]

    def _endpoint(self, name: str) -> Provider:
        from roundtable_tui.providers.openai.provider import EndpointProvider

        return EndpointProvider(name, self._endpoints[name])

    def _harness(self, name: str) -> Provider:
        from roundtable_tui.providers.agent_cli.provider import AgentCliProvider

        return AgentCliProvider(name, self._harnesses.get(name), self._project)

    def _embedded(self, name: str) -> Provider:
        from roundtable_tui.providers.embedded.provider import EmbeddedProvider

        return EmbeddedProvider(name, self._cache, self._project)

    def _litellm(self, _name: str) -> Provider:
        from roundtable_tui.providers.litellm.provider import LitellmProvider

        return LitellmProvider()
