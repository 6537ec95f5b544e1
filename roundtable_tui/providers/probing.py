"""Whether a seat would answer, found without calling or downloading its model."""

import asyncio
from pathlib import Path
from typing import NamedTuple

import httpx

from roundtable_tui.errors import suggest
from roundtable_tui.providers.agent_cli.provider import HarnessProvider
from roundtable_tui.providers.base import Provider, ProviderError
from roundtable_tui.providers.embedded import models
from roundtable_tui.providers.embedded.provider import EmbeddedProvider
from roundtable_tui.providers.errors import advised, shown
from roundtable_tui.providers.json_access import list_at, parsed, text_at
from roundtable_tui.providers.openai.provider import (
    EndpointProvider,
    address,
    authorization,
    client_for,
)

_LISTING_SECONDS = 10
_PREPARING_SECONDS = 90


class Probe(NamedTuple):
    """What was found. A seat that cannot work raises `ProviderError` instead."""

    words: str
    is_sure: bool = True
    needs_download: bool = False


class Unlisted(ProviderError):
    """The server lists other models, or refuses to list them. It may answer a call even so."""


async def probe(provider: Provider, model: str) -> Probe:
    if isinstance(provider, EmbeddedProvider):
        return _embedded(provider.model, provider.file)
    try:
        async with asyncio.timeout(_PREPARING_SECONDS):
            price = await provider.prepare(model, lambda _: None)
    except TimeoutError:
        raise advised(f"It was not ready in {_PREPARING_SECONDS} s", "Try again.") from None
    if isinstance(provider, EndpointProvider):
        return await _listed(provider, model)
    if isinstance(provider, HarnessProvider):
        return Probe("It is installed. Only --call tries its sign-in.")
    if price is None:
        return Probe(
            "litellm knows the provider, but has no price for this model. Check its name.", False
        )
    return Probe("litellm knows the model, and misses no key. Only --call tries the key.")


def _embedded(model: models.Model | None, file: Path) -> Probe:
    if not models.installed():
        raise advised("The 'local' extra is not installed", models.INSTALL_ADVICE)
    if file.is_file():
        return Probe(f"It is at {file}.")
    if model is None:
        raise advised(f"There is no file {file}", "Use local, local:tiny or local:FILE.gguf.")
    words = f"It is not downloaded yet. Its first debate fetches {model.download}."
    return Probe(words, is_sure=False, needs_download=True)


async def _listed(provider: EndpointProvider, model: str) -> Probe:
    endpoint, key = provider.endpoint, provider.key_for(model)
    url = address(endpoint, "models")
    where = shown(url.partition("?")[0], [key])
    try:
        async with client_for(endpoint) as client, asyncio.timeout(_LISTING_SECONDS):
            response = await client.get(url, headers=authorization(key))
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, OSError, ValueError) as error:
        cause = shown(str(error), [key]) or f"no answer in {_LISTING_SECONDS} s"
        advice = "Check its url, and that it is running."
        raise advised(f"Cannot reach {where}: {cause}", advice) from None
    if not response.is_success and response.status_code not in (404, 405, 501):
        raise Unlisted(str(provider.refusal_of(response, response.text, key)))
    rows = list_at(parsed(response.content), "data")
    names = [shown(text_at(row, "id"), [key]) for row in rows]
    if not names:
        return Probe(f"{where} lists no models. Check the url, or try --call.", is_sure=False)
    # Ollama adds a tag to a name that has none, and Gemini a prefix.
    if {model, f"{model}:latest", f"models/{model}"}.isdisjoint(names):
        raise Unlisted(f"{where} does not list '{shown(model)}'. {shown(suggest(model, names))}")
    return Probe(f"It is listed at {where}.")
