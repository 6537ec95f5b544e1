"""OpenAI-compatible servers, over httpx."""

import asyncio
import json
import os
import sys
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any
from urllib.parse import urlsplit

from roundtable_tui.providers.base import Chunk, Price, Progress, Provider, ProviderError, Request
from roundtable_tui.providers.errors import (
    error_from_response,
    permanent_error,
    rejected_parameters,
    sanitize,
)
from roundtable_tui.providers.json_access import list_at, parse_json, text_at
from roundtable_tui.providers.openai.stream import StreamReader, parameters
from roundtable_tui.providers.specs import Endpoint

# Half of httpx's import is its own command line, which it is written to do without.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
import httpx  # noqa: E402

_CONNECT_SECONDS = 10
# A server that is not running refuses at once. This is for one that is slow, or a busy machine.
_LISTING_SECONDS = 3
_DRAIN_SECONDS = 0.05
_ERROR_BYTES = 65_536


def client_for(endpoint: Endpoint) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        # Loading the certificates is most of a client's cost, and plain HTTP uses none.
        verify=urlsplit(endpoint.url).scheme == "https",
        trust_env=not endpoint.on_loopback,
        timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
        headers={"Accept-Encoding": "identity", "Content-Type": "application/json"},
    )


def address(endpoint: Endpoint, path: str) -> str:
    parts = urlsplit(endpoint.url)
    base = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=f"{base}/{path}").geturl()


def authorization(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _key_of(name: str, endpoint: Endpoint) -> str:
    """The endpoint's key, which is empty if it takes none."""
    if endpoint.key_env is None:
        return ""
    key = os.environ.get(endpoint.key_env, "").strip()
    if not key:
        raise ProviderError(f"{endpoint.key_env} is not set. Set it to your key for {name}.")
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{endpoint.key_env} holds characters that no key has. Set it again.")
    return key


async def list_models(name: str, endpoint: Endpoint) -> list[str]:
    """The models that the server names at once, which are none if it does not answer."""
    try:
        headers = authorization(_key_of(name, endpoint))
        async with client_for(endpoint) as client, asyncio.timeout(_LISTING_SECONDS):
            response = await client.get(address(endpoint, "models"), headers=headers)
    except (ProviderError, TimeoutError, httpx.HTTPError, httpx.InvalidURL):
        return []
    return [text_at(model, "id") for model in list_at(parse_json(response.content), "data")]


class EndpointProvider(Provider):
    """One server. `key` and `fixed` parameters are for a server that we started ourselves."""

    def __init__(self, name: str, endpoint: Endpoint, key: str = "", **fixed: Any) -> None:
        self.concurrency = endpoint.concurrency
        self._name = name
        self.endpoint = endpoint
        self._key = key
        self._fixed = fixed
        self._client: httpx.AsyncClient | None = None
        self._rejected: defaultdict[str, set[str]] = defaultdict(set)
        rates = endpoint.usd_per_million
        self._price = Price(rates.prompt / 1e6, rates.reply / 1e6) if rates else None

    async def prepare(self, model: str, report: Callable[[Progress], None]) -> Price | None:
        self.key_for(model)
        return self._price

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        key = self.key_for(request.model)
        reader = StreamReader([key], self._price)
        async with aclosing(await self._accepted(request, key)) as response:
            pieces = response.aiter_bytes()
            # Whether a broken connection cost us any of the reply is for the reader to say.
            with suppress(httpx.RequestError):
                async for data in pieces:
                    for chunk in reader.feed(data):
                        yield chunk
                    if reader.done:
                        await _drain(pieces)
                        break
        for chunk in reader.end():
            yield chunk

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    def key_for(self, model: str) -> str:
        if not model:
            raise ProviderError(f"The seat names no model. Write it as {self._name}/MODEL.")
        return self._key or _key_of(self._name, self.endpoint)

    async def _accepted(self, request: Request, key: str) -> httpx.Response:
        """The open response to the call, made again without whatever the server objects to."""
        while True:
            body = parameters(request, self._rejected[request.model]) | self._fixed
            response = await self._send(body, key)
            if response.is_success:
                return response
            words = await _error_body(response)
            if not (objections := rejected_parameters(response.status_code, words, body)):
                raise self.refusal_of(response, words, key)
            self._rejected[request.model] |= objections

    async def _send(self, body: dict[str, Any], key: str) -> httpx.Response:
        url = address(self.endpoint, "chat/completions")
        where = f"{self._name} at {urlsplit(url).netloc}"
        try:
            self._client = self._client or client_for(self.endpoint)
            # Our own llama.cpp may hang up after a stream, just as the next call reuses its line.
            headers = authorization(key) | ({"Connection": "close"} if self._key else {})
            call = self._client.build_request(
                "POST", url, content=json.dumps(body), headers=headers
            )
            return await self._client.send(call, stream=True)
        except httpx.RequestError as error:
            cause = sanitize(str(error), [key]).rstrip(".") or "no answer"
            raise ProviderError(
                f"Cannot reach {where}: {cause}. Check its url, and that it is running.",
                retryable=True,
            ) from None
        except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            raise permanent_error(
                f"Cannot call {where}: {sanitize(str(error), [key])}",
                "Check its url, and any proxy or certificate variables.",
            ) from None

    def refusal_of(self, response: httpx.Response, words: str, key: str) -> ProviderError:
        if response.has_redirect_location:
            # It is not followed: the prompt goes only where the settings say.
            target = sanitize(response.headers["location"], [key])
            return permanent_error(f"{response.status_code}: moved to {target}", "Correct the url.")
        variable = self.endpoint.key_env
        return error_from_response(
            response.status_code,
            words or response.reason_phrase,
            key_advice=f"Check the key in {variable}."
            if variable
            else f"Give the endpoint '{self._name}' a key_env in the settings.",
            secrets=[key],
            retry_after=response.headers.get("retry-after"),
        )


async def _drain(pieces: AsyncIterator[bytes]) -> None:
    """Read a response's last bytes if they come at once, so that its connection can be reused."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in pieces:
                pass


async def _error_body(response: httpx.Response) -> str:
    body = bytearray()
    async with aclosing(response):
        with suppress(httpx.RequestError):
            async for data in response.aiter_bytes():
                body += data
                if len(body) > _ERROR_BYTES:
                    break
    return body.decode(errors="replace")
