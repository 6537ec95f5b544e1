"""Whether a seat would answer, found without calling or downloading its model."""

import asyncio
from pathlib import Path
from typing import NamedTuple

import httpx

from roundtable_tui.errors import suggest_name
from roundtable_tui.providers.agent_cli.provider import AgentCliProvider
from roundtable_tui.providers.base import Provider, ProviderError
from roundtable_tui.providers.embedded import models
from roundtable_tui.providers.embedded.provider import EmbeddedProvider
from roundtable_tui.providers.errors import permanent_error, sanitize
from roundtable_tui.providers.json_access import list_at, parse_json, text_at
from roundtable_tui.providers.openai.provider import (
    EndpointProvider,
    address,
    authorization,
    client_for,
)

_LISTING_SECONDS = 10
_PREPARING_SECONDS = 90


class ProbeResult(NamedTuple):
    """What was found. A seat that cannot work raises `ProviderError` instead."""

    words: str
    is_sure: bool = True
    needs_download: bool = False


class ModelNotListed(ProviderError):
    """The server lists other models, or refuses to list them. It may answer a call even so."""


async def probe_seat(provider: Provider, model: str) -> ProbeResult:
    if isinstance(provider, EmbeddedProvider):
        return _embedded(provider.model, provider.file)
    try:
        async with asyncio.timeout(_PREPARING_SECONDS):
            price = await provider.prepare(model, lambda _: None)
    except TimeoutError:
        raise permanent_error(f"It was not ready in {_PREPARING_SECONDS} s", "Try again.") from None
    if isinstance(provider, EndpointProvider):
        return await _listed(provider, model)
    if isinstance(provider, AgentCliProvider):
        return ProbeResult("It is installed. Only --call tries its sign-in.")
    if price is None:
        return ProbeResult(
            "litellm knows the provider, but has no price for this model. Check its name.", False
        )
    return ProbeResult("litellm knows the model, and misses no key. Only --call tries the key.")


def _embedded(model: models.EmbeddedModel | None, file: Path) -> ProbeResult:
    if not models.is_extra_installed():
        raise permanent_error("The 'local' extra is not installed", models.INSTALL_ADVICE)
    if file.is_file():
        return ProbeResult(f"It is at {file}.")
    if model is None:
        raise permanent_error(
            f"There is no file {file}", "Use local, local:tiny or local:FILE.gguf."
        )
    words = f"It is not downloaded yet. Its first debate fetches {model.download}."
    return ProbeResult(words, is_sure=False, needs_download=True)


async def _listed(provider: EndpointProvider, model: str) -> ProbeResult:
    endpoint, key = provider.endpoint, provider.key_for(model)
    url = address(endpoint, "models")
    where = sanitize(url.partition("?")[0], [key])
    try:
        async with client_for(endpoint) as client, asyncio.timeout(_LISTING_SECONDS):
            response = await client.get(url, headers=authorization(key))
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, OSError, ValueError) as error:
        cause = sanitize(str(error), [key]) or f"no answer in {_LISTING_SECONDS} s"
        advice = "Check its url, and that it is running."
        raise permanent_error(f"Cannot reach {where}: {cause}", advice) from None
    if not response.is_success and response.status_code not in (404, 405, 501):
        raise ModelNotListed(str(provider.refusal_of(response, response.text, key)))
    rows = list_at(parse_json(response.content), "data")
    names = [sanitize(text_at(row, "id"), [key]) for row in rows]
    if not names:
        return ProbeResult(f"{where} lists no models. Check the url, or try --call.", is_sure=False)
    # Ollama adds a tag to a name that has none, and Gemini a prefix.
    if {model, f"{model}:latest", f"models/{model}"}.isdisjoint(names):
        raise ModelNotListed(
            f"{where} does not list '{sanitize(model)}'. {sanitize(suggest_name(model, names))}"
        )
    return ProbeResult(f"It is listed at {where}.")
