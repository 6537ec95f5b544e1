"""What the litellm worker does. Only that process imports this."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import aclosing
from itertools import chain
from typing import Any

import httpx

from roundtable_tui.providers.base import Chunk, Price, ProviderError, Request
from roundtable_tui.providers.errors import (
    error_from_response,
    exception_chain,
    permanent_error,
    rejected_parameters,
    root_cause_message,
    sanitize,
    truncated_reply_error,
)
from roundtable_tui.providers.litellm.tap import Tap
from roundtable_tui.providers.masking import keys_in_environment
from roundtable_tui.providers.openai.stream import Completion, StreamReader, parameters
from roundtable_tui.providers.worker import Send

# Without these, importing litellm fetches files and loads a stray .env.
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_OFFLINE_MODE="true",
    LITELLM_MODE="PRODUCTION",
)
import litellm

litellm.suppress_debug_info = True

_KEYS = keys_in_environment()
_BUNDLED = dict(litellm.model_cost)
_CONNECTION_FAULTS = (httpx.TransportError, OSError, StopAsyncIteration)
_PARTS = re.compile(rb'"delta":\s*{[^{}]{0,200}"content":\s*\[')
# The executor keeps the time. litellm takes no limit to mean its own default.
_NO_LIMIT_SECONDS = 86_400
_rejected: defaultdict[str, set[str]] = defaultdict(set)


async def prepare(send: Send, seat: str) -> None:
    if price := _price(seat, *_resolve(seat)):
        send(price)


async def stream(send: Send, request: Request) -> None:
    model, maker = _resolve(request.model)
    price = _price(request.model, model, maker)
    while True:
        body = parameters(request, _rejected[request.model])
        async with aclosing(Tap()) as tap:
            try:
                return await _relay(send, body, price, tap)
            except ProviderError:
                raise
            except Exception as error:
                words = tap.body.decode(errors="replace")
                objections = rejected_parameters(
                    tap.response.status_code if tap.response else None, words, body
                )
                if not objections:
                    raise _failure(error, tap, maker) from None
                _rejected[request.model] |= objections


async def _relay(send: Send, body: dict[str, Any], price: Price | None, tap: Tap) -> None:
    completion, spoke = Completion(_KEYS, price), False
    response = await litellm.acompletion(
        **body, max_retries=0, drop_params=True, timeout=_NO_LIMIT_SECONDS
    )
    async with aclosing(response):
        async for piece in response:
            spoke = spoke or any(choice.delta.content for choice in piece.choices)
            for chunk in completion.take(_event(piece)):
                send(chunk)
    # Where a stream just stops, litellm may make up a finish reason.
    if not (response.received_finish_reason or response.intermittent_finish_reason):
        completion.finish = ""
    last: Iterable[Chunk] = completion.end()
    if not spoke and (b"data:" not in tap.body or _PARTS.search(tap.body)):
        # litellm made nothing of it: a web page, an error, one whole reply, or text in parts.
        reader = StreamReader(_KEYS, price)
        last = chain(reader.feed(bytes(tap.body)), reader.end())
    for chunk in last:
        send(chunk)


def _resolve(seat: str) -> tuple[str, str]:
    """The model's name and its provider's, if the seat can work."""
    if "://" in seat:
        # litellm would send a key there, and a seat may come from a cloned repository.
        raise ProviderError("A seat cannot hold an address. Add an endpoint to the settings.")
    try:
        model, maker, *_ = litellm.get_llm_provider(seat)
    except litellm.BadRequestError:
        raise permanent_error(
            f"'{sanitize(seat)}' is no endpoint, agent CLI or model that litellm knows",
            "Write it as PROVIDER/MODEL, or add its endpoint to the settings.",
        ) from None
    missing = litellm.validate_environment(seat)["missing_keys"]
    # Clouds have other ways to sign in, which litellm's check does not see.
    if missing and maker != "azure" and all(name.endswith("_API_KEY") for name in missing):
        raise ProviderError(f"{' or '.join(missing)} is not set. Set it to your key for {maker}.")
    return model, maker


def _price(seat: str, model: str, maker: str) -> Price | None:
    """From the bundled map alone, as litellm prices some models that it does not know at zero."""
    for name in (seat, f"{maker}/{model}", model):
        entry = _BUNDLED.get(name, {})
        rates = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
        if entry.get("litellm_provider", "").startswith(maker) and all(rates):
            return Price(*rates)
    return None


def _event(piece: Any) -> dict[str, Any]:
    usage = getattr(piece, "usage", None)
    counts = ("prompt_tokens", "completion_tokens")
    said = ("content", "reasoning_content")
    return {
        "usage": usage and {name: getattr(usage, name) for name in counts},
        "choices": [
            {
                "finish_reason": choice.finish_reason,
                "delta": {name: getattr(choice.delta, name, None) for name in said},
            }
            for choice in piece.choices
        ],
    }


def _failure(error: Exception, tap: Tap, maker: str) -> ProviderError:
    advice = f"Check your key for {maker}."
    if tap.response and tap.response.is_error:
        return error_from_response(
            tap.response.status_code,
            tap.body.decode(errors="replace") or tap.response.reason_phrase,
            key_advice=advice,
            secrets=_KEYS,
            retry_after=tap.response.headers.get("retry-after"),
        )
    words = root_cause_message(error)
    if any(isinstance(cause, _CONNECTION_FAULTS) for cause in exception_chain(error)):
        if tap.response:
            return truncated_reply_error()
        return ProviderError(f"Cannot reach {maker}: {sanitize(words, _KEYS)}", retryable=True)
    return error_from_response(
        getattr(error, "status_code", None), words, key_advice=advice, secrets=_KEYS
    )
